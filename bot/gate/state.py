"""All that the gate remembers. Its size depends on the number of rules, not of decisions."""

from dataclasses import dataclass, field
from math import exp, expm1

from bot.gate.cohort import Change, Cohort
from bot.gate.detector import Levels
from bot.settings import GateSettings

DAY = 86_400.0
PACE_MEMORY = 14 * DAY


@dataclass(slots=True)
class Tally:
    failures: int = 0
    total: int = 0

    def add(self, failed: bool) -> None:
        self.failures += failed
        self.total += 1

    def take_back(self, failed: bool) -> None:
        self.total = max(0, self.total - 1)
        self.failures = max(0, min(self.total, self.failures - failed))

    def is_within(self, limit: float) -> bool:
        # The margin is for 1 - 0.9, which is a hair under 0.1.
        return self.failures <= limit * self.total + 1e-9


@dataclass(slots=True)
class Pace:
    """How often something has happened lately, with older events fading."""

    weight: float = 0.0
    first: float = 0.0
    last: float = 0.0

    def add(self, time: float) -> None:
        if not self.weight:
            self.first = self.last = time
        self.weight = self._weight_at(time) + 1
        self.last = max(self.last, time)

    def per_day(self, time: float) -> float:
        # A first hour's burst says little about a whole day.
        watched = max(time - self.first, self.last - self.first, DAY)
        return self._weight_at(time) * DAY / (-PACE_MEMORY * expm1(-watched / PACE_MEMORY))

    def _weight_at(self, time: float) -> float:
        return self.weight * exp(min(self.last - time, 0) / PACE_MEMORY)


@dataclass(slots=True)
class Evidence:
    """What a shutting or a new version discards."""

    indefensible: Tally = field(default_factory=Tally)
    ambiguous: Tally = field(default_factory=Tally)
    dissent: Tally = field(default_factory=Tally)
    clear: int = 0
    live: int = 0
    levels: Levels = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Record:
    """One cohort's state."""

    cohort: Cohort
    evidence: Evidence = field(default_factory=Evidence)
    pace: Pace = field(default_factory=Pace)  # of live blind cases
    open: bool = False
    barred: bool = False  # it failed, so only its own proof can open it
    place: int | None = None  # in the queue for the narrow cohorts' error budget
    shut_at: float | None = None
    shut_reason: str | None = None

    def mark_open(self) -> None:
        self.open, self.barred, self.shut_reason = True, False, None

    def is_fresh(self, proposed: float) -> bool:
        return self.shut_at is None or proposed > self.shut_at


@dataclass(slots=True)
class Probes:
    """Flip probes test the auditor, so all cohorts share them."""

    tally: Tally = field(default_factory=Tally)
    levels: Levels = field(default_factory=dict)
    offered: int = 0  # clear decisions that could have been probed
    awaited: bool = False  # some cohort lacks nothing else


@dataclass(slots=True)
class State:
    settings: GateSettings  # under which the open cohorts opened
    basis: str | None = None
    rebased_at: float | None = None
    records: list[Record] = field(default_factory=list)
    probes: Probes = field(default_factory=Probes)
    levels: Levels = field(default_factory=dict)  # of the detectors that span both actions
    actions: list[tuple[int, int]] = field(default_factory=list)  # decision id, index of its record
    reversed: list[int] = field(default_factory=list)
    untold: list[Change] = field(default_factory=list)
