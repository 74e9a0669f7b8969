"""OAuth."""

from base64 import b64encode
from urllib.parse import quote, urlencode

from bot.sandbox.account import ALL_SCOPES, CLIENT_ID, CLIENT_SECRET, PASSWORD, Scopes
from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, oauth_refusal, refusal
from bot.sandbox.records import BOT
from bot.sandbox.server import Reply

_BASIC = "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()


def require(call: Call, scope: str) -> None:
    held = call.account.access_tokens.get(call.request.authorization.partition(" ")[2])
    if held is None:
        raise oauth_refusal(401, "invalid_token")
    if scope not in held or scope in call.account.revoked_scopes:
        raise oauth_refusal(403, "insufficient_scope")


def authorize(call: Call) -> Reply:
    """Stands for the consent page, with "Allow" already pressed."""
    redirect = call.get("redirect_uri")
    if call.get("client_id") != CLIENT_ID or not redirect:
        raise refusal(400)
    asked = frozenset(call.get("scope").replace(",", " ").split())
    code = f"code-{call.world.new_id()}"
    permanent = call.get("duration") == "permanent"
    call.account.codes[code] = (ALL_SCOPES if "*" in asked else asked, redirect, permanent)
    query = urlencode({"state": call.get("state"), "code": code})
    return Reply(302, headers={"location": f"{quote(redirect, safe=':/%[]')}?{query}"})


def access_token(call: Call) -> Json:
    if call.request.authorization != _BASIC:
        raise refusal(401)
    account = call.account
    match call.get("grant_type"):
        case "password":
            right = (call.get("username").lower(), call.get("password")) == (BOT, PASSWORD)
            if not right or account.revoked:
                return {"error": "invalid_grant"}
            return _issue(call, ALL_SCOPES) | ({} if account.revoked_scopes else {"scope": "*"})
        case "refresh_token":
            scopes = account.refresh_tokens.get(call.get("refresh_token"))
            if scopes is None or account.revoked:
                raise refusal(400)
            return _issue(call, scopes)
        case "authorization_code":
            return _redeem(call)
    return {"error": "unsupported_grant_type"}


def me(call: Call) -> Json:
    return shapes.account(BOT)


def _redeem(call: Call) -> Json:
    scopes, redirect, permanent = call.account.codes.pop(call.get("code"), (None, "", False))
    if scopes is None or redirect != call.get("redirect_uri") or call.account.revoked:
        return {"error": "invalid_grant"}
    reply = _issue(call, scopes)
    if permanent:
        reply["refresh_token"] = f"refresh-{call.world.new_id()}"
        call.account.refresh_tokens[reply["refresh_token"]] = scopes
    return reply


def _issue(call: Call, scopes: Scopes) -> Json:
    token = f"access-{call.world.new_id()}"
    call.account.access_tokens[token] = scopes
    scope = " ".join(sorted(scopes - call.account.revoked_scopes))
    return {"access_token": token, "token_type": "bearer", "expires_in": 86400, "scope": scope}
