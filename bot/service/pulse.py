"""Telling a slow worker from a stuck one, and asking it to stop."""

import threading
import time
from collections.abc import Callable

import sqlalchemy as sa

from bot.store import Store

WORKER = "bot"
# Gaps that only spread requests out are waited in full, so that a write under way can finish.
_SHORT_WAIT = 2


class StoppedError(Exception):
    """Ends a task that cannot go on without jumping Reddit's quota."""


class Pulse(threading.Event):
    """The signal to stop. Every wait on it, and every use of the store, is a sign of life."""

    def __init__(self, patience: float, monotonic: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._patience, self._monotonic = patience, monotonic
        self.expect(0)

    @property
    def is_stuck(self) -> bool:
        return self._monotonic() > self._expected_by

    def expect(self, seconds: float) -> None:
        """The next sign of life may be this far off."""
        self._expected_by = self._monotonic() + seconds + self._patience

    def listen_to(self, store: Store) -> None:
        sa.event.listen(store.engine, "begin", self._on_transaction)

    def wait(self, timeout: float | None = None) -> bool:
        self.expect(timeout or 0)
        return super().wait(timeout)

    def sleep_for_quota(self, seconds: float) -> None:
        if seconds <= _SHORT_WAIT:
            time.sleep(seconds)
        elif self.wait(seconds):
            raise StoppedError

    def _on_transaction(self, _: sa.Connection) -> None:
        # The console and the metrics use the store too, and prove nothing about the bot.
        if threading.current_thread().name.startswith((WORKER, "model")):
            self.expect(0)
