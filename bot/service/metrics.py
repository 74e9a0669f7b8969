"""Prometheus metrics: counts and times, read from the store at each scrape."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlmodel import Session, col, func

from bot.errors import ModgateError, StoreUnavailableError
from bot.service.bot import Bot
from bot.service.heartbeat import State
from bot.settings import ServiceSettings
from bot.store.communities import all_communities
from bot.store.ledger import real_time, spent_on_day
from bot.store.tables import Case, Decision, OutboxRow, Source, WriteState
from bot.views.status import Status, status_of

_BY_COMMUNITY: dict[str, tuple[str, Callable[[Status], float | None]]] = {
    "queue_items": ("Items in the mod queue.", lambda s: s.waiting),
    "audits_waiting": ("Audits still to be made.", lambda s: s.audits_to_do),
    "open_cohorts": ("Cohorts whose gate is open.", lambda s: len(s.open_cohorts)),
    "paused": ("1 while a moderator has paused the bot.", lambda s: s.paused_by is not None),
    "last_poll_timestamp_seconds": ("When the queue was read.", lambda s: _unix(s.last_poll_at)),
    "last_item_timestamp_seconds": ("When it gave an item.", lambda s: _unix(s.last_item_at)),
}
_UNSENT = (WriteState.QUEUED, WriteState.SENDING)


class BotMetrics(Collector):
    def __init__(
        self, bot: Bot, state: Callable[[], State], clock: Callable[[], datetime] = real_time
    ) -> None:
        self._bot, self._state, self._clock = bot, state, clock

    def collect(self) -> list[Metric]:
        try:
            with self._bot.store.read() as session:  # which hides blind proposals
                stored = list(self._stored(session))
        except StoreUnavailableError:
            stored = []
        store_is_up = bool(stored) and "store" not in self._bot.problems.current
        return [*self._own(store_is_up), *stored]

    def _own(self, store_is_up: bool) -> Iterator[Metric]:
        reddit, state = self._bot.reddit, self._state()
        states = [(each, each is state) for each in State]
        yield _gauge("state", "1 for this process's state.", "state", states)
        yield _gauge("store_up", "0 while the store cannot be used.", "", [(store_is_up,)])
        yield CounterMetricFamily(
            "modgate_reddit_requests", "Requests to Reddit by this process.", reddit.requests_made
        )
        quota = [(reddit.quota_remaining,)]
        yield _gauge("reddit_quota_remaining", "Requests left in Reddit's window.", "", quota)

    def _stored(self, session: Session) -> Iterator[Metric]:
        settings, now = self._bot.settings, self._clock()
        names = {each.name for each in settings.community}
        communities = [each for each in all_communities(session) if each.name in names]
        statuses = [status_of(session, settings, each, now) for each in communities]
        for name, (meaning, read) in _BY_COMMUNITY.items():
            yield _gauge(name, meaning, "community", [(s.community, read(s)) for s in statuses])
        problems = [(each.name, part, 1) for each in communities for part in each.problems]
        yield _gauge("problems", "1 for each part that is failing.", "community part", problems)
        yield _gauge("items", "Items stored.", "community", _count(session, Case.community))
        decisions = _count(
            session,
            Decision.community,
            Decision.proposed,
            Decision.outcome,
            where=[col(Decision.current), Decision.source == Source.BOT],
        )
        meaning = "The bot's proposals, without the blind ones that still wait."
        yield _gauge("decisions", meaning, "community proposed outcome", decisions)
        writes = _count(session, OutboxRow.community, OutboxRow.kind, OutboxRow.state)
        yield _gauge("writes", "Writes to Reddit.", "community kind state", writes)
        unsent = [
            (name, sum(n for at, _, state, n in writes if at == name and state in _UNSENT))
            for name in sorted(names)
        ]
        yield _gauge("outbox_waiting", "Writes not yet confirmed.", "community", unsent)
        spent, cap = spent_on_day(session, now), settings.model.daily_spend_cap
        yield _gauge("model_spend_dollars", "Spent since midnight, UTC.", "", [(spent,)])
        yield _gauge("model_spend_cap_dollars", "The daily cap.", "", [(cap,)])


@contextmanager
def serving_metrics(settings: ServiceSettings, port: int, metrics: BotMetrics) -> Iterator[None]:
    registry = CollectorRegistry()
    registry.register(metrics)
    ProcessCollector(registry=registry)
    try:
        server, _ = start_http_server(port, settings.metrics_host, registry)
    except OSError as error:
        raise ModgateError(
            f"Cannot serve metrics on {settings.metrics_host}, port {port}: {error.strerror}. "
            "Check service.metrics_port and service.metrics_host."
        ) from None
    try:
        yield
    finally:
        server.shutdown()
        server.server_close()


def _count(session: Session, *columns: Any, where: Iterable[Any] = ()) -> list[Any]:
    query = sa.select(*columns, func.count()).where(*where).group_by(*columns)
    return list(session.execute(query))


def _gauge(name: str, meaning: str, labels: str, rows: Iterable[tuple[Any, ...]]) -> Metric:
    """Each row is the labels' values and then the number, which is left out if unknown."""
    gauge = GaugeMetricFamily(f"modgate_{name}", meaning, labels=labels.split())
    for *values, number in rows:
        if number is not None:
            gauge.add_metric([str(value) for value in values], float(number))
    return gauge


def _unix(time: datetime | None) -> float | None:
    return time.timestamp() if time else None
