"""Finding cases, newest first.

There is no text index, which would have to be purged of erased words. A request reads stretches
of cases until its page is full or its time is up, and says where the next should carry on.
"""

import time
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa
from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from bot.items import Action
from bot.pipeline.intake import storable
from bot.store.tables import Case, CaseText, Decision, Outcome, Source

PAGE = 25
STRETCH = 2000
SECONDS = 0.08
MOST_WORDS = 8

Condition = sa.ColumnElement[bool]

# Compared as expressions, so that SQLite finds a decision by its case and by no other index.
_IS_OWN = col(Decision.source).concat("") == Source.BOT
_ACTED = col(Decision.outcome).concat("") == Outcome.ACTED
_SHOWN = sa.and_(_IS_OWN, ~col(Decision.hidden), sa.or_(col(Decision.current), _ACTED))

PROPOSALS: dict[str, tuple[str, Condition]] = {
    "remove": ("Remove", col(Decision.proposed) == Action.REMOVE),
    "approve": ("Approve", col(Decision.proposed) == Action.APPROVE),
}
AUDITS: dict[str, tuple[str, Condition]] = {
    "clear": ("Clear", col(Decision.clear).is_(True)),
    "borderline": ("Borderline", col(Decision.level) == 2),
    "unsupported": ("Not supported", col(Decision.level) == 3),
    "ambiguous": ("Could go either way", col(Decision.inverse).is_(True)),
}
OUTCOMES: dict[str, tuple[str, Condition]] = {
    "acted": ("The bot acted", _ACTED),
    "allowed": ("The gate allowed it", col(Decision.would_act).is_(True)),
    "disagreed": ("Moderators disagreed", col(Decision.proposed) != col(Case.verdict)),
    "reversed": ("Reversed or undone", col(Decision.reversed_at).is_not(None)),
}
VERDICTS: dict[str, tuple[str, Condition]] = {
    "remove": ("Removed", col(Case.verdict) == Action.REMOVE),
    "approve": ("Approved", col(Case.verdict) == Action.APPROVE),
    "none": ("No decision", col(Case.verdict).is_(None)),
}


class Filters(BaseModel):
    """The search form. Empty means any."""

    q: str = Field("", max_length=300)
    proposed: Literal["", "remove", "approve"] = ""
    rule: str = Field("", pattern=r"^[A-Z0-9]{0,12}$")
    audit: Literal["", "clear", "borderline", "unsupported", "ambiguous"] = ""
    outcome: Literal["", "acted", "allowed", "disagreed", "reversed"] = ""
    verdict: Literal["", "remove", "approve", "none"] = ""
    before: str = ""  # the code of the case after which to carry on

    @property
    def chosen(self) -> dict[str, str]:
        return self.model_dump(exclude={"before"}, exclude_defaults=True)

    def conditions(self) -> list[Condition]:
        menus = ((PROPOSALS, self.proposed), (AUDITS, self.audit), (OUTCOMES, self.outcome))
        of_decision = [menu[choice][1] for menu, choice in menus if choice]
        if self.rule:
            of_decision.append(col(Decision.citation) == self.rule)
        conditions = [VERDICTS[self.verdict][1]] if self.verdict else []
        if of_decision:
            own = col(Decision.case_id) == Case.id
            conditions.append(sa.exists().where(own, _SHOWN, *of_decision))
        if words := storable(self.q).split(maxsplit=MOST_WORDS - 1):
            own = col(CaseText.case_id) == Case.id
            conditions.append(sa.exists().where(own, *map(_has_word, words)))
        return conditions


@dataclass(frozen=True)
class Row:
    case: Case
    text: CaseText | None  # None once erased
    decision: Decision | None  # None while blind


@dataclass(frozen=True)
class Found:
    rows: list[Row]
    # The last case looked at, and its time. None when there are no more.
    reached: tuple[datetime, int] | None


def find_cases(
    session: Session, community: str, filters: Filters, *, waiting: bool, before: Case | None
) -> Found:
    place = sa.tuple_(col(Case.arrived_at), col(Case.id))
    newest_first = col(Case.arrived_at).desc(), col(Case.id).desc()
    scope = [col(Case.community) == community, *([col(Case.waiting).is_(True)] * waiting)]
    conditions, deadline = filters.conditions(), time.monotonic() + SECONDS
    reached = (before.arrived_at, before.id) if before else None
    cases: list[Case] = []
    while True:
        rest = [*scope, place < reached] if reached else scope
        places = select(Case.arrived_at, Case.id).where(*rest).order_by(*newest_first)
        end = session.exec(places.offset(STRETCH - 1).limit(1)).first()
        stretch = [*rest, place >= tuple(end)] if end else rest
        query = select(Case).where(*stretch, *conditions).order_by(*newest_first)
        cases += session.exec(query.limit(PAGE + 1 - len(cases)))
        if len(cases) > PAGE:
            last = cases[PAGE - 1]
            return Found(rows_of(session, cases[:PAGE]), (last.arrived_at, last.id))
        reached = (end[0], end[1]) if end else None
        if reached is None or time.monotonic() >= deadline:
            return Found(rows_of(session, cases), reached)


def rows_of(session: Session, cases: list[Case]) -> list[Row]:
    ids = [case.id for case in cases]
    texts = session.exec(select(CaseText).where(col(CaseText.case_id).in_(ids)))
    text_of = {text.case_id: text for text in texts}
    # As on the trace page, the audit that was acted on outranks any made since.
    decisions = select(Decision).where(col(Decision.case_id).in_(ids), _SHOWN).order_by(_ACTED)
    decision_of = {decision.case_id: decision for decision in session.exec(decisions)}
    return [Row(case, text_of.get(case.id), decision_of.get(case.id)) for case in cases]


def _has_word(word: str) -> Condition:
    if word.lower().startswith("u/"):
        return sa.func.lower(CaseText.author) == word[2:].lower()
    # SQLite folds the case of ASCII letters only.
    forms = {word} if word.isascii() else {word, word.lower(), word.upper(), word.capitalize()}
    parts: list[Any] = [CaseText.body, CaseText.title, CaseText.url]
    return sa.or_(*(part.icontains(form, autoescape=True) for part in parts for form in forms))
