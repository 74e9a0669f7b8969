"""Who counts as a person, and why."""

from fastapi import APIRouter, Response

from bot.console.visit import Visiting
from bot.team import Team

router = APIRouter()


@router.get("/r/{name}/people")
def people(visit: Visiting, name: str) -> Response:
    community = visit.community(name)
    roster = Team(community.accounts).roster(community.moderators)
    return visit.page(
        "people.html",
        community,
        people=[account for account in roster if account.ground.is_person],
        apps=[account for account in roster if not account.ground.is_person],
    )
