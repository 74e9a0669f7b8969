"""Every write to Reddit, from the intent to the proof that it took effect."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field, SQLModel

from bot.items import Action
from bot.store.tables.columns import serial, word


class WriteKind(StrEnum):
    ACTION = "action"  # an automatic removal or approval
    VERIFY = "verify"  # a second look at an action that the log does not show
    REASON = "reason"
    NOTICE_COMMENT = "notice_comment"
    NOTICE_MODMAIL = "notice_modmail"
    RESTORE = "restore"  # a moderator's decision that the bot wrote over
    CLEAR_REPORT = "clear_report"  # the bot's, where it requeued an approved item
    UNDO = "undo"
    REQUEUE = "requeue"  # the undoing of an approval, by a report
    RETRACT = "retract"  # a follow-up to a notice sent by modmail
    REPORT = "report"
    NOTE = "note"
    COMMENT = "comment"
    HIDE_COMMENT = "hide_comment"
    DELETE_COMMENT = "delete_comment"
    DELETE_NOTE = "delete_note"
    MODMAIL = "modmail"


class WriteState(StrEnum):
    QUEUED = "queued"
    SENDING = "sending"  # may have taken effect: read it back before anything else
    DONE = "done"
    DROPPED = "dropped"


class OutboxRow(SQLModel, table=True):
    """Holds no user text. `author` and `body` are kept only while a write needs them."""

    __tablename__ = "outbox"
    __table_args__ = (
        sa.UniqueConstraint("community", "key"),
        sa.Index(None, "state", "kind"),
        sa.Index(None, "watched", "kind"),
        sa.Index(None, "community", "kind", "sent_at"),
    )

    id: int = serial()
    community: str = Field(foreign_key="community.name")
    key: str  # the same intent always has the same key
    kind: WriteKind = word(WriteKind)
    state: WriteState = word(WriteState, default=WriteState.QUEUED)
    created_at: datetime
    due_at: datetime
    by: str = "modgate"
    reason: str = ""  # why it is written, or why it was dropped

    case_id: int | None = None
    decision_id: int | None = Field(default=None, index=True)
    item_id: str | None = Field(default=None, index=True)
    parent_id: int | None = None  # the row that this one follows up
    action: Action | None = word(Action, default=None)
    spam: bool = False
    author: str | None = None  # whose record a note is on
    body: str = ""  # of a message to the moderators
    thread_id: str | None = None

    # The item and the log as they were just before the write.
    was_filtered: bool = False
    was_approved_at: datetime | None = None
    log_mark: int | None = None

    account: str | None = None  # the bot's name on Reddit
    sent_at: datetime | None = None
    lands_by: datetime | None = None  # until then, an unanswered request may still take effect
    attempts: int = 0  # requests that were sent and not plainly refused
    failures: int = 0
    accepted: bool = False  # Reddit said yes, but gave no id
    result_id: str | None = None  # of the note, comment, message or conversation
    log_id: int | None = None  # the log's row for this write
    watched: bool = False  # still to be checked against the log, or to be deleted one day


class Told(SQLModel, table=True):
    """How far a community's moderators have been told about one topic."""

    community: str = Field(primary_key=True, foreign_key="community.name")
    topic: str = Field(primary_key=True)
    mark: int  # an event's id, or a count of days or minutes
