"""The work that no caller waits for, so that the gate makes progress with no `modgate run`."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

import structlog
from sqlmodel import col, select

from bot.api.engine import Engine
from bot.erasure.retention import apply_retention
from bot.errors import ModgateError, StoreUnavailableError
from bot.pipeline.jobs import HISTORY_SHARE, next_jobs
from bot.pipeline.people import follow_account_settings
from bot.pipeline.terms import other_settings
from bot.store.communities import all_communities, lock_community
from bot.store.problems import Problems
from bot.store.tables import ApiToken, Case, Community, Event, Priority
from bot.store.tables.cases import API_PREFIX

log = structlog.get_logger()

# A caller need not say what became of an item, and every waiting item is audited again when the
# rules change.
LONGEST_WAIT = timedelta(days=7)
_TIDY_EVERY = timedelta(hours=1)
_BATCH = 32
_GATHER_SECONDS = 0.05
_STOP_SECONDS = 3


class Upkeep:
    """Probes, re-audits and audits that an outage left, for API items only."""

    def __init__(self, engine: Engine) -> None:
        self._engine, self._store = engine, engine.store
        self._stop = threading.Event()
        self._problems: dict[str, Problems] = {}
        self._tidied_at: datetime | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        self._stop.clear()
        thread = threading.Thread(target=self._run, name="api-upkeep", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stop.set()
            self._engine.has_work.set()
            thread.join(_STOP_SECONDS)

    def _run(self) -> None:
        rest, has_work = self._engine.settings.watch.poll_seconds, self._engine.has_work
        while not self._stop.is_set():
            has_work.clear()
            try:
                done, failed = self._round()
            except StoreUnavailableError as error:
                log.warning(str(error))
                done, failed = 0, True
            if not done:
                # After a failure, new requests must not hurry the next try.
                (self._stop if failed else has_work).wait(rest)
                self._stop.wait(_GATHER_SECONDS)

    def _round(self) -> tuple[int, bool]:
        """One batch for each community. Returns the audits tried, and whether any failed."""
        with self._store.read() as session:
            names = sorted(set(session.exec(select(ApiToken.community))))
        now = self._engine.clock()
        if self._tidied_at is None or now - self._tidied_at >= _TIDY_EVERY:
            self._tidy(now)
            self._tidied_at = now
        done, failed = 0, False
        for name in names:
            problems = self._problems.setdefault(name, Problems(self._store, [name]))
            try:
                done += self._audit(name)
            except ModgateError as error:
                problems.note("api", str(error))
                failed = True
            else:
                problems.note("api", None)
        return done, failed

    def _audit(self, name: str) -> int:
        engine = self._engine
        cap = engine.settings.model.daily_spend_cap
        is_thrifty = engine.ledger.spent_today() > cap * HISTORY_SHARE
        down_to = Priority.PROBE if is_thrifty else Priority.REPORTING
        with self._store.read() as session:
            jobs = next_jobs(session, [name], _BATCH, down_to=down_to, api_only=True)
            is_watched = engine.is_watched(session.get_one(Community, name))
        if not is_watched:
            follow_account_settings(self._store, engine.settings, name, engine.clock())
        if not jobs or self._stop.is_set():
            return 0
        terms, community = engine.pipeline.read_terms(name)
        if other_settings(community, terms):
            return 0  # being started with other settings must not void the evidence
        engine.pipeline.do(jobs, engine.clock(), stop=self._stop)
        return len(jobs)

    def _tidy(self, now: datetime) -> None:
        """The retention period holds even after the last token is revoked."""
        with self._store.read() as session:
            names = set(session.exec(select(Event.community).where(Event.kind == "token_created")))
            # A bot that Reddit has shut out no longer sweeps. A replay's store is left alone.
            is_live = any(each.origin == "live" for each in all_communities(session))
        if names or is_live:
            apply_retention(self._store, self._engine.settings, now)
        forgotten = select(Case).where(
            col(Case.waiting).is_(True),
            Case.arrived_at < now - LONGEST_WAIT,
            col(Case.item_id).startswith(API_PREFIX),
        )
        for name in names:
            with self._store.write() as session:
                lock_community(session, name)
                for case in session.exec(forgotten.where(Case.community == name)):
                    case.waiting = False
