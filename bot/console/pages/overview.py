"""Where each community stands."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from bot.console.health import problems_of
from bot.console.readiness import answer_of, by_promise, gauge_of
from bot.console.trend import trend_plots
from bot.console.visit import Visiting, redirect
from bot.store.ledger import spent_on_day
from bot.views.payoff import Payoff, payoff_of, words_of
from bot.views.status import status_of

router = APIRouter()

AT_ONCE = 6  # communities on the home page; working out one's bounds takes about 10 ms


@router.get("/")
def home(visit: Visiting, start: Annotated[int, Query(ge=0)] = 0) -> Response:
    if len(visit.communities) == 1:
        return redirect(f"/r/{visit.communities[0]}")
    communities = []
    for community in map(visit.community, visit.communities[start : start + AT_ONCE]):
        status = status_of(visit.session, visit.settings, community, visit.now)
        answer = answer_of(status, visit.settings.of(community.name))
        communities.append((status, answer, problems_of(visit, community)))
    return visit.page("home.html", None, communities=communities, start=start, at_once=AT_ONCE)


@router.get("/r/{name}")
def overview(visit: Visiting, name: str) -> Response:
    community, settings, now = visit.community(name), visit.settings, visit.now
    status = status_of(visit.session, settings, community, now)
    payoff: Payoff | None
    if community.origin == "live":  # it reads only recent items, and must not lag behind the gate
        payoff = payoff_of(visit.session, settings, community, now)
    else:
        payoff = visit.counted(
            community, "payoff", lambda read: payoff_of(read, settings, community, now)
        )
    plots = visit.counted(
        community, "trend", lambda read: trend_plots(read, settings, community, now)
    )
    return visit.page(
        "overview.html",
        community,
        status=status,
        payoff=payoff and words_of(payoff),
        answer=answer_of(status, settings.of(community.name)),
        problems=problems_of(visit, community),
        spent=spent_on_day(visit.session, now),
        cohorts=by_promise(status.cohorts),
        gauge=gauge_of,
        plots=plots,
    )
