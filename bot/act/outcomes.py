"""What follows in the store once a removal or approval is known to have taken effect."""

from bot.act.outbox import NOTICES, Turn, finish, follow_up, rows_on, verdicts_on
from bot.act.wording import rule_title
from bot.items import LOGGED_ACTIONS, Action
from bot.store.gates import changing_gate
from bot.store.tables import Outcome, WriteKind, WriteState

PAST = {Action.REMOVE: "removed", Action.APPROVE: "approved"}


def confirm_verdict(turn: Turn) -> None:
    row = turn.row
    finish(row, WriteState.DONE)
    if row.kind is WriteKind.ACTION:
        _acted(turn)
    elif row.kind is WriteKind.UNDO and row.action is Action.REMOVE:
        record_undone(turn, "It is hidden again, but Reddit cannot put it back in the queue.")
        turn.record("needs_review", "Hidden again and out of the queue: approve it if it is fine.")
    elif row.kind is WriteKind.UNDO:
        record_undone(turn, "It is approved, and visible again.")
        retract_notice(turn.at(turn.parent))
    else:
        turn.record("restored", row.reason)


def record_undone(turn: Turn, result: str) -> None:
    reason = f"A moderator undid this. {result}"
    turn.record("undone", reason)
    turn.decision.outcome_reason += f" {reason}"
    count_reversal(turn)


def count_reversal(turn: Turn) -> None:
    with changing_gate(turn.session, turn.community.name, turn.settings) as stored:
        stored.reverse(turn.decision, turn.now)


def finish_removal(action: Turn) -> None:
    """Queue the team's removal reason and the notice, once no moderator was overridden."""
    if action.row.kind is not WriteKind.ACTION or action.row.action is not Action.REMOVE:
        return
    if rule_title(action.decision, action.rulebook):
        action.follow_up(WriteKind.REASON)
    if action.config.removal_notice != "none":
        action.follow_up(WriteKind(f"notice_{action.config.removal_notice}"))


def retract_notice(action: Turn) -> None:
    """Called for an undoing, a moderator's approval and the notice, since any may come last."""
    done = [
        row
        for row in rows_on(action.session, action.item_id)
        if row.parent_id == action.row.id and row.state is WriteState.DONE
    ]
    latest = verdicts_on(action.session, action.item_id, action.row.log_id or action.row.log_mark)
    is_approved = any(e.human and LOGGED_ACTIONS[e.kind] is Action.APPROVE for e in latest[-1:])
    if not (is_approved or any(row.kind is WriteKind.UNDO for row in done)):
        return
    for notice in (row for row in done if row.kind in NOTICES):
        if notice.result_id is None:
            action.record("needs_review", "Restored, but its removal notice could not be found.")
        elif notice.kind is WriteKind.NOTICE_COMMENT:
            kind = WriteKind.DELETE_COMMENT
            follow_up(action.session, notice, kind, action.now, result_id=notice.result_id)
        else:
            kind = WriteKind.RETRACT
            follow_up(action.session, notice, kind, action.now, thread_id=notice.result_id)


def _acted(turn: Turn) -> None:
    decision = turn.decision
    title = rule_title(decision, turn.rulebook)
    if decision.proposed is Action.APPROVE:
        reason = "Approved: it breaks no rule."
    else:
        reason = f"Removed under “{title}”." if title else "Removed, like earlier items."
    decision.outcome = Outcome.ACTED
    decision.outcome_reason = f"{reason} {decision.gate_reason}".strip()
    turn.row.reason = reason
    turn.record(PAST[decision.proposed], decision.outcome_reason)
    with changing_gate(turn.session, turn.community.name, turn.settings) as stored:
        changes = stored.gate.record_action(decision.cell, decision_id=decision.id)
        stored.keep(changes, turn.now)
