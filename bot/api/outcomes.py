"""What became of an item: a moderator decided it, the caller acted, or it was erased."""

from datetime import datetime, timedelta

from fastapi import HTTPException
from sqlmodel import col, select

from bot.act.brakes import CALLER_ACTED
from bot.act.outcomes import PAST
from bot.api.engine import Call, named_rule
from bot.api.requests import ActionTaken, Ruling
from bot.erasure.erase import erase_items
from bot.items import Action
from bot.pipeline.inputs import Verdict
from bot.pipeline.people import follow_account_settings
from bot.pipeline.verdicts import count_reversal, record_verdicts
from bot.store.communities import lock_community
from bot.store.gates import changing_gate
from bot.store.references import case_id_of
from bot.store.rulebooks import edition
from bot.store.tables import Case, Decision, Outcome, Source
from bot.team import may_be_human


def record_ruling(call: Call, item_id: str, ruling: Ruling) -> None:
    call.refuse_future("decided_at", ruling.decided_at)
    if not may_be_human(ruling.moderator, call.settings.of(call.community).other_bots):
        raise HTTPException(
            422, "moderator: is a bot or an admin. Only the team's own people give its view."
        )
    follow_account_settings(call.store, call.settings, call.community, call.now)
    with (
        call.store.write() as session,
        changing_gate(session, call.community, call.settings) as stored,
    ):
        versions = call.known_versions(session, item_id)
        latest, rulebook = versions[-1], edition(session, call.community).rulebook
        rule = named_rule(rulebook, ruling.rule)
        reason = ruling.reason or (rule.title if rule else None)
        if ruling.action is Action.APPROVE:
            rule = reason = None
        is_repeat = (
            (latest.verdict, latest.verdict_by) == (ruling.action, ruling.moderator)
            and reason in (None, latest.verdict_reason)
            and (rule is None or rule.id == latest.verdict_rule)
        )
        if is_repeat and ruling.decided_at is None:
            return
        at = ruling.decided_at or _after_all(latest, call.now)
        before = [_ruling_on(case) for case in versions]
        named, timed = rule.id if rule else reason, ruling.decided_at is not None
        verdict = Verdict(latest.item_id, ruling.action, at, ruling.moderator, named, timed)
        record_verdicts(stored, rulebook, [verdict])
        for case, earlier in zip(versions, before, strict=True):
            if reason and case.verdict_at == at and case.verdict is Action.REMOVE:
                case.verdict_reason = reason
            if _ruling_on(case) != earlier:
                case.waiting = False
                what = f"{PAST[ruling.action].capitalize()} by {ruling.moderator}."
                session.add(call.event("caller_decided", case, what))


def record_action(call: Call, item_id: str, taken: ActionTaken) -> Case:
    """Accepted even if the gate has shut since it allowed this: a reversal must still count."""
    with (
        call.store.write() as session,
        changing_gate(session, call.community, call.settings) as stored,
    ):
        versions = {case.id: case for case in call.known_versions(session, item_id)}
        case = versions.get(case_id_of(taken.code) or 0)
        if case is None:
            raise HTTPException(404, "code: is not this item's. Send the one in its trace.")
        query = select(Decision).where(Decision.case_id == case.id).order_by(col(Decision.id))
        allowed = [
            each
            for each in session.exec(query)
            if each.source is Source.BOT and each.would_act and each.proposed is taken.action
        ]
        # One answer for both, or a caller could find out a blind proposal by asking.
        if case.blind or not allowed:
            raise HTTPException(409, "The gate did not allow that action on this item.")
        if any(each.outcome is Outcome.ACTED for each in allowed):
            return case
        decision, case.waiting = allowed[-1], False
        what = f"{PAST[taken.action].capitalize()} by the caller. {decision.gate_reason}"
        decision.outcome, decision.outcome_reason = Outcome.ACTED, what
        session.add(call.event(CALLER_ACTED, case, what))
        changes = stored.gate.record_action(decision.cell, decision_id=decision.id)
        stored.keep(changes, call.now)
        for version in versions.values():  # a moderator's decision may have reached us first
            if version.id >= case.id:
                count_reversal(stored, version, decision)
        return case


def erase(call: Call, item_id: str) -> None:
    """The id need not have been submitted: its text may be kept as another item's context."""
    erased = erase_items(call.store, [call.stored_id(item_id)], call.now)
    with call.store.write() as session:
        lock_community(session, call.community)
        versions = call.versions(session, item_id)
        for case in versions:
            case.waiting = False
        if erased:
            session.add(call.event("erased", versions[-1] if versions else None))


def _after_all(case: Case, now: datetime) -> datetime:
    """A decision with no time is on the latest text, even if the caller's clock runs ahead."""
    edited = case.edited_at + timedelta(microseconds=1) if case.edited_at else now
    return max(now, edited, case.verdict_at or now)


def _ruling_on(case: Case) -> tuple[object, ...]:
    return case.verdict, case.verdict_at, case.verdict_by, case.verdict_reason, case.verdict_rule
