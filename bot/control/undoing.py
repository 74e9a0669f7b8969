"""Asking for an undo, and learning what came of it. For the terminal and modmail alike."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlmodel import Session, col, select

from bot.act.outbox import UNDOINGS, UNFINISHED, rows_on
from bot.act.undo import Undoable, request_undo
from bot.settings import Settings
from bot.store.references import code_of, link_of
from bot.store.tables import Case, Event, OutboxRow, WriteKind, WriteState

_RETRACTIONS = (WriteKind.DELETE_COMMENT, WriteKind.RETRACT)
_NOTICE_FATES = {
    WriteState.DONE: "Its removal notice was retracted.",
    WriteState.DROPPED: "Its removal notice could not be retracted.",
}


@dataclass(frozen=True, slots=True)
class Result:
    code: str
    link: str | None
    state: Literal["undone", "not undone", "waiting"]
    detail: str
    is_final: bool


def ask_to_undo(
    session: Session,
    settings: Settings,
    actions: Iterable[Undoable],
    *,
    by: str,
    now: datetime,
    publish: bool,
) -> None:
    for action in actions:
        request_undo(session, settings, action, by=by, now=now, publish=publish)
        session.add(
            Event(
                community=action.community,
                at=now,
                kind="undo_requested",
                by=by,
                subject=action.code,
                case_id=action.case_id,
            )
        )


def why_nothing_to_undo(session: Session, case: Case) -> str:
    """For a case of which `find_undoable` finds nothing."""
    rows = [row for row in rows_on(session, case.item_id) if row.state is not WriteState.DROPPED]
    if not any(row.kind is WriteKind.ACTION and row.sent_at for row in rows):
        return "The bot has taken no action on it."
    if undoings := [row for row in rows if row.kind in UNDOINGS]:
        is_done = all(row.state is WriteState.DONE for row in undoings)
        return "It was undone already." if is_done else "It is being undone already."
    return "Someone has decided or edited it since, so the bot leaves it alone."


def result_of(session: Session, action_id: int) -> Result:
    """What Reddit is known to have done about a requested undo."""
    action = session.get_one(OutboxRow, action_id)
    case, rows = session.get_one(Case, action.case_id), rows_on(session, action.item_id)
    undo = next(row for row in rows if row.parent_id == action.id and row.kind in UNDOINGS)
    code, link = code_of(case.id), link_of(case)
    if undo.state in UNFINISHED:
        return Result(code, link, "waiting", "Reddit has not confirmed it yet.", is_final=False)
    if undo.state is WriteState.DROPPED:
        return Result(code, link, "not undone", undo.reason, is_final=True)
    told = select(Event).where(Event.case_id == case.id).order_by(col(Event.id))
    said = {event.kind: event.reason for event in session.exec(told)}
    details = [said.get("needs_review") or said["undone"].removeprefix("A moderator undid this. ")]
    notices = {row.id for row in rows if row.parent_id == action.id}
    retractions = [row for row in rows if row.parent_id in notices and row.kind in _RETRACTIONS]
    details += (
        _NOTICE_FATES.get(row.state, "Its removal notice is still to be retracted.")
        for row in retractions
    )
    # Where Reddit would take no report, the approval stands.
    stands = undo.kind is WriteKind.REQUEUE and undo.sent_at is None
    is_final = not any(row.state in UNFINISHED for row in retractions)
    return Result(code, link, "not undone" if stands else "undone", " ".join(details), is_final)
