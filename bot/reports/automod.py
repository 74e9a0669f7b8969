"""AutoModerator's rules, told apart by their reasons, and how defensible their removals are.

Without a model the rules are unread, so only moderators' approvals can speak against a rule.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select
from sqlmodel import Session, col

from bot.automod import fixed_part
from bot.items import Action
from bot.reports.scope import EXAMPLES, Example, Scope, answered
from bot.store.tables import Case, CaseText, Decision, Source
from bot.views.figures import Rate

MOST_REMOVALS = 5_000
MIN_REMOVALS = 5
_MOST_RULES = 5
_TEXTS_COMPARED = 20
_WORD = re.compile(r"\w[\w'’-]{2,}")


@dataclass(frozen=True)
class AutomodRule:
    reason: str  # without users' words; empty where none is left, or none was given
    unsupported: Rate | None  # None for an estimate
    approved: Rate  # by moderators, of those that they decided
    examples: list[Example]  # unsupported removals, or for an estimate approved ones


@dataclass(frozen=True)
class Automod:
    removals: int  # up to MOST_REMOVALS
    unsupported: Rate | None  # of those that could be judged; None for an estimate
    rules: list[AutomodRule]  # the least defensible first
    too_few: int  # rules with unsupported removals, but too few removals to rank


def automod_of(session: Session, scope: Scope) -> Automod:
    columns: list[Any] = [Decision.case_id, Decision.level, Case.automod_reason, Case.verdict]
    judged = col(Case.verdict).is_not(None) if scope.estimate else answered()
    query = select(*columns, judged.label("judged")).join(Case)
    query = query.where(*scope.decisions(Source.AUTOMOD))
    latest = query.where(col(Case.erased_at).is_(None)).order_by(col(Decision.arrived_at).desc())
    removals = session.execute(latest.limit(MOST_REMOVALS)).all()
    rows = [row for row in removals if row.judged]
    by_rule = defaultdict(list)
    for row in rows:
        by_rule[fixed_part(row.automod_reason or "")].append(row)
    rates = {reason: Rate(len(_faulty(scope, own)), len(own)) for reason, own in by_rule.items()}
    faulty = [reason for reason, rate in rates.items() if rate.count]
    ranked = [reason for reason in faulty if rates[reason].total >= MIN_REMOVALS]
    ranked.sort(key=lambda reason: (-rates[reason].interval[0], reason))
    rules = [_rule(session, scope, reason, by_rule[reason]) for reason in ranked[:_MOST_RULES]]
    return Automod(len(removals), _unsupported(scope, rows), rules, len(faulty) - len(ranked))


def _faulty(scope: Scope, rows: Sequence[Any]) -> list[int]:
    if scope.estimate:
        return [row.case_id for row in rows if row.verdict is Action.APPROVE]
    return [row.case_id for row in rows if row.level == 3]


def _unsupported(scope: Scope, rows: Sequence[Any]) -> Rate | None:
    return None if scope.estimate else Rate(len(_faulty(scope, rows)), len(rows))


def _rule(session: Session, scope: Scope, reason: str, rows: Sequence[Any]) -> AutomodRule:
    verdicts = [row.verdict for row in rows if row.verdict]
    return AutomodRule(
        reason=_without_matches(session, reason, [row.case_id for row in rows]),
        unsupported=_unsupported(scope, rows),
        approved=Rate(verdicts.count(Action.APPROVE), len(verdicts)),
        examples=scope.examples(session, _faulty(scope, rows)[:EXAMPLES]),
    )


def _without_matches(session: Session, reason: str, case_ids: list[int]) -> str:
    """A bare {{match}} has no marks around it, but its words are in every item that it names."""
    query = select(CaseText).where(col(CaseText.case_id).in_(case_ids[:_TEXTS_COMPARED]))
    texts = [
        f"{text.author or ''} {text.title} {text.body} {text.url}".casefold()
        for text in session.scalars(query)
    ]
    masked = _WORD.sub(
        lambda word: "…" if all(word[0].casefold() in text for text in texts) else word[0], reason
    )
    return re.sub(r"…(?:\W*…)+", "…", masked) if re.search(r"\w", masked) else ""
