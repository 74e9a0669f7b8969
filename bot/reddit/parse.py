"""Reddit's JSON as plain values. Pure; a wrongly shaped reply is RedditUnavailableError."""

import re
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bot.errors import RedditUnavailableError
from bot.items import AUTOMODERATOR, Content, Item, LogEntry, kind_of
from bot.reddit import shapes
from bot.reddit.values import Conversation, Message, Note, OwnComment, RemovalReason
from bot.team import SITE_FILTER

GARBLED = "Reddit sent a reply that cannot be read. If this lasts, check the [reddit] addresses."

_ADMINS = "Anti-Evil Operations"
_ADMIN_CATEGORIES = frozenset(
    {"anti_evil_ops", "community_ops", "content_takedown", "copyright_takedown", "legal_operations"}
)
# What stands in place of text that admins have withdrawn, even from moderators.
_TAKEN_DOWN = re.compile(r"\[ ?Removed by Reddit\b[^\]]*\]")
_DELETED = "[deleted]"
_MEDIA_FIELDS = (
    "crosspost_parent",
    "crosspost_parent_list",
    "gallery_data",
    "is_gallery",
    "is_video",
    "media",
    "media_metadata",
    "poll_data",
    "secure_media",
)
_INLINE_MEDIA = re.compile(
    r"!\[(?:img|gif|video)\]\(|//(?:i|v|preview)\.redd\.it/|reddit\.com/(?:gallery|poll)/"
)

Shape = TypeVar("Shape", bound=BaseModel)


def shaped(shape: type[Shape], reply: object) -> Shape:
    try:
        return shape.model_validate(reply)
    except (ValidationError, OverflowError):
        raise RedditUnavailableError(GARBLED) from None  # the cause would quote users' text


def listing(reply: object) -> tuple[list[dict[str, Any]], str | None]:
    """The entries of one page, and the cursor of the next."""
    page = shaped(shapes.Thing[shapes.Page], reply).data
    return [child.data for child in page.children], page.after


def item(data: dict[str, Any]) -> Item:
    """A post or comment, from the `data` of its listing entry."""
    raw = shaped(shapes.Submitted, data)
    deleted = _is_deleted(raw)
    held_by, removed_by = _hidden_by(raw)
    return Item(
        id=raw.name,
        community=raw.subreddit.lower(),
        content=Content(kind_of(raw.name), "") if deleted else _content(raw, data),
        created_at=raw.created_utc,
        author=None if deleted else _account(raw.author),
        author_flair=raw.author_flair_text,
        permalink=raw.permalink,
        post_id=raw.link_id,
        parent_id=raw.parent_id if raw.parent_id.startswith("t1_") else None,
        edited_at=raw.edited if isinstance(raw.edited, datetime) else None,
        user_reports=tuple(_part(report, 0) for report in raw.user_reports or ()),
        mod_reports=tuple((_part(report, 0), _part(report, 1)) for report in raw.mod_reports or ()),
        held_by=held_by,
        removed_by=removed_by,
        removed_at=raw.banned_at_utc if removed_by else None,
        approved_by=raw.approved_by or None,
        approved_at=raw.approved_at_utc,
        spam=bool(raw.spam),
        deleted=deleted,
        distinguished=bool(raw.distinguished),
        reports_ignored=bool(raw.ignore_reports),
    )


def _account(name: str) -> str | None:
    return None if name in ("", _DELETED) else name


def _part(report: list[Any], index: int) -> str:
    value = report[index] if index < len(report) else None
    return shapes.storable(value) if isinstance(value, str) else ""


def _is_deleted(raw: shapes.Submitted) -> bool:
    if raw.removed_by_category in ("deleted", "author"):
        return True
    if _TAKEN_DOWN.match(raw.body or raw.selftext) and raw.banned_by:
        return True
    # A moderator can read removed text, so "[removed]" means removed and then deleted. Anyone
    # can type either word, and a deleted account leaves its text up: both signs are needed.
    return not _account(raw.author) and (raw.body or raw.selftext) in (_DELETED, "[removed]")


