"""The API's routes. Their docstrings are the OpenAPI document's descriptions."""

from collections.abc import Iterator
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, Path, Request
from fastapi.security import HTTPBearer

from bot.api import outcomes, rulebook
from bot.api.advice import item_reply
from bot.api.engine import Call
from bot.api.replies import CohortReply, CohortsReply, ItemReply, Problem, RulebookReply
from bot.api.requests import ITEM_ID, ActionTaken, NewRules, Ruling, Submission
from bot.api.submit import submit
from bot.store.tables import Community
from bot.views.status import status_of

_FAILURES = {
    400: "The body cannot be read.",
    401: "The token is missing, wrong or revoked.",
    404: "This community has no such thing.",
    409: "The request conflicts with what is stored.",
    413: "The body is over 4 MB.",
    422: "A field is missing, unknown or out of bounds.",
    503: "The model or the store is unavailable. Repeat the request after Retry-After seconds.",
}


def _failures(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": _FAILURES[status]} for status in statuses}


def _call(request: Request) -> Iterator[Call]:
    call: Call = request.scope["call"]
    try:
        yield call
    finally:
        if request.method != "GET":
            call.engine.has_work.set()


Calling = Annotated[Call, Depends(_call)]
ItemId = Annotated[str, Path(pattern=ITEM_ID, max_length=100, examples=["c1001"])]
# Only describes the scheme: the Gatekeeper has checked the token by now.
_bearer = HTTPBearer(auto_error=False, description="From `modgate token create`.")
router = APIRouter(dependencies=[Depends(_bearer)], responses=_failures(401, 503))


@router.post("/items", responses=_failures(400, 409, 413, 422))
async def submit_item(call: Calling, sent: Submission, request: Request) -> ItemReply:
    """Audit a post or comment, and say whether the caller may act on it."""

    def audit() -> ItemReply:
        return item_reply(call, sent.id, submit(call, sent).id, sent.proposal)

    # Each community has its own threads to wait in, so a slow model holds up nothing else.
    return await to_thread.run_sync(audit, limiter=request.app.state.lanes[call.community])


@router.get("/items/{id}", responses=_failures(404, 422))
def get_item(call: Calling, id: ItemId) -> ItemReply:
    """The trace of the item's latest text, and the gate's verdict as of now."""
    return item_reply(call, id)


@router.post("/items/{id}/decision", responses=_failures(400, 404, 413, 422))
def record_decision(call: Calling, id: ItemId, ruling: Ruling) -> ItemReply:
    """Record a human moderator's decision. It becomes a precedent, and reveals a blind audit."""
    outcomes.record_ruling(call.under_adopted_limits(), id, ruling)
    return item_reply(call, id)


@router.post("/items/{id}/action", responses=_failures(400, 404, 409, 413, 422))
def record_action(call: Calling, id: ItemId, taken: ActionTaken) -> ItemReply:
    """Say that the caller acted, so that the caps count it, and so does a reversal."""
    case = outcomes.record_action(call.under_adopted_limits(), id, taken)
    return item_reply(call, id, case.id)


@router.delete("/items/{id}", status_code=204, responses=_failures(404, 422))
def erase_item(call: Calling, id: ItemId) -> None:
    """Erase, for good, every version's text and author, and its influence as a precedent."""
    outcomes.erase(call, id)


@router.put("/rulebook", responses=_failures(400, 409, 413, 422))
def put_rulebook(call: Calling, sent: NewRules) -> RulebookReply:
    """Replace the community's rules. A change makes a new version, and shuts the gate."""
    return rulebook.put_rules(call, sent)


@router.get("/rulebook", responses=_failures(404))
def get_rulebook(call: Calling) -> RulebookReply:
    """The latest version of the rules."""
    return rulebook.get_rules(call)


@router.get("/cohorts")
def get_cohorts(call: Calling) -> CohortsReply:
    """Which kinds of decision have earned the right to act, and what the others lack."""
    with call.store.read() as session:
        community = session.get_one(Community, call.community)
        status = status_of(session, call.settings, community, call.now)
    has_model = bool(call.settings.model.name)
    return CohortsReply(
        community=status.community,
        mode=status.mode,
        paused=status.paused_by is not None,
        rules_version=status.rules_version,
        estimated_from_precedent=status.is_estimate if status.auditor else not has_model,
        cohorts=[CohortReply(label=each.label, standing=each.standing) for each in status.cohorts],
    )
