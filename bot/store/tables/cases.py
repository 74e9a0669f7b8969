"""Items as the bot met them, and what moderators did with them."""

from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa
from sqlmodel import Field, col

from bot.items import Action, Content, Context
from bot.store.tables.columns import BusyTable, document, serial, word
from rules import Kind

REVIEWABLE = "verdict IS NOT NULL AND review IS NULL AND erased_at IS NULL"
# Starts the id of an item sent to the HTTP API, so that it is never taken for one on Reddit.
API_PREFIX = "api:"


def api_item_id(community: str, given: str) -> str:
    """Callers choose their own ids, so two communities may have the same one."""
    return f"{API_PREFIX}{community}:{given}"


class Discount(StrEnum):
    """Why a decision, which stands all the same, is no evidence for the gate."""

    HASTY = "hasty"  # one of many at once, made faster than they can be read
    SWEPT = "swept"  # made for its author or its branch, so it is no precedent either
    APP = "app"  # by an account that is not known to be a person; no precedent either
    EARLIER = "earlier"  # made before the bot met the item


# Decisions with these discounts are no person's view of the item's words.
NOT_OF_THE_TEXT = (Discount.SWEPT, Discount.APP)


class Case(BusyTable, table=True):
    """One version of an item's text. An edit starts a new case."""

    __tablename__ = "cases"
    __table_args__ = (
        sa.Index(None, "item_id", "community"),
        sa.Index(None, "community", "arrived_at"),
        sa.Index(None, "community", "waiting", "arrived_at"),
        sa.Index(
            "ix_cases_reviewable",
            "community",
            "verdict_at",
            sqlite_where=sa.text(REVIEWABLE),
            postgresql_where=sa.text(REVIEWABLE),
        ),
        sa.Index(None, "community", "precedent_revision"),
    )

    id: int = serial()
    community: str = Field(foreign_key="community.name")
    item_id: str
    kind: str  # post or comment
    post_id: str | None = None
    parent_id: str | None = None
    digest: str | None = None  # of the text; erased with it
    edited_at: datetime | None = None
    arrived_at: datetime
    erased_at: datetime | None = None
    checked_at: datetime | None = None  # when Reddit was last asked whether it is deleted
    current: bool = True  # False once edited
    live: bool = False  # met while it waited, rather than in the log afterwards
    waiting: bool = False  # in the queue now
    holds: list[str] = document(default_factory=list)  # from its reports, author and history
    # Set, perhaps empty, where AutoModerator removed or held it. It can quote the words or the
    # name that matched, so erasure empties it.
    automod_reason: str | None = None
    audited: bool = False  # has a proposal of the bot's own
    # Whether moderators decide it without sight of the bot's view. None until that is settled.
    blind: bool | None = None

    # The team's decision: a human moderator's latest.
    verdict: Action | None = word(Action, default=None)
    verdict_at: datetime | None = None
    verdict_by: str | None = None
    verdict_reason: str | None = None  # the removal reason's title
    verdict_rule: str | None = None
    verdict_discount: Discount | None = word(Discount, default=None)
    verdict_changed: bool = False  # after an earlier one, which showed the bot's view
    # Used to draft, test or choose a wording or a model, so it can never vouch for them.
    tried: bool = False

    # A later look in the console. Feeds precedents and calibration, never the gate.
    review: str | None = None  # remove, approve or either
    review_rule: str | None = None
    review_at: datetime | None = None
    review_by: str | None = None

    precedent_revision: int = 0

    @property
    def from_api(self) -> bool:
        return self.item_id.startswith(API_PREFIX)


def is_of_the_text() -> sa.ColumnElement[bool]:
    """Whether a case has a verdict that is a person's view of its words."""
    discount = col(Case.verdict_discount)
    return col(Case.verdict).is_not(None) & (discount.is_(None) | discount.not_in(NOT_OF_THE_TEXT))


class CaseText(BusyTable, table=True):
    """A case's words and names, kept apart so that they can be erased."""

    __tablename__ = "case_text"

    case_id: int = Field(primary_key=True, foreign_key="cases.id")
    author: str | None = None
    title: str = ""
    body: str = ""
    url: str = ""
    has_media: bool = False
    flair: str = ""  # a post's
    domains: str = ""  # of its links, with spaces between
    queued_by: str = ""  # the filter, or the AutoModerator rule that reported it
    post: str = ""
    post_author: str | None = None
    parent: str = ""
    parent_author: str | None = None
    embedder: str
    fingerprint: bytes

    def content(self, case: Case) -> Content:
        kind: Kind = "post" if case.kind == "post" else "comment"
        return Content(kind, self.body, self.title, self.url, self.has_media, self.flair)

    @property
    def context(self) -> Context:
        return Context(self.post, self.parent)


class LogRow(BusyTable, table=True):
    """A removal, approval or removal reason from the log, by anyone, in Reddit's order."""

    __tablename__ = "log_row"

    id: int = serial()
    entry_id: str = Field(unique=True)
    community: str = Field(foreign_key="community.name")
    item_id: str = Field(index=True)
    at: datetime
    moderator: str
    kind: str  # Reddit's word, such as spamcomment
    human: bool  # by one of the team
