"""The weekly report, for this period or an earlier one."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from markupsafe import Markup
from sqlmodel import Session, col, select

from bot.console.search import rows_of
from bot.console.visit import Visiting
from bot.reports.build import build_report
from bot.reports.outline import Section
from bot.reports.page import plots_of
from bot.reports.wording import period_of, sections_of
from bot.store.tables import Case

router = APIRouter()

PERIODS = {7: "7 days", 30: "30 days", 0: "Everything"}


@router.get("/r/{name}/reports")
def reports(
    visit: Visiting, name: str, days: int = 7, back: Annotated[int, Query(ge=0, le=520)] = 0
) -> Response:
    community, settings = visit.community(name), visit.settings
    days = days if days in PERIODS else 7
    until = visit.now - timedelta(days * back)

    def build(session: Session) -> tuple[str, list[Section], dict[str, tuple[str, Markup]]]:
        report = build_report(session, settings, community, until=until, days=days or None)
        # The payoff rests on today's gate, so it has no place in an earlier period.
        sections = [each for each in sections_of(report) if not (back and each.key == "payoff")]
        return period_of(report), sections, plots_of(report)

    built = visit.counted(community, ("report", days, days * back), build)
    period, sections, plots = built or ("", [], {})
    # The examples' text is read again, in case it was erased since the count.
    lists = [block for each in sections for block in each.blocks if not isinstance(block, str)]
    items = [each.item_id for points in lists for point in points for each in point.examples]
    found = visit.session.exec(
        select(Case).where(col(Case.item_id).in_(items)).order_by(col(Case.id))
    )
    own = [case for case in found if case.community == community.name]
    return visit.page(
        "reports.html",
        community,
        periods=PERIODS,
        days=days,
        back=back,
        period=period,
        sections=sections,
        plots=plots,
        rows={row.case.item_id: row for row in rows_of(visit.session, own)},
    )
