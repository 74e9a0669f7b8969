"""All that the gate remembers. Its size depends on the number of rules, not of decisions."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import exp, expm1

from bot.gate.cohort import Change
from bot.gate.detector import Levels
from bot.gate.groups import Group, groups_of, only, parts_of
from bot.items import Action
from bot.judgement import Cell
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
        self.subtract(Tally(failed, 1))

    def subtract(self, other: "Tally") -> None:
        self.total = max(0, self.total - other.total)
        self.failures = max(0, min(self.total, self.failures - other.failures))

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
class Record:
    """What moderators, deciding blind, made of one group's clear decisions."""

    group: Group
    dissent: Tally = field(default_factory=Tally)  # on independent cases
    with_related: Tally = field(default_factory=Tally)  # on those and related ones
    fresh: int = 0  # independent cases that were audited before they were decided
    levels: Levels = field(default_factory=dict)  # of the detectors, over all its cases
    watch: Levels = field(default_factory=dict)  # the same, over those that the bot may act on
    pace: Pace = field(default_factory=Pace)  # of fresh cases
    proven: bool = False  # a band's: it stays so while its bound wanders
    place: int | None = None  # a rule's, in the queue for the error budget
    barred: bool = False  # it failed, so a fair record is no longer enough
    shut_at: float | None = None
    shut_reason: str | None = None


@dataclass(slots=True)
class Audits:
    """How the proposals of one action, rule and kind of item fared in their audits."""

    action: Action
    rule: str
    kind: str
    indefensible: Tally = field(default_factory=Tally)
    ambiguous: Tally = field(default_factory=Tally)
    clear: int = 0


def pooled(audits: Iterable[Audits]) -> tuple[Tally, Tally]:
    """The indefensible and the ambiguous among them all."""
    some = list(audits)
    total = sum(each.ambiguous.total for each in some)
    return (
        Tally(sum(each.indefensible.failures for each in some), total),
        Tally(sum(each.ambiguous.failures for each in some), total),
    )


@dataclass(slots=True)
class Probes:
    """Flip probes test the auditor, so all cohorts share them."""

    tally: Tally = field(default_factory=Tally)
    levels: Levels = field(default_factory=dict)
    offered: int = 0  # clear decisions that could have been probed
    awaited: bool = False  # some cohort lacks nothing else


@dataclass(slots=True)
class State:
    settings: GateSettings | None = None  # under which the open cells opened
    records: list[Record] = field(default_factory=list)
    open: list[tuple[Cell, Group]] = field(default_factory=list)  # each with its band
    audits: list[Audits] = field(default_factory=list)
    audits_since: float | None = None  # when an alarm last discarded them
    audit_levels: Levels = field(default_factory=dict)
    probes: Probes = field(default_factory=Probes)
    watch: Levels = field(default_factory=dict)  # on dissent over both actions
    actions: list[tuple[int, Cell]] = field(default_factory=list)  # by decision id
    reversed: list[int] = field(default_factory=list)
    untold: list[Change] = field(default_factory=list)


class Records:
    """A state, with its records and open cells at hand. `State.open` is stale until `save`."""

    def __init__(self, state: State) -> None:
        self.state = state
        self.by_group = {record.group: record for record in state.records}
        self.open = dict(state.open)
        self._audits = {(each.action, each.rule, each.kind): each for each in state.audits}

    def save(self) -> State:
        self.state.open, self.state.audits = list(self.open.items()), list(self._audits.values())
        return self.state

    def of(self, group: Group) -> Record:
        """The group's record, which begins when it is first needed."""
        record = self.by_group.get(group)
        if record is None:
            record = self.by_group[group] = Record(group)
            self.state.records.append(record)
        return record

    def peek(self, group: Group) -> Record:
        return self.by_group.get(group) or Record(group)

    def holding(self, cell: Cell) -> list[Record]:
        return [self.of(group) for group in groups_of(cell)]

    def watching(self, cell: Cell) -> list[Record]:
        """Of what can be shut for it: its rule, its tier, its form, and last its action."""
        return [self.of(group) for group in (*parts_of(cell), Group(cell.action))]

    def shut_reason(self, cell: Cell) -> str | None:
        """Why it is shut, where it or something that holds it has been."""
        groups = only(cell), *parts_of(cell), Group(cell.action)
        return next((why for group in groups if (why := self.peek(group).shut_reason)), None)

    def is_since_shutting(self, cell: Cell, proposed: float) -> bool:
        """A proposal from before a shutting is no evidence for opening again."""
        return all(each.shut_at is None or proposed > each.shut_at for each in self.watching(cell))

    def cells(self) -> list[Cell]:
        """Those that have had evidence, or are open."""
        known = (cell for group in self.by_group if (cell := group.cell))
        return list(dict.fromkeys([*known, *self.open]))

    def acting(self, group: Group) -> list[Cell]:
        return [cell for cell in self.open if group.holds(cell)]

    @property
    def audits(self) -> Iterable[Audits]:
        return self._audits.values()

    def audits_of(self, cell: Cell) -> Audits:
        key = cell.action, cell.rule, cell.kind
        if key not in self._audits:
            self._audits[key] = Audits(*key)
        return self._audits[key]

    def drop_audits(self, dropped: Iterable[Audits]) -> None:
        for each in list(dropped):
            del self._audits[each.action, each.rule, each.kind]
