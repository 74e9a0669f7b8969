"""Reddit's many ways of saying no, as the errors of bot.errors.

Only a status and Reddit's own short code reach a message: a body may echo secrets or users' text.
"""

import re
from dataclasses import dataclass

from requests import Response

from bot.errors import (
    ModgateError,
    RedditAccessError,
    RedditBusyError,
    RedditRejectedError,
    RedditUnavailableError,
)
from bot.reddit.pacing import number_in

_DEFAULT_WAIT = 60.0
_LONGEST_WAIT = 3600.0
_CODE = re.compile(r"[A-Z_0-9]{1,40}|[a-z_]{1,30}")
_WAIT = re.compile(r"\b(\d{1,6}) (millisecond|second|minute)")
_UNIT_SECONDS = {"millisecond": 0.001, "second": 1, "minute": 60}

LOGIN_REFUSED = (
    "Reddit refused the login ({}). Check the [reddit] credentials and that the app is still "
    "registered, or run `modgate init` again."
)


@dataclass(frozen=True, slots=True)
class Purpose:
    """What a request is for and what it takes, so that a refusal can say both."""

    task: str  # completes "the bot may not ..."
    scope: str
    permission: str | None = None


class ForbiddenError(RedditAccessError):
    """The login is good, but this one community, page or action is closed to it."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class TurnedDownError(RedditRejectedError):
    """The request names something that is not there, or is not valid."""

    def __init__(self, message: str, code: str, *, missing: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.missing = missing


def of_login(response: Response) -> ModgateError:
    status = response.status_code
    if status in (400, 401, 403):
        return RedditAccessError(LOGIN_REFUSED.format(_code(response) or f"HTTP {status}"))
    return _temporary(response, "log in")


def of_request(response: Response, purpose: Purpose) -> ModgateError:
    status, code = response.status_code, _code(response)
    why = code or f"HTTP {status}"
    if status == 401:
        return RedditAccessError(LOGIN_REFUSED.format(why))
    if status == 403 and "insufficient_scope" in response.headers.get("www-authenticate", ""):
        return RedditAccessError(
            f'The login lacks the "{purpose.scope}" scope, so the bot cannot {purpose.task}. '
            "Run `modgate init` for a new refresh token."
        )
    if status in (403, 451):
        needs = f' with the "{purpose.permission}" permission' if purpose.permission else ""
        return ForbiddenError(
            f"Reddit does not let the bot {purpose.task} ({why}). Check that its account is a "
            f"moderator there{needs}, and that its app is still registered.",
            code,
        )
    # Reddit answers for an unknown community with a redirect to its search.
    missing = status == 404 or "subreddits/search" in response.headers.get("location", "")
    if missing or status in (400, 409, 413, 414, 415, 422):
        return TurnedDownError(_turned_down(purpose, why), code, missing=missing)
    return _temporary(response, purpose.task)


def in_body(reply: object, purpose: Purpose) -> ModgateError | None:
    """The failure that a successful status may still carry."""
    match reply:
        case {"json": {"errors": [["RATELIMIT", str(text), *_], *_]}}:
            wait = _WAIT.search(text)
            return _busy(int(wait[1]) * _UNIT_SECONDS[wait[2]] if wait else None)
        case {"json": {"errors": [[code, *_], *_]}}:
            code = safe_code(code)
            return TurnedDownError(_turned_down(purpose, code or "no reason given"), code)
        case {"error": _} | {"json": {"errors": [_, *_]}}:
            return RedditUnavailableError(f"Reddit failed when asked to {purpose.task}.")
    return None


def safe_code(value: object) -> str:
    return value if isinstance(value, str) and _CODE.fullmatch(value) else ""


def _code(response: Response) -> str:
    try:
        body = response.json()
    except (ValueError, RecursionError):
        return ""
    return safe_code(body.get("reason") or body.get("error")) if isinstance(body, dict) else ""


def _turned_down(purpose: Purpose, why: str) -> str:
    return f"Reddit turned down the request to {purpose.task} ({why})."


def _temporary(response: Response, task: str) -> RedditUnavailableError:
    if response.status_code == 429:
        told = number_in(response.headers.get("retry-after"))
        return _busy(number_in(response.headers.get("x-ratelimit-reset")) if told is None else told)
    return RedditUnavailableError(
        f"Reddit answered HTTP {response.status_code} when asked to {task}. Try again later."
    )


def _busy(told: float | None) -> RedditBusyError:
    wait = _DEFAULT_WAIT if told is None else min(told, _LONGEST_WAIT)
    return RedditBusyError(f"Reddit is busy. Try again in {wait:.0f} seconds.", wait)
