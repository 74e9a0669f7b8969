"""Pause, resume and undo, and the record of who did what."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from sqlmodel import col, select

from bot.act.outcomes import PAST
from bot.act.undo import Undoable, find_undoable
from bot.console.health import is_running
from bot.console.search import rows_of
from bot.console.visit import Fields, Visit, Visiting, redirect
from bot.control import pausing
from bot.control.undoing import ask_to_undo
from bot.store.references import code_of
from bot.store.tables import Case, Event, OutboxRow, WriteKind

router = APIRouter()

_ACTIONS_SHOWN = 20
_EVENTS_SHOWN = 30
_MOST_AT_ONCE = 50


@router.get("/r/{name}/controls")
def controls(visit: Visiting, name: str, page: Annotated[int, Query(ge=0, le=999)] = 0) -> Response:
    community, session = visit.community(name), visit.session
    sent = select(OutboxRow.sent_at).where(
        OutboxRow.community == community.name,
        OutboxRow.kind == WriteKind.ACTION,
        col(OutboxRow.sent_at) > visit.now - timedelta(days=7),
    )
    times = session.exec(sent.order_by(col(OutboxRow.sent_at).desc()).limit(_ACTIONS_SHOWN)).all()
    actions = find_undoable(session, community.name, since=times[-1]) if times else []
    events = select(Event).where(Event.community == community.name)
    events = events.where(col(Event.kind).not_in(PAST.values()))  # the history lists those
    events = events.order_by(col(Event.at).desc(), col(Event.id).desc())
    shown = session.exec(events.offset(page * _EVENTS_SHOWN).limit(_EVENTS_SHOWN + 1)).all()
    return visit.page(
        "controls.html",
        community,
        actions=_with_rows(visit, actions[::-1][:_ACTIONS_SHOWN]),
        events=shown[:_EVENTS_SHOWN],
        next_page=page + 1 if len(shown) > _EVENTS_SHOWN else None,
    )


@router.post("/r/{name}/pause")
def pause(visit: Visiting, name: str) -> Response:
    name = visit.community(name).name
    with visit.console.store.write() as session:
        pausing.pause(session, name, by=visit.moderator, now=visit.now)
    return redirect(f"/r/{name}/controls", done="paused")


@router.post("/r/{name}/resume")
def resume(visit: Visiting, name: str) -> Response:
    name = visit.community(name).name
    with visit.console.store.write() as session:
        pausing.resume(session, name, by=visit.moderator, now=visit.now)
    return redirect(f"/r/{name}/controls", done="resumed")


@router.get("/r/{name}/undo")
def confirm_undo(
    visit: Visiting, name: str, case: Annotated[list[str] | None, Query()] = None
) -> Response:
    community = visit.community(name)
    return visit.page(
        "undo.html",
        community,
        actions=_with_rows(visit, _undoable(visit, community.name, case or [])),
        running=is_running(visit, community),
    )


@router.post("/r/{name}/undo")
def undo(visit: Visiting, name: str, fields: Fields) -> Response:
    name = visit.community(name).name
    actions = _undoable(visit, name, fields.get("cases", "").split())
    if not actions:
        raise HTTPException(409, "It is already being undone, or someone has decided it since.")
    with visit.console.store.write() as session:
        publish = "publish" in fields
        ask_to_undo(
            session, visit.settings, actions, by=visit.moderator, now=visit.now, publish=publish
        )
    if len(actions) == 1:
        return redirect(f"/c/{code_of(actions[0].case_id)[1:]}", done="undo")
    return redirect(f"/r/{name}/controls", done="undo")


def _undoable(visit: Visit, community: str, codes: list[str]) -> list[Undoable]:
    if len(codes) > _MOST_AT_ONCE:
        raise HTTPException(400, f"Choose at most {_MOST_AT_ONCE}, or use `modgate undo`.")
    ids = dict.fromkeys(visit.case(code).id for code in codes)
    return [each for id_ in ids for each in find_undoable(visit.session, community, case_id=id_)]


def _with_rows(visit: Visit, actions: list[Undoable]) -> list[tuple[Undoable, object]]:
    query = select(Case).where(col(Case.id).in_([action.case_id for action in actions]))
    rows = {row.case.id: row for row in rows_of(visit.session, list(visit.session.exec(query)))}
    return [(action, rows[action.case_id]) for action in actions]
