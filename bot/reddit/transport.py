"""One request through PRAW: paced, timed, and failing with the bot's own errors.

prawcore would repeat a POST after a 5xx or a time-out, sleep between attempts, and ignore the
configured timeout. Its requestor is the one public place to stop all three: an error raised
there that is not prawcore's own passes straight through its retry loop.
"""

import configparser
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.resources import files
from typing import Any

import praw
import prawcore
from praw.config import Config
from pydantic import SecretStr
from requests import JSONDecodeError, Response, Timeout

from bot.errors import RedditAccessError, RedditBusyError, RedditUnavailableError
from bot.reddit import failures, shapes
from bot.reddit.failures import Purpose
from bot.reddit.pacing import Pacer
from bot.reddit.parse import GARBLED, shaped
from bot.settings import RedditApp, RedditSettings

# A poll needs every one of its reads, so a stray failure must not cost it the others.
_READ_RETRIES = 2
# Seconds. A longer wait is the caller's: what it has read so far would be stale.
_SHORT_WAIT = 5


class _StatusError(Exception):
    def __init__(self, response: Response) -> None:
        self.response = response


class _Requestor(prawcore.Requestor):
    def __init__(self, *, pacer: Pacer | None, **options: Any) -> None:
        super().__init__(**options)
        self._pacer = pacer
        self._http.auth = lambda request: request  # or ~/.netrc would replace the token

    def request(self, *args: Any, timeout: float | None = None, **kwargs: Any) -> Response:
        if "auth" in kwargs or self._pacer is None:
            return self._log_in(*args, **kwargs)
        self._pacer.spend()
        response = self._send(*args, **kwargs)
        if response.status_code != 429:  # that wait is the caller's, told by RedditBusyError
            self._pacer.observe(response.headers)
        response.headers.pop("x-ratelimit-remaining", None)  # or prawcore would pace as well
        if response.status_code not in (200, 201, 202, 204):
            raise _StatusError(response)
        if not response.content:
            response.headers["content-length"] = "0"  # how prawcore knows an empty reply
        return response

    def _log_in(self, *args: Any, **kwargs: Any) -> Response:
        response = self._send(*args, **kwargs)
        # prawcore asks the server to hang up, but would reuse the connection if it is not told.
        self._http.close()
        if response.status_code != 200:
            raise failures.of_login(response)
        if "error" not in shaped(shapes.Anything, response.json()).root:
            shaped(shapes.Token, response.json())
        return response

    def _send(self, *args: Any, **kwargs: Any) -> Response:
        try:
            return super().request(*args, **kwargs | {"allow_redirects": False})
        except prawcore.RequestException as error:
            if isinstance(error.original_exception, Timeout):
                problem = f"Reddit did not answer within {self.timeout:g} seconds. Try again later."
            else:
                problem = "Cannot reach Reddit. Check the network and the [reddit] addresses."
            raise RedditUnavailableError(problem) from None


def connect(settings: RedditApp, pacer: Pacer | None = None) -> praw.Reddit:
    """A PRAW client that knows `settings` and nothing else. Makes no request."""
    # Left to itself, PRAW also reads praw.ini in the working and home directories.
    Config.CONFIG = configparser.ConfigParser(interpolation=None)
    Config.CONFIG.read_string(files("praw").joinpath("praw.ini").read_text("utf-8"))
    refresh_token = _reveal(settings.refresh_token)
    return praw.Reddit(
        "DEFAULT",
        requestor_class=_Requestor,
        requestor_kwargs={"pacer": pacer, "timeout": settings.timeout},
        check_for_async=False,
        check_for_updates=False,
        client_id=settings.client_id,
        client_secret=_reveal(settings.client_secret),
        oauth_url=settings.oauth_url,
        password=None if refresh_token else _reveal(settings.password),
        reddit_url=settings.reddit_url,
        redirect_uri=settings.redirect_uri,
        refresh_token=refresh_token,
        user_agent=settings.user_agent,
        username=settings.username,
    )


def _reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


@contextmanager
def plain_errors() -> Iterator[None]:
    """Translate what prawcore raises by itself, after the requestor has accepted a reply."""
    try:
        yield
    except prawcore.OAuthException as error:
        why = failures.safe_code(error.error) or "no reason given"
        raise RedditAccessError(failures.LOGIN_REFUSED.format(why)) from None
    except (prawcore.BadJSON, JSONDecodeError, RecursionError):
        raise RedditUnavailableError(GARBLED) from None


class Transport:
    def __init__(self, settings: RedditSettings, pacer: Pacer) -> None:
        self._pacer = pacer
        self._connect = partial(connect, settings, pacer)
        self._praw = self._connect()
        if self._praw.read_only:
            raise RedditAccessError(
                "Logging in with a password needs reddit.client_secret. Add it, or run "
                "`modgate init` for a refresh token."
            )

    def scopes(self) -> set[str]:
        with plain_errors():
            return set(self._praw.auth.scopes())

    def get(self, path: str, purpose: Purpose, **params: str | int | None) -> object:
        read = partial(self.request, "GET", path, purpose, params=_given(params))
        for _ in range(_READ_RETRIES):
            try:
                return read()
            except RedditBusyError as error:
                if error.retry_after > _SHORT_WAIT:
                    raise
                self._pacer.hold(error.retry_after)
            except RedditUnavailableError:
                continue
        return read()

    def post(self, path: str, purpose: Purpose, **form: str | bool | None) -> object:
        return self.request("POST", path, purpose, data=_given(form))

    def request(self, method: str, path: str, purpose: Purpose, **options: Any) -> object:
        """Sent again only after a 401, which Reddit gives without doing anything."""
        with plain_errors():
            try:
                reply = self._with_valid_token(method=method, path=path, **options)
            except _StatusError as error:
                raise failures.of_request(error.response, purpose) from None
        if failure := failures.in_body(reply, purpose):
            raise failure
        return reply

    def _with_valid_token(self, **request: Any) -> object:
        try:
            return self._praw.request(**request)
        except _StatusError as error:
            if error.response.status_code != 401:
                raise
        self._praw = self._connect()  # PRAW has no public way to drop its token
        return self._praw.request(**request)


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
