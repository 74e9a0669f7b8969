"""Putting the report in line for modmail: once a week, and when someone asks."""

from datetime import UTC, datetime, time, timedelta
from math import ceil
from typing import get_args
from zoneinfo import ZoneInfo

from sqlmodel import col, select

from bot.act import mail
from bot.errors import ModgateError
from bot.reports.build import Report, build_report
from bot.reports.markdown import to_markdown
from bot.settings import CommunitySettings, Settings, Weekday
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.tables import Community, OutboxRow, Told, WriteState

_TOPIC = "report"
_DAY = timedelta(days=1)
# Moving the report's day, hour or zone must not bring a second one in the same week.
_FEWEST_DAYS = 6


def queue_due_reports(store: Store, settings: Settings, now: datetime) -> list[str]:
    """Queue each report whose hour has passed, and name their communities. Call it at any time.

    After missed weeks there is one report, which covers them all.
    """
    with store.read() as session:
        told = select(Told.community, Told.mark).where(Told.topic == _TOPIC)
        marks = dict(session.exec(told).all())
        watched = col(Community.last_poll_at).is_not(None)
        started = dict(session.exec(select(Community.name, Community.since).where(watched)).all())
    queued = []
    for config in settings.community:
        hour = latest_report_hour(config, now)
        if config.name not in started or hour <= started[config.name]:
            continue
        if config.name in marks:
            days = round(timedelta(minutes=_minute(hour) - marks[config.name]) / _DAY)
        else:
            days = max(7, ceil((hour - started[config.name]) / _DAY))
        if days >= _FEWEST_DAYS and _queue_weekly(store, settings, config, hour, days, now):
            queued.append(config.name)
    return queued


def latest_report_hour(config: CommunitySettings, now: datetime) -> datetime:
    """In UTC. An hour that the clocks skip comes an hour later; one they repeat counts once."""
    zone = ZoneInfo(config.timezone)
    today = now.astimezone(zone).date()
    day = today - _DAY * ((today.weekday() - get_args(Weekday).index(config.report_day)) % 7)
    this, last = (
        datetime.combine(each, time(config.report_hour), zone).astimezone(UTC)
        for each in (day, day - 7 * _DAY)
    )
    return this if this <= now else last


def queue_report(store: Store, settings: Settings, report: Report, now: datetime) -> str:
    """Queue a report that someone asked for, once in any minute, and return its key."""
    name = report.community
    if report.replay:
        raise ModgateError("A replay's report cannot be sent. Leave out --send, or use --out.")
    if all(each.name != name for each in settings.community):
        raise ModgateError(f"r/{name} is not in the settings. Add it as a [[community]] to send.")
    if settings.of(name).mode == "silent":
        raise ModgateError(f'r/{name} is in silent mode, which sends nothing. Set mode = "shadow".')
    body, key = to_markdown(report), f"{_TOPIC}:asked:{report.days}:{_minute(now)}"
    with store.write() as session:
        mail.post(session, name, key, body, now)
    return key


def confirm_sent(store: Store, community: str, key: str) -> None:
    """Raise unless Reddit has taken every part of the report with this key."""
    unsent = select(OutboxRow).where(
        OutboxRow.community == community,
        col(OutboxRow.key).startswith(f"mail:{key}:"),
        OutboxRow.state != WriteState.DONE,
    )
    with store.read() as session:
        row = session.exec(unsent).first()
    if row and row.state is WriteState.DROPPED:
        raise ModgateError(f"The report was not sent: {row.reason} Run `modgate check`.")
    if row:
        raise ModgateError("Reddit has not taken the report yet. `modgate run` will send it.")


def _queue_weekly(
    store: Store,
    settings: Settings,
    config: CommunitySettings,
    hour: datetime,
    days: int,
    now: datetime,
) -> bool:
    """In silent mode only the mark moves, so that no old report is sent when the mode changes."""
    body = ""
    if config.mode != "silent":
        with store.read() as session:  # a write session would see blind proposals
            community = session.get_one(Community, config.name)
            body = to_markdown(build_report(session, settings, community, until=hour, days=days))
    with store.write() as session:
        lock_community(session, config.name)
        session.merge(Told(community=config.name, topic=_TOPIC, mark=_minute(hour)))
        return bool(body) and mail.post(
            session, config.name, f"{_TOPIC}:{_minute(hour)}", body, now
        )


def _minute(moment: datetime) -> int:
    return int(moment.timestamp() // 60)
