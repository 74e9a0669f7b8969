"""Where each cohort stands, what it lacks and how long that may take. For display only."""

from dataclasses import asdict, dataclass, replace
from math import ceil, inf
from typing import Any

from bot.gate.bounds import cases_needed, proves_below, upper_bound
from bot.gate.cohort import TIER_WORDS, Cohort, cells_in_words
from bot.gate.criteria import Criteria, Need
from bot.gate.groups import LAST_TIER, Group, only
from bot.gate.state import Records, Tally, pooled
from bot.items import Action
from bot.judgement import NO_RULE, TIERS, Cell
from bot.plural import counted

# A failure or two among the first cases may be bad luck, so the wait assumes no more.
EARLY_CASES = 25
EARLY_FAILURES = 2
LONGEST_WAIT_DAYS = 730
MOST_LACKS = 3


@dataclass(frozen=True, slots=True)
class Measure:
    """A rate and its bound: the lower bound for DI, and the upper for the rest."""

    count: int
    total: int
    rate: float | None
    bound: float
    threshold: float
    passes: bool


@dataclass(frozen=True, slots=True)
class Wait:
    """Further blind clear cases, None if no number will do, and days, None at an unknown pace."""

    cases: int | None
    days: int | None

    def __str__(self) -> str:
        if self.cases is None:
            return "not at this rate"
        cases = f"about {counted(self.cases, 'more case')}"
        return cases if self.days is None else f"{cases}, or {counted(self.days, 'day')}"


@dataclass(frozen=True, slots=True)
class Standing:
    """An open cohort lacks nothing and has no wait, though its bounds may wander."""

    cohort: Cohort
    open: bool
    via: Cohort | None
    covers: str | None  # which of its clear decisions, in words
    proposals: int
    clear: int
    live_blind: int
    di: Measure | None  # None where the auditor cannot read the rules
    ai: Measure
    dissent: Measure
    probes: Measure
    shut_reason: str | None
    lacks: list[str]
    wait: Wait | None

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "cohort": self.cohort.as_json(),
            "via": self.via and self.via.as_json(),
            "wait": self.wait and asdict(self.wait) | {"text": str(self.wait)},
        }


@dataclass(frozen=True, slots=True)
class _Lack:
    text: str
    cases: int | None  # blind clear cases until it is made good


@dataclass(frozen=True, slots=True)
class _Way:
    """One band through which a cell could open, and what it lacks for that."""

    band: Need
    lacks: list[_Lack]

    @property
    def cases(self) -> float:
        return max((inf if lack.cases is None else lack.cases for lack in self.lacks), default=0)


_NO_VERDICT = "No clear case has been decided by a moderator who had not seen the bot's view."
_NO_PROPOSAL = "No proposal has been checked yet."
_AUDIT_FAILURES = (
    "proposals were not supported",
    "proposals could have gone either way",
)
_PROBE_FAILURE = "spot checks caught the auditor accepting the opposite decision too"
_RECOVER = "The latest cases went worse than the earlier ones, and must recover first."


def standings(records: Records, criteria: Criteria, now: float) -> list[Standing]:
    rules = [each.rule for each in records.audits if each.action is Action.REMOVE]
    rules += [cell.rule for cell in records.cells() if cell.action is Action.REMOVE]
    wide = [_standing(Group(a), records, criteria, now) for a in (Action.REMOVE, Action.APPROVE)]
    narrow = [
        _standing(Group(Action.REMOVE, rule), records, criteria, now)
        for rule in dict.fromkeys(rules)
    ]
    # A rule that an earlier version left empty is only noise.
    narrow = [each for each in narrow if each.proposals or each.dissent.total or each.shut_reason]
    return wide + sorted(narrow, key=lambda each: (-each.proposals, -each.dissent.total))


