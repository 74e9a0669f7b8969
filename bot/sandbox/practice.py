"""The practice Reddit itself: a world, served over HTTP through its quota and faults."""

import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Self

from pydantic import SecretStr

from bot.sandbox import api
from bot.sandbox.account import CLIENT_ID, CLIENT_SECRET, REFRESH_TOKEN, Account
from bot.sandbox.api.calls import oauth_refusal, refusal
from bot.sandbox.faults import Fault, Faults
from bot.sandbox.quota import UNMETERED, Meter, Quota, quota_headers
from bot.sandbox.records import Note, Served, Write
from bot.sandbox.server import HOST, Reply, Request, Server, Silence
from bot.sandbox.site import atomic
from bot.sandbox.world import World
from bot.settings import RedditSettings

_HTML = {"content-type": "text/html"}
_FAULT_REPLIES: dict[Fault, Reply | Silence] = {
    Fault.RATE_LIMIT: refusal(429, {"retry-after": "0", **quota_headers(1, 999, 0)}).reply,
    Fault.ERROR_BEFORE: Reply(503, b"<html>Service Unavailable</html>", _HTML),
    Fault.ERROR_AFTER: Reply(504, b"<html>Gateway Timeout</html>", _HTML),
    Fault.TIMEOUT_BEFORE: Silence.HANG,
    Fault.TIMEOUT_AFTER: Silence.HANG,
    Fault.DROP_BEFORE: Silence.DROP,
    Fault.DROP_AFTER: Silence.DROP,
    Fault.GARBAGE: Reply(200, b"<html>Something went wrong", _HTML),
    Fault.UNAUTHORIZED: oauth_refusal(401, "invalid_token").reply,
    Fault.FORBIDDEN: refusal(403).reply,
}


class PracticeReddit(World):
    """Serves on 127.0.0.1 inside a `with` block. Entering again resumes on the same port."""

    def __init__(
        self,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
        quota: Quota | None = None,
        *,
        port: int = 0,
    ) -> None:
        super().__init__(clock)
        self.faults = Faults()
        self.requests: list[Served] = []
        self._port = port
        self._account = Account()
        self.set_quota(quota)

    def __enter__(self) -> Self:
        self._server = Server(self._port, self._answer)
        self._port = self._server.port
        return self

    def __exit__(self, *_: object) -> None:
        self._server.stop()

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self._server.port}"

    def settings(self) -> RedditSettings:
        """How the bot's account logs in here."""
        return RedditSettings(
            client_id=CLIENT_ID,
            client_secret=SecretStr(CLIENT_SECRET),
            refresh_token=SecretStr(REFRESH_TOKEN),
            oauth_url=self.url,
            reddit_url=self.url,
        )

    @atomic
    def set_quota(self, quota: Quota | None) -> None:
        """Start a fresh window."""
        self._meter = Meter(quota) if quota else None

    @atomic
    def expire_tokens(self) -> None:
        """End the access tokens, as an hour's passing would. Logging in again works."""
        self._account.access_tokens.clear()

    @atomic
    def revoke_token(self) -> None:
        """End the access tokens and refuse every login, until `restore_access`."""
        self.expire_tokens()
        self._account.revoked = True

    @atomic
    def revoke_scopes(self, *scopes: str) -> None:
        self._account.revoked_scopes.update(scopes)

    @atomic
    def restore_access(self) -> None:
        self._account.revoked = False
        self._account.revoked_scopes.clear()

    @atomic
    def writes(self, kind: str | None = None) -> list[Write]:
        """The bot's writes that took effect, oldest first."""
        return [write for write in self._account.writes if kind in (None, write.kind)]

    def public_writes(self) -> list[Write]:
        """Writes that a non-moderator could see, however briefly. Every verdict counts."""
        return [write for write in self.writes() if write.public]

    @atomic
    def notes(self) -> list[Note]:
        """The mod notes that stand, oldest first."""
        standing = [note for notes in self._account.notes.values() for note in notes]
        return sorted(standing, key=lambda note: note.id)

    def _answer(self, request: Request) -> Reply | Silence:
        # Login forms hold credentials, and someone may paste real ones by mistake.
        params = {} if request.path in api.LOGIN_PATHS else request.params
        served = Served(request.method, request.path, params, self.clock(), time.monotonic())
        self.requests.append(served)
        self.faults.run_hooks(served, after=False)
        served.fault = fault = self.faults.pick(served)
        with self.mutex:
            admitted, headers = True, UNMETERED
            if self._meter and request.path not in api.LOGIN_PATHS:
                admitted, headers = self._meter.admit(request.path, time.monotonic())
            reply: Reply | Silence = refusal(429).reply
            if admitted and (fault is None or fault.takes_effect):
                reply = api.answer(self, self._account, request)
        if fault:
            reply = _FAULT_REPLIES[fault]
        if isinstance(reply, Reply):
            served.status = reply.status
            reply = Reply(reply.status, reply.body, headers | reply.headers)
        self.faults.run_hooks(served, after=True)
        return reply
