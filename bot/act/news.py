"""What the bot tells the moderators unasked. Never one message for each item."""

from collections import defaultdict
from datetime import date, datetime, time, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from sqlmodel import Session, and_, col, func, select

from bot.act import letters, mail
from bot.act.outbox import UNDOINGS, UNFINISHED
from bot.settings import CommunitySettings, GateSettings, Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.tables import Community, Event, OutboxRow, Told, WriteKind, WriteState
from bot.watch.restores import RECORD_GAP

_EVENT_TOPICS = {
    "gate": ("gate_opened", "gate_shut", RECORD_GAP, letters.UPGRADED),
    "undo": ("needs_review", "undo_failed"),
}
_MODEL_PROBLEMS = ("model", "spend", "answers")
_DAY_IN_MINUTES = 24 * 60
# A digest waits this long for the day's last actions to be confirmed.
_DIGEST_WAIT = timedelta(hours=1)


def plan_news(store: Store, settings: Settings, now: datetime) -> None:
    with store.read() as session:
        told = session.exec(select(Told.community, Told.topic, Told.mark))
        marks = {(name, topic): mark for name, topic, mark in told}
        problems = dict(session.exec(select(Community.name, Community.problems)).all())
        events = _untold_events(session)
    for config in settings.community:
        name = config.name
        if name not in problems:
            continue
        speaks = config.mode != "silent"
        trouble = [problems[name][part] for part in _MODEL_PROBLEMS if part in problems[name]]
        greets = speaks and (name, "welcome") not in marks
        alerts = speaks and trouble and _may_alert(marks.get((name, "model")), now)
        digests = marks.get((name, "digest"), 0) < _today(config, now).toordinal() - 1
        untold = events.get(name, {})
        # Tiers and rules open one after another, so later openings are gathered for a day.
        only_openings = all(each.kind == "gate_opened" for each in untold.get("gate", ()))
        if speaks and only_openings and not _may_alert(marks.get((name, "opening")), now):
            untold.pop("gate", None)
        if not (greets or alerts or digests or untold):
            continue
        gate = settings.gate_of(name)
        with store.write() as session:
            community = lock_community(session, name)
            if greets:
                _tell(session, config, "welcome", 0, letters.welcome(config, gate), now)
            if changes := untold.get("gate"):
                _tell_changes(session, config, gate, changes, now)
            if leftovers := untold.get("undo"):
                _tell_leftovers(session, config, leftovers, now)
            if alerts:
                alert(session, config, "model", letters.model_alert(trouble), now)
            if digests:
                _tell_days(session, config, community, now)


def alert(
    session: Session, config: CommunitySettings, topic: str, body: str, now: datetime
) -> None:
    """Post `body`, unless there was an alert on this topic in the last 24 hours."""
    last = session.get(Told, (config.name, topic))
    if _may_alert(last.mark if last else None, now):
        _tell(session, config, topic, _minute(now), body, now)


def _may_alert(last: int | None, now: datetime) -> bool:
    return last is None or _minute(now) - last >= _DAY_IN_MINUTES


def _minute(now: datetime) -> int:
    return int(now.timestamp() // 60)


def _today(config: CommunitySettings, now: datetime) -> date:
    return now.astimezone(ZoneInfo(config.timezone)).date()


def _tell(
    session: Session, config: CommunitySettings, topic: str, mark: int, body: str, now: datetime
) -> None:
    """In silent mode only the mark moves, so that no old news is sent when the mode changes."""
    session.merge(Told(community=config.name, topic=topic, mark=mark))
    if body and config.mode != "silent":
        mail.post(session, config.name, f"{topic}:{mark}", body, now)


def _untold_events(session: Session) -> dict[str, dict[str, list[Event]]]:
    untold: dict[str, dict[str, list[Event]]] = defaultdict(lambda: defaultdict(list))
    for topic, kinds in _EVENT_TOPICS.items():
        query = (
            select(Event)
            .outerjoin(Told, and_(Told.community == Event.community, Told.topic == topic))
            .where(col(Event.kind).in_(kinds), Event.id > func.coalesce(Told.mark, 0))
        )
        for event in sorted(session.exec(query), key=lambda event: event.id):
            untold[event.community][topic].append(event)
    return untold


def _tell_changes(
    session: Session,
    config: CommunitySettings,
    gate: GateSettings,
    changes: list[Event],
    now: datetime,
) -> None:
    _tell(session, config, "gate", changes[-1].id, letters.gate_news(config, gate, changes), now)
    # After a shutting, the next opening is news at once.
    gathers = config.mode != "silent" and changes[-1].kind == "gate_opened"
    _tell(session, config, "opening", _minute(now) if gathers else 0, "", now)


def _tell_leftovers(
    session: Session, config: CommunitySettings, leftovers: list[Event], now: datetime
) -> None:
    under_way = select(OutboxRow.id).where(
        col(OutboxRow.state).in_(UNFINISHED),
        col(OutboxRow.kind).in_(UNDOINGS),
        OutboxRow.community == config.name,
        col(OutboxRow.created_at) > now - _DIGEST_WAIT,
    )
    if session.exec(under_way).first() is None:
        body = letters.undo_news(session, leftovers)
        _tell(session, config, "undo", leftovers[-1].id, body, now)


def _tell_days(
    session: Session, config: CommunitySettings, community: Community, now: datetime
) -> None:
    """One digest for each finished day with actions, also for days when the bot was down."""
    zone, today = ZoneInfo(config.timezone), _today(config, now)
    last = session.get(Told, (config.name, "digest"))
    first = date.fromordinal(last.mark + 1) if last else _today(config, community.since)
    midnight = datetime.combine(today, time(), zone)
    query = select(OutboxRow).where(
        OutboxRow.community == config.name,
        OutboxRow.kind == WriteKind.ACTION,
        col(OutboxRow.sent_at) >= datetime.combine(first, time(), zone),
        col(OutboxRow.sent_at) < midnight,
    )
    rows = session.exec(query.order_by(col(OutboxRow.sent_at), col(OutboxRow.id))).all()
    unconfirmed = [row for row in rows if row.state is WriteState.SENDING]
    if unconfirmed and now - midnight < _DIGEST_WAIT:
        return
    done = [row for row in rows if row.state is WriteState.DONE or row in unconfirmed]
    for day, actions in groupby(done, lambda row: _today(config, row.sent_at or now)):
        body = letters.digest(session, config, day, list(actions))
        _tell(session, config, "digest", day.toordinal(), body, now)
    _tell(session, config, "digest", today.toordinal() - 1, "", now)
