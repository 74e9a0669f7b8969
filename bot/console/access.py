"""Invitations, and the sign-ins that they are exchanged for."""

import hmac
import re
import secrets
from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete, select

from bot.errors import ModgateError
from bot.settings import ConsoleSettings
from bot.store.communities import choose_community
from bot.store.tables import ConsolePass, Event
from bot.store.tables.access import COMMAND_LINE, token_digest

INVITATION_LASTS = timedelta(hours=48)
SIGN_IN_LASTS = timedelta(days=30)
_LONGEST_NAME = 60


def invite(
    session: Session,
    name: str,
    communities: Iterable[str],
    now: datetime,
    *,
    lasts: timedelta = INVITATION_LASTS,
) -> str:
    """A token that signs in once. From now on `name` sees these communities, on every device."""
    name = _moderator_name(name)
    chosen = sorted({choose_community(session, each).name for each in communities})
    session.exec(delete(ConsolePass).where(col(ConsolePass.expires_at) <= now))
    earlier = _passes_of(session, name)
    lost = {each for held in earlier for each in held.communities} - set(chosen)
    for held in earlier:
        held.moderator, held.communities = name, chosen
    _record(session, lost, "console_revoked", now, subject=name)
    _record(session, chosen, "console_invited", now, subject=name)
    return _issue(session, name, chosen, now + lasts, is_invitation=True)


def revoke(session: Session, name: str, now: datetime) -> None:
    """Sign `name` out everywhere, and void their invitations."""
    name = _moderator_name(name)
    passes = _passes_of(session, name)
    if not passes:
        raise ModgateError(f"{name} has no access to the console. See `modgate console list`.")
    for held in passes:
        session.delete(held)
    _record(session, passes[0].communities, "console_revoked", now, subject=passes[0].moderator)


def valid_passes(session: Session, now: datetime) -> list[ConsolePass]:
    query = select(ConsolePass).where(ConsolePass.expires_at > now)
    return list(session.exec(query.order_by(ConsolePass.moderator, col(ConsolePass.expires_at))))


def find_pass(
    session: Session, token: str, now: datetime, *, is_invitation: bool
) -> ConsolePass | None:
    found = session.get(ConsolePass, token_digest(token))
    is_valid = found and found.is_invitation == is_invitation and found.expires_at > now
    return found if is_valid else None


def sign_in(session: Session, invitation: str, now: datetime) -> str | None:
    """Use up an invitation, for a browser's token. None if it is unknown, used or expired."""
    found = find_pass(session, invitation, now, is_invitation=True)
    # Of two requests at once, only the one whose delete finds the row gets in.
    if found is None or not void(session, invitation):
        return None
    _record(session, found.communities, "console_signed_in", now, by=found.moderator)
    expires_at = now + SIGN_IN_LASTS
    return _issue(session, found.moderator, found.communities, expires_at, is_invitation=False)


def void(session: Session, token: str) -> bool:
    gone = session.exec(delete(ConsolePass).where(col(ConsolePass.digest) == token_digest(token)))
    return gone.rowcount == 1


def form_token(cookie: str) -> str:
    """What a form must carry. Another site can make a browser send the cookie, but not read it."""
    return hmac.new(cookie.encode(), b"form", "sha256").hexdigest()


def address_of(console: ConsoleSettings, port: int | None = None) -> str:
    """Where a browser finds the console."""
    if console.public_url:
        return console.public_url
    host = "127.0.0.1" if console.host in ("0.0.0.0", "::") else console.host
    return f"http://{f'[{host}]' if ':' in host else host}:{port or console.port}"


def sign_in_link(address: str, token: str) -> str:
    return f"{address}/sign-in?token={token}"


def _moderator_name(name: str) -> str:
    name = re.sub(r"^/?u/", "", name.strip())
    if not (0 < len(name) <= _LONGEST_NAME and name.isprintable()) or name.lower() == "modgate":
        raise ModgateError(
            f"Give the moderator's own name, in at most {_LONGEST_NAME} printable characters."
        )
    return name


def _passes_of(session: Session, name: str) -> list[ConsolePass]:
    passes = session.exec(select(ConsolePass))
    return [each for each in passes if each.moderator.casefold() == name.casefold()]


def _issue(
    session: Session, name: str, communities: list[str], until: datetime, *, is_invitation: bool
) -> str:
    token = secrets.token_urlsafe(32)
    session.add(
        ConsolePass(
            digest=token_digest(token),
            moderator=name,
            communities=communities,
            is_invitation=is_invitation,
            expires_at=until,
        )
    )
    return token


def _record(
    session: Session,
    communities: Iterable[str],
    kind: str,
    now: datetime,
    *,
    by: str = COMMAND_LINE,
    subject: str = "",
) -> None:
    session.add_all(
        Event(community=name, at=now, kind=kind, by=by, subject=subject) for name in communities
    )
