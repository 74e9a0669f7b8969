"""From decisions to intents, and the clearing away of traces that have served."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlmodel import Session, col, or_, select

from bot.act import brakes
from bot.act.outbox import TRACES, UNFINISHED, Turn, enqueue, finish, requeue, turn_of
from bot.settings import CommunitySettings, Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.tables import Case, Decision, OutboxRow, Outcome, Source, WriteKind, WriteState

_INTENTS = (WriteKind.ACTION, *TRACES)
# An erased author's name must be gone within 48 hours, even if the note cannot be deleted.
_NAME_KEPT = timedelta(hours=12)


def plan_decisions(store: Store, settings: Settings, names: Collection[str], now: datetime) -> None:
    """Give each pending decision one row: an action or a trace."""
    # The state as an expression, so that SQLite searches by the decision instead.
    is_planned = (
        select(OutboxRow.id)
        .where(
            OutboxRow.decision_id == Decision.id, col(OutboxRow.state).concat("").in_(UNFINISHED)
        )
        .exists()
    )
    pending = select(Decision.community, Decision.id).where(
        Decision.outcome == Outcome.PENDING, ~is_planned
    )
    unplanned = defaultdict(list)
    with store.read(with_blind=True) as session:
        for name, decision_id in session.exec(pending):
            if name in names:
                unplanned[name].append(decision_id)
    for name, ids in unplanned.items():
        with store.write() as session:
            lock_community(session, name)
            for decision_id in sorted(ids):
                _plan(session, settings.of(name), session.get_one(Decision, decision_id), now)


def _plan(session: Session, config: CommunitySettings, decision: Decision, now: datetime) -> None:
    case = session.get_one(Case, decision.case_id)
    if decision.source is not Source.BOT:
        do_nothing(decision, "Only the bot's own proposals are acted on.")
    elif reason := brakes.why_not_write(config, case, decision):
        do_nothing(decision, reason)
    elif reason := brakes.why_not_enforce(config, decision):
        plan_trace(session, config, case, decision, reason, now)
    else:
        row = enqueue(
            session,
            config.name,
            f"action:{decision.id}",
            WriteKind.ACTION,
            now,
            case_id=case.id,
            decision_id=decision.id,
            item_id=case.item_id,
            action=decision.proposed,
        )
        if row.state is WriteState.DROPPED:
            plan_trace(session, config, case, decision, row.reason, now)


def plan_trace(
    session: Session,
    config: CommunitySettings,
    case: Case,
    decision: Decision,
    reason: str,
    now: datetime,
) -> None:
    """Queue the case's one trace. `reason` says why there is no action."""
    kind = WriteKind(config.trace)
    fields = {"case_id": case.id, "item_id": case.item_id, "decision_id": decision.id}
    row = enqueue(session, config.name, f"trace:{case.id}", kind, now, **fields)
    if row.sent_at is not None:
        do_nothing(decision, f"{reason} The item had its one trace after an earlier audit.")
        return
    if row.decision_id != decision.id:
        do_nothing(session.get_one(Decision, row.decision_id), brakes.REAUDITED)
    requeue(row, now)
    row.kind, row.decision_id, row.reason = kind, decision.id, reason


def do_nothing(decision: Decision, reason: str) -> None:
    if decision.outcome is Outcome.PENDING:
        decision.outcome, decision.outcome_reason = Outcome.NOTHING, reason


def clear_away(store: Store, settings: Settings, names: Collection[str], now: datetime) -> None:
    """Drop what is no longer wanted, at no cost in requests, and delete traces that have served."""
    silent = [name for name in names if settings.of(name).mode == "silent"]
    erased = col(Case.erased_at).is_not(None)
    over = or_(~col(Case.waiting), ~col(Case.current), col(Case.verdict).is_not(None), erased)
    rows = select(OutboxRow).outerjoin(Case, col(Case.id) == OutboxRow.case_id)
    queued = rows.where(OutboxRow.state == WriteState.QUEUED)
    kind = col(OutboxRow.kind)
    standing = rows.where(col(OutboxRow.watched).is_(True))
    overdue = col(Case.erased_at) < now - _NAME_KEPT
    for query, clear in (
        (queued.where(kind.in_(_INTENTS), or_(over, col(Case.community).in_(silent))), _stand_down),
        (queued.where(kind == WriteKind.MODMAIL, col(OutboxRow.community).in_(silent)), _drop),
        (standing.where(kind == WriteKind.NOTE, over), _delete_note),
        (standing.where(kind == WriteKind.COMMENT, over), _delete_comment),
        (
            rows.where(col(OutboxRow.state).in_(UNFINISHED), overdue).where(
                kind.in_((WriteKind.NOTE, WriteKind.DELETE_NOTE))
            ),
            _drop_with_name,
        ),
    ):
        with store.read() as session:
            found = session.exec(query).all()
        for row in found:
            with turn_of(store, settings, row, now) as turn:
                # Another process may have begun to send it meanwhile.
                if turn.session.exec(query.where(OutboxRow.id == row.id)).first():
                    clear(turn)


def _stand_down(turn: Turn) -> None:
    if reason := brakes.why_not_write(turn.config, turn.case, turn.decision):
        turn.row.reason = reason
        do_nothing(turn.decision, reason)
        _drop(turn)


def _drop(turn: Turn) -> None:
    finish(turn.row, WriteState.DROPPED)


def _drop_with_name(turn: Turn) -> None:
    _drop(turn)
    turn.scrub_if_erased()


def _delete_note(turn: Turn) -> None:
    note = turn.row
    turn.follow_up(WriteKind.DELETE_NOTE, author=note.author, result_id=note.result_id)
    note.author, note.watched = None, False


def _delete_comment(turn: Turn) -> None:
    turn.follow_up(WriteKind.DELETE_COMMENT, result_id=turn.row.result_id)
    turn.row.watched = False
