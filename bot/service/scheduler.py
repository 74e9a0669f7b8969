"""When each duty runs. One worker does them all, in the order that they fall due."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, timedelta
from zoneinfo import ZoneInfo

import structlog
from apscheduler.events import EVENT_JOB_ERROR, JobExecutionEvent
from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.date import DateTrigger
from apscheduler.triggers.interval import IntervalTrigger

from bot.errors import ModgateError
from bot.service.duties import Duties
from bot.service.pulse import WORKER, Pulse, StoppedError
from bot.settings import CommunitySettings
from bot.store.ledger import real_time

log = structlog.get_logger()

_SWEEP_EVERY = timedelta(minutes=5)
_LOOK_FOR_DUE_RULES = timedelta(minutes=1)


class Scheduler:
    """Calls `finish` when the work is over, with the error that ended it, if any."""

    def __init__(
        self, duties: Duties, pulse: Pulse, finish: Callable[[ModgateError | None], None]
    ) -> None:
        self._duties, self._pulse, self._finish = duties, pulse, finish
        self._working = threading.Lock()
        self._is_single_pass = False
        self._jobs = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(1, {"thread_name_prefix": WORKER})},
            # A job that waited behind a long step, or a sleeping machine, runs late and once.
            job_defaults={"coalesce": True, "max_instances": 1, "misfire_grace_time": None},
            timezone=UTC,
        )
        self._jobs.add_listener(self._on_fault, EVENT_JOB_ERROR)
        # It would log each overrun, and a fault's message, which may quote a user.
        logging.getLogger("apscheduler").setLevel(logging.CRITICAL)

    def start(self, begin: Callable[[], None], *, once: bool) -> None:
        """The worker calls `begin` before anything else."""
        self._is_single_pass = once
        self._add(begin, _after(-1))
        if once:
            self._add(self._once, _after(0))
        else:
            self._add(self._poll, _after(0))
            self._add(self._duties.sweep, _after(1))  # a bot that restarts often must sweep too
            self._add(self._duties.sweep, _every(_SWEEP_EVERY))
            self._add(self._duties.refresh_rules, _every(_LOOK_FOR_DUE_RULES))
            for community in self._duties.bot.settings.community:
                self._add(self._duties.report_hour, report_trigger(community))
        self._jobs.start()

    def stop(self, grace: float) -> bool:
        """Says whether the worker reached a stopping point within `grace` seconds."""
        self._pulse.set()
        if self._jobs.running:
            self._jobs.shutdown(wait=False)
        if has_stopped := self._working.acquire(timeout=grace):
            self._working.release()
        return has_stopped

    def _add(self, duty: Callable[[], None], trigger: object) -> None:
        self._jobs.add_job(self._do, trigger, args=[duty])

    def _do(self, duty: Callable[[], None]) -> None:
        with self._working, suppress(StoppedError):
            try:
                if not self._pulse.is_set():
                    duty()
            except ModgateError as error:
                self._pulse.set()
                self._finish(error)

    def _poll(self) -> None:
        """Each step books the next, which queues behind whatever fell due meanwhile."""
        self._pulse.expect(0)
        delay = self._duties.backoff("bot")  # should it end in a fault
        try:
            delay = self._duties.poll()
        finally:
            self._pulse.expect(delay)
            self._add(self._poll, _after(delay))

    def _once(self) -> None:
        self._duties.once()
        self._finish(None)

    def _on_fault(self, event: JobExecutionEvent) -> None:
        """The traceback shows lines of our source, and no values."""
        line = f"modgate met a fault of its own ({type(event.exception).__name__})."
        if self._is_single_pass:
            log.error(line, exception=event.traceback)
            self._finish(ModgateError(f"{line} Please report it, with the lines above."))
        elif self._duties.fault(f"{line} It keeps trying. Please report it, with the log."):
            log.error(f"{line} It keeps trying.", exception=event.traceback)


def report_trigger(community: CommunitySettings) -> CronTrigger:
    return CronTrigger(
        day_of_week=community.report_day,
        hour=community.report_hour,
        timezone=ZoneInfo(community.timezone),
    )


def _every(interval: timedelta) -> IntervalTrigger:
    return IntervalTrigger(seconds=interval.total_seconds(), timezone=UTC)


def _after(seconds: float) -> DateTrigger:
    return DateTrigger(real_time() + timedelta(seconds=seconds), timezone=UTC)
