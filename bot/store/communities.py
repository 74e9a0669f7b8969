"""Finding, locking and annotating a community's row."""

from datetime import datetime

from sqlmodel import Session, col, select

from bot.errors import ModgateError
from bot.settings import community_name
from bot.store.tables import Community


def ensure_community(session: Session, name: str, now: datetime, origin: str = "live") -> Community:
    community = session.get(Community, name)
    if community is None:
        community = Community(name=name, since=now, origin=origin)
        session.add(community)
        session.flush()
    return community


def lock_community(session: Session, name: str) -> Community:
    """Begin every write to a community with this, so that processes take turns."""
    return session.get_one(Community, name, with_for_update={"key_share": True})


def all_communities(session: Session) -> list[Community]:
    return list(session.exec(select(Community).order_by(col(Community.name))))


def choose_communities(session: Session, name: str | None) -> list[Community]:
    """The one that a person named, or else all."""
    known = all_communities(session)
    if not known:
        raise ModgateError("The store holds no community yet. Start `modgate run` first.")
    chosen = [each for each in known if name is None or each.name == community_name(name)]
    if not chosen:
        raise ModgateError(f"The store holds nothing for r/{name}. It has {_listed(known)}.")
    return chosen


def choose_community(session: Session, name: str | None) -> Community:
    """The one that a person named, or else the only one."""
    chosen = choose_communities(session, name)
    if len(chosen) > 1:
        raise ModgateError(f"Name one of {_listed(chosen)} with --community.")
    return chosen[0]


def set_problem(community: Community, part: str, problem: str | None) -> None:
    """Say what is wrong with one part, or with None that it works again."""
    others = {key: text for key, text in community.problems.items() if key != part}
    community.problems = others | ({part: problem} if problem else {})


def _listed(communities: list[Community]) -> str:
    return ", ".join(f"r/{community.name}" for community in communities)
