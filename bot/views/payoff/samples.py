"""The items that a payoff is counted on, and what the gate makes of them at any tolerance."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from math import ceil

from sqlmodel import Session, col

from bot.gate import Cohort, Gate, Wait
from bot.judgement import Cell
from bot.pipeline.adopted import adopted_limits
from bot.pipeline.permissions import Permissions
from bot.settings import GateSettings, Settings
from bot.store.tables import Case, Community, Decision
from bot.views.gate_runs import GateRun, through_our_gate
from bot.views.past import PastDecision, as_if_live, past_decisions
from bot.views.payoff.values import Basis, Start
from bot.views.status import gate_as_shown

# A live community is counted on the weekly report's week, within these bounds.
WEEK = timedelta(days=7)
FEWEST_ITEMS, MOST_ITEMS = 200, 2_000
# History stands in for the queue until the bot has met this many items there.
FORECAST_UNTIL = 100
MOST_HISTORY = 1_000
_DAY = timedelta(days=1)

Items = Sequence[PastDecision]
Timing = tuple[Start | None, Wait | None]


class Sample(ABC):
    basis: Basis

    def __init__(self, items: Items, settings: GateSettings) -> None:
        self.items, self._settings = items, settings
        self._put_to_gate = [each for each in items if each.was_put_to_gate]
        self._runs: dict[float, GateRun] = {}

    @abstractmethod
    def allowed(self, tolerance: float) -> set[int]:
        """The cases that the gate allows, whatever the team's other settings forbid."""

    @abstractmethod
    def timing(self, tolerance: float, taken: Items, shut_out: Items) -> Timing:
        """Since when the bot could act, or how long until it can."""

    def _at(self, tolerance: float) -> GateSettings:
        return self._settings.model_copy(update={"max_dissent": tolerance})

    def _run(self, tolerance: float) -> GateRun:
        if tolerance not in self._runs:
            judged = [each.judged for each in self._put_to_gate]
            self._runs[tolerance] = through_our_gate(judged, self._at(tolerance))
        return self._runs[tolerance]

    def _within(self, cells: Collection[Cell]) -> set[int]:
        clear = (each for each in self.items if each.is_clear_and_unheld)
        return {each.case_id for each in clear if each.judged.cell in cells}


class LiveSample(Sample):
    basis = Basis.LIVE

    def __init__(self, items: Items, settings: GateSettings, gate: Gate, now: datetime) -> None:
        super().__init__(items, settings)
        self._gate, self._now = gate, now

    def allowed(self, tolerance: float) -> set[int]:
        return self._within(self._gate.covered_at(tolerance))

    def timing(self, tolerance: float, taken: Items, shut_out: Items) -> Timing:
        if taken or not shut_out:
            return None, None
        return None, _least_wait(Gate(self._at(tolerance), self._gate.dump()), shut_out, self._now)


class ReplaySample(Sample):
    basis = Basis.REPLAY

    def __init__(self, items: Items, settings: GateSettings, community: Community) -> None:
        super().__init__(items, settings)
        self._ran_under = adopted_limits(community)
        self._is_dated = community.origin != "undated log"

    def allowed(self, tolerance: float) -> set[int]:
        if self._at(tolerance) == self._ran_under:
            return {each.case_id for each in self.items if each.was_allowed}
        return {self._put_to_gate[place].case_id for place in self._run(tolerance).automated}

    def timing(self, tolerance: float, taken: Items, shut_out: Items) -> Timing:
        if taken:
            day = (taken[0].judged.at - self.items[0].judged.at).days + 1
            return Start(self.items.index(taken[0]) + 1, day if self._is_dated else None), None
        if not shut_out:
            return None, None
        wait = _least_wait(self._run(tolerance).gate, shut_out, self.items[-1].judged.at)
        return None, wait and Wait(wait.cases, wait.days if self._is_dated else None)


class ForecastSample(Sample):
    """Its gates are thrown away, so history opens nothing."""

    basis = Basis.FORECAST

    def __init__(self, items: Items, settings: GateSettings, blind_share: float, met: int) -> None:
        super().__init__(items, settings)
        self._blind_share, self._met = blind_share, met
        self._per_day = len(items) / (max(items[-1].judged.at - items[0].judged.at, _DAY) / _DAY)

    def allowed(self, tolerance: float) -> set[int]:
        return self._within(self._run(tolerance).gate.covered_at(tolerance))

    def timing(self, tolerance: float, taken: Items, shut_out: Items) -> Timing:
        run, needed = self._run(tolerance), float(len(self.items))
        if taken:
            wanted = {each.case_id for each in taken}
            acted = (self._put_to_gate[place] for place in run.automated)
            if first := next((each for each in acted if each.case_id in wanted), None):
                needed = self.items.index(first)
        else:
            wait = _least_wait(run.gate, shut_out, self.items[-1].judged.at)
            if wait is None or wait.days is None:
                return None, wait if wait and wait.cases is None else None
            needed += wait.days * self._per_day
        # History was all decided blind. Of the live queue, only a share is.
        more = max(ceil(needed / self._blind_share) - self._met, 1)
        return None, Wait(more, ceil(more / self._per_day))


def sample_of(
    session: Session,
    settings: Settings,
    community: Community,
    permissions: Permissions,
    now: datetime,
) -> Sample:
    limits = settings.gate_of(community.name)
    if community.origin != "live":
        return ReplaySample(past_decisions(session, community, permissions), limits, community)
    arrived, gate = col(Decision.arrived_at), gate_as_shown(session, settings, community)
    queued = col(Case.live).is_(True), arrived <= now
    this_week = arrived >= now - WEEK
    recent = past_decisions(session, community, permissions, *queued, this_week, most=MOST_ITEMS)
    if len(recent) < FEWEST_ITEMS:
        recent = past_decisions(session, community, permissions, *queued, most=FEWEST_ITEMS)
    if len(recent) < FORECAST_UNTIL and not gate.covered_at(limits.max_dissent):
        backfilled = ~col(Case.live), arrived < community.since, col(Case.verdict).is_not(None)
        history = past_decisions(session, community, permissions, *backfilled, most=MOST_HISTORY)
        if len(history := as_if_live(session, history)) > len(recent):
            is_silent = permissions.config.mode == "silent"
            blind_share = 1 if is_silent else limits.blind_share_shut
            return ForecastSample(history, limits, blind_share, len(recent))
    return LiveSample(recent, limits, gate, now)


def _least_wait(gate: Gate, shut_out: Items, now: datetime) -> Wait | None:
    """Until the gate opens to any of these."""
    cohorts = {Cohort.around([cell]) for cell in {each.judged.cell for each in shut_out}}
    waits = [s.wait for s in gate.standings(now) if s.wait and s.cohort in cohorts]
    return min(
        waits,
        key=lambda wait: (wait.cases is None, wait.days is None, wait.days or wait.cases or 0),
        default=None,
    )
