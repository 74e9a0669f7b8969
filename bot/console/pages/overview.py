"""Where each community stands."""

from fastapi import APIRouter, Response

from bot.console.visit import Visiting

router = APIRouter()


@router.get("/")
def home(visit: Visiting) -> Response:
    return visit.page("home.html", None)
