"""The queue, the history and one case's trace."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, HTTPException, Query, Response

from bot.act.undo import find_undoable
from bot.console import search
from bot.console.marking import with_evidence
from bot.console.visit import Visit, Visiting, redirect
from bot.store.references import code_of, find_case
from bot.store.rulebooks import find_edition
from bot.views.trace import trace_of

router = APIRouter()

Filtering = Annotated[search.Filters, Query()]


@router.get("/r/{name}/queue")
def queue(visit: Visiting, name: str, filters: Filtering) -> Response:
    return _listing(visit, name, filters, waiting=True)


@router.get("/r/{name}/history")
def history(visit: Visiting, name: str, filters: Filtering) -> Response:
    return _listing(visit, name, filters, waiting=False)


@router.get("/c/{code}")
def trace(visit: Visiting, code: str) -> Response:
    case = visit.case(code)
    shown = trace_of(visit.session, case)
    evidence = shown.audit.evidence if shown.audit else None
    latest = find_edition(visit.session, case.community)
    return visit.page(
        "trace.html",
        visit.community(case.community),
        case=case,
        trace=shown,
        marked=shown.content and with_evidence(shown.content.text, evidence),
        rules_now=latest.rulebook.by_id if latest else {},
        undoable=find_undoable(visit.session, case.community, case_id=case.id),
    )


def _listing(visit: Visit, name: str, filters: search.Filters, *, waiting: bool) -> Response:
    community, words = visit.community(name), filters.q.strip()
    # Many four-letter words are also codes, so a code needs its #.
    is_reference = words.startswith(("#", "t1_", "t3_", "http")) and words.isprintable()
    if is_reference and (case := find_case(visit.session, words, community.name)):
        return redirect(f"/c/{code_of(case.id)[1:]}")
    before = visit.case(filters.before) if filters.before else None
    if before and before.community != community.name:
        raise HTTPException(404)
    found = search.find_cases(
        visit.session, community.name, filters, waiting=waiting, before=before
    )
    latest = find_edition(visit.session, community.name)
    onward = found.reached and filters.chosen | {"before": code_of(found.reached[1])[1:]}
    return visit.page(
        "cases.html",
        community,
        waiting=waiting,
        filters=filters,
        menus=search,
        found=found,
        onward=onward and f"?{urlencode(onward)}",
        rules=latest.rulebook.by_id if latest else {},
    )
