"""The agreement trap: whether the bot was wrong where a moderator did the opposite."""

from dataclasses import dataclass

from sqlalchemy import Select, and_, select
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func

from bot.reports.scope import EXAMPLES, Example, Scope, answered
from bot.store.tables import Case, Decision, Source
from bot.views.figures import Figures

# In `audited_disagreements`, Decision is the audit of the moderator's action and this the bot's.
BOTS = aliased(Decision)


@dataclass(frozen=True)
class Class:
    count: int
    examples: list[Example]


@dataclass(frozen=True)
class Disagreements:
    total: int
    bot_error: Class  # the bot's proposal is unsupported, whatever the moderator's is
    both_defensible: Class
    outside_rules: Class  # only the moderator's decision is unsupported
    not_audited: int  # the moderator's decision has no usable audit


def audited_disagreements(scope: Scope) -> Select[int]:
    """The cases where a moderator did the opposite of the bot, and that has a usable audit."""
    bots = [col(BOTS.current), col(BOTS.epoch).is_not(None), col(BOTS.source) == Source.BOT]
    bots += [col(rule).not_in(scope.human_only) for rule in (BOTS.citation, BOTS.proposed_rule)]
    return (
        select(col(Decision.case_id))
        .join(Case, col(Case.id) == Decision.case_id)
        .join(BOTS, and_(col(BOTS.case_id) == Decision.case_id, *bots))
        .where(*scope.decisions(Source.MODERATOR), answered())
        .where(col(Case.verdict) == Decision.proposed, col(BOTS.proposed) != Decision.proposed)
    )


def disagreements_of(session: Session, scope: Scope, figures: Figures) -> Disagreements:
    def kind(count: int, cases: Select[int]) -> Class:
        latest = cases.order_by(col(Decision.arrived_at).desc()).limit(EXAMPLES)
        return Class(count, scope.examples(session, session.scalars(latest).all()) if count else [])

    defensible = figures.disagreements.defensible
    errors = select(col(Decision.case_id)).join(Case).where(*scope.decisions())
    errors = errors.where(col(Decision.level) == 3, col(Case.verdict) != Decision.proposed)
    pairs = audited_disagreements(scope).where(col(BOTS.level) < 3)
    unsupported = col(Decision.level) == 3
    counts = pairs.with_only_columns(func.count(), func.count().filter(unsupported))
    audited, outside = session.execute(counts).one()
    return Disagreements(
        total=defensible.total,
        bot_error=kind(defensible.total - defensible.count, errors),
        both_defensible=kind(audited - outside, pairs.where(~unsupported)),
        outside_rules=kind(outside, pairs.where(unsupported)),
        not_audited=defensible.count - audited,
    )
