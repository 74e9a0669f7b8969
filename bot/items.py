"""What moderators see on Reddit, as plain values that never fetch anything."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from rules import Kind

AUTOMODERATOR = "AutoModerator"


class Action(StrEnum):
    REMOVE = "remove"
    APPROVE = "approve"

    @property
    def opposite(self) -> "Action":
        return Action.APPROVE if self is Action.REMOVE else Action.REMOVE


@dataclass(frozen=True, slots=True)
class Content:
    """The words of a post or comment."""

    kind: Kind
    body: str
    title: str = ""
    url: str = ""  # where a link post points; empty for a text post or a comment
    has_media: bool = False  # an image, video, gallery, poll or crosspost that we cannot read
    flair: str = ""  # a post's

    @property
    def text(self) -> str:
        return "\n\n".join(part for part in (self.title, self.body, self.url) if part)

    @property
    def digest(self) -> str:
        """Changes with any edit."""
        return hashlib.sha256(json.dumps([self.title, self.body, self.url]).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class Context:
    """What a comment replies to. Empty where unknown or deleted."""

    post: str = ""
    parent: str = ""


@dataclass(frozen=True, slots=True)
class Item:
    """A post or comment as Reddit showed it at one moment."""

    id: str  # Reddit's fullname, such as t1_abc
    community: str  # lower case, without r/
    content: Content
    created_at: datetime
    author: str | None = None  # None once the account or the item is deleted
    author_flair: str = ""
    permalink: str = ""
    post_id: str | None = None
    parent_id: str | None = None  # None unless the parent is a comment
    edited_at: datetime | None = None
    user_reports: tuple[str, ...] = ()  # reasons only: counts are never evidence
    mod_reports: tuple[tuple[str, str], ...] = ()  # (reason, moderator)
    held_by: str | None = None  # the filter that hides it while it waits: AutoModerator or reddit
    removed_by: str | None = None  # whoever removed it for good, so that it left the queue
    removed_at: datetime | None = None
    approved_by: str | None = None
    approved_at: datetime | None = None
    spam: bool = False
    deleted: bool = False  # its text is gone: deleted by its author, or withdrawn by admins
    distinguished: bool = False
    reports_ignored: bool = False  # by a moderator, which keeps them from queueing it


@dataclass(frozen=True, slots=True)
class LogEntry:
    """One row of a community's moderation log."""

    id: str
    community: str  # lower case, without r/
    at: datetime
    moderator: str
    kind: str  # Reddit's own word, such as removecomment or editrule
    details: str = ""
    description: str = ""
    item_id: str | None = None
    author: str | None = None
    title: str = ""
    body: str = ""
    permalink: str = ""

    @property
    def action(self) -> Action | None:
        return LOGGED_ACTIONS.get(self.kind)


LOGGED_ACTIONS = {
    "removelink": Action.REMOVE,
    "removecomment": Action.REMOVE,
    "spamlink": Action.REMOVE,
    "spamcomment": Action.REMOVE,
    "approvelink": Action.APPROVE,
    "approvecomment": Action.APPROVE,
}


def kind_of(item_id: str) -> Kind:
    return "post" if item_id.startswith("t3_") else "comment"