def _standing(group: Group, records: Records, criteria: Criteria, now: float) -> Standing:
    record, settings, acting = records.peek(group), criteria.settings, records.acting(group)
    own = [a for a in records.audits if a.action == group.action and group.rule in (None, a.rule)]
    # The paper's gate judges the community on its proposals for either action.
    indefensible, ambiguous = pooled(own if group.rule else records.audits)
    cells = [cell for cell in records.cells() if group.holds(cell)]
    way = None if acting else _easiest_way(group, cells, records, criteria)
    lacks = way.lacks if way else []
    proposals, clear = sum(a.ambiguous.total for a in own), sum(a.clear for a in own)
    if way and proposals >= EARLY_CASES and not clear:
        lacks = [_Lack(f"None of its {proposals:,} proposals was clear enough to act on.", None)]
    band = way.band.group if way else max((records.open[c] for c in acting), key=lambda b: b.last)
    error = way.band.error if way else criteria.error
    reasons = (record.shut_reason, *map(records.shut_reason, cells))
    failing = _measure(indefensible, 1 - settings.min_di, criteria.error)
    return Standing(
        cohort=Cohort(group.action, group.rule),
        open=bool(acting),
        via=Cohort(band.action, band.rule) if acting else None,
        covers=cells_in_words(acting) if acting else None,
        proposals=ambiguous.total,
        clear=clear,
        live_blind=record.fresh,
        di=replace(
            failing,
            count=failing.total - failing.count,
            rate=None if failing.rate is None else 1 - failing.rate,
            bound=1 - failing.bound,
            threshold=settings.min_di,
        ),
        ai=_measure(ambiguous, settings.max_ai, criteria.error),
        dissent=_measure(record.dissent, settings.max_dissent, error),
        probes=_measure(records.state.probes.tally, settings.max_probe_failure, criteria.error),
        shut_reason=None if acting else next(filter(None, reasons), None),
        lacks=list(dict.fromkeys(lack.text for lack in lacks)),
        wait=None if acting else _wait(lacks, record.pace.per_day(now)),
    )


def _measure(tally: Tally, limit: float, error: float) -> Measure:
    failures, total = tally.failures, tally.total
    return Measure(
        count=failures,
        total=total,
        rate=failures / total if total else None,
        bound=upper_bound(failures, total, error),
        threshold=limit,
        passes=proves_below(failures, total, limit, error),
    )


def _easiest_way(group: Group, cells: list[Cell], records: Records, criteria: Criteria) -> _Way:
    """Of the ways open to the group's busiest cell in each tier, the one with the least wait."""
    by_size = sorted(cells, key=lambda cell: records.peek(only(cell)).dissent.total)
    busiest = {cell.tier: cell for cell in by_size if records.peek(only(cell)).dissent.total}
    ways = [
        _way(group, cell, band, records, criteria)
        for cell in busiest.values() or [Cell(group.action, group.rule or NO_RULE)]
        for rule in (None, cell.rule)
        for band in reversed(criteria.bands(group.action, rule))
        if band.group.holds(cell)
        # A handful of sure cases promises nothing where the rest go badly.
        and (band.group.last == LAST_TIER or records.peek(band.group).dissent.total >= EARLY_CASES)
    ]
    return min(ways, key=lambda way: way.cases)


def _way(group: Group, cell: Cell, band: Need, records: Records, criteria: Criteria) -> _Way:
    """Waits are counted in the group's own blind clear cases."""
    settings, blind = criteria.settings, records.peek(group).dissent.total
    unmet = [_Way(band, _unmet(band, group, records, criteria))]
    if records.peek(Group(cell.action)).dissent.total:
        for choice in criteria.own_records(cell, band.group.rule):
            options = (_Way(need, _unmet(need, group, records, criteria)) for need in choice[::-1])
            unmet.append(min(options, key=lambda way: way.cases))
    # Where two groups hold the very same cases, only the harder test is worth telling.
    hardest: dict[int, list[_Lack]] = {}
    for way in sorted(unmet, key=lambda way: -way.cases):
        hardest.setdefault(records.peek(way.band.group).dissent.total, way.lacks)
    lacks = [lack for each in hardest.values() for lack in each]
    if not settings.bands:
        for (tally, limit), failure in zip(criteria.audit_limits(), _AUDIT_FAILURES, strict=True):
            lacks += _unproven(tally, limit, criteria.error, failure, _NO_PROPOSAL, blind)
    probes, none_yet = records.state.probes.tally, "The auditor has had no spot checks yet."
    lacks += _unproven(probes, settings.max_probe_failure, criteria.error, _PROBE_FAILURE, none_yet)
    lacks.sort(key=lambda lack: -(inf if lack.cases is None else lack.cases))
    return _Way(band, lacks[:MOST_LACKS] or [_Lack(_RECOVER, settings.min_own_blind)])


