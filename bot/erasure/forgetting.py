"""Erasing one person, on request."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, delete, func, select, update

from bot.act.outbox import UNFINISHED, finish
from bot.erasure.erase import Erased, erase_items
from bot.errors import ModgateError
from bot.store import Store
from bot.store.communities import all_communities, lock_community
from bot.store.references import code_of
from bot.store.tables import (
    Case,
    CaseText,
    Community,
    ConsolePass,
    Event,
    LogRow,
    OutboxRow,
    UndoRequest,
    WriteKind,
    WriteState,
)
from bot.team import Team

FORMER_MODERATOR = "a former moderator"
_NAME = re.compile(r"(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?(?:u/|user/)?([\w-]{1,64})/?")
_CLEAN_UPS = (WriteKind.NOTE, WriteKind.DELETE_NOTE, WriteKind.DELETE_COMMENT)


@dataclass(frozen=True, slots=True)
class Footprint:
    """Where the store has a name."""

    name: str
    item_ids: frozenset[str]  # of their posts and comments, as cases or as others' context
    moderates: tuple[str, ...]  # communities on whose team they are now


def account_name(typed: str) -> str:
    """From `name`, `u/name` or a profile's address, in any letter case."""
    found = _NAME.fullmatch(typed.strip().lower())
    if found is None:
        raise ModgateError("That is not a Reddit user name. Give one such as u/example.")
    return found[1]


def footprint_of(session: Session, name: str) -> Footprint:
    item_ids = {
        item_id
        for item, author in (
            (Case.item_id, CaseText.author),
            (Case.post_id, CaseText.post_author),
            (Case.parent_id, CaseText.parent_author),
        )
        for item_id in session.exec(select(item).join(CaseText).where(func.lower(author) == name))
        if item_id
    }
    teams = [c.name for c in all_communities(session) if name in map(str.lower, c.moderators)]
    return Footprint(name, frozenset(item_ids), tuple(teams))


def forget_user(store: Store, name: str, now: datetime) -> tuple[Erased, int]:
    """Returns what was erased, and how many records of their moderating lost their name."""
    with store.read() as session:
        footprint = footprint_of(session, name)
    erased = erase_items(store, footprint.item_ids, now)
    with store.write() as session:
        _erase_from_automod_reasons(session, name)
        renamed = 0 if footprint.moderates else _rename_moderator(session, name)
    return erased, renamed


def marks_to_delete(session: Session, item_ids: frozenset[str]) -> list[OutboxRow]:
    """The bot's notes and comments on these items that it has still to delete on Reddit."""
    unsent = select(OutboxRow).where(
        col(OutboxRow.state).in_(UNFINISHED), col(OutboxRow.kind).in_(_CLEAN_UPS)
    )
    return [row for row in session.exec(unsent) if row.item_id in item_ids]


def give_up_on_notes(store: Store, item_ids: frozenset[str]) -> list[str]:
    """Deleting a note takes its subject's name, so the name goes instead. Returns their codes."""
    with store.write() as session:
        notes = [row for row in marks_to_delete(session, item_ids) if row.author]
        for row in notes:
            finish(row, WriteState.DROPPED)
    return [code_of(row.case_id or 0) for row in notes]


def _erase_from_automod_reasons(session: Session, name: str) -> None:
    whole_name = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])", re.IGNORECASE)
    naming = select(Case).where(col(Case.automod_reason).icontains(name, autoescape=True))
    for case in session.exec(naming):
        case.automod_reason = whole_name.sub("(erased)", case.automod_reason or "")


def _rename_moderator(session: Session, name: str) -> int:
    if name == "modgate":
        return 0  # what the history calls the bot
    session.exec(delete(ConsolePass).where(func.lower(ConsolePass.moderator) == name))
    # The log's other rows are kept as they are: the bot tells its own writes by their name.
    places: list[tuple[Any, Any]] = [
        (Case.verdict_by, True),
        (Case.review_by, True),
        (Community.paused_by, True),
        (Event.by, True),
        (Event.subject, True),
        (LogRow.moderator, LogRow.human),
        (OutboxRow.by, True),
        (UndoRequest.by, True),
    ]
    return _forget_account(session, name) + sum(
        session.exec(
            update(column.class_)
            .where(func.lower(column) == name, condition)
            .values({column: FORMER_MODERATOR})
        ).rowcount
        for column, condition in places
    )


def _forget_account(session: Session, name: str) -> int:
    """Its record of how it decides. Its verdicts keep the discounts that they have."""
    forgotten = 0
    for community in all_communities(session):
        session.expire(community)  # it was read before the lock was held
        team = Team(lock_community(session, community.name).accounts)
        if team.forget(name):
            community.accounts = team.dump()
            forgotten += 1
    return forgotten
