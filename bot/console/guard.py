"""What every request must pass before any page or the API sees it."""

import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bot.console.rendering import CONTENT_POLICY
from bot.settings import ConsoleSettings

MAX_BODY_BYTES = 4 * 2**20
MAX_ADDRESS_BYTES = 4096
_TOO_LARGE = f"The request is over the limit of {MAX_BODY_BYTES >> 20} MB. Send less."
_HEADERS = {
    "Content-Security-Policy": CONTENT_POLICY,
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}


class Guard:
    """Checks the host's name and the request's size, and adds the protective headers."""

    def __init__(self, app: ASGIApp, console: ConsoleSettings) -> None:
        self._app = app
        self._names = {"localhost", console.host, urlsplit(console.public_url or "").hostname}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._refusal(scope) or self._app
        return await answer(scope, receive_within_limit, send_protected)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        if scope["path"] != "/healthz" and not self._is_ours(headers.get("host", "")):
            status, why = 400, "The console does not go by this name. Set console.public_url to it."
        elif len(scope["path"]) + len(scope["query_string"]) > MAX_ADDRESS_BYTES:
            status, why = 414, "The address is too long. Shorten it."
        elif float(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            status, why = 413, _TOO_LARGE
        else:
            return None
        if scope["path"].startswith("/api/"):
            return JSONResponse({"detail": why}, status)
        return PlainTextResponse(why, status)

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at this server, but cannot take a bare address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False
