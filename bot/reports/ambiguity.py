"""Which rules leave cases open either way."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from bot.judgement import NO_RULE, PRECEDENT
from bot.reports.scope import EXAMPLES, Example, Scope
from bot.store.tables import Decision
from bot.views.figures import Figures, Rate
from bot.views.payoff.count import MIN_AMBIGUOUS

MIN_DECISIONS = 30


@dataclass(frozen=True)
class RuleAmbiguity:
    id: str
    title: str
    platform: bool
    ambiguous: Rate  # of the decisions that cite it
    ranked: bool  # False with too little data
    examples: list[Example]


@dataclass(frozen=True)
class Split:
    """Ambiguous decisions by whose rule they cite, each as a share of all decisions."""

    platform: Rate
    community: Rate
    no_rule: Rate


def rule_ambiguity(
    session: Session, scope: Scope, figures: Figures | None = None
) -> list[RuleAmbiguity]:
    """Every cited rule of today's, most ambiguous cases first. Empty for estimates from precedent.

    Pass the scope's `figures` if they are at hand.
    """
    if scope.estimate:
        return []
    figures = figures or scope.figures(session)
    rules = []
    for citation, own in figures.by_citation().items():
        if rule := scope.rulebook.by_id.get(citation):
            rate = own.ambiguous
            ranked = figures.total >= MIN_DECISIONS and rate.count >= MIN_AMBIGUOUS
            examples = _examples(session, scope, rule.id) if ranked else []
            rules.append(
                RuleAmbiguity(rule.id, rule.title, rule.is_platform, rate, ranked, examples)
            )
    return sorted(rules, key=lambda rule: (-rule.ambiguous.count, rule.ambiguous.total, rule.id))


def split_of(figures: Figures) -> Split:
    counts = {citation: own.ambiguous.count for citation, own in figures.by_citation().items()}
    no_rule = counts.pop(NO_RULE, 0) + counts.pop(PRECEDENT, 0)
    platform = sum(count for citation, count in counts.items() if citation.startswith("P"))
    community = sum(counts.values()) - platform
    return Split(*(Rate(count, figures.total) for count in (platform, community, no_rule)))


def _examples(session: Session, scope: Scope, rule_id: str) -> list[Example]:
    query = select(Decision.case_id).where(
        *scope.decisions(), Decision.citation == rule_id, col(Decision.inverse)
    )
    latest = query.order_by(col(Decision.arrived_at).desc()).limit(EXAMPLES)
    return scope.examples(session, session.exec(latest).all())
