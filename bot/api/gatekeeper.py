"""Asking for a token before anything else is read."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from bot.api.engine import Call, Engine
from bot.api.problems import explain
from bot.api.tokens import find_token
from bot.errors import StoreUnavailableError

_TOKEN_NEEDED = "Send a valid token as `Authorization: Bearer TOKEN`. See `modgate token create`."


class Gatekeeper:
    """Middleware rather than a dependency, which FastAPI would run after parsing the body."""

    def __init__(self, app: ASGIApp, engine: Engine) -> None:
        self._app, self._engine = app, engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            call = await run_in_threadpool(self._call, Headers(scope=scope))
        except StoreUnavailableError as error:
            return await explain(error, self._engine.clock())(scope, receive, send)
        if call is None:
            refusal = JSONResponse({"detail": _TOKEN_NEEDED}, 401, {"WWW-Authenticate": "Bearer"})
            return await refusal(scope, receive, send)
        return await self._app({**scope, "call": call}, receive, send)

    def _call(self, headers: Headers) -> Call | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        with self._engine.store.read() as session:
            held = find_token(session, token.strip())
        if held is None:
            return None
        engine = self._engine
        return Call(engine, held.community, held.name, engine.clock(), engine.settings)
