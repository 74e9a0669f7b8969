"""DI, AI, F1 and coverage of a set of decisions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, select
from sqlmodel import Session, col, func

from bot.items import Action
from bot.judgement import PRECEDENT_AUDITOR
from bot.pipeline.permissions import Permissions
from bot.store.tables import Case, Decision, Source

_Z = 1.959964  # for 95%
# What `Permissions.against` asks about a decision, in its order.
PERMISSION_COLUMNS: tuple[Any, ...] = (
    Decision.proposed,
    Decision.citation,
    Decision.auditor,
    Decision.has_link,
    col(Case.automod_reason).is_not(None).label("is_filtered"),
)


@dataclass(frozen=True)
class Rate:
    """A share with Wilson's 95% interval, which is for one look. The gate has its own bounds."""

    count: int
    total: int

    @property
    def value(self) -> float | None:
        return share(self.count, self.total)

    @property
    def interval(self) -> tuple[float, float]:
        if not self.total:
            return 0, 1
        middle, whole = self.count + _Z**2 / 2, self.total + _Z**2
        spread = _Z * sqrt(self.count * (1 - self.count / self.total) + _Z**2 / 4)
        return max(0, (middle - spread) / whole), min(1, (middle + spread) / whole)

    def as_json(self) -> dict[str, Any]:
        interval = list(self.interval) if self.total else None
        return {"count": self.count, "total": self.total, "value": self.value, "interval": interval}


class Alike(NamedTuple):
    """A number of decisions that agree in all that the figures look at."""

    proposed: Action
    verdict: Action | None
    level: int
    inverse: bool
    clear: bool
    would_act: bool  # the gate and the team's settings both allow it
    number: int
    citation: str
    is_estimate: bool


@dataclass(frozen=True)
class Figures:
    groups: tuple[Alike, ...]

    @property
    def total(self) -> int:
        return _count(self.groups)

    @property
    def defensible(self) -> Rate:
        """Of a model's audits. An estimate from precedent has not read the rules."""
        audited = [g for g in self.groups if not g.is_estimate]
        return Rate(_count(g for g in audited if g.level < 3), _count(audited))

    @property
    def ambiguous(self) -> Rate:
        return Rate(_count(g for g in self.groups if g.inverse), self.total)

    @property
    def di(self) -> float | None:
        return self.defensible.value

    @property
    def ai(self) -> float | None:
        return self.ambiguous.value

    @property
    def clear(self) -> int:
        return _count(g for g in self.groups if g.clear)

    @property
    def would_act(self) -> int:
        return _count(g for g in self.groups if g.would_act)

    @property
    def coverage(self) -> float | None:
        return share(self.would_act, self.total)

    @property
    def decided(self) -> int:
        return _count(g for g in self.groups if g.verdict)

    @property
    def removed_by_team(self) -> int:
        return _count(g for g in self.groups if g.verdict is Action.REMOVE)

    @property
    def agreed(self) -> int:
        return _count(g for g in self.groups if g.verdict is g.proposed)

    @property
    def f1(self) -> float | None:
        """Of proposed removals against moderators' removals."""
        both = _count(g for g in self.groups if g.verdict is g.proposed is Action.REMOVE)
        return share(2 * both, 2 * both + self.decided - self.agreed)

    @property
    def disagreements(self) -> "Figures":
        return Figures(tuple(g for g in self.groups if g.verdict is g.proposed.opposite))

    def by_citation(self) -> dict[str, "Figures"]:
        cited: dict[str, list[Alike]] = defaultdict(list)
        for group in self.groups:
            cited[group.citation].append(group)
        return {citation: Figures(tuple(groups)) for citation, groups in cited.items()}


def share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def percent(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.1%}"


def of_source(community: str, source: Source = Source.BOT) -> tuple[ColumnElement[bool], ...]:
    """The latest decision on each of a community's cases. Of the bot's own, only the evidence."""
    latest = (col(Decision.community) == community, col(Decision.source) == source)
    counted = [col(Decision.epoch).is_not(None)] if source is Source.BOT else []
    return *latest, col(Decision.current).is_(True), *counted


def figures_of(
    session: Session, permissions: Permissions, *conditions: ColumnElement[bool]
) -> Figures:
    traits: list[Any] = [*PERMISSION_COLUMNS, Case.verdict, Decision.level, Decision.inverse]
    traits += [Decision.clear, Decision.would_act]
    query = select(*traits, func.count().label("number")).join(Case).where(*conditions)
    return Figures(
        tuple(
            Alike(
                row.proposed,
                row.verdict,
                row.level,
                row.inverse,
                row.clear,
                row.would_act and is_permitted(permissions, row),
                row.number,
                row.citation,
                row.auditor == PRECEDENT_AUDITOR,
            )
            for row in session.execute(query.group_by(*traits))
        )
    )


def is_permitted(permissions: Permissions, row: Row[Any]) -> bool:
    """Of a row that begins with PERMISSION_COLUMNS."""
    return not permissions.against(*row[: len(PERMISSION_COLUMNS)])


def _count(groups: Iterable[Alike]) -> int:
    return sum(group.number for group in groups)
