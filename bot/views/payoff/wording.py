"""The payoff in moderators' words. All of it is plain text, for each medium to escape."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.audit.words import in_words
from bot.escape import one_line
from bot.gate import Wait
from bot.judgement import Hold
from bot.pipeline.permissions import UNPERMITTED_WORDS, Unpermitted
from bot.plural import counted
from bot.views.figures import percent
from bot.views.payoff.values import Basis, CheckedPortion, Held, Payoff, Portion, Reason, Take

_REASONS_SHOWN = 3
_LONGEST_TITLE = 100
_OVERSTATED = (
    "A log overstates agreement on removals: it lists what moderators removed while browsing, but "
    "not what they read and left. So this is an upper estimate."
)
_SET_A_MODEL = "set a model, to have the rules read."
_CHANGES: dict[Reason, str] = {
    Unpermitted.APPROVALS: "setting allow_approvals",
    Unpermitted.PUBLISHING: "setting allow_publishing_filtered",
    Unpermitted.PRECEDENT_ALONE: "setting allow_precedent_auditor",
    Unpermitted.RULE: "listing their rules in enforce_rules",
    Hold.LINK: "setting link_removals",
}


@dataclass(frozen=True)
class Entry:
    lead: str  # set in bold
    text: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Listing:
    title: str
    entries: list[Entry]


@dataclass(frozen=True)
class PayoffWords:
    headline: str
    answer: str  # follows the headline
    caveat: str  # may be empty
    listings: list[Listing]  # other tolerances, then where the rest goes


def words_of(payoff: Payoff) -> PayoffWords:
    if not payoff.total:
        return PayoffWords(
            "It is too early to say what the bot can take.",
            "It has no audited items to show yet.",
            "",
            [],
        )
    listings = [_tolerances(payoff), Listing("Where the rest goes", list(_rest(payoff)))]
    return PayoffWords(
        _headline(payoff),
        " ".join(_answer(payoff)),
        _caveat(payoff),
        [each for each in listings if each.entries],
    )


def _headline(payoff: Payoff) -> str:
    taken, wait = payoff.take.taken, payoff.take.wait
    share = _share(taken)
    if payoff.basis is Basis.REPLAY:
        return f"The bot would have taken {share} of this log."
    if payoff.basis is Basis.LIVE:
        return f"The bot can take {share} of the queue {'now' if taken.count else 'yet'}."
    if taken.count:
        return f"Forecast: the bot could take {share} of the queue {_when(wait)}."
    if wait and wait.cases:
        most = _share(payoff.take.shut_out)
        return f"Forecast: the bot could take up to {most} of the queue, starting {_when(wait)}."
    return "Forecast: the bot would take none of the queue."


def _answer(payoff: Payoff) -> Iterator[str]:
    take, items = payoff.take, _items(payoff)
    tolerance = f"your tolerance of {_tolerance(take)}"
    if take.taken.count:
        yield f"That is {take.taken.count:,} of {items}, at {tolerance}."
        yield _agreement(take.taken)
        if take.start:
            yield f"It would have acted {_timing(take)}."
    elif take.shut_out.count:
        yield f"Clear and permitted: {take.shut_out.count:,} of {items} ({_share(take.shut_out)})."
        yield _agreement(take.shut_out)
        yield f"Its record does not yet meet {tolerance}."
        if payoff.basis is not Basis.FORECAST or not (take.wait and take.wait.cases):
            yield _prospect(take.wait)
    else:
        yield f"Of {items}, none was both clear and permitted by your settings."
    for each in payoff.if_precedent_allowed or ():
        if each.tolerance == take.tolerance:
            yield f"Were allow_precedent_auditor on, it could take {_outcome(each)}"


def _items(payoff: Payoff) -> str:
    if payoff.basis is Basis.LIVE:
        return f"the last {counted(payoff.total, 'item')}"
    return counted(payoff.total, "decision" if payoff.basis is Basis.REPLAY else "past decision")


def _caveat(payoff: Payoff) -> str:
    if payoff.basis is Basis.REPLAY:
        return _OVERSTATED
    if payoff.basis is Basis.FORECAST:
        return f"This comes from your mod log, at its pace, and opens nothing. {_OVERSTATED}"
    if not payoff.take.taken.count:
        return ""
    subject = "It leaves" if payoff.mode == "enforce" else "It acts only in enforce mode, leaves"
    return (
        f"{subject} {payoff.blind_share:.0%} of these to you as a check, and stops at "
        f"{counted(payoff.daily_cap, 'action')} a day."
    )


def _tolerances(payoff: Payoff) -> Listing:
    supposed = ", were allow_precedent_auditor on" if payoff.if_precedent_allowed else ""
    takes = payoff.if_precedent_allowed or payoff.tolerances
    entries = [
        Entry(
            f"At {_tolerance(each)}{' (yours)' * (each.tolerance == payoff.take.tolerance)}:",
            _outcome(each),
        )
        for each in takes
    ]
    return Listing(f"By tolerance (how often moderators may disagree){supposed}", entries)


def _outcome(take: Take) -> str:
    if take.taken.count:
        return f"{_share(take.taken)}, {_timing(take)}. {_agreement(take.taken)}"
    return f"none. {_prospect(take.wait)}" if take.shut_out.count else "none."


def _timing(take: Take) -> str:
    if take.start:
        day = f" (day {take.start.day:,})" if take.start.day else ""
        return f"from decision {take.start.decision:,}{day} on"
    return _when(take.wait)


def _when(wait: Wait | None) -> str:
    if wait is None:
        return "now"
    if wait.days is None:
        return f"after about {counted(wait.cases or 0, 'more clear case')}"
    return f"in about {counted(wait.days, 'day')}"


def _prospect(wait: Wait | None) -> str:
    if wait is None:
        return "It is too early to say when it could start."
    return (
        "It will not start at this rate."
        if wait.cases is None
        else f"It could start {_when(wait)}."
    )


def _agreement(portion: CheckedPortion) -> str:
    agreed = portion.agreed
    if not agreed.total:
        return "Moderators have checked none of them."
    of = f"{agreed.total:,}" if agreed.total == portion.count else f"the {agreed.total:,} checked"
    return f"Moderators agreed on {agreed.count:,} of {of} ({percent(agreed.value)})."


def _rest(payoff: Payoff) -> Iterator[Entry]:
    rest, unproven = payoff.rest, payoff.rest.unproven
    if rest.ambiguous.count:
        yield _part("Left as ambiguous", rest.ambiguous, _for_ambiguous(payoff))
    if rest.unwritten and rest.unwritten.count:
        text = "Moderators removed these, but no rule supports that. Next: write down their reason."
        yield _part("No written rule", rest.unwritten, text)
    if rest.held.count:
        text = f"These go to a person. Next: {_for_held(payoff)}"
        yield _part("Held", rest.held, text, list(_reasons(rest.held_by_reason)))
    if unproven.count:
        yield _part("Unproven", unproven, _for_unproven(payoff))


def _part(name: str, portion: Portion, text: str, details: Sequence[str] = ()) -> Entry:
    return Entry(f"{name}: {_share(portion)} ({portion.count:,}).", text, details)


def _for_ambiguous(payoff: Payoff) -> str:
    if payoff.is_estimate:
        return f"Earlier decisions do not settle these. Next: {_SET_A_MODEL}"
    title = payoff.rest.vaguest_rule
    rule = f"“{one_line(title, _LONGEST_TITLE)}”" if title else "the rules"
    return f"The rules allow either decision. Next: add examples or a clear line to {rule}."


def _for_held(payoff: Payoff) -> str:
    held = payoff.rest.held_by_reason
    gains = [each for each in held if each.earned and each.reason in _CHANGES]
    if not gains:
        return _SET_A_MODEL if payoff.is_estimate else "decide them; no setting would add any yet."
    best = max(gains, key=lambda each: each.earned)
    return f"{_CHANGES[best.reason]} would add {best.earned:,}."


def _reasons(held: list[Held]) -> Iterator[str]:
    # One more line may as well name its reason.
    shown = held if len(held) <= _REASONS_SHOWN + 1 else held[:_REASONS_SHOWN]
    for each in shown:
        reason = each.reason
        words = UNPERMITTED_WORDS[reason] if isinstance(reason, Unpermitted) else in_words(reason)
        yield f"{words[0].upper()}{words[1:]}: {each.portion.count:,}."
    if others := sum(each.portion.count for each in held[len(shown) :]):
        yield f"Other reasons: {others:,}."


def _for_unproven(payoff: Payoff) -> str:
    take = payoff.take
    agreed = take.shut_out.agreed
    if agreed.total and 1 - agreed.interval[1] > take.tolerance:
        return (
            "These are clear, but moderators disagree with too many like them. "
            "Next: check that the rules say what you do."
        )
    if payoff.basis is Basis.REPLAY:
        return (
            "These were clear, but came before the record proved such cases. "
            "Next: run the bot in shadow mode, to earn a live record."
        )
    return "These are clear, but the record is too short. Next: keep deciding the queue as usual."


def _share(portion: Portion) -> str:
    if not portion.count:
        return "none"
    return percent(portion.share) if 1000 * portion.count >= portion.total else "under 0.1%"


def _tolerance(take: Take) -> str:
    return f"{take.tolerance * 100:.3g}%"
