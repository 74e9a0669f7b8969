"""A report's figures. Use a session from `Store.read`, which hides blind proposals."""

from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlmodel import Session, col, func

from bot.items import Action
from bot.reports.ambiguity import RuleAmbiguity, Split, rule_ambiguity, split_of
from bot.reports.automod import Automod, automod_of
from bot.reports.disagreements import Disagreements, disagreements_of
from bot.reports.scope import Scope, scope_of
from bot.reports.unwritten import Unwritten, unwritten_rules
from bot.settings import GateSettings, Settings
from bot.store.tables import Case, Community, Decision, Outcome, Source
from bot.views.figures import PERMISSION_COLUMNS, Figures, is_permitted
from bot.views.payoff import Payoff, payoff_of
from bot.views.status import Status, status_of

_STRETCHES = 8
_INSTANT = timedelta(microseconds=1)


@dataclass(frozen=True)
class Activity:
    """All the bot's work in the period, also under rules that the figures leave out."""

    looked_at: int
    traced: int
    removed: int
    approved: int
    reversed: int
    would_remove: int  # the gate and settings allowed it; the mode, a cap or chance did not
    would_approve: int
    would_differ: int  # of those two, the ones where moderators did the opposite


@dataclass(frozen=True)
class Stretch:
    label: str
    figures: Figures


@dataclass(frozen=True)
class Report:
    """Titles, labels and reasons are other people's text: escape them."""

    community: str
    replay: bool
    since: datetime | None  # in the community's time zone; None for an undated log
    until: datetime | None
    days: int | None  # None for everything
    estimate: bool  # from precedent, with no reading of the rules
    human_only: list[str]  # titles
    limits: GateSettings
    payoff: Payoff  # as of the period's end, whatever its length
    status: Status
    activity: Activity
    figures: Figures
    previous: Figures | None  # of as many days before
    trend: list[Stretch]  # oldest first
    split: Split | None  # None for an estimate
    rules: list[RuleAmbiguity]
    disagreements: Disagreements | None  # None for an estimate
    unwritten: Unwritten
    automod: Automod

    def as_json(self) -> dict[str, Any]:
        return {
            "community": self.community,
            "payoff": self.payoff.as_json(),
            "mode": self.status.mode,
            "since": self.since and self.since.isoformat(),
            "until": self.until and self.until.isoformat(),
            "days": self.days,
            "auditor": self.status.auditor,
            "estimated_from_precedent": self.estimate,
            "human_only_rules": self.human_only,
            "problems": self.status.problems,
            **_headline(self.figures),
            "previous": self.previous and _headline(self.previous),
            "ai_split": _plain(self.split),
            "activity": _plain(self.activity),
            "rules": _plain(self.rules),
            "disagreements": _plain(self.disagreements),
            "unwritten": _plain(self.unwritten),
            "automod": _plain(self.automod),
            "cohorts": _plain(self.status.cohorts),
            "trend": [{"label": each.label, **_headline(each.figures)} for each in self.trend],
        }


