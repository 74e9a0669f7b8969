"""Unwritten rules: groups of similar removals by moderators that no written rule supports."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlmodel import Session, col, or_

from bot.items import Action
from bot.precedents.embedding import vectors
from bot.reports.disagreements import audited_disagreements
from bot.reports.scope import EXAMPLES, Example, Scope, answered
from bot.store.tables import Case, CaseText, Decision

MOST_REMOVALS = 1_000
MIN_GROUP = 3
MIN_SIMILARITY = 0.5
_MOST_GROUPS = 5
_SHOWN = 5


@dataclass(frozen=True)
class Group:
    count: int
    named_rule: str | None  # the title of the rule that moderators gave for most of them
    examples: list[Example]  # the most typical first


@dataclass(frozen=True)
class Unwritten:
    removals: int  # unsupported ones, up to MOST_REMOVALS
    groups: list[Group]
    examples: list[Example]  # the latest that are in no group


def unwritten_rules(session: Session, scope: Scope) -> Unwritten:
    if scope.estimate:
        return Unwritten(0, [], [])
    named = _unsupported_removals(session, scope)
    stored = select(col(CaseText.case_id), col(CaseText.embedder), col(CaseText.fingerprint))
    texts = session.execute(
        stored.where(col(CaseText.case_id).in_(named)).order_by(col(CaseText.case_id).desc())
    ).all()
    # Fingerprints made by different embedding models cannot be compared.
    texts = [text for text in texts if text.embedder == texts[0].embedder]
    groups, loose = [], dict(named)
    for places in clusters([text.fingerprint for text in texts]):
        members = [texts[place].case_id for place in places]
        [(rule_id, times)] = Counter(loose.pop(member) for member in members).most_common(1)
        rule = scope.rulebook.by_id.get(rule_id or "") if 2 * times > len(members) else None
        examples = scope.examples(session, members[:_SHOWN])
        groups.append(Group(len(members), rule.title if rule else None, examples))
    return Unwritten(len(named), groups, scope.examples(session, list(loose)[:EXAMPLES]))


def clusters(fingerprints: Sequence[bytes]) -> Iterator[list[int]]:
    """The text with the most close neighbours and those neighbours; then the same for the rest.

    Every member is like its group's first, so a chain of likenesses cannot join unlike texts.
    """
    if len(fingerprints) < MIN_GROUP:
        return
    meanings = vectors(fingerprints)
    similarity = meanings @ meanings.T
    close = similarity >= MIN_SIMILARITY
    for _ in range(_MOST_GROUPS):
        centre = close.sum(axis=1).argmax()
        members = np.flatnonzero(close[centre])
        if len(members) < MIN_GROUP:
            return
        yield members[np.argsort(-similarity[centre, members], kind="stable")].tolist()
        close[members] = close[:, members] = False


def _unsupported_removals(session: Session, scope: Scope) -> dict[int, str | None]:
    """The rule that moderators named for each, by case, latest first."""
    # Where the bot agreed, the audit of its own proposal is the audit of the removal.
    agreed = select(col(Decision.case_id)).join(Case).where(*scope.decisions(), answered())
    named = col(Case.verdict_rule)
    rows = [
        row
        for audits in (agreed, audited_disagreements(scope))
        for row in session.execute(
            audits.add_columns(named, col(Decision.arrived_at))
            .where(col(Decision.level) == 3, col(Decision.proposed) == Action.REMOVE)
            .where(col(Case.verdict) == Action.REMOVE)
            .where(or_(named.is_(None), named.not_in(scope.human_only)))
            .order_by(col(Decision.arrived_at).desc())
            .limit(MOST_REMOVALS)
        )
    ]
    rows.sort(key=lambda row: row.arrived_at, reverse=True)
    return {row.case_id: row.verdict_rule for row in rows[:MOST_REMOVALS]}
