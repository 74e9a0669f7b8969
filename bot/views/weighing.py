"""What weighed in a decision's score, and what the decision adds to the bot's record, in words."""

from dataclasses import dataclass

from bot.items import Action
from bot.judgement import Relation, Signal, Weighing
from bot.plural import counted
from bot.store.references import code_of
from bot.store.tables import Case, Community, Decision, Discount

_SHARED = {
    Signal.FILTER: "from this filter",
    Signal.DOMAINS: "that link to the same site",
    Signal.AUTHOR: "by this author",
}
_SURE = {1: "surer than", 0: "as sure as", -1: "less sure than"}
_OFTEN = {1: "more often than", 0: "as often as", -1: "less often than"}
_DISCOUNTS = {
    Discount.HASTY: "it was decided with many others at once",
    Discount.SWEPT: "it was removed with others of its author or its thread",
    Discount.APP: "it was decided by an account that is not known to be a person",
    Discount.EARLIER: "it was decided before the bot met it",
}


@dataclass(frozen=True)
class ShownWeighing:
    signal: Signal
    weight: float  # log-odds in favour of the proposal
    agreed: int  # for a filter, a site or an author: earlier decisions like the proposal
    total: int
    text: str


def weighings_of(decision: Decision) -> list[ShownWeighing]:
    """The weightiest first."""
    weighings = sorted(decision.weighings, key=lambda each: -abs(each.weight))
    return [ShownWeighing(*each, _in_words(each, decision.proposed)) for each in weighings]


def _in_words(weighing: Weighing, action: Action) -> str:
    side = (weighing.weight > 0) - (weighing.weight < 0)
    if weighing.signal is Signal.MODEL:
        return f"The model was {_SURE[side]} usual."
    if weighing.signal is Signal.PRECEDENTS:
        return f"Moderators {action}d similar items {_OFTEN[side]} usual."
    items = f"{counted(weighing.total, 'item')} {_SHARED[weighing.signal]}"
    return f"Moderators {action}d {weighing.agreed:,} of {items}."


def as_evidence(community: Community, case: Case, decision: Decision) -> str:
    if reason := _why_no_evidence(community, case, decision):
        return f"It does not count towards the bot's record, because {reason}."
    if decision.relation is Relation.RELATED:
        return "It can count only against the bot, as its author or thread has counted enough."
    if decision.dissent:
        return "It counts against the bot's record."
    return "It counts towards the bot's record."


def _why_no_evidence(community: Community, case: Case, decision: Decision) -> str | None:
    if decision.relation is Relation.COPY:
        return (
            f"it is a copy of {code_of(decision.copy_of) if decision.copy_of else 'another item'}"
        )
    if decision.epoch is not None and not community.counts(decision.epoch, decision.cell):
        return "the rules or the model changed after this audit"
    if decision.dissent is not None:  # the pipeline sets it on evidence alone
        return None
    reasons = (
        (not case.live, "the bot did not see it wait in the queue"),
        (not decision.clear, "the decision was not clear"),
        (decision.holds, "it goes to a person anyway"),
        (not case.blind, "it was not kept for moderators to decide unaided"),
        (case.verdict is None, "no moderator has decided it"),
        (case.verdict_discount, case.verdict_discount and _DISCOUNTS[case.verdict_discount]),
        (decision.epoch is None, "its audit was only an estimate"),
    )
    tuned = "it was used to choose the rules' wording, the model or its calibration"
    return next((reason for applies, reason in reasons if applies), tuned)
