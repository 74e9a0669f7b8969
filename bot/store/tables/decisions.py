"""Audited proposals, and the audits still to be made."""

from datetime import datetime
from enum import IntEnum, StrEnum

import sqlalchemy as sa
from sqlmodel import Field

from bot.items import Action
from bot.judgement import NO_RULE, Cell, Pds, Relation, Signal, Weighing
from bot.store.tables.columns import BusyTable, document, serial, word


class Source(StrEnum):
    """Whose proposal is audited. Only the bot's own are the gate's evidence."""

    BOT = "bot"
    AUTOMOD = "automod"
    MODERATOR = "moderator"  # audited where it differs from the bot's
    CALLER = "caller"  # given over the HTTP API
    PROBE = "probe"  # a job that audits the opposite of its action; never a decision


class Outcome(StrEnum):
    PENDING = "pending"  # on a waiting item, and not yet acted on or traced
    ACTED = "acted"
    TRACED = "traced"
    NOTHING = "nothing"


class Decision(BusyTable, table=True):
    """A proposal and its audit. `Store.read` does not show it while `hidden`."""

    __table_args__ = (
        sa.Index(None, "community", "source", "current", "arrived_at"),
        sa.Index(None, "outcome", "community"),
    )

    id: int = serial()
    case_id: int = Field(foreign_key="cases.id", index=True)
    community: str = Field(foreign_key="community.name")
    source: Source = word(Source)
    current: bool = True  # False once the case is audited again for the same source
    hidden: bool = False
    at: datetime
    arrived_at: datetime  # the case's, for reports by week
    rulebook_version: int
    auditor: str  # the model's name, or "precedents"
    kind: str = "comment"  # the case's
    has_link: bool = False

    proposed: Action = word(Action)
    proposed_rule: str
    proposed_by: str
    p_remove: float
    settled: bool  # close precedents strongly back the proposal
    precedents: list[tuple[int, float]] = document()  # (case id, similarity), closest first

    citation: str
    precedent_weight: str
    inverse: bool
    level: int  # after verification
    level_log_confidence: float | None = None
    citation_entropy: float | None = None
    inverse_probability: float | None = None
    stability: float | None = None
    clear: bool
    doubts: list[str] = document()
    holds: list[str] = document()

    # The bot's own proposals alone are scored, and related to earlier cases.
    score: float | None = None  # log-odds; see bot.audit.score
    tier: int = 0
    weighed: list[tuple[str, float, int, int]] = document(default_factory=list)
    relation: Relation = word(Relation, default=Relation.INDEPENDENT)
    copy_of: int | None = Field(default=None, index=True)  # the id of the case that it repeats

    # The community's epoch, where this was put to the gate. See `Community.counts`.
    epoch: int | None = None
    live: bool = False  # neither backfilled history nor a decided case audited again
    would_act: bool = False  # clear, not held, and its cell was open
    gate_reason: str = ""
    dissent: bool | None = None  # set once a moderator decides a clear case blind
    probe_failed: bool | None = None

    outcome: Outcome = word(Outcome, default=Outcome.NOTHING)
    outcome_reason: str = ""
    reversed_at: datetime | None = None

    @property
    def cell(self) -> Cell:
        return Cell(self.proposed, self.proposed_rule, self.tier, self.kind, self.has_link)

    @property
    def weighings(self) -> list[Weighing]:
        return [Weighing(Signal(each[0]), *each[1:]) for each in self.weighed]

    @property
    def pds(self) -> Pds | None:
        level, citation = self.level_log_confidence, self.citation_entropy
        if level is None or citation is None or self.inverse_probability is None:
            return None
        return Pds(level, citation, self.inverse_probability)


# The bare table's columns. `Store.read` hides no blind proposal from a query on these.
ALL_AUDITS = sa.inspect(Decision, raiseerr=True).local_table.c
# In the order of Cell's fields.
CELL_COLUMNS = tuple(
    ALL_AUDITS[name] for name in ("proposed", "proposed_rule", "tier", "kind", "has_link")
)


class DecisionText(BusyTable, table=True):
    """An audit's own words, which may quote users. Reach it only through its Decision."""

    __tablename__ = "decision_text"

    decision_id: int = Field(primary_key=True, foreign_key="decision.id")
    reasoning: str
    evidence: str


class Priority(IntEnum):
    WAITING = 0
    PROBE = 1
    HISTORY = 2
    REPORTING = 3


class Job(BusyTable, table=True):
    """An audit still to be made. Deleted in the transaction that stores its result."""

    __table_args__ = (
        sa.UniqueConstraint("case_id", "source"),
        sa.Index(None, "community", "priority", "id"),
    )

    id: int = serial()
    community: str = Field(foreign_key="community.name")
    case_id: int = Field(foreign_key="cases.id")
    source: Source = word(Source)
    priority: int
    action: Action | None = word(Action, default=None)  # None where the bot is to propose
    rule: str = NO_RULE
    failures: int = 0
