"""What all threads share: the pace of requests, and the day's budget."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.errors import ModelUnavailableError, SpendCapError
from bot.model.ledger import Ledger

LONGEST_WAIT = 60  # seconds; past this, the bot has better things to do than wait


class Pacer:
    """Spaces requests evenly, and holds all of them back when the server says to."""

    def __init__(
        self, per_minute: int | None, clock: Callable[[], float], sleep: Callable[[float], None]
    ) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._clock = clock
        self._sleep = sleep
        self._lock = threading.Lock()
        self._next_turn = self._paused_until = clock()

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._paused_until = max(self._paused_until, self._clock() + seconds)

    def wait_turn(self) -> None:
        while True:
            with self._lock:
                now = self._clock()
                if self._paused_until - now > LONGEST_WAIT:
                    raise ModelUnavailableError(
                        f"The model server asks us to wait {self._paused_until - now:.0f} seconds. "
                        "If this recurs, lower model.requests_per_minute."
                    )
                turn = max(now, self._next_turn, self._paused_until)
                self._next_turn = turn + self._gap
            if turn > now:
                self._sleep(turn - now)
            if self._paused_until <= turn:  # else a pause began while we slept
                return


class Budget:
    """Keeps the day's spending, with the calls in flight at their dearest, under the cap."""

    def __init__(self, cap: float, ledger: Ledger) -> None:
        self._cap = cap
        self._ledger = ledger
        self._in_flight: list[float] = []
        self._settled = threading.Condition()

    @contextmanager
    def reserve(self, cost: float) -> Iterator[None]:
        """Record the call in the ledger before leaving the block."""
        with self._settled:
            while cost and self._ledger.spent_today() + sum(self._in_flight) + cost > self._cap:
                if not self._in_flight:
                    raise SpendCapError.at(self._cap)
                self._settled.wait()  # calls mostly cost less than was set aside
            self._in_flight.append(cost)
        try:
            yield
        finally:
            with self._settled:
                self._in_flight.remove(cost)
                self._settled.notify_all()
