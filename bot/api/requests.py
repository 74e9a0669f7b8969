"""What a caller may send, with its limits."""

import json
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    model_validator,
)
from pydantic.config import JsonDict

from bot.items import Action, Content
from bot.pipeline.intake import storable
from rules import Kind, Source
from rules.sources import MAX_CHARACTERS, MAX_RULES

ITEM_ID = r"^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,99}$"
_PRINTABLE = r"^[^\x00-\x1f\x7f]*$"
_NOT_BLANK: JsonDict = {"pattern": r"\S"}
_EPOCH, _END = datetime(1970, 1, 1, tzinfo=UTC), datetime(3000, 1, 1, tzinfo=UTC)


def _written_out(value: object) -> object:
    if not isinstance(value, str):
        raise ValueError("should be a time such as 2027-01-05T12:00:00Z")
    return value


def _in_utc(time: datetime) -> datetime:
    if not _EPOCH <= time < _END:
        raise ValueError("should be a time between 1970 and now")
    return time.astimezone(UTC)


Time = Annotated[AwareDatetime, BeforeValidator(_written_out), AfterValidator(_in_utc)]
Id = Annotated[str, Field(pattern=ITEM_ID, max_length=100)]
Text = Annotated[str, Field(max_length=100_000)]
Name = Annotated[str, Field(min_length=1, max_length=100, pattern=_PRINTABLE)]
Label = Annotated[str, Field(min_length=1, max_length=300, pattern=_PRINTABLE)]


def _needs_one_of(**fields: JsonDict) -> JsonDict:
    """Says in the OpenAPI document what a model's validator checks."""
    return {"anyOf": [{"required": [name], "properties": {name: fields[name]}} for name in fields]}


class Strict(BaseModel):
    # A misspelt field could drop a hold without anyone noticing.
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Thread(Strict):
    """What a comment replies to. The first 2,000 characters of each text are kept."""

    post: Text = ""
    post_id: Id | None = None
    """With it, erasing the post erases this copy too."""
    post_author: Name | None = None
    parent: Text = ""
    parent_id: Id | None = None
    parent_author: Name | None = None


class ProposedAction(Strict):
    """What the caller means to do. It is audited, and is never evidence for the gate."""

    action: Action
    rule: Label | None = None
    """For a removal: a rule's id or title."""


class Submission(Strict):
    """A post or comment. It needs text, a title, a url or media."""

    model_config = ConfigDict(
        json_schema_extra=_needs_one_of(
            text=_NOT_BLANK, title=_NOT_BLANK, url=_NOT_BLANK, has_media={"const": True}
        )
    )

    id: Id = Field(examples=["c1001"])
    """The caller's own name for the item. Other text under the same id is an edit."""
    kind: Kind = "comment"
    text: Text = Field("", examples=["Water tomatoes in the morning."])
    title: str = Field("", max_length=1000)
    url: str = Field("", max_length=4000)
    """Where a link post points. It is never fetched."""
    has_media: StrictBool = False
    flair: str = Field("", max_length=300)
    """A post's own flair, which the auditor reads. A comment has none."""
    context: Thread = Thread()
    author: Name | None = None
    author_flair: str = Field("", max_length=300)
    author_is_moderator: StrictBool = False
    reports: list[Annotated[str, Field(max_length=1000)]] = Field([], max_length=100)
    """The reasons given. They can send the item to a person, and are not stored."""
    filter_reason: str | None = Field(None, max_length=300)
    """Set, if only to "", while a filter hides the item, so that approving would publish it."""
    edited_at: Time | None = None
    """Without it, text that this item had before is taken for a repeated request."""
    proposal: ProposedAction | None = None

    @property
    def content(self) -> Content:
        return Content(self.kind, self.text, self.title, self.url, self.has_media, self.flair)

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not (self.content.text.strip() or self.has_media):
            raise ValueError("needs text, a title, a url or has_media")
        return self

    @model_validator(mode="after")
    def _has_flair_only_as_a_post(self) -> Self:
        if self.flair and self.kind != "post":
            raise ValueError("has flair, which only a post can have. An author's is author_flair")
        return self


class Ruling(Strict):
    """A human moderator's decision."""

    action: Action
    moderator: Name = Field(examples=["alice"])
    rule: Label | None = None
    """For a removal: a rule's id or title."""
    reason: Label | None = None
    """For a removal: the title of the team's removal reason. It is kept, so quote no user."""
    decided_at: Time | None = None
    """From 1970 to now, the default. With it, a late request cannot undo a newer decision, and
    decisions made in bulk, or before the item was sent, are kept out of the gate's evidence."""


class ActionTaken(Strict):
    """The caller did what the gate allowed."""

    action: Action
    code: str = Field(pattern=r"^#?[0-9a-z]{4,7}$", examples=["#k3f9"])
    """The trace's code, which tells one version of the text from another."""


class ListedRule(BaseModel):
    """An entry of Reddit's /r/NAME/about/rules.json. Other fields are ignored."""

    short_name: str = Field(min_length=1, max_length=1000, examples=["Be civil"])
    description: Text | None = None
    kind: Literal["all", "link", "post", "comment"] = "all"
    violation_reason: str | None = Field(None, max_length=1000)
    created_utc: float | None = Field(None, allow_inf_nan=False, strict=True)


class RulesPage(Strict):
    kind: Literal["sidebar", "widget", "wiki"] = "sidebar"
    text: str = Field(min_length=1, max_length=MAX_CHARACTERS)
    """Markdown."""


class NewRules(BaseModel):
    """Reddit's rules JSON as it comes, Markdown pages, or both: 600,000 characters in all."""

    model_config = ConfigDict(
        json_schema_extra=_needs_one_of(rules={"type": "array"}, pages={"minItems": 1})
    )

    rules: list[ListedRule] | None = Field(None, max_length=MAX_RULES)
    pages: list[RulesPage] = Field([], max_length=20)

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if self.rules is None and not self.pages:
            raise ValueError("needs rules or pages")
        if len(self._listing) + sum(len(page.text) for page in self.pages) > MAX_CHARACTERS:
            raise ValueError(f"is over {MAX_CHARACTERS:,} characters in all")
        return self

    @property
    def sources(self) -> list[Source]:
        pages = [Source(page.kind, "", storable(page.text)) for page in self.pages]
        return [Source("list", "", self._listing), *pages]

    @property
    def _listing(self) -> str:
        entries = [
            {name: storable(value) if isinstance(value, str) else value for name, value in rule}
            for rule in self.rules or ()
        ]
        return json.dumps(entries, ensure_ascii=False)
