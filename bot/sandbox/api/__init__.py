"""Reddit's endpoints, each with the OAuth scope that it needs."""

import re
from collections.abc import Callable

from bot.sandbox.account import Account
from bot.sandbox.api import actions, communities, listings, login, modmail, notes
from bot.sandbox.api.calls import Call, Refusal, json_reply, refusal
from bot.sandbox.server import Reply, Request
from bot.sandbox.world import World

LOGIN_PATHS = ("/api/v1/access_token", "/api/v1/authorize")

_ENDPOINTS: list[tuple[str, str | None, Callable[..., object]]] = [
    ("POST /api/v1/access_token", None, login.access_token),
    ("GET /api/v1/authorize", None, login.authorize),
    ("GET /api/v1/me", "identity", login.me),
    ("GET /r/{}/about/(modqueue|reports|spam|edited)", "read", listings.queue),
    ("GET /r/{}/about/log", "modlog", listings.log),
    ("GET /api/info", "read", listings.info),
    ("GET /comments/{}(?:/[^/]*/{})?", "read", listings.thread),
    ("GET /user/{}/comments", "history", listings.user_comments),
    ("GET /user/{}/about", "read", listings.user_about),
    ("GET /subreddits/mine/moderator", "mysubreddits", communities.mine),
    ("GET /r/{}/about", "read", communities.about),
    ("GET /r/{}/about/rules", "read", communities.rules),
    ("GET /r/{}/about/moderators", "read", communities.moderators),
    ("GET /r/{}/api/widgets", "structuredstyles", communities.widgets),
    ("GET /r/{}/wiki/pages", "wikiread", communities.wiki_pages),
    ("GET /r/{}/wiki/settings/(.+)", "modwiki", communities.wiki_settings),
    ("GET /r/{}/wiki/(.+)", "wikiread", communities.wiki_page),
    ("GET /api/v1/{}/removal_reasons", "modcontributors", communities.removal_reasons),
    ("POST /api/remove", "modposts", actions.remove),
    ("POST /api/approve", "modposts", actions.approve),
    ("POST /api/report", "report", actions.report),
    ("POST /api/v1/modactions/removal_reasons", "modposts", actions.give_reason),
    ("POST /api/v1/modactions/removal_(link|comment)_message", "modposts", actions.notify),
    ("POST /api/comment", "submit", actions.comment),
    ("POST /api/editusertext", "edit", actions.edit),
    ("POST /api/del", "edit", actions.delete),
    ("POST /api/distinguish", "modposts", actions.distinguish),
    ("POST /api/mod/notes", "modnote", notes.create),
    ("GET /api/mod/notes", "modnote", notes.listing),
    ("DELETE /api/mod/notes", "modnote", notes.delete),
    ("POST /api/mod/conversations", "modmail", modmail.create),
    ("GET /api/mod/conversations", "modmail", modmail.listing),
    ("GET /api/mod/conversations/{}", "modmail", modmail.get),
    ("POST /api/mod/conversations/{}", "modmail", modmail.reply),
]
_ROUTES = [
    (re.compile(line.replace("{}", "([^/]+)")), scope, endpoint)
    for line, scope, endpoint in _ENDPOINTS
]


def answer(world: World, account: Account, request: Request) -> Reply:
    call, line = Call(world, account, request), f"{request.method} {request.path}"
    for pattern, scope, endpoint in _ROUTES:
        if match := pattern.fullmatch(line):
            try:
                if scope:
                    login.require(call, scope)
                result = endpoint(call, *match.groups())
            except Refusal as refused:
                return refused.reply
            return result if isinstance(result, Reply) else json_reply(result)
    return refusal(404).reply
