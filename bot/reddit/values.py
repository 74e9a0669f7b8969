"""What Reddit's other endpoints return, as plain values. Items and log rows are in bot.items."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.items import Item


@dataclass(frozen=True, slots=True)
class Queue:
    items: list[Item]
    truncated: frozenset[str] = frozenset()  # communities with more than Reddit will list
    refused: dict[str, str] = field(default_factory=dict)  # community -> why it was not read


@dataclass(frozen=True, slots=True)
class RemovalReason:
    id: str
    title: str
    message: str


@dataclass(frozen=True, slots=True)
class Note:
    id: str
    moderator: str
    item_id: str | None
    text: str
    at: datetime


@dataclass(frozen=True, slots=True)
class OwnComment:
    id: str
    parent_id: str  # the post or comment that it answers
    body: str
    at: datetime
    removed: bool = False


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    author: str
    body: str
    at: datetime
    internal: bool  # only moderators see it


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    subject: str
    community: str
    participant: str | None  # None in a mod discussion
    updated_at: datetime
    last_message: Message | None
