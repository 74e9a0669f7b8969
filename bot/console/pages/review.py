"""Judging past cases blind. Verdicts feed precedents and calibration, and never the gate."""

import random

import sqlalchemy as sa
from fastapi import APIRouter, HTTPException, Response
from sqlmodel import col, func, select

from bot.console.visit import Fields, Visit, Visiting, redirect
from bot.items import Action
from bot.pipeline.verdicts import mark_precedents_changed
from bot.store.communities import lock_community
from bot.store.references import case_id_of, code_of
from bot.store.rulebooks import find_edition
from bot.store.tables import Case, CaseText, Event
from bot.store.tables.cases import REVIEWABLE
from rules import Rule

router = APIRouter()

RULE_KEYS = "1234567890bcdfghijklmnopqtuvwxy"  # less the keys of the other answers
_CANDIDATES = 300
# Removals with no rule named teach most. Others come too, or the choice would tell the verdict.
_UNNAMED_WEIGHT = 3


@router.get("/r/{name}/review")
def review(
    visit: Visiting, name: str, saved: str = "", skip: str = "", again: str = ""
) -> Response:
    community = visit.community(name)
    case = _reviewable(visit, name, again) if again else _next_case(visit, community.name, skip)
    text = visit.session.get(CaseText, case.id) if case else None
    last = visit.case(saved) if saved else None
    rules = _rules(visit, community.name)
    done = select(func.count(col(Event.case_id).distinct())).where(
        Event.kind == "reviewed", Event.community == community.name, Event.by == visit.moderator
    )
    kind = text.content(case).kind if case and text else "comment"
    return visit.page(
        "review.html",
        community,
        case=case,
        text=text,
        # Keyed before they are filtered, so that a rule keeps its key from case to case.
        choices=[
            (RULE_KEYS[place : place + 1], rule)
            for place, rule in enumerate(rules.values())
            if rule.applies_to(kind)
        ],
        last=last if last and last.review_by == visit.moderator else None,
        rules=rules,
        done=visit.session.exec(done).one(),
    )


@router.post("/r/{name}/review")
def record_review(visit: Visiting, name: str, fields: Fields) -> Response:
    community = visit.community(name)
    case_id = _reviewable(visit, name, fields.get("case", "")).id
    verdict, _, rule_id = fields.get("verdict", "").partition(":")
    rule = _rules(visit, community.name).get(rule_id) if verdict == Action.REMOVE else None
    if verdict not in (*Action, "either") or (rule_id and not rule):
        raise HTTPException(400, "That answer is not one of the choices. Reload the page.")
    with visit.console.store.write() as session:
        locked = lock_community(session, community.name)
        case = session.get_one(Case, case_id)
        case.review, case.review_rule = verdict, rule.id if rule else None
        case.review_at, case.review_by = visit.now, visit.moderator
        mark_precedents_changed(locked, [case])
        answer = "Either is fine." if verdict == "either" else f"{verdict.capitalize()}."
        reason = f"Remove, under “{rule.title}”." if rule else answer
        session.add(visit.event(community.name, "reviewed", reason, case_id))
    return redirect(f"/r/{community.name}/review", saved=code_of(case_id)[1:])


def _reviewable(visit: Visit, name: str, code: str) -> Case:
    case = visit.case(code)
    if case.community != visit.community(name).name or case.verdict is None:
        raise HTTPException(404)
    if case.erased_at or case.review_by not in (None, visit.moderator):
        why = "erased" if case.erased_at else "reviewed by someone else"
        raise HTTPException(409, f"That case has just been {why}. Go back to Review for the next.")
    return case


def _next_case(visit: Visit, community: str, skipped: str) -> Case | None:
    """At random among the latest, so that two people seldom meet the same one."""
    query = select(Case.id, Case.verdict, Case.verdict_rule)
    query = query.where(Case.community == community, sa.text(REVIEWABLE))
    latest = visit.session.exec(query.order_by(col(Case.verdict_at).desc()).limit(_CANDIDATES))
    weights = {
        case_id: _UNNAMED_WEIGHT if verdict is Action.REMOVE and rule is None else 1
        for case_id, verdict, rule in latest
    }
    weights.pop(case_id_of(skipped) or 0, None)
    if not weights:
        return None
    return visit.session.get(Case, random.choices(list(weights), list(weights.values()))[0])


def _rules(visit: Visit, community: str) -> dict[str, Rule]:
    """The community's own first."""
    latest = find_edition(visit.session, community)
    rules = sorted(latest.rulebook.rules if latest else (), key=lambda rule: rule.is_platform)
    return {rule.id: rule for rule in rules}
