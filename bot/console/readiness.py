"""The answer to "can we turn it on?", and the gauges that back it."""

from dataclasses import dataclass
from math import inf

from bot.gate.standing import Measure
from bot.items import Action
from bot.plural import counted
from bot.settings import CommunitySettings
from bot.views.status import CohortStatus, Status


@dataclass(frozen=True)
class Answer:
    yes: bool
    headline: str
    detail: str
    settings: tuple[str, ...] = ()  # what the config still needs before the bot acts


def by_promise(cohorts: list[CohortStatus]) -> list[CohortStatus]:
    """Open ones, then those nearest to opening, then the rest as they came."""

    def distance(cohort: CohortStatus) -> float:
        standing = cohort.standing
        if standing.open:
            return -1
        is_near = standing.dissent.total and standing.wait and standing.wait.cases
        return is_near or inf

    return sorted(cohorts, key=distance)


def answer_of(status: Status, config: CommunitySettings) -> Answer:
    if opened := status.open_cohorts:
        return _yes(status, config, opened)
    if not any(cohort.standing.proposals for cohort in status.cohorts):
        return Answer(False, "Not yet", "The bot has no record here to judge it by.")
    nearest = by_promise(status.cohorts)[0]
    wait = nearest.standing.wait
    if not nearest.standing.dissent.total:
        detail = "Moderators have yet to decide a clear case without seeing the bot's view."
    elif wait and wait.cases:
        detail = f"Nearest to opening: {_uncapitalised(nearest.label)}. It needs {wait}."
    else:
        detail = "At this rate, no kind of decision will earn it. The Rules page may show why."
    return Answer(False, "Not yet", detail)


def _yes(status: Status, config: CommunitySettings, opened: list[CohortStatus]) -> Answer:
    # An open community covers only the narrow cohorts that are open too.
    kinds = [each for each in opened if not each.standing.cohort.is_community] or opened
    only_approvals = all(each.standing.cohort.action is Action.APPROVE for each in kinds)
    needed = {
        'mode = "enforce"': status.mode != "enforce",
        "allow_approvals = true": only_approvals and not config.allow_approvals,
        "allow_precedent_auditor = true": status.is_estimate and not config.allow_precedent_auditor,
    }
    settings = tuple(line for line, is_needed in needed.items() if is_needed)
    others = f", and {counted(len(kinds) - 1, 'other kind')} of decision" if kinds[1:] else ""
    detail = (
        f"The bot has earned trust for {_uncapitalised(kinds[0].label)}{others}. "
        "Everything else still goes to you."
    )
    if status.mode == "replay":
        return Answer(True, "It would have qualified, in part", detail)
    if settings:
        return Answer(True, "Yes, in part", detail, settings)
    return Answer(True, "It is on, but paused" if status.paused_by else "It is on, in part", detail)


def _uncapitalised(label: str) -> str:
    return label[:1].lower() + label[1:]


@dataclass(frozen=True)
class Gauge:
    """Places along a bar, in per cent of its width. A stretch is a start and a length."""

    rate: float
    limit: float
    allowed: tuple[float, float]
    range: tuple[float, float]  # from the rate to its bound


def gauge_of(measure: Measure, at_least: bool) -> Gauge:
    """Scaled so that the limit is a third of the way from the good end."""
    good_end = 1.0 if at_least else 0.0

    def place(share: float) -> float:
        distance = min(abs(share - good_end) / abs(measure.threshold - good_end) / 3, 1)
        return round(100 * abs(good_end - distance), 1)

    def stretch(one: float, other: float) -> tuple[float, float]:
        return min(place(one), place(other)), round(abs(place(one) - place(other)), 1)

    rate = good_end if measure.rate is None else measure.rate
    allowed = stretch(good_end, measure.threshold)
    return Gauge(place(rate), place(measure.threshold), allowed, stretch(rate, measure.bound))
