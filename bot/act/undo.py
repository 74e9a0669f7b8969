"""Asking for automatic actions to be taken back. The running bot does the writing."""

from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, select

from bot.act.outbox import (
    UNDOINGS,
    follow_up,
    is_touched,
    is_unforeseen_hiding,
    log_of,
    requeue,
    rows_on,
)
from bot.errors import ModgateError
from bot.items import Action
from bot.settings import Settings
from bot.store.communities import lock_community
from bot.store.references import code_of, link_of
from bot.store.tables import Case, Decision, OutboxRow, WriteKind, WriteState


@dataclass(frozen=True, slots=True)
class Undoable:
    """An automatic action that, as far as the store knows, nobody has touched since."""

    id: int
    community: str
    case_id: int
    item_id: str
    link: str | None
    action: Action
    at: datetime
    publishes: bool  # undoing it would publish something that a filter had hidden

    @property
    def code(self) -> str:
        return code_of(self.case_id)


def find_undoable(
    session: Session,
    community: str,
    *,
    case_id: int | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[Undoable]:
    """Oldest first. Both ends of the range are included."""
    query = (
        select(OutboxRow, Case, Decision)
        .join(Case, col(Case.id) == OutboxRow.case_id)
        .join(Decision, col(Decision.id) == OutboxRow.decision_id)
        .where(OutboxRow.community == community, OutboxRow.kind == WriteKind.ACTION)
        # One that is still being confirmed counts, so that a range misses nothing.
        .where(col(OutboxRow.state).in_((WriteState.DONE, WriteState.SENDING)))
        .where(col(Case.current), col(Decision.reversed_at).is_(None))
        .order_by(col(OutboxRow.sent_at), col(OutboxRow.id))
    )
    if case_id is not None:
        # By the rows' ids, or SQLite reads all of the community's actions.
        item_id = session.exec(select(Case.item_id).where(Case.id == case_id)).first()
        own = [row.id for row in rows_on(session, item_id or "") if row.case_id == case_id]
        query = query.where(col(OutboxRow.id).in_(own))
    if since is not None:
        query = query.where(col(OutboxRow.sent_at) >= since)
    if until is not None:
        query = query.where(col(OutboxRow.sent_at) <= until)
    return [
        Undoable(
            id=row.id,
            community=community,
            case_id=case.id,
            item_id=case.item_id,
            link=link_of(case),
            action=decision.proposed,
            at=row.sent_at or row.created_at,
            publishes=row.was_filtered and row.action is Action.REMOVE,
        )
        for row, case, decision in session.exec(query).all()
        if not (is_decided_by_others(session, row) or _is_being_undone(session, row))
    ]


def request_undo(
    session: Session, settings: Settings, action: Undoable, *, by: str, now: datetime, publish: bool
) -> None:
    """Queue the undoing, once. The item is read again first, and left alone if it was touched."""
    if settings.of(action.community).mode == "silent":
        raise ModgateError(
            f"r/{action.community} is in silent mode, which writes nothing. "
            'Set mode = "shadow" to undo.'
        )
    if action.publishes and not publish:
        raise ModgateError(
            f"Undoing {action.code} would publish something that a filter had hidden. "
            "Confirm that it should be published."
        )
    lock_community(session, action.community)
    done = session.get_one(OutboxRow, action.id)
    if action.action is Action.APPROVE and not done.was_filtered:
        row = follow_up(session, done, WriteKind.REQUEUE, now, by=by)
    else:
        row = follow_up(session, done, WriteKind.UNDO, now, by=by, action=action.action.opposite)
    if row.state is WriteState.DROPPED:
        requeue(row, now)
        row.by = by


def is_decided_by_others(session: Session, action: OutboxRow) -> bool:
    """Whether anyone has ruled on the item since the action, or just before it.

    A moderator who adds a removal reason has made the removal their own.
    """
    return is_touched(session, action) or any(
        entry.human or is_unforeseen_hiding(action, entry)
        for entry in log_of(session, action.item_id, action.log_mark)
    )


def _is_being_undone(session: Session, action: OutboxRow) -> bool:
    return any(
        row.parent_id == action.id
        and row.kind in (*UNDOINGS, WriteKind.RESTORE)
        and row.state is not WriteState.DROPPED
        for row in rows_on(session, action.item_id)
    )
