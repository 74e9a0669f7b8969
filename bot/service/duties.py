"""What the worker does at each call from the scheduler, and how it bears each failure."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

import structlog

from bot.erasure.sweep import Sweeper
from bot.errors import (
    ModgateError,
    RedditAccessError,
    RedditBusyError,
    RedditUnavailableError,
    StoreUnavailableError,
)
from bot.reports.weekly import queue_due_reports
from bot.service.bot import Bot
from bot.service.heartbeat import State
from bot.service.lease import Lease, LeaseLostError
from bot.service.pulse import StoppedError
from bot.store.ledger import real_time

log = structlog.get_logger()

_TRIES = 3  # before a refusal is believed, and before a single pass gives up
_TRIES_WHEN_BUSY = 20
_LONGEST_BACKOFF = 8  # polls
_SHORT_PAUSE = 1.0


class Duties:
    """Only RedditAccessError, once confirmed, and our own faults escape from these methods."""

    def __init__(self, bot: Bot, lease: Lease, clock: Callable[[], datetime] = real_time) -> None:
        self.bot, self._lease, self._clock = bot, lease, clock
        self._problems = bot.problems
        self._poll_seconds = bot.settings.watch.poll_seconds
        self._sweeper = Sweeper(bot.settings, bot.store, bot.reddit)
        self._failures = Counter[str]()  # in a row, by part
        self._polls_without_model = 0
        self._may_owe_reports = True
        self._has_polled = False
        self.state = State.STARTING

    def log_in(self) -> str | None:
        """The account's name, or None if Reddit is down."""
        with suppress(RedditUnavailableError):
            with suppress(RedditAccessError):  # one refusal may be a stray
                return self.bot.reddit.me()
            try:
                return self.bot.reddit.me()
            except RedditAccessError as error:
                self._problems.note("reddit", str(error), quietly=True)
                raise
        return None

    def poll(self) -> float:
        """One step. Returns the seconds until the next is due."""
        began = self._clock()
        with self._bearing():
            if not self._take_lease():
                return self._poll_seconds
            has_more = self._step(began)
            for part in ("store", "bot"):
                self._recovered(part)
            if isinstance(self.bot.outage, RedditBusyError):
                return min(_SHORT_PAUSE, self._poll_seconds)  # the step has waited as told
            if self.bot.outage:
                self._failures["reddit"] += 1
                self._may_owe_reports = True
                return self.backoff("reddit")
            del self._failures["reddit"], self._failures["access"]
            self._has_polled = True
            if self._queue_reports() or has_more:
                return 0
            return max(0, self._poll_seconds - (self._clock() - began).total_seconds())
        self._may_owe_reports = True
        if self._failures["access"] and not self._has_polled:
            return min(_SHORT_PAUSE, self._poll_seconds)  # someone is watching it start
        return self.backoff("store", "access", "bot")

    def refresh_rules(self) -> None:
        if self._is_acting() and not self._failures["reddit"]:
            with self._bearing():
                self.bot.refresh_rules(self._clock(), self._poll_seconds)

    def sweep(self) -> None:
        if self._is_acting():
            with self._bearing():
                self._sweep()

    def report_hour(self) -> None:
        """The report waits for the next good poll, so that it has the log's latest."""
        self._may_owe_reports = True

    def once(self) -> None:
        """Do everything that is due. Raises ModgateError if any of it could not be done."""
        self.state = State.ACTIVE
        self._until_reddit_answers()
        if self.bot.outage is None and self._queue_reports():
            self._until_reddit_answers()
        unswept = self._sweep()  # the retention period holds even if Reddit is down
        if failure := self.bot.outage or self._problems.current.get("model") or unswept:
            raise ModgateError(str(failure))

    def backoff(self, *parts: str) -> float:
        failures = max(1, *(self._failures[part] for part in parts))
        return self._poll_seconds * _polls_after(failures)

    def fault(self, description: str) -> bool:
        """Count a fault of our own. Says whether it is new."""
        is_new = self._problems.current.get("bot") != description
        self._failed("bot", description, quietly=True)
        return is_new

    @property
    def keeps_failing(self) -> bool:
        return self._failures["bot"] >= _TRIES

    def _is_acting(self) -> bool:
        return self.state is State.ACTIVE and self._lease.is_held()

    def _take_lease(self) -> bool:
        if self._is_acting():
            return True
        before, self.state = self.state, State.STANDBY
        if not self._lease.acquire():
            if before is not State.STANDBY or self._failures["store"]:
                log.info("Another bot is acting on this store. Standing by to take over.")
            self._recovered("store")
            self._problems.current = {}
            return False
        if before is not State.STARTING:
            log.info("This bot holds the store's lock now, and is the one acting.")
        self.state = State.ACTIVE
        self._problems.forget_stored()
        self._may_owe_reports = True
        return True

    def _step(self, now: datetime) -> bool:
        """While the model is down, Reddit is still polled at the usual pace."""
        may_judge = self._polls_without_model == 0
        has_more = self.bot.step(now, self._poll_seconds, may_judge=may_judge)
        if not may_judge:
            self._polls_without_model -= 1
        elif "model" in self._problems.current:
            self._failures["model"] += 1
            self._polls_without_model = _polls_after(self._failures["model"]) - 1
        else:
            del self._failures["model"]
        return has_more

    def _until_reddit_answers(self) -> None:
        for tries in range(1, _TRIES_WHEN_BUSY + 1):
            try:
                self.bot.step(self._clock())
            except RedditAccessError:
                if self._is_refusal_confirmed():
                    raise
                continue
            is_busy = isinstance(self.bot.outage, RedditBusyError)
            if self.bot.outage is None or (tries >= _TRIES and not is_busy):
                return
            if self.bot.stop.wait(min(_SHORT_PAUSE, self._poll_seconds)):
                raise StoppedError

    def _queue_reports(self) -> bool:
        if not self._may_owe_reports:
            return False
        self._may_owe_reports = False  # first, so that a fault here cannot hold up every poll
        return bool(queue_due_reports(self.bot.store, self.bot.settings, self._clock()))

    def _sweep(self) -> ModgateError | None:
        """Whether Reddit is down or refuses us is for the next poll to say."""
        try:
            self._sweeper.sweep(self._clock())
        except (RedditUnavailableError, RedditAccessError) as error:
            if isinstance(error, RedditBusyError):
                self.bot.stop.wait(error.retry_after)
            return error
        return None

    def _is_refusal_confirmed(self) -> bool:
        self._failures["access"] += 1
        self.bot.watcher.recheck()  # it may be one community's, and the rest can go on
        return self._failures["access"] >= _TRIES

    @contextmanager
    def _bearing(self) -> Iterator[None]:
        try:
            yield
        except RedditAccessError:
            if self._is_refusal_confirmed():
                raise
            if self._failures["access"] == 1 and self._has_polled:
                log.warning("Reddit refused a request. Checking again before giving up.")
        except LeaseLostError as error:
            log.warning(str(error))
        except StoreUnavailableError as error:
            self._failures["store"] += 1
            self._problems.say("store", str(error))
        except ModgateError as error:  # such as an embedding model that cannot be fetched
            self._failed("bot", str(error))

    def _failed(self, part: str, problem: str, *, quietly: bool = False) -> None:
        self._failures[part] += 1
        with suppress(StoreUnavailableError):
            self._problems.note(part, problem, quietly=quietly)

    def _recovered(self, part: str) -> None:
        del self._failures[part]
        if part == "store":
            self._problems.say(part, None)
        else:
            self._problems.note(part, None)


def _polls_after(failures: int) -> int:
    return min(1 << min(failures - 1, _LONGEST_BACKOFF), _LONGEST_BACKOFF)
