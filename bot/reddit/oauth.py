"""Reddit's OAuth code flow, which turns one approval in a browser into a refresh token."""

from urllib.parse import parse_qsl

from bot.errors import ModgateError, RedditAccessError
from bot.reddit.failures import safe_code
from bot.reddit.scopes import SCOPES
from bot.reddit.transport import connect, plain_errors
from bot.settings import RedditApp


def authorize_url(app: RedditApp, state: str) -> str:
    """The page on which the bot's account allows the app. Makes no request."""
    return connect(app).auth.url(scopes=sorted(SCOPES), state=state, duration="permanent")


def code_from(address: str, state: str) -> str:
    """The one-time code in the address to which Reddit sent the browser."""
    query = dict(parse_qsl(address.strip().partition("?")[2].partition("#")[0]))
    if "code" not in query and "error" not in query:
        raise ModgateError(
            "That address holds no code. Choose Allow on Reddit's page, then copy the whole "
            "address that the browser ends on."
        )
    if query.get("state") != state:
        raise ModgateError("That address belongs to another attempt. Open the link above again.")
    if "error" in query:
        why = safe_code(query["error"]) or "no reason given"
        raise RedditAccessError(f"Reddit gave no access ({why}). Try again, and choose Allow.")
    return query["code"]


def refresh_token(app: RedditApp, code: str) -> str:
    """Exchange a code, which works once. Outside the quota."""
    with plain_errors():
        token = connect(app).auth.authorize(code)
    if not token:
        raise RedditAccessError("Reddit gave no refresh token. Run `modgate init` again.")
    return token
