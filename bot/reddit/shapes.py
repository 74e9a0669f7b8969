"""The parts of Reddit's replies that the bot reads. Other fields are ignored."""

from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    Field,
    RootModel,
    StrictBool,
)


def storable(text: str) -> str:
    """JSON can carry half a surrogate pair, and NUL, which a database would refuse."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _text(value: object) -> object:
    if value is None:
        return ""
    return storable(value) if isinstance(value, str) else value


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


Text = Annotated[str, BeforeValidator(_text)]
Id = Annotated[str, Field(min_length=1)]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Reports = list[Annotated[list[Any], Field(min_length=1)]] | None
T = TypeVar("T")


class Anything(RootModel[dict[str, Any]]):
    """Any JSON object."""


class Token(BaseModel):
    access_token: Id
    expires_in: Annotated[float, Field(strict=True, allow_inf_nan=False)]
    scope: str


class Thing(BaseModel, Generic[T]):
    data: T


class Page(BaseModel):
    children: list[Thing[dict[str, Any]]]
    after: str | None = None


class Submitted(BaseModel):
    """A post or a comment."""

    name: Annotated[str, Field(pattern=r"^t[13]_\w+$")]
    subreddit: Id
    created_utc: Time
    edited: StrictBool | Time | None = None
    author: Text = ""
    author_flair_text: Text = ""
    link_flair_text: Text = ""
    distinguished: Text = ""
    permalink: Text = ""
    link_id: str | None = None
    parent_id: Text = ""
    body: Text = ""
    title: Text = ""
    selftext: Text = ""
    url: Text = ""
    is_self: bool | None = None
    post_hint: Text = ""
    user_reports: Reports = None
    mod_reports: Reports = None
    banned_by: StrictBool | Text = ""
    banned_at_utc: Time | None = None
    removed: bool | None = None
    removed_by_category: Text = ""
    removal_reason: Text = ""
    spam: bool | None = None
    ignore_reports: bool | None = None
    approved_by: Text = ""
    approved_at_utc: Time | None = None


class ModAction(BaseModel):
    id: Id
    subreddit: Id
    created_utc: Time
    action: Id
    mod: Text = ""
    details: Text = ""
    description: Text = ""
    target_fullname: Text = ""
    target_author: Text = ""
    target_title: Text = ""
    target_body: Text = ""
    target_permalink: Text = ""


class Named(BaseModel):
    name: Id


class Identified(BaseModel):
    id: Id


class Moderator(Named):
    mod_permissions: list[str]


class Moderators(BaseModel):
    children: list[Moderator]


class About(BaseModel):
    description: Text
    wiki_enabled: bool | None = None


class Rules(BaseModel):
    class Rule(BaseModel):
        short_name: Text

    rules: list[Rule]


class Widgets(BaseModel):
    class Widget(BaseModel):
        kind: Text = ""
        title: Text = Field("", alias="shortName")
        text: Text = ""

    class Layout(BaseModel):
        class Bar(BaseModel):
            order: list[str]

        sidebar: Bar

    items: dict[str, Widget]
    layout: Layout


class WikiSettings(BaseModel):
    permlevel: int


class WikiPage(BaseModel):
    content_md: Text


class RemovalReasons(BaseModel):
    class Reason(Identified):
        title: Text
        message: Text

    data: dict[str, Reason]
    order: list[str]


class Notes(BaseModel):
    class Note(Identified):
        class Words(BaseModel):
            note: Text = ""
            reddit_id: str | None = None

        operator: Text = ""
        created_at: Time
        user_note_data: Words | None = None

    mod_notes: list[Note]


class CreatedNote(BaseModel):
    created: Identified


class CreatedComment(BaseModel):
    class Things(BaseModel):
        things: Annotated[list[Thing[Named]], Field(min_length=1)]

    result: Thing[Things] = Field(alias="json")


class Person(BaseModel):
    name: Text = ""


class Message(Identified):
    author: Person | None = None
    body: Text = Field(alias="bodyMarkdown")
    date: Time
    internal: bool = Field(alias="isInternal")


class Conversation(Identified):
    class Owner(BaseModel):
        name: Text = Field(alias="displayName")

    class Part(Identified):
        key: str

    subject: Text
    owner: Owner
    participant: Person | None = None
    updated: Time = Field(alias="lastUpdated")
    parts: list[Part] = Field(alias="objIds")


class Thread(BaseModel):
    conversation: Conversation
    messages: dict[str, Message]


class Inbox(BaseModel):
    conversations: dict[str, Conversation]
    messages: dict[str, Message]
