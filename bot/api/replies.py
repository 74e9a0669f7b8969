"""What a caller gets back."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict

from bot.gate import Standing
from bot.items import Action
from bot.views.trace import Trace
from rules import Rule


class Reply(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Problem(Reply):
    detail: str
    """The cause and the fix. It never quotes the request."""


class GateVerdict(Reply):
    """Advice, as of now. The API itself removes and approves nothing."""

    may_act: bool
    """If false, send the item to a person, unless `trace.waiting` is false too."""
    action: Action | None
    """What may be done. Null unless `may_act`."""
    why: str


class ItemReply(Reply):
    id: str
    gate: GateVerdict
    trace: Trace
    """Holds users' text: escape it. While `blind`, it has no audits."""


class RulebookReply(Reply):
    community: str
    version: int
    at: datetime
    rules: list[Rule]
    """Reddit's site-wide rules (P1…), then the community's (C1…)."""


class CohortReply(Reply):
    label: str
    standing: Standing


class CohortsReply(Reply):
    community: str
    mode: str
    paused: bool
    rules_version: int | None
    estimated_from_precedent: bool
    """True with no model: the figures then come from no reading of the rules."""
    cohorts: list[CohortReply]
