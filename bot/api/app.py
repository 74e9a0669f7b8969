"""The API as an application, which the console mounts at /api."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import datetime
from importlib.metadata import version
from typing import Any

from anyio import CapacityLimiter
from fastapi import FastAPI

from bot.api.engine import Engine
from bot.api.gatekeeper import Gatekeeper
from bot.api.problems import FAILURES, explain
from bot.api.routes import router
from bot.api.upkeep import Upkeep
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import real_time


def api_app(
    settings: Settings,
    store: Store,
    clock: Callable[[], datetime] = real_time,
    embedder: Embedder | None = None,
) -> FastAPI:
    """Follow-up audits are made during its lifespan, which a host application must enter."""
    engine = Engine(settings, store, clock, embedder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with Upkeep(engine).running():
            yield

    app = _routed(lifespan=lifespan)
    app.state.lanes = defaultdict(lambda: CapacityLimiter(settings.model.concurrency))
    app.add_middleware(Gatekeeper, engine=engine)
    for failure in FAILURES:
        app.add_exception_handler(failure, lambda _, error: explain(error, clock()))
    return app


def openapi_document() -> dict[str, Any]:
    return _routed().openapi()


def _routed(**options: Any) -> FastAPI:
    app = FastAPI(
        title="modgate",
        summary="Audit moderation decisions against a community's rules.",
        description="Each token belongs to one community. Repeating a request is harmless.",
        version=version("modgate"),
        servers=[{"url": "/api"}],
        root_path_in_servers=False,
        docs_url=None,  # both pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        **options,
    )
    app.include_router(router)
    return app
