"""Bearer tokens, each for one community."""

import re
import secrets
from datetime import datetime

from sqlmodel import Session, col, select

from bot.errors import ModgateError
from bot.store.tables import ApiToken, Community, Event
from bot.store.tables.access import COMMAND_LINE, token_digest


def create_token(session: Session, name: str, community: Community, now: datetime) -> str:
    """The token itself, which cannot be found again."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,59}", name, re.ASCII) or name.lower() == "modgate":
        raise ModgateError(
            "Name the token after the program that will use it, such as forum-bridge: "
            "at most 60 letters, digits, dots, dashes and underscores."
        )
    if community.origin != "live":
        raise ModgateError(f"r/{community.name} is a replayed log. Check store.url.")
    if _named(session, name):
        raise ModgateError(f"There is a token named {name}. Revoke it, or choose another name.")
    token = f"modgate_{secrets.token_urlsafe(32)}"
    row = ApiToken(digest=token_digest(token), name=name, community=community.name, created_at=now)
    session.add_all([row, _event(row, "token_created", now)])
    return token


def revoke_token(session: Session, name: str, now: datetime) -> None:
    row = _named(session, name)
    if row is None:
        raise ModgateError(f"There is no token named {name}. See `modgate token list`.")
    session.delete(row)
    session.add(_event(row, "token_revoked", now))


def all_tokens(session: Session) -> list[ApiToken]:
    return list(session.exec(select(ApiToken).order_by(ApiToken.community, col(ApiToken.name))))


def find_token(session: Session, token: str) -> ApiToken | None:
    return session.get(ApiToken, token_digest(token))


def _named(session: Session, name: str) -> ApiToken | None:
    return next((each for each in all_tokens(session) if each.name.lower() == name.lower()), None)


def _event(row: ApiToken, kind: str, now: datetime) -> Event:
    return Event(community=row.community, at=now, kind=kind, by=COMMAND_LINE, subject=row.name)
