"""The overview's plots: a few shares, day by day or week by week."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from math import ceil
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from markupsafe import Markup
from sqlmodel import Session, col, func, select

from bot.reports.plots import Line, line_plot
from bot.reports.scope import scope_of
from bot.settings import Settings
from bot.store.tables import Case, Community, Decision
from bot.views.figures import Rate

_MOST_POINTS = 14
_FEWEST_CASES = 5  # a share of fewer would draw a swing that means nothing


def trend_plots(
    session: Session, settings: Settings, community: Community, now: datetime
) -> list[tuple[str, Markup]]:
    """Each plot with its title, or none if there is too little to draw."""
    first = select(func.min(Case.arrived_at)).where(Case.community == community.name)
    if community.origin != "live":
        now = community.last_item_at or now
    now += timedelta(seconds=1)  # a stretch stops short of its end
    span = max(now - (session.exec(first).one() or now), timedelta(seconds=1))
    if community.origin != "live":
        step = span / _MOST_POINTS
    else:
        step = timedelta(days=1 if span.days < _MOST_POINTS else 7)
    ends = [now - step * back for back in range(min(ceil(span / step), _MOST_POINTS))][::-1]
    scope, dissent = scope_of(session, settings, community), col(Decision.dissent)
    stretches = [replace(scope, since=end - step, until=end) for end in ends]
    figures = [stretch.figures(session) for stretch in stretches]
    if all(each.total < _FEWEST_CASES for each in figures):
        return []
    blind = sa.select(func.count().filter(dissent.is_(True)), func.count(dissent)).select_from(
        Decision
    )
    dissents = [Rate(*session.execute(blind.where(*each.decisions())).one()) for each in stretches]
    gate, zone = settings.gate_of(community.name), ZoneInfo(settings.of(community.name).timezone)
    labels = [f"{end.day} {end:%b}" for end in (end.astimezone(zone) for end in ends)]
    if community.origin == "undated log":
        labels = [f"part {place}" for place in range(1, len(ends) + 1)]
    defensible = _shares(each.defensible for each in figures)
    ambiguous = _shares(each.ambiguous for each in figures)
    allowed = _shares(Rate(each.would_act, each.total) for each in figures)
    min_di, max_ai = gate.audit_goals
    lines = {
        "The bot could take": Line("The share that it could take at the time", allowed),
        "Moderators disagreed": Line("Dissent on blind cases", _shares(dissents), gate.max_dissent),
        "Could go either way": Line("Ambiguous", ambiguous, max_ai),
    }
    if not scope.estimate:
        lines["Follows from the rules"] = Line("Defensible", defensible, min_di)
    return [(title, line_plot(title, labels, [line])) for title, line in lines.items()]


def _shares(rates: Iterable[Rate]) -> list[float | None]:
    return [rate.value if rate.total >= _FEWEST_CASES else None for rate in rates]
