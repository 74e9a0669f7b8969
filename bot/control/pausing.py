"""Stopping a community's automatic actions. Traces, undoing and erasure go on."""

from datetime import datetime

from sqlmodel import Session

from bot.store.communities import lock_community
from bot.store.tables import Event


def pause(session: Session, community: str, *, by: str, now: datetime) -> bool:
    """Returns False, and changes nothing, if it was paused already."""
    return _change(session, community, by, now, paused=True)


def resume(session: Session, community: str, *, by: str, now: datetime) -> bool:
    """Returns False, and changes nothing, if it was not paused."""
    return _change(session, community, by, now, paused=False)


def _change(session: Session, name: str, by: str, now: datetime, *, paused: bool) -> bool:
    community = lock_community(session, name)
    if (community.paused_by is not None) == paused:
        return False
    community.paused_by = by if paused else None
    session.add(Event(community=name, at=now, kind="paused" if paused else "resumed", by=by))
    return True
