"""The values that pass between the stages: recall, propose, audit, verify and gate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from bot.items import Action, Content, Context
from rules import Rulebook

# Citations that are not rule ids.
NO_RULE = "none"
PRECEDENT = "precedent"
# Stands where a model's name would, for the auditor that needs none.
PRECEDENT_AUDITOR = "precedents"

# The score is cut into this many tiers.
TIERS = 3

Weight = Literal["high", "medium", "low"]


@dataclass(frozen=True, slots=True)
class Precedent:
    """An earlier decision of the team on similar text."""

    case_id: int
    action: Action
    rule: str | None  # the rule that moderators named, if they did
    similarity: float
    text: str = ""  # filled in from the store, for an auditor to read


class TrackRecord(NamedTuple):
    """How the team decided earlier items that share a filter, a domain or an author."""

    removed: int = 0
    approved: int = 0
    removed_unhinted: int = 0  # by moderators who had not seen the bot's view
    approved_unhinted: int = 0


@dataclass(frozen=True, slots=True)
class Recall:
    """What the team's earlier decisions say about one item."""

    p_remove: float = 0.5
    nearest: tuple[Precedent, ...] = ()  # about five, closest first
    decisive: Action | None = None  # strong enough to propose without a model call
    settled: Action | None = None  # backed strongly by moderators who had not seen a trace
    opposed: Action | None = None  # the action that precedents speak against
    unanimous: Action | None = None  # close precedents agree on this
    rule: str | None = None  # the rule that close removals agree on, where moderators named one
    # For the score alone. An auditor is never shown reputation.
    base_rate: float = 0.5  # of removals, among decisions made without a hint
    p_remove_unhinted: float | None = None  # where some precedents followed the bot's hint
    records: Mapping["Signal", tuple[TrackRecord, ...]] = field(default_factory=dict, hash=False)

    @property
    def lean(self) -> Action:
        return Action.REMOVE if self.p_remove > 0.5 else Action.APPROVE


@dataclass(frozen=True, slots=True)
class Brief:
    """All that an auditor may know about an item. Reports are never part of it."""

    content: Content
    context: Context
    rulebook: Rulebook
    recall: Recall
    case_id: int | None = None  # ties paid replies to the text, so that erasure finds them


@dataclass(frozen=True, slots=True)
class ModelIdentity:
    """Who wrote a reply, as far as the reply shows. None is not known."""

    name: str | None = None  # as the server gave it, which need not be the name asked for
    gives_probabilities: bool | None = None

    def fits(self, other: "ModelIdentity") -> bool:
        """Whether the two may be one model."""
        return self.completed_by(other) == other.completed_by(self)

    def completed_by(self, other: "ModelIdentity") -> "ModelIdentity":
        gives = self.gives_probabilities
        return ModelIdentity(
            other.name if self.name is None else self.name,
            other.gives_probabilities if gives is None else gives,
        )


@dataclass(frozen=True, slots=True)
class Receipt:
    """Where one reply of a model came from."""

    identity: ModelIdentity
    key: str  # in the ledger
    reused: bool  # read from the ledger, and not from the server


@dataclass(frozen=True, slots=True)
class Proposal:
    action: Action
    rule: str = NO_RULE  # a rule id, PRECEDENT, or NO_RULE; always NO_RULE for an approval
    by: Literal["precedent", "model", "given"] = "given"
    failure: str | None = None  # the model gave no valid proposal; the action is only a lean
    receipt: Receipt | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Pds:
    """The stability signal, read from one audit's token log-probabilities."""

    level_log_confidence: float  # natural log, at most 0
    citation_entropy: float  # bits
    inverse_probability: float  # sigmoid of the log-odds of "yes"


@dataclass(frozen=True, slots=True)
class Audit:
    """An auditor's reply as given, before it is verified."""

    reasoning: str
    citation: str
    evidence: str
    precedent_weight: Weight
    inverse: bool
    level: int
    pds: Pds | None = None  # None without log-probabilities
    failure: str | None = None  # a refusal, cut-off or invalid reply; the level is then 3
    receipt: Receipt | None = field(default=None, compare=False)

    @property
    def is_sure(self) -> bool:
        """As given, that this decision alone follows from the rules."""
        return self.level == 1 and not self.inverse


class Doubt(StrEnum):
    """Why a decision is not clear."""

    NO_ANSWER = "no_answer"
    OTHER_MODEL = "other_model"
    UNKNOWN_RULE = "unknown_rule"
    RULE_DOES_NOT_APPLY = "rule_does_not_apply"
    NO_CITATION = "no_citation"
    NO_QUOTATION = "no_quotation"
    INVENTED_QUOTATION = "invented_quotation"
    UNSUPPORTED = "unsupported"
    BORDERLINE = "borderline"
    OTHER_RULE = "other_rule"
    AMBIGUOUS = "ambiguous"
    UNSTABLE = "unstable"
    PRECEDENTS_OPPOSE = "precedents_oppose"


class Hold(StrEnum):
    """Why an item goes to a person however clear the decision is."""

    MEDIA = "media"
    LINK = "link"
    CUT = "cut"
    SENSITIVE_REPORT = "sensitive_report"
    MODERATOR = "moderator"
    ADDRESSES_AUDITOR = "addresses_auditor"
    EXEMPT = "exempt"
    HUMAN_ONLY = "human_only"
    ALREADY_DECIDED = "already_decided"
    NO_CONTEXT = "no_context"
    WAVE = "wave"


@dataclass(frozen=True, slots=True)
class Assessment:
    """A proposal, audited and verified."""

    proposal: Proposal
    audit: Audit
    level: int  # after verification: a trace that fails counts as 3
    stability: float | None
    doubts: tuple[Doubt, ...]

    @property
    def clear(self) -> bool:
        return not self.doubts


class Signal(StrEnum):
    """What may weigh in a decision's score."""

    MODEL = "model"
    PRECEDENTS = "precedents"
    FILTER = "filter"
    DOMAINS = "domains"
    AUTHOR = "author"


class Weighing(NamedTuple):
    """One signal's part in a score. It holds no text or name, so erasure need not find it."""

    signal: Signal
    weight: float  # log-odds in favour of the proposal
    agreed: int = 0  # for a track record: earlier decisions like the proposal, of `total`
    total: int = 0


class Cell(NamedTuple):
    """What the gate knows of a decision. All of it is fixed before a moderator decides."""

    action: Action
    rule: str
    tier: int = 0  # of its score: 0 is the surest
    kind: str = "comment"
    has_link: bool = False


class Relation(StrEnum):
    """How a case stands to earlier ones, which limits what it adds to the evidence."""

    INDEPENDENT = "independent"
    RELATED = "related"  # its author or thread has had its share: it can only count against
    COPY = "copy"  # of an earlier text: it does not count at all
