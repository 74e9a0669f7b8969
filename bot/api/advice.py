"""Whether a caller may act on an item: the brakes that the bot obeys, read as advice."""

from dataclasses import replace

from sqlmodel import Session, col, select

from bot.act import brakes
from bot.api.engine import Call
from bot.api.replies import GateVerdict, ItemReply
from bot.api.requests import ProposedAction
from bot.items import Action
from bot.judgement import NO_RULE, Hold
from bot.store.rulebooks import edition
from bot.store.tables import Case, Community, Decision, Outcome, Source
from bot.views.trace import trace_of
from rules import Rulebook

_BLIND = (
    "Send it to a person. The bot's view stays hidden until a moderator has decided, "
    "to check its work."
)


def item_reply(
    call: Call, item_id: str, case_id: int | None = None, proposal: ProposedAction | None = None
) -> ItemReply:
    """The trace of that version, or else of the latest, and the verdict as of now."""
    with call.store.read() as session:
        versions = call.known_versions(session, item_id)
        case = next((each for each in versions if each.id == case_id), versions[-1])
        query = select(Decision).where(col(Decision.case_id).in_([each.id for each in versions]))
        decisions = list(session.exec(query))
        audits = {d.source: d for d in decisions if d.case_id == case.id and d.current}
        own = audits.get(Source.BOT)
        trace = replace(trace_of(session, case), item_id=item_id)
        if own is None:
            refusal: str | None = _why_no_audit(case)
        else:
            rulebook = edition(session, call.community).rulebook
            refusal = (
                _why_not_again(case, decisions)
                or _why_not_restore(own, versions, decisions)
                or _why_not(call, session, case, own, rulebook)
                or _why_not_as_proposed(own, audits.get(Source.CALLER), proposal, rulebook)
            )
    refusal = refusal or _why_not_now(call)
    if own is None or refusal:
        verdict = GateVerdict(may_act=False, action=None, why=refusal or "")
    else:
        why = f"The decision is clear. {own.gate_reason}"
        verdict = GateVerdict(may_act=True, action=own.proposed, why=why)
    return ItemReply(id=item_id, gate=verdict, trace=trace)


def _why_not_now(call: Call) -> str | None:
    """Reading adopts nothing, so the stored gate may not have followed a change yet."""
    terms, community = call.engine.pipeline.read_terms(call.community)
    if terms.basis != community.basis:
        return "This server's rules, model or settings are not those that it was audited under."
    return None


def _why_no_audit(case: Case) -> str:
    if case.erased_at:
        return "The item's text was erased."
    if not case.current:
        return brakes.EDITED
    return _BLIND if case.audited else "It has not been audited yet. Submit it again."


def _why_not_again(case: Case, decisions: list[Decision]) -> str | None:
    """One action for each text, and none on an item where one was taken back."""
    if any(each.reversed_at for each in decisions):
        return "A moderator reversed an earlier action on this item."
    if any(each.outcome is Outcome.ACTED and each.case_id == case.id for each in decisions):
        return "It has been acted on already."
    return None


def _why_not_restore(own: Decision, versions: list[Case], decisions: list[Decision]) -> str | None:
    """An author must not undo a removal by editing."""
    acted = {each.case_id: each.proposed for each in decisions if each.outcome is Outcome.ACTED}
    fates = (case.verdict or acted.get(case.id) for case in versions if case.id < own.case_id)
    if own.proposed is Action.APPROVE and [*filter(None, fates)][-1:] == [Action.REMOVE]:
        return "It goes to a person because its earlier text was removed."
    return None


def _why_not(
    call: Call, session: Session, case: Case, own: Decision, rulebook: Rulebook
) -> str | None:
    config = call.settings.of(call.community)
    if case.verdict is not None:
        return "A moderator has decided it."
    return (
        brakes.why_not_write(config, case, own)
        or brakes.why_not_permitted(
            call.settings,
            session.get_one(Community, call.community),
            own,
            rulebook,
            map(Hold, case.holds),  # a report may have come since the audit
            is_filtered=case.automod_reason is not None,
            now=call.now,
        )
        or brakes.cap_reached(session, config, call.now)
    )


def _why_not_as_proposed(
    own: Decision, audited: Decision | None, proposal: ProposedAction | None, rulebook: Rulebook
) -> str | None:
    """Only the bot's own record has earned anything, so a caller's proposal must match it."""
    if proposal is None and audited is not None:
        named = None if audited.proposed_rule == NO_RULE else audited.proposed_rule
        proposal = ProposedAction(action=audited.proposed, rule=named)
    if proposal is None:
        return None
    if proposal.action is not own.proposed:
        return "It goes to a person because the bot's own decision is the opposite."
    if proposal.action is Action.REMOVE and proposal.rule:
        rule = rulebook.find(proposal.rule)
        if rule is None or rule.id != own.citation:
            return "It goes to a person because the bot's own decision rests on another rule."
    if audited is None or audited.proposed is not proposal.action or not audited.clear:
        return "It goes to a person because the audit of the proposed action was not clear."
    return None