def build_report(
    session: Session,
    settings: Settings,
    community: Community,
    *,
    until: datetime,
    days: int | None = 7,
) -> Report:
    """The `days` before `until`, or with None everything. A replay's covers its whole log."""
    zone = ZoneInfo(settings.of(community.name).timezone)
    replay, dated = community.origin != "live", community.origin != "undated log"
    if replay:
        until, days = (community.last_item_at or until) + _INSTANT, None
    until = until.astimezone(zone)  # days are counted by the community's clocks, so weeks abut
    if days:
        edges = [until - timedelta(days * back) for back in range(_STRETCHES, -1, -1)]
    else:
        edges = _even_edges(session, community, until)
    since = edges[-2] if days else edges[0]
    scope = scope_of(session, settings, community, since.astimezone(UTC), until.astimezone(UTC))
    trend = [
        Stretch(
            f"{end.day} {end:%b}" if dated else f"part {place}",
            _figures(session, scope, start, end),
        )
        for place, (start, end) in enumerate(pairwise(edges), 1)
    ]
    counted = trend[-1:] if days else trend
    figures = Figures(tuple(group for each in counted for group in each.figures.groups))
    return Report(
        community=community.name,
        replay=replay,
        since=since if dated else None,
        until=until if dated else None,
        days=days,
        estimate=scope.estimate,
        human_only=[rule.title for rule in scope.rulebook.rules if rule.id in scope.human_only],
        limits=settings.gate_of(community.name),
        payoff=payoff_of(session, settings, community, until.astimezone(UTC)),
        status=status_of(session, settings, community, until.astimezone(UTC)),
        activity=_activity(session, scope),
        figures=figures,
        previous=trend[-2].figures if days else None,
        trend=trend,
        split=None if scope.estimate else split_of(figures),
        rules=rule_ambiguity(session, scope, figures),
        disagreements=None if scope.estimate else disagreements_of(session, scope, figures),
        unwritten=unwritten_rules(session, scope),
        automod=automod_of(session, scope),
    )


def _even_edges(session: Session, community: Community, until: datetime) -> list[datetime]:
    """Equal stretches from the first case, which backfill can put before the bot's first day."""
    first = select(func.min(Case.arrived_at)).where(col(Case.community) == community.name)
    start = min(session.scalar(first) or until, until).astimezone(UTC)
    edges = [start + (until - start) * place / _STRETCHES for place in range(_STRETCHES)]
    return [*(edge.astimezone(until.tzinfo) for edge in edges), until]


def _figures(session: Session, scope: Scope, since: datetime, until: datetime) -> Figures:
    stretch = replace(scope, since=since.astimezone(UTC), until=until.astimezone(UTC))
    return stretch.figures(session)


def _activity(session: Session, scope: Scope) -> Activity:
    """Counts superseded decisions too: a new audit does not undo what the bot did."""
    acted, removal = col(Decision.outcome) == Outcome.ACTED, col(Decision.proposed) == Action.REMOVE
    kinds = [
        col(Decision.current),
        col(Decision.outcome) == Outcome.TRACED,
        acted & removal,
        acted & ~removal,
        col(Decision.reversed_at).is_not(None),
    ]
    own = [
        col(Decision.community) == scope.community.name,
        col(Decision.source) == Source.BOT,
        col(Decision.current).in_([True, False]),  # lets the index reach the period
        *scope.period,
    ]
    counts = select(*(func.count().filter(kind) for kind in kinds)).select_from(Decision)
    traits = *PERMISSION_COLUMNS, col(Case.verdict)
    allowed = select(*traits, func.count().label("number")).join(Case).group_by(*traits)
    allowed = allowed.where(*own, col(Decision.would_act), col(Decision.live), ~acted)
    would = [row for row in session.execute(allowed) if is_permitted(scope.permissions, row)]
    looked_at, traced, removed, approved, undone = session.execute(counts.where(*own)).one()
    return Activity(
        looked_at,
        traced,
        removed,
        approved,
        undone,
        would_remove=sum(row.number for row in would if row.proposed is Action.REMOVE),
        would_approve=sum(row.number for row in would if row.proposed is Action.APPROVE),
        would_differ=sum(row.number for row in would if row.verdict is row.proposed.opposite),
    )


def _headline(figures: Figures) -> dict[str, Any]:
    return {
        "decisions": figures.total,
        "di": figures.di,
        "di_interval": figures.defensible.as_json()["interval"],
        "ai": figures.ai,
        "ai_interval": figures.ambiguous.as_json()["interval"],
        "f1": figures.f1,
        "coverage": figures.coverage,
    }


def _plain(value: Any) -> Any:
    if hasattr(value, "as_json"):
        return value.as_json()
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.name != "excerpt"]
        return {name: _plain(getattr(value, name)) for name in names}
    return [_plain(each) for each in value] if isinstance(value, list) else value
