"""One case in full: the item, what the bot made of it, and what became of it."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from sqlmodel import Session, col, select

from bot.audit.words import LEVEL_WORDS, in_words
from bot.gate.cohort import TIER_WORDS
from bot.items import Action, Content, Context
from bot.judgement import PRECEDENT_AUDITOR, Doubt, Hold, Pds, Relation
from bot.store.references import code_of, link_of
from bot.store.rulebooks import edition
from bot.store.tables import (
    Case,
    CaseText,
    Community,
    Decision,
    DecisionText,
    Event,
    Outcome,
    Source,
)
from bot.views.weighing import ShownWeighing, as_evidence, weighings_of
from rules import Rule


@dataclass(frozen=True)
class ShownPrecedent:
    code: str
    action: Action | None
    similarity: float
    text: str | None  # None once erased


@dataclass(frozen=True)
class ShownAudit:
    source: Source
    at: datetime
    auditor: str
    proposed: Action
    p_remove: float
    rule: Rule | None  # the one cited, as it read then
    rules_version: int
    level: int
    support: str  # the level in words
    inverse: bool
    stability: float | None
    pds: Pds | None
    clear: bool
    doubts: list[str]
    holds: list[str]
    reasoning: str | None  # None once erased
    evidence: str | None
    precedents: list[ShownPrecedent]
    # These six are for the bot's own proposals alone.
    score: float | None  # the sum of the weights
    tier: int | None  # 0 is the surest
    sureness: str | None  # the tier in words, for a clear decision
    weighed: list[ShownWeighing]
    relation: Relation | None
    as_evidence: str | None  # whether it counts towards the bot's record, or why not
    would_act: bool
    outcome: Outcome
    why: str  # the bot acted or held back

    @property
    def is_estimate(self) -> bool:
        return self.auditor == PRECEDENT_AUDITOR


@dataclass(frozen=True)
class Happening:
    at: datetime
    what: str
    by: str
    reason: str


@dataclass(frozen=True)
class Trace:
    """Most of its strings are other people's text: escape them."""

    code: str
    community: str
    item_id: str
    link: str | None
    arrived_at: datetime
    content: Content | None  # None once erased
    context: Context | None
    author: str | None
    waiting: bool
    edited_since: bool
    blind: bool  # the bot's view is hidden until a moderator decides
    automod_reason: str | None
    verdict: Action | None
    verdict_by: str | None
    verdict_at: datetime | None
    verdict_reason: str | None
    audit: ShownAudit | None  # of the bot's own proposal
    other_audits: list[ShownAudit]  # of AutoModerator's, a moderator's or a caller's
    history: list[Happening]

    def as_json(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda pairs: {k: _plain(v) for k, v in pairs})


def trace_of(session: Session, case: Case) -> Trace:
    """Use a session from `Store.read`, which hides blind proposals."""
    text = session.get(CaseText, case.id)
    query = select(Decision).where(Decision.case_id == case.id).order_by(col(Decision.id))
    decisions = session.exec(query).all()
    # The audit that was acted on matters more than any made since.
    latest = {d.source: d for d in sorted(decisions, key=lambda d: d.outcome is Outcome.ACTED)}
    audits = {source: _shown(session, case, decision) for source, decision in latest.items()}
    own = audits.pop(Source.BOT, None)
    events = session.exec(select(Event).where(Event.case_id == case.id).order_by(col(Event.id)))
    return Trace(
        code=code_of(case.id),
        community=case.community,
        item_id=case.item_id,
        link=link_of(case),
        arrived_at=case.arrived_at,
        content=text.content(case) if text else None,
        context=text.context if text else None,
        author=text.author if text else None,
        waiting=case.waiting,
        edited_since=not case.current,
        blind=case.audited and own is None,
        automod_reason=case.automod_reason,
        verdict=case.verdict,
        verdict_by=case.verdict_by,
        verdict_at=case.verdict_at,
        verdict_reason=case.verdict_reason,
        audit=own,
        other_audits=list(audits.values()),
        history=[Happening(each.at, each.kind, each.by, each.reason) for each in events],
    )


def why_of(case: Case, decision: Decision) -> str:
    """Why the bot acted or held back, in a sentence or two."""
    if decision.outcome is Outcome.ACTED:
        return f"The bot acted: the decision was clear. {decision.gate_reason}"
    reasons: list[Doubt | Hold] = [*map(Doubt, decision.doubts), *map(Hold, decision.holds)]
    if reasons:
        return f"This one is for a person, because {' and '.join(map(in_words, reasons))}."
    if not decision.would_act:
        return f"The decision was clear. {decision.gate_reason}"
    if not decision.live:
        return "The decision was clear, but moderators had already decided."
    if case.blind:
        return "The bot could have acted, but left it to moderators to check its own work."
    return f"The gate allowed it. {decision.outcome_reason}".strip()


def _shown(session: Session, case: Case, decision: Decision) -> ShownAudit:
    words = session.get(DecisionText, decision.id)
    rulebook = edition(session, case.community, decision.rulebook_version).rulebook
    is_own, is_scored = decision.source is Source.BOT, decision.score is not None
    community = session.get_one(Community, case.community)
    return ShownAudit(
        source=decision.source,
        at=decision.at,
        auditor=decision.auditor,
        proposed=decision.proposed,
        p_remove=decision.p_remove,
        rule=rulebook.by_id.get(decision.citation),
        rules_version=decision.rulebook_version,
        level=decision.level,
        support=LEVEL_WORDS[decision.level],
        inverse=decision.inverse,
        stability=decision.stability,
        pds=decision.pds,
        clear=decision.clear,
        doubts=[in_words(Doubt(doubt)) for doubt in decision.doubts],
        holds=[in_words(Hold(hold)) for hold in decision.holds],
        reasoning=words.reasoning if words else None,
        evidence=words.evidence if words else None,
        precedents=[_precedent(session, *each) for each in decision.precedents],
        score=decision.score,
        tier=decision.tier if is_scored else None,
        sureness=TIER_WORDS[decision.tier] if is_scored and decision.clear else None,
        weighed=weighings_of(decision),
        relation=decision.relation if is_own else None,
        as_evidence=as_evidence(community, case, decision) if is_own else None,
        would_act=decision.would_act,
        outcome=decision.outcome,
        why=why_of(case, decision) if is_own else "",
    )


def _precedent(session: Session, case_id: int, similarity: float) -> ShownPrecedent:
    case, text = session.get_one(Case, case_id), session.get(CaseText, case_id)
    action = Action(case.review) if case.review in tuple(Action) else case.verdict
    words = text.content(case).text if text else None
    return ShownPrecedent(code_of(case_id), action, similarity, words)


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Rule):
        return {"id": value.id, "title": value.title, "text": value.text}
    return value
