"""Simulated time, shared by the practice Reddit's process and the bot's."""

import threading
from datetime import UTC, datetime, timedelta
from multiprocessing.sharedctypes import RawArray

START = datetime(2027, 1, 5, 22, tzinfo=UTC)  # so that a full run crosses midnight and its digest


class SharedClock:
    """Each process adds to a counter of its own, since a killed one would keep a shared lock."""

    def __init__(self) -> None:
        self._spent = RawArray("d", 2)

    def __call__(self) -> datetime:
        return START + timedelta(seconds=self.seconds())

    def seconds(self) -> float:
        return sum(self._spent)

    def advance(self, seconds: float) -> None:
        """For the process that serves Reddit and the model."""
        self._spent[0] += seconds

    def sleep(self, seconds: float) -> None:
        """For the bot's process."""
        self._spent[1] += seconds


class Waiting(threading.Event):
    """The bot's signal to stop, which is never given: each wait on it only moves the clock."""

    def __init__(self, clock: SharedClock) -> None:
        super().__init__()
        self._clock = clock

    def wait(self, timeout: float | None = None) -> bool:
        self._clock.sleep(timeout or 0)
        return False
