"""Where each cohort stands, what it lacks and how long that may take. For display only."""

from dataclasses import asdict, dataclass, replace
from math import ceil
from typing import Any

from bot.gate.bounds import cases_needed, proves_below, upper_bound
from bot.gate.cohort import Cohort
from bot.gate.cohorts import Cohorts
from bot.gate.criteria import JOINING_ERROR, Criteria
from bot.gate.detector import Sign
from bot.gate.state import Probes, Record, Tally
from bot.plural import counted

# A failure or two among the first cases may be bad luck, so the wait assumes no more.
EARLY_CASES = 25
EARLY_FAILURES = 2
LONGEST_WAIT_DAYS = 730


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
    proposals: int
    clear: int
    live_blind: int
    di: Measure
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
class _Wording:
    failure: str  # follows "3 of 40"
    none_yet: str


_WORDINGS = (
    _Wording(
        "clear cases were decided the other way by moderators",
        "No clear case has been decided by a moderator who had not seen the bot's view.",
    ),
    _Wording("proposals could have gone either way", "No proposal has been checked yet."),
    _Wording("proposals did not follow from the rules", "No proposal has been checked yet."),
    _Wording(
        "spot checks caught the auditor accepting the opposite decision too",
        "The auditor has had no spot checks yet.",
    ),
)


def standing_of(
    record: Record, cohorts: Cohorts, criteria: Criteria, probes: Probes, now: float
) -> Standing:
    evidence, settings = record.evidence, criteria.settings
    wide = cohorts.wide[record.cohort.action]
    error = criteria.error_of(None if record is wide else record.place or cohorts.next_place())
    dissent, ai, indefensible = (_measure(*pair, error) for pair in criteria.limits(evidence))
    lacks = [] if record.open else _lacks(record, cohorts, criteria, probes, error)
    return Standing(
        cohort=record.cohort,
        open=record.open,
        via=(wide if wide.open else record).cohort if record.open else None,
        proposals=ai.total,
        clear=evidence.clear,
        live_blind=evidence.live,
        di=replace(
            indefensible,
            count=indefensible.total - indefensible.count,
            rate=None if indefensible.rate is None else 1 - indefensible.rate,
            bound=1 - indefensible.bound,
            threshold=settings.min_di,
        ),
        ai=ai,
        dissent=dissent,
        probes=_measure(probes.tally, settings.max_probe_failure, criteria.error),
        shut_reason=record.shut_reason,
        lacks=list(dict.fromkeys(lack.text for lack in lacks)),
        wait=None if record.open else _wait(lacks, record.pace.per_day(now)),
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


def _lacks(
    record: Record, cohorts: Cohorts, criteria: Criteria, probes: Probes, error: float
) -> list[_Lack]:
    """What stands between a shut cohort and its easiest way to open."""
    evidence, settings = record.evidence, criteria.settings
    joining = cohorts.wide[record.cohort.action].open and not record.barred
    lacks = []
    for (tally, limit), wording in zip(criteria.limits(evidence), _WORDINGS, strict=False):
        # Proposals outnumber blind cases, in which the wait is counted.
        blind = evidence.dissent.total
        scale = min(1, blind / tally.total) if blind and tally.total else 1
        lacks += _unproven(tally, limit, JOINING_ERROR if joining else error, wording, scale)
    proposals = evidence.ambiguous.total
    if proposals >= EARLY_CASES and not evidence.clear:
        text = f"None of its {proposals:,} proposals was clear enough to act on."
        return [*(lack for lack in lacks if lack.cases is None), _Lack(text, None)]
    lacks += _unproven(probes.tally, settings.max_probe_failure, criteria.error, _WORDINGS[-1], 1)
    if joining:
        missing, kind = settings.min_own_blind - evidence.dissent.total, "more clear case"
    else:
        missing, kind = settings.min_live_blind - evidence.live, "more new clear case"
    if missing > 0:
        text = f"Moderators must decide {counted(missing, kind)} without seeing the bot's view."
        lacks.append(_Lack(text, missing))
    if lacks:
        return sorted(lacks, key=lambda lack: lack.cases is not None)  # the lasting ones first
    parts = cohorts.within(record.cohort.action) if record.cohort.is_community else [record]
    if criteria.detectors[Sign.PROBES].is_calm(probes.levels) and any(
        criteria.is_calm(part.evidence) for part in parts
    ):
        text = "No single rule has a long and good enough record of its own yet."
    else:
        text = "The latest cases went worse than the earlier ones, and must recover first."
    return [_Lack(text, settings.min_own_blind)]


def _unproven(
    tally: Tally, limit: float, error: float, wording: _Wording, scale: float
) -> list[_Lack]:
    failures, total = tally.failures, tally.total
    rate = 0 if total < EARLY_CASES and failures <= EARLY_FAILURES else failures / total
    more = cases_needed(failures, total, limit, error, rate=rate)
    if more == 0:
        return []
    if total:
        goal = f"under {limit * 100:.3g}%"
        verdict = f"it must be {goal}" if rate >= limit else f"too few yet to be sure it is {goal}"
        text = f"{failures:,} of {total:,} {wording.failure} ({failures / total:.1%}); {verdict}."
    else:
        text = wording.none_yet
    return [_Lack(text, None if more is None else ceil(more * scale))]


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