def _hidden_by(raw: shapes.Submitted) -> tuple[str | None, str | None]:
    """(The filter that holds it, whoever removed it for good): one of them at most."""
    category = raw.removed_by_category
    if category in _ADMIN_CATEGORIES or raw.removal_reason == "legal":
        return None, _ADMINS
    name = SITE_FILTER if raw.banned_by is True else raw.banned_by or None
    if name is None:
        name = {"automod_filtered": AUTOMODERATOR, "reddit": SITE_FILTER}.get(category)
    # The site's filter may call what it holds spam; AutoModerator's `spam` action is final.
    final = raw.removed or category == "moderator" or (raw.spam and name != SITE_FILTER)
    if name in (AUTOMODERATOR, SITE_FILTER) and not final:
        return name, None
    return None, name or (SITE_FILTER if final else None)


def _content(raw: shapes.Submitted, data: dict[str, Any]) -> Content:
    kind = kind_of(raw.name)
    if ("title" if kind == "post" else "body") not in data:
        raise RedditUnavailableError(GARBLED)
    body = raw.selftext if kind == "post" else raw.body
    url = raw.url if kind == "post" and not raw.is_self else ""
    has_media = (
        any(data.get(field) for field in _MEDIA_FIELDS)
        or raw.post_hint not in ("", "self", "link")
        or bool(_INLINE_MEDIA.search(f"{body} {url}"))
    )
    title, flair = (raw.title, raw.link_flair_text) if kind == "post" else ("", "")
    return Content(kind, body, title, url, has_media, flair)


def log_entry(data: dict[str, Any]) -> LogEntry:
    """A row of the mod log, from the `data` of its listing entry."""
    raw = shaped(shapes.ModAction, data)
    return LogEntry(
        id=raw.id,
        community=raw.subreddit.lower(),
        at=raw.created_utc,
        moderator=raw.mod,
        kind=raw.action,
        details=raw.details,
        description=raw.description,
        # A ban's target is an account, and a change of settings has none.
        item_id=raw.target_fullname if raw.target_fullname.startswith(("t1_", "t3_")) else None,
        author=_account(raw.target_author),
        title=raw.target_title,
        body=raw.target_body,
        permalink=raw.target_permalink,
    )


def own_comment(data: dict[str, Any]) -> OwnComment:
    raw = shaped(shapes.Submitted, data)
    removed = _hidden_by(raw)[1] is not None
    return OwnComment(raw.name, raw.parent_id, raw.body, raw.created_utc, removed)


def removal_reasons(reply: object) -> list[RemovalReason]:
    raw = shaped(shapes.RemovalReasons, reply)
    reasons = (raw.data[key] for key in raw.order if key in raw.data)
    return [RemovalReason(reason.id, reason.title, reason.message) for reason in reasons]


def notes(reply: object) -> list[Note]:
    """The written notes; Reddit lists moderators' actions among them."""
    return [
        Note(note.id, note.operator, words.reddit_id, words.note, note.created_at)
        for note in shaped(shapes.Notes, reply).mod_notes
        if (words := note.user_note_data) and words.note
    ]


def thread(reply: object) -> tuple[str, list[Message]]:
    """A conversation's id and its messages, oldest first."""
    raw = shaped(shapes.Thread, reply)
    messages = _messages(raw.conversation, raw.messages)
    if not messages:
        raise RedditUnavailableError(GARBLED)
    return raw.conversation.id, messages


def conversations(reply: object) -> list[Conversation]:
    """Most recently updated first."""
    inbox = shaped(shapes.Inbox, reply)
    found = [
        Conversation(
            id=raw.id,
            subject=raw.subject,
            community=raw.owner.name.lower(),
            participant=_account(raw.participant.name) if raw.participant else None,
            updated_at=raw.updated,
            last_message=next(reversed(_messages(raw, inbox.messages)), None),
        )
        for raw in inbox.conversations.values()
    ]
    return sorted(found, key=lambda conversation: conversation.updated_at, reverse=True)


def _messages(conversation: shapes.Conversation, by_id: dict[str, shapes.Message]) -> list[Message]:
    listed = (part.id for part in conversation.parts if part.key == "messages")
    found = [
        Message(raw.id, raw.author.name if raw.author else "", raw.body, raw.date, raw.internal)
        for key in listed
        if (raw := by_id.get(key))
    ]
    return sorted(found, key=lambda message: message.at)
