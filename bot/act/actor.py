"""The last stage: plan the writes from the store, then make them."""

import threading
import time
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from bot.act.log_check import check_notices, check_reports, check_verdicts
from bot.act.news import plan_news
from bot.act.planning import clear_away, plan_decisions
from bot.act.rereads import Rereads
from bot.act.schedule import Schedule
from bot.act.sender import Sender
from bot.act.steps import all_steps
from bot.errors import RedditBusyError, RedditUnavailableError
from bot.reddit.client import Reddit
from bot.settings import Settings
from bot.store import Store
from bot.store.tables import OutboxRow, WriteKind, WriteState

# This many failures in a row are taken for an outage, rather than for bad rows.
_OUTAGE = 3
# These make rows that must not wait for the end of a round.
_LEAD_TO_MORE = (WriteKind.COMMENT, WriteKind.HIDE_COMMENT)
_ROUND_SECONDS = 10


class Actor:
    """For the one thread that owns `reddit`."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        reddit: Reddit,
        stop: threading.Event | None = None,
        *,
        clock: Callable[[], datetime] | None = None,
        monotonic: Callable[[], float] = time.monotonic,
        before_write: Callable[[], None] = lambda: None,
        may_act: Callable[[str, datetime], bool] = lambda community, now: True,
    ) -> None:
        self._settings, self._store, self._reddit = settings, store, reddit
        self._stop = stop or threading.Event()
        self._clock, self._monotonic = clock, monotonic
        self._before_write, self._may_act = before_write, may_act
        self._began: dict[datetime, float] = {}
        self._log_checked = 0
        self._steps = all_steps(store, reddit)
        self._schedule = Schedule(self._steps)
        self._rereads = Rereads(reddit, monotonic)

    def plan(self, now: datetime) -> None:
        """Turn decisions, the log and the gate's changes into outbox rows. Makes no request."""
        names = {community.name for community in self._settings.community}
        check_verdicts(self._store, self._settings, now)
        check_reports(self._store, self._settings, now)
        self._log_checked = check_notices(self._store, self._settings, now, self._log_checked)
        clear_away(self._store, self._settings, names, now)
        plan_decisions(self._store, self._settings, names, now)
        plan_news(self._store, self._settings, now)

    def send(self, now: datetime, *, until: float | None = None) -> int:
        """Drain the outbox, up to the monotonic time `until`. Returns the writes made.

        Raises RedditBusyError at once, RedditUnavailableError when Reddit seems to be down, and
        RedditAccessError only if the login fails. A write that Reddit refuses is named in its
        community's problems and tried again later.
        """
        self._rereads.clear()
        self._moment(now)
        sender = Sender(
            self._settings,
            self._store,
            self._reddit,
            self._steps,
            self._rereads,
            self._schedule,
            now,
            lambda: self._moment(now),
            self._stop.is_set,
            self._before_write,
        )
        failures = 0
        for row, upcoming in self._rows(sender, now, until):
            self._schedule.served(row)
            try:
                sender.attend(row, upcoming)
                failures = 0
            except RedditBusyError:
                raise
            except RedditUnavailableError:
                failures += 1
                if failures >= _OUTAGE:
                    raise
        return sender.writes

    def _moment(self, now: datetime) -> datetime:
        """The true time. A long step passes the same `now` to many calls."""
        if self._clock:
            return max(now, self._clock())
        self._began = {now: self._began.get(now, self._monotonic())}
        return now + timedelta(seconds=self._monotonic() - self._began[now])

    def _rows(
        self, sender: Sender, now: datetime, until: float | None
    ) -> Iterator[tuple[OutboxRow, Iterator[str]]]:
        """Each row that is due, with the items of those behind it."""
        names = [each.name for each in self._settings.community if each.mode != "silent"]
        while True:
            with self._store.read() as session:
                rows = self._schedule.next_round(session, names, now)
            began, attended = self._monotonic(), False
            for place, row in enumerate(rows):
                # A trace comment is in public until it is hidden, so that never waits.
                is_late = until is not None and self._monotonic() >= until
                if (is_late or self._stop.is_set()) and row.kind is not WriteKind.HIDE_COMMENT:
                    return
                if not self._schedule.allows(row, now):
                    continue
                attended = True
                is_action = row.kind is WriteKind.ACTION and row.state is WriteState.QUEUED
                if is_action and not self._may_act(row.community, now):
                    self._schedule.rest(row, now + timedelta.resolution)  # until the next step
                    continue
                yield row, self._items_of(rows[place + 1 :])
                # An undo may have been asked for meanwhile.
                if row.kind in _LEAD_TO_MORE or self._monotonic() - began > _ROUND_SECONDS:
                    break
            if not attended:
                return

    def _items_of(self, rows: list[OutboxRow]) -> Iterator[str]:
        for row in rows:
            # A row that keeps failing is read alone, in case its item is the cause.
            if row.item_id and self._steps[row.kind].rereads and row.failures < 2:
                yield row.item_id
