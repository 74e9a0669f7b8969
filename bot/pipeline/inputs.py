"""What the pipeline is told: that an item arrived, and that a moderator decided it."""

from dataclasses import dataclass, field
from datetime import datetime

from bot.items import Action, Content, Context
from bot.judgement import Hold


@dataclass(frozen=True, slots=True)
class Arrival:
    item_id: str
    content: Content
    at: datetime  # it sees only precedents decided before this
    context: Context = field(default_factory=Context)
    waiting: bool = False  # in the queue now
    live: bool = False  # not backfilled history
    propose: bool = True  # False for what is wanted only as a precedent, or only AutoModerator saw
    automod_reason: str | None = None  # not None asks for an audit of AutoModerator's removal
    queued_by: str = ""  # the filter, or the AutoModerator rule that reported it
    holds: tuple[Hold, ...] = ()
    edited_at: datetime | None = None
    author: str | None = None
    post_id: str | None = None
    post_author: str | None = None
    parent_id: str | None = None
    parent_author: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """A removal or approval by an account that may be human."""

    item_id: str
    action: Action
    at: datetime
    by: str | None = None
    reason: str | None = None  # the title of the removal reason or rule that they named
    timed: bool = True  # False where `at` is not known to the second, so it shows no haste