def _unmet(need: Need, cohort: Group, records: Records, criteria: Criteria) -> list[_Lack]:
    record, tolerance = records.peek(need.group), criteria.settings.max_dissent
    if criteria.is_sound(need) and (record.proven or criteria.is_proven(need)):
        return []
    tally, blind = record.dissent, records.peek(cohort).dissent.total
    if tally.total and record.with_related.failures / record.with_related.total > tolerance:
        tally = record.with_related
    cases = _cases_in_words(need.group, cohort)
    failure = f"{cases} were decided the other way by moderators"
    # A fair record must be within the tolerance, though it need only be proven under more.
    limit = need.limit if tally.is_within(tolerance) else tolerance
    none_yet = _NO_VERDICT if not blind else f"Moderators have decided no {cases} unaided."
    lacks = _unproven(tally, limit, need.error, failure, none_yet, blind, goal=tolerance)
    missing = need.fresh - record.fresh
    if missing > 0 and not lacks:
        text = f"Moderators must decide {missing:,} more new {cases} without seeing the bot's view."
        lacks.append(_Lack(text, ceil(missing * _scale(blind, tally))))
    return lacks or [_Lack(_RECOVER, need.fresh)]


def _cases_in_words(group: Group, cohort: Group) -> str:
    """Such as "very sure comments with links under one rule"."""
    is_whole = (group.first, group.last) == (0, LAST_TIER)
    tiers = [TIER_WORDS[tier] for tier in range(TIERS) if group.first <= tier <= group.last]
    what = (
        f"{group.kind}s {'with' if group.has_link else 'without'} links" if group.kind else "cases"
    )
    where = " under one rule" if group.rule else " across the community"
    if group.rule == cohort.rule or group.action is Action.APPROVE:
        where = ""
    return f"{'clear' if is_whole else ' or '.join(tiers)} {what}{where}"


def _scale(blind: int, tally: Tally) -> float:
    return blind / tally.total if blind and tally.total else 1


def _unproven(
    tally: Tally,
    limit: float,
    error: float,
    failure: str,
    none_yet: str,
    blind: int = 0,
    goal: float | None = None,
) -> list[_Lack]:
    """`failure` follows "3 of 40". `blind` turns the tally's cases into the cohort's."""
    failures, total = tally.failures, tally.total
    rate = 0 if total < EARLY_CASES and failures <= EARLY_FAILURES else failures / total
    more = cases_needed(failures, total, limit, error, rate=rate)
    if more == 0:
        return []
    text = none_yet
    if total:
        under = f"under {(goal or limit) * 100:.3g}%"
        verdict = (
            f"it must be {under}" if rate >= limit else f"too few yet to be sure it is {under}"
        )
        text = f"{failures:,} of {total:,} {failure} ({failures / total:.1%}); {verdict}."
    return [_Lack(text, None if more is None else ceil(more * _scale(blind, tally)))]


def _wait(lacks: list[_Lack], per_day: float) -> Wait:
    needs = [lack.cases for lack in lacks if lack.cases is not None]
    if len(needs) < len(lacks):
        return Wait(None, None)
    cases = max(needs)
    if not per_day:
        return Wait(cases, None)
    if cases > per_day * LONGEST_WAIT_DAYS:
        return Wait(None, None)
    return Wait(cases, ceil(cases / per_day))
