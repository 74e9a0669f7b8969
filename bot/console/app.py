"""The console's routes, and what it says when a request goes wrong."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import datetime

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException

from bot.api.app import api_app
from bot.console.counting import Counter
from bot.console.guard import Guard
from bot.console.pages import (
    cases,
    controls,
    drafts,
    overview,
    people,
    reports,
    review,
    rules,
    sign_in,
)
from bot.console.rendering import load_templates, render
from bot.console.trials import Trials
from bot.console.visit import Console, SignInNeededError, signed_in
from bot.errors import ModgateError, StoreUnavailableError
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import real_time

_NOT_FOUND = "There is no such page, or it belongs to a community that you were not invited to."


def create_app(
    settings: Settings, store: Store, clock: Callable[[], datetime] = real_time
) -> FastAPI:
    console = Console(settings, store, clock, Trials(), Counter(store))
    api = api_app(settings, store, clock)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with api.router.lifespan_context(api):  # a mounted app's is not run for it
            yield
        console.trials.stop_all()
        console.counter.close()

    app = FastAPI(openapi_url=None, redirect_slashes=False, lifespan=lifespan)
    app.state.console = console
    app.add_middleware(Guard, console=settings.console)
    app.add_api_route("/healthz", _healthz)
    app.mount("/api", api)
    app.include_router(sign_in.router)
    for part in (overview, cases, review, rules, drafts, reports, controls, people):
        app.include_router(part.router, dependencies=[signed_in])
    # Last, so that a stranger cannot tell which pages exist.
    app.add_api_route("/{path:path}", _not_found, methods=["GET", "POST"], dependencies=[signed_in])
    for failure in (SignInNeededError, HTTPException, RequestValidationError, ModgateError):
        app.add_exception_handler(failure, _explain)
    load_templates()
    return app


async def _healthz() -> Response:
    return PlainTextResponse("ok\n")


def _not_found() -> Response:
    raise HTTPException(404)


def _explain(request: Request, error: Exception) -> Response:
    match error:
        # The router refuses an unknown method before anyone is asked to sign in.
        case SignInNeededError() | HTTPException(status_code=405):
            return sign_in.ask_to_sign_in(request)
        case HTTPException():
            status, why = (
                error.status_code,
                _NOT_FOUND if error.status_code == 404 else error.detail,
            )
        case StoreUnavailableError():
            # Its own message names the store's place, which is not for strangers.
            status, why = 503, "The store cannot be used just now. Run `modgate status` to see why."
        case ModgateError():
            status, why = 400, str(error)
        case _:
            status, why = 400, "Part of that address is not valid. Go back and try again."
    return render("problem.html", status, status=status, why=why)
