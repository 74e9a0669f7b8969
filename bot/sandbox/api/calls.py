"""What an endpoint is given, and the ways in which it can answer or refuse."""

import json
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from bot.sandbox.account import Account
from bot.sandbox.records import BOT, Community, Thing, Write
from bot.sandbox.server import Reply, Request
from bot.sandbox.world import World

Json = dict[str, Any]


class Refusal(Exception):
    def __init__(self, reply: Reply) -> None:
        self.reply = reply


def json_reply(body: object, status: int = 200, headers: dict[str, str] | None = None) -> Reply:
    return Reply(status, json.dumps(body, check_circular=False).encode(), headers or {})


def refusal(status: int, headers: dict[str, str] | None = None, **body: object) -> Refusal:
    body = {"message": HTTPStatus(status).phrase, **(body or {"error": status})}
    return Refusal(json_reply(body, status, headers))


def oauth_refusal(status: int, error: str) -> Refusal:
    return refusal(status, {"www-authenticate": f'Bearer realm="reddit", error="{error}"'})


def field_error(code: str, message: str, field: str) -> Refusal:
    """How the newer endpoints refuse."""
    return refusal(400, reason=code, explanation=message, fields=[field])


def form_error(code: str, message: str, field: str) -> Refusal:
    """How the older endpoints refuse: inside a 200."""
    return Refusal(json_reply({"json": {"errors": [[code, message, field]]}}))


@dataclass(frozen=True)
class Call:
    world: World
    account: Account
    request: Request

    def get(self, name: str, default: str = "") -> str:
        return self.request.params.get(name, default)

    def flag(self, name: str, *, default: bool = False) -> bool:
        return self.get(name, str(default)).lower() in ("true", "on", "1", "yes")

    def text(self, name: str, limit: int, *, in_form: bool = False) -> str:
        return checked_text(self.get(name), name, limit, in_form=in_form)

    def limit(self, most: int) -> int:
        asked = self.get("limit")
        return min(max(int(asked), 1), most) if asked.isdecimal() else 25

    def community(self, name: str) -> Community:
        if name.lower() not in self.world.communities:
            raise Refusal(Reply(302, headers={"location": "/subreddits/search.json"}))
        return self.world.community(name)

    def moderated(self, name: str, permission: str | None = None) -> Community:
        community = self.community(name)
        if not community.permits(BOT, permission):
            raise refusal(403)
        return community

    def thing(self, name: str, permission: str | None = None) -> Thing:
        thing = self.world.things.get(name)
        if thing is None or (permission and not thing.community.permits(BOT, permission)):
            raise refusal(403)
        return thing

    def wrote(
        self, kind: str, community: Community, target: str | None, text: str = "", *, public: bool
    ) -> None:
        write = Write(self.world.clock(), kind, community.name, target, text, public)
        self.account.writes.append(write)


def checked_text(text: str, field: str, limit: int, *, in_form: bool = False) -> str:
    error = form_error if in_form else field_error
    if not text.strip():
        raise error("NO_TEXT", "we need something here", field)
    if len(text) > limit:
        raise error("TOO_LONG", f"this is too long (max: {limit})", field)
    return text
