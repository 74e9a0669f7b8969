"""Adding rows to the outbox, and what every stage needs to know about one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from sqlmodel import Session, col, select

from bot.items import AUTOMODERATOR, LOGGED_ACTIONS, Action
from bot.settings import CommunitySettings, Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.references import code_of
from bot.store.rulebooks import edition
from bot.store.tables import (
    Case,
    Community,
    Decision,
    Event,
    LogRow,
    OutboxRow,
    Scrub,
    WriteKind,
    WriteState,
)
from rules import Rulebook

UNFINISHED = (WriteState.QUEUED, WriteState.SENDING)
TRACES = (WriteKind.REPORT, WriteKind.NOTE, WriteKind.COMMENT)
UNDOINGS = (WriteKind.UNDO, WriteKind.REQUEUE)
NOTICES = (WriteKind.NOTICE_COMMENT, WriteKind.NOTICE_MODMAIL)
_FILTERS = (AUTOMODERATOR.lower(), "reddit")


def find_row(session: Session, community: str, key: str) -> OutboxRow | None:
    query = select(OutboxRow).where(OutboxRow.community == community, OutboxRow.key == key)
    return session.exec(query).first()


def enqueue(
    session: Session, community: str, key: str, kind: WriteKind, now: datetime, **fields: Any
) -> OutboxRow:
    """The row with this key, added if there is none yet."""
    row = find_row(session, community, key)
    if row is None:
        row = OutboxRow(
            community=community, key=key, kind=kind, created_at=now, due_at=now, **fields
        )
        session.add(row)
        session.flush()
    return row


def follow_up(
    session: Session, parent: OutboxRow, kind: WriteKind, now: datetime, **fields: Any
) -> OutboxRow:
    """Queue, once, a write that follows from `parent`."""
    inherited = {name: getattr(parent, name) for name in ("case_id", "decision_id", "item_id")}
    key = f"{kind}:{parent.id}"
    return enqueue(
        session, parent.community, key, kind, now, parent_id=parent.id, **inherited | fields
    )


def requeue(row: OutboxRow, now: datetime) -> None:
    """Give a row that was dropped a fresh start."""
    row.state, row.due_at, row.failures = WriteState.QUEUED, now, 0


def finish(row: OutboxRow, state: WriteState) -> None:
    row.state, row.body = state, ""
    if not (row.kind is WriteKind.NOTE and state is WriteState.DONE):
        row.author = None


def rows_on(session: Session, item_id: str | None) -> list[OutboxRow]:
    return list(session.exec(select(OutboxRow).where(OutboxRow.item_id == item_id)))


def log_of(session: Session, item_id: str | None, after: int | None = None) -> list[LogRow]:
    """What the log says of an item, oldest first."""
    query = select(LogRow).where(LogRow.item_id == item_id, LogRow.id > (after or 0))
    return list(session.exec(query.order_by(col(LogRow.id))))


def verdicts_on(session: Session, item_id: str | None, after: int | None = None) -> list[LogRow]:
    return [entry for entry in log_of(session, item_id, after) if entry.kind in LOGGED_ACTIONS]


def same_account(name: str | None, other: str | None) -> bool:
    return bool(name and other and name.casefold() == other.casefold())


def is_touched(session: Session, write: OutboxRow) -> bool:
    """Whether the log shows anyone else's verdict after one of the bot's."""
    later = verdicts_on(session, write.item_id, write.log_id or write.log_mark)
    return any(not same_account(entry.moderator, write.account) for entry in later)


def is_unforeseen_hiding(write: OutboxRow, entry: LogRow) -> bool:
    """Whether someone else hid the item, other than the filter that the bot knew to hold it."""
    is_known_hold = write.was_filtered and entry.moderator.lower() in _FILTERS
    return LOGGED_ACTIONS.get(entry.kind) is Action.REMOVE and not (
        is_known_hold or same_account(entry.moderator, write.account)
    )


@dataclass
class Turn:
    """One row, inside a transaction that holds its community's lock."""

    session: Session
    settings: Settings
    community: Community
    row: OutboxRow
    now: datetime

    @property
    def config(self) -> CommunitySettings:
        return self.settings.of(self.community.name)

    @property
    def item_id(self) -> str:
        return self.row.item_id or ""

    @property
    def code(self) -> str:
        return code_of(self.row.case_id or 0)

    @cached_property
    def case(self) -> Case:
        return self.session.get_one(Case, self.row.case_id)

    @cached_property
    def decision(self) -> Decision:
        return self.session.get_one(Decision, self.row.decision_id)

    @cached_property
    def parent(self) -> OutboxRow:
        return self.session.get_one(OutboxRow, self.row.parent_id)

    @cached_property
    def rulebook(self) -> Rulebook:
        """The version that the decision was audited against."""
        return edition(self.session, self.community.name, self.decision.rulebook_version).rulebook

    def at(self, row: OutboxRow) -> "Turn":
        return Turn(self.session, self.settings, self.community, row, self.now)

    def follow_up(self, kind: WriteKind, **fields: Any) -> OutboxRow:
        return follow_up(self.session, self.row, kind, self.now, **fields)

    def scrub_if_erased(self) -> None:
        """For a row that kept an author's name after the files were last rewritten."""
        if self.case.erased_at is not None:
            self.session.add(Scrub())

    def record(self, kind: str, reason: str) -> None:
        """Add to the community's history."""
        self.session.add(
            Event(
                community=self.community.name,
                at=self.now,
                kind=kind,
                by=self.row.by,
                subject=self.code,
                reason=reason,
                case_id=self.row.case_id,
            )
        )


@contextmanager
def turn_of(store: Store, settings: Settings, row: OutboxRow, now: datetime) -> Iterator[Turn]:
    """A transaction on `row` as it is stored now."""
    with store.write() as session:
        community = lock_community(session, row.community)
        yield Turn(session, settings, community, session.get_one(OutboxRow, row.id), now)
