"""What the practice Reddit remembers."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

BOT = "modgate"
AUTOMODERATOR = "AutoModerator"
SITE_FILTER = "reddit"
ADMINS = "Anti-Evil Operations"
DEFAULT_MODERATOR = "practice_mod"

State = Literal["visible", "approved", "filtered", "removed", "spam", "deleted"]
# Creation time, a serial number that breaks ties, and the id that serves as a cursor.
Position = tuple[float, int, str]


@dataclass(frozen=True)
class ListedRule:
    title: str
    description: str = ""
    kind: Literal["all", "link", "comment"] = "all"
    violation_reason: str | None = None


@dataclass(frozen=True)
class WikiPage:
    text: str
    restricted: bool
    revised: datetime


@dataclass(frozen=True)
class RemovalReason:
    id: str
    title: str
    message: str


@dataclass
class Community:
    name: str
    id: str
    created: datetime
    rules: list[ListedRule] = field(default_factory=list)
    sidebar: str = ""
    widgets: dict[str, str] = field(default_factory=dict)
    wiki: dict[str, WikiPage] = field(default_factory=dict)
    wiki_enabled: bool = True
    removal_reasons: dict[str, RemovalReason] = field(default_factory=dict)
    moderators: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Kept in order as things change, oldest first, so that no request has to sort or scan.
    listings: dict[str, list[Position]] = field(default_factory=lambda: defaultdict(list))

    def permits(self, account: str, permission: str | None = None) -> bool:
        """Whether `account` moderates here, with `permission` if one is named."""
        held = self.moderators.get(account)
        return held is not None and (permission is None or "all" in held or permission in held)


@dataclass(frozen=True)
class Event:
    at: datetime
    action: str
    by: str | None


@dataclass
class Thing:
    """A post or a comment. `name` is its fullname."""

    name: str
    community: Community = field(repr=False)
    created: datetime
    author: str | None
    body: str
    title: str = ""
    url: str | None = None
    media: Literal["image", "video"] | None = None
    post: "Thing | None" = field(default=None, repr=False)
    parent: str | None = None
    author_flair: str | None = None
    link_flair: str | None = None
    state: State = "visible"
    decided_by: str | None = None
    decided_at: datetime | None = None
    user_reports: dict[str | None, int] = field(default_factory=dict)
    mod_reports: dict[str, str] = field(default_factory=dict)
    reporters: set[str] = field(default_factory=set)
    ignore_reports: bool = False
    edited: datetime | None = None
    locked: bool = False
    archived: bool = False
    distinguished: bool = False
    stickied: bool = False
    reason_title: str | None = None
    reason_by: str | None = None
    mod_note: str | None = None
    replies: list["Thing"] = field(default_factory=list, repr=False)
    comment_count: int = 0
    history: list[Event] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.name[3:]

    @property
    def noun(self) -> str:
        return "comment" if self.post else "link"

    @property
    def position(self) -> Position:
        return self.created.timestamp(), int(self.id, 36), self.name

    @property
    def hidden(self) -> bool:
        return self.state in ("filtered", "removed", "spam")

    @property
    def report_count(self) -> int:
        return sum(self.user_reports.values()) + len(self.mod_reports)

    @property
    def permalink(self) -> str:
        thread = f"/r/{self.community.name}/comments/{(self.post or self).id}/_/"
        return f"{thread}{self.id}/" if self.post else thread

    def listed_in(self) -> dict[str, bool]:
        reported = self.report_count > 0 and not self.ignore_reports
        return {
            "modqueue": reported or self.state == "filtered",
            "reports": reported,
            "spam": self.hidden,
            "edited": self.edited is not None and self.state != "deleted",
        }


@dataclass(frozen=True)
class LogEntry:
    id: str
    at: datetime
    community: Community = field(repr=False)
    action: str
    moderator: str
    target: Thing | None = field(repr=False)
    details: str | None
    description: str | None


@dataclass(frozen=True)
class Note:
    id: str
    at: datetime
    community: str
    user: str
    text: str
    item: str | None
    label: str | None


@dataclass(frozen=True)
class Message:
    id: str
    at: datetime
    author: str
    body: str
    internal: bool
    by_moderator: bool


@dataclass
class Conversation:
    """Modmail. Without a `participant` it is a discussion among the moderators."""

    id: str
    community: str
    subject: str
    participant: str | None
    messages: list[Message] = field(default_factory=list)
    archived: bool = False


@dataclass(frozen=True)
class Write:
    """A request of the bot's that took effect. `public`: a non-moderator could see it."""

    at: datetime
    kind: str
    community: str
    target: str | None
    text: str
    public: bool


@dataclass
class Served:
    """A request. `status` is None where no reply was sent."""

    method: str
    path: str
    params: dict[str, str]
    at: datetime
    monotonic: float
    status: int | None = None
    fault: str | None = None
