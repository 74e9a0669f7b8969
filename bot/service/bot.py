"""One step of the bot: watch, judge, then act or leave traces."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from threading import Event

import structlog

from bot.act.actor import Actor
from bot.control.listener import Listener
from bot.control.obeying import tell_results
from bot.errors import (
    ModelUnavailableError,
    RedditAccessError,
    RedditBusyError,
    RedditUnavailableError,
    SpendCapError,
)
from bot.pipeline.auditors import auditor_for
from bot.pipeline.core import Pipeline
from bot.pipeline.jobs import HISTORY_SHARE
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.pace import Pace
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import StoreLedger, real_time
from bot.store.problems import Problems
from bot.store.tables import Priority
from bot.watch.watcher import Watcher

log = structlog.get_logger()

_LEAST_WRITING_SECONDS = 5
# More failed audits in a row than this are taken for an outage of the model.
_STRAYS = 3


class Bot:
    """For one thread, which owns the Reddit client and the pipeline's writes."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        reddit: Reddit,
        embedder: Embedder,
        clock: Callable[[], datetime] = real_time,
        *,
        stop: Event | None = None,
        before_write: Callable[[], None] = lambda: None,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        self.settings = settings
        self.store = store
        self.reddit = reddit
        self.stop = stop or Event()  # set it to end a step early, at a safe point
        self.outage: RedditUnavailableError | None = None  # met during the last step
        self._monotonic = monotonic
        self._ledger = StoreLedger(store, clock)
        auditor = auditor_for(settings.model, self._ledger)
        self.pipeline = Pipeline(settings, store, embedder, auditor)
        self.watcher = Watcher(reddit, self.pipeline)
        self._pace = Pace(store, monotonic)
        self.listener = Listener(settings, store, reddit, clock)
        self.actor = Actor(
            settings,
            store,
            reddit,
            stop=self.stop,
            clock=clock,
            monotonic=monotonic,
            before_write=before_write,
            may_act=self._may_act,
        )
        self.problems = Problems(store, [community.name for community in settings.community])

    def step(self, now: datetime, seconds: float | None = None, *, may_judge: bool = True) -> bool:
        """Poll once, then work for about `seconds`, or until nothing is left to do.

        Returns whether work remains. Outages are noted and waited out, but a refused login
        raises RedditAccessError.
        """
        self.outage = None
        self.refresh_rules(now, seconds)
        if self.stop.is_set() or (self.outage is not None and not self.watcher.ready):
            return False
        is_current = False
        resting = self._pace.resting(self.watcher.polled & set(self.watcher.ready))
        with self._noting_reddit():
            self.watcher.poll(now, resting)
            is_current = bool(self.watcher.ready)
        if seconds is not None:
            seconds = max(seconds, self._pace.seconds_of_work(self.watcher.ready, resting))
        if is_current:
            with self._noting_reddit():
                self.listener.listen(now)
        self.refresh_rules(now, 0 if seconds else None)  # the log may have told of a change
        has_more = self._work(now, self._after(seconds), may_judge=may_judge, may_write=is_current)
        self._pace.is_busy = has_more
        if self.outage is None:
            self.problems.note("reddit", None)
        return has_more or (self.outage is None and bool(self.watcher.due(now)))

    def refresh_rules(self, now: datetime, seconds: float | None = None) -> None:
        """Read the rules and access of communities that are due: one at least, if any is."""
        until = self._after(seconds)
        for name in self.watcher.due(now):
            if self.stop.is_set():
                return
            with self._noting_reddit():
                self.watcher.refresh(name, now)
            if self._is_time_up(until):
                return

    def _may_act(self, community: str, now: datetime) -> bool:
        is_current = community in self.watcher.polled - self.watcher.outdated
        return is_current and self.listener.may_act(community, now)

    def _work(
        self, now: datetime, until: float | None, *, may_judge: bool, may_write: bool
    ) -> bool:
        """Nothing is written after a failed poll: the log might have shut the gate."""
        while not self.stop.is_set():
            judged = written = 0
            if may_judge:
                judged = self._judge(now)
                may_judge = judged > 0
            if may_write:
                may_write = False
                with self._noting_reddit(fatal=False):
                    tell_results(self.store, now)
                    self.actor.plan(now)
                    written = self.actor.send(now, until=self._writing_until(until))
                    may_write = True
            if not (judged or written):
                return False
            if self._is_time_up(until):
                break
        return True

    def _writing_until(self, until: float | None) -> float | None:
        """A slow batch of audits can use up the step, and must not keep every write waiting."""
        return until and max(until, self._after(_LEAST_WRITING_SECONDS) or until)

    def _judge(self, now: datetime) -> int:
        ready, cap = self.watcher.ready, self.settings.model.daily_spend_cap
        is_thrifty = self._ledger.spent_today() > cap * HISTORY_SHARE
        down_to = Priority.PROBE if is_thrifty else Priority.REPORTING
        try:
            judged = self.pipeline.work(ready, now, down_to=down_to, stop=self.stop, strays=_STRAYS)
        except SpendCapError as error:
            self.problems.note("spend", str(error))
            return self.pipeline.estimate(ready, now)
        except ModelUnavailableError as error:
            self.problems.note("model", str(error))
            return 0
        if judged:
            log.info("audited", count=judged)
            self.problems.note("model", None)
        if not is_thrifty:
            self.problems.note("spend", None)
        return judged

    @contextmanager
    def _noting_reddit(self, *, fatal: bool = True) -> Iterator[None]:
        try:
            yield
        except RedditAccessError as error:
            self.problems.note("reddit", str(error), quietly=fatal)  # or the caller says it
            if fatal:
                raise
        except RedditUnavailableError as error:
            self.outage = error
            self.problems.note("reddit", str(error))
            if isinstance(error, RedditBusyError):
                self.stop.wait(error.retry_after)

    def _is_time_up(self, until: float | None) -> bool:
        return self.stop.is_set() or (until is not None and self._monotonic() >= until)

    def _after(self, seconds: float | None) -> float | None:
        return None if seconds is None else self._monotonic() + seconds
