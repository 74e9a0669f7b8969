"""The protocol of one write: re-read, mark as sending and commit, write, confirm.

Whatever ends the process between the mark and the confirmation leaves the row as sending, and
such a row is read back before anything else is done with it.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from datetime import datetime, timedelta

import structlog

from bot.act.outbox import TRACES, Turn, log_of, turn_of
from bot.act.rereads import Rereads
from bot.act.schedule import Schedule
from bot.act.steps.step import Landed, Later, Plan, StandDown, Step, Write
from bot.errors import (
    ModgateError,
    RedditAccessError,
    RedditBusyError,
    RedditRejectedError,
    RedditUnavailableError,
)
from bot.items import Item
from bot.reddit.client import Reddit
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import set_problem
from bot.store.tables import OutboxRow, WriteKind, WriteState

log = structlog.get_logger()

# How long after the bot stops waiting for an answer Reddit may still carry out a request.
LATE_SECONDS = 60
_LOOK_AGAIN = timedelta(seconds=15)
_REST_AFTER_REFUSAL = timedelta(seconds=30)
_LONGEST_BACKOFF_SECONDS = 900
# After such a wait for the quota, an action goes back in line, so that a pause is heard first.
_LONG_WAIT = timedelta(seconds=15)


class Sender:
    """Serves one call of `Actor.send`. Records bear `now`; waits count from the real moment."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        reddit: Reddit,
        steps: Mapping[WriteKind, Step],
        rereads: Rereads,
        schedule: Schedule,
        now: datetime,
        moment: Callable[[], datetime],
        is_stopped: Callable[[], bool],
        before_write: Callable[[], None],
    ) -> None:
        self._settings, self._store, self._reddit = settings, store, reddit
        self._steps, self._rereads, self._schedule = steps, rereads, schedule
        self._now, self._moment = now, moment
        self._is_stopped, self._before_write = is_stopped, before_write
        self.writes = 0

    def attend(self, row: OutboxRow, upcoming: Iterable[str]) -> None:
        """Take one row a step further. It is safe in the store, whatever this raises."""
        step = self._steps[row.kind]
        account = self._reddit.me()
        try:
            if row.state is WriteState.SENDING:
                self._read_back(row, step, self._item(row, step, upcoming))
            else:
                step.fetch(row, self._now)
                began = self._moment()
                item = self._item(row, step, upcoming)
                if row.kind is not WriteKind.ACTION or self._moment() - began < _LONG_WAIT:
                    self._send(row, step, item, account)
        except RedditBusyError as error:
            # Reddit also limits one kind of write, such as comments, apart from the rest.
            self._schedule.rest(row, self._now + timedelta(seconds=error.retry_after))
            raise
        except RedditRejectedError as error:
            self._rejected(row, step, error)
        except RedditAccessError as error:
            self._schedule.rest(row, self._moment() + _REST_AFTER_REFUSAL)
            self._failed(row, step, error)
        except RedditUnavailableError as error:
            self._failed(row, step, error)
            raise

    def _turn(self, row: OutboxRow) -> AbstractContextManager[Turn]:
        return turn_of(self._store, self._settings, row, self._now)

    def _item(self, row: OutboxRow, step: Step, upcoming: Iterable[str]) -> Item | None:
        if step.rereads and row.item_id:
            return self._rereads.get(row.item_id, upcoming, can_wait=row.kind in TRACES)
        self._reddit.wait_for_quota()
        return None

    def _send(self, row: OutboxRow, step: Step, item: Item | None, account: str) -> None:
        if step.rereads and self._is_stopped():
            return  # a wait for the quota may have been cut short
        with self._turn(row) as turn:
            if turn.row.state is not WriteState.QUEUED:
                return
            write = self._carry_out(turn, step, step.prepare(turn, item))
            if write is None:
                return
            self._mark(turn, step, item, account)
        # If this raises, the row stays marked: it may be another bot's by now.
        self._before_write()
        if step.rereads and not self._rereads.is_fresh:
            self._unmark(row)  # the store kept us waiting
            return
        self._rereads.forget(row.item_id or "")
        self._schedule.called(row, self._moment())
        try:
            result_id = write()
        except (RedditBusyError, RedditAccessError, RedditRejectedError):
            self._unmark(row)
            raise
        self.writes += 1
        with self._turn(row) as turn:
            if step.is_complete(result_id):
                self._carry_out(turn, step, Landed(result_id))
            else:
                turn.row.accepted = True

    def _carry_out(self, turn: Turn, step: Step, plan: Plan) -> Write | None:
        """Store what needs no request, and hand back what does."""
        row = turn.row
        match plan:
            case StandDown(reason):
                step.abandon(turn, reason)
            case Later(delay):
                row.due_at = self._now + delay
            case Landed(result_id):
                row.result_id = result_id or row.result_id
                step.confirm(turn)
                if _problem_of(row) in turn.community.problems:
                    set_problem(turn.community, _problem_of(row), None)
                log.debug("write confirmed", community=row.community, kind=row.kind.value)
            case _:
                return plan
        return None

    def _mark(self, turn: Turn, step: Step, item: Item | None, account: str) -> None:
        row = turn.row
        timeout = self._settings.reddit.timeout if self._settings.reddit else 0
        row.state, row.account, row.watched = WriteState.SENDING, account, step.watched
        row.sent_at = self._now
        row.lands_by = self._moment() + timedelta(seconds=timeout + LATE_SECONDS)
        row.attempts += 1
        if item and item.held_by:
            row.was_filtered = True  # also if a filter took it between two attempts
        if item and row.attempts == 1:
            row.was_filtered, row.was_approved_at = item.held_by is not None, item.approved_at
            row.log_mark = max((entry.id for entry in log_of(turn.session, item.id)), default=0)

    def _unmark(self, before: OutboxRow) -> None:
        """The request was certainly not carried out."""
        with self._turn(before) as turn:
            for name in ("state", "sent_at", "lands_by", "attempts", "watched", "author"):
                setattr(turn.row, name, getattr(before, name))

    def _read_back(self, row: OutboxRow, step: Step, item: Item | None) -> None:
        self._schedule.called(row, self._moment())
        may_yet_land = row.lands_by is not None and self._now < row.lands_by
        found = step.read_back(row, item)
        if found is None and not may_yet_land and step.is_in_log(row):
            found = Landed()
        with self._turn(row) as turn:
            if turn.row.state is not WriteState.SENDING:
                return
            if found is None and may_yet_land:
                turn.row.due_at = self._now + _LOOK_AGAIN
            elif row.accepted and not isinstance(found, Landed):
                self._carry_out(turn, step, Landed())
            elif found:
                self.writes += isinstance(found, Landed) and not row.accepted
                self._carry_out(turn, step, found)
            elif step.patience is not None and row.attempts >= step.patience:
                step.abandon(turn, "Reddit kept failing when the bot tried to write.")
            else:
                turn.row.state = WriteState.QUEUED

    def _rejected(self, row: OutboxRow, step: Step, error: RedditRejectedError) -> None:
        log.info("write turned down", community=row.community, kind=row.kind.value, why=str(error))
        with self._turn(row) as turn:
            turn.row.state = WriteState.QUEUED
            step.rejected(turn, error)

    def _failed(self, row: OutboxRow, step: Step, error: ModgateError) -> None:
        log.warning("write failed", community=row.community, kind=row.kind.value, why=str(error))
        with self._turn(row) as turn:
            stored = turn.row
            stored.failures += 1
            # An unclear reply is read back at once.
            if stored.state is not WriteState.SENDING or row.state is WriteState.SENDING:
                seconds = min(2 ** min(stored.failures, 20), _LONGEST_BACKOFF_SECONDS)
                stored.due_at = self._moment() + timedelta(seconds=seconds)
            if isinstance(error, RedditAccessError):
                set_problem(turn.community, _problem_of(row), str(error))
                is_spent = step.patience is not None and stored.failures >= step.patience
                if is_spent and stored.state is WriteState.QUEUED:
                    step.abandon(turn, str(error))


def _problem_of(row: OutboxRow) -> str:
    return f"write_{row.kind}"
