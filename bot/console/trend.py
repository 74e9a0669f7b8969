"""The overview's plots: four shares, day by day or week by week."""

from datetime import datetime, timedelta
from math import ceil
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa
from markupsafe import Markup
from sqlmodel import Session, col, func, select

from bot.reports.plots import Line, line_plot
from bot.reports.scope import scope_of
from bot.settings import Settings
from bot.store.tables import Case, Community, Decision

_MOST_POINTS = 14
_FEWEST_CASES = 5  # a share of fewer would draw a swing that means nothing


def trend_plots(
    session: Session, settings: Settings, community: Community, now: datetime
) -> list[tuple[str, Markup]]:
    """Each plot with its title, or none if there is too little to draw."""
    first = select(func.min(Case.arrived_at)).where(Case.community == community.name)
    if community.origin != "live":
        now = (community.last_item_at or now) + timedelta(seconds=1)
    span = max(now - (session.exec(first).one() or now), timedelta(seconds=1))
    if community.origin != "live":
        step = span / _MOST_POINTS
    else:
        step = timedelta(days=1 if span.days < _MOST_POINTS else 7)
    ends = [now - step * back for back in range(min(ceil(span / step), _MOST_POINTS))][::-1]
    dissent, arrived = col(Decision.dissent), col(Decision.arrived_at)
    counted: list[Any] = [Decision.level < 3, Decision.inverse, dissent, Decision.would_act]
    query = sa.select(func.count(), func.count(dissent), *(func.count().filter(c) for c in counted))
    query = query.select_from(Decision).where(*scope_of(session, settings, community).decisions())
    rows = [
        session.execute(query.where(arrived > end - step, arrived <= end)).one() for end in ends
    ]
    if all(total < _FEWEST_CASES for total, *_ in rows):
        return []

    def shares(part: int, whole: int = 0) -> list[float | None]:
        return [row[part] / row[whole] if row[whole] >= _FEWEST_CASES else None for row in rows]

    gate, zone = settings.gate, ZoneInfo(settings.of(community.name).timezone)
    labels = [f"{end.day} {end:%b}" for end in (end.astimezone(zone) for end in ends)]
    if community.origin == "undated log":
        labels = [f"part {place}" for place in range(1, len(ends) + 1)]
    lines = {
        "Follows from the rules": Line("Defensible", shares(2), gate.min_di),
        "Could go either way": Line("Ambiguous", shares(3), gate.max_ai),
        "Moderators disagreed": Line("Dissent on blind cases", shares(4, 1), gate.max_dissent),
        "The gate allowed": Line("Coverage: the share that could be automated", shares(5)),
    }
    return [(title, line_plot(title, labels, [line])) for title, line in lines.items()]
