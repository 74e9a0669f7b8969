"""A community's rulebook, version by version."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, col, select

from bot.errors import ModgateError
from bot.store.communities import lock_community
from bot.store.tables import Event, RulebookVersion
from rules import Rulebook, Source, build_rulebook, diff


@dataclass(frozen=True)
class Edition:
    version: int
    at: datetime
    rulebook: Rulebook


def find_edition(session: Session, community: str, version: int | None = None) -> Edition | None:
    """That version, or else the latest."""
    query = select(RulebookVersion).where(RulebookVersion.community == community)
    if version is not None:
        query = query.where(RulebookVersion.version == version)
    row = session.exec(query.order_by(col(RulebookVersion.version).desc()).limit(1)).first()
    return _edition(row) if row else None


def edition(session: Session, community: str, version: int | None = None) -> Edition:
    found = find_edition(session, community, version)
    if found is None:
        if version is None:
            raise ModgateError(f"No rules are stored for r/{community} yet. Start `modgate run`.")
        raise ModgateError(
            f"r/{community} has no version {version} of its rules. See `modgate rules history`."
        )
    return found


def editions(session: Session, community: str) -> list[Edition]:
    query = select(RulebookVersion).where(RulebookVersion.community == community)
    return [_edition(row) for row in session.exec(query.order_by(col(RulebookVersion.version)))]


def save_rules(
    session: Session, community: str, sources: Sequence[Source], now: datetime, by: str = "modgate"
) -> Edition:
    """Make a new version, but only if the sources say something new."""
    lock_community(session, community)
    latest = find_edition(session, community)
    rulebook = build_rulebook(sources, previous=latest.rulebook if latest else None)
    if latest and latest.rulebook.digest == rulebook.digest:
        return latest
    saved = Edition(latest.version + 1 if latest else 1, now, rulebook)
    document = rulebook.model_dump(mode="json")
    session.add(
        RulebookVersion(community=community, version=saved.version, at=now, rulebook=document)
    )
    if latest:
        session.add(
            Event(
                community=community,
                at=now,
                kind="rules_changed",
                by=by,
                subject=f"version {saved.version}",
                reason=describe_changes(latest.rulebook, rulebook),
            )
        )
    return saved


def describe_changes(old: Rulebook, new: Rulebook) -> str:
    return "; ".join(f"{change.kind} “{change.rule.title}”" for change in diff(old, new))


def _edition(row: RulebookVersion) -> Edition:
    return Edition(row.version, row.at, Rulebook.model_validate(row.rulebook))
