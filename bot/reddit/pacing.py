"""Spend Reddit's quota as fast as it allows, and no faster."""

import math
from collections.abc import Callable, Mapping

_WINDOW_SECONDS = 600
# The first half of a window's requests may go at once. The rest are spread out, so that a
# backlog never leaves the bot unable to read the queue for minutes.
_BURST_SHARE = 0.5
# A write must follow its re-read within seconds, so no gap may be longer than this.
_LONGEST_GAP = 1.5
# Of a window: a second on Reddit, in case it rounds the time to the reset down.
_MARGIN = 1 / _WINDOW_SECONDS


def number_in(value: str | None) -> float | None:
    """A header's number, or None if it is absent or nonsense."""
    try:
        number = float(value or "")
    except ValueError:
        return None
    return max(number, 0) if math.isfinite(number) else None


class Pacer:
    def __init__(self, clock: Callable[[], float], sleep: Callable[[float], object]) -> None:
        self._clock = clock
        self._sleep = sleep
        self._allowance = 0.0
        self._remaining: int | None = None
        self._resets_at = 0.0
        self._longest_reset = 0.0
        self._sent_at = 0.0
        self._ready_at = 0.0
        self.requests_made = 0

    @property
    def remaining(self) -> int | None:
        """Requests left in this window; None until a reply in it has said."""
        return self._remaining if self._clock() < self._resets_at else None

    def wait(self) -> None:
        delay = self._ready_at - self._clock()
        self._ready_at = 0.0  # paid once, however often it is asked for
        if delay > 0:
            self._sleep(delay)

    def save_up(self, requests: int) -> None:
        """While requests are being spread out, wait until this many can go without a pause."""
        if (spare := (self.remaining or 0) - requests) > 0:
            delay = (self._reserve() - spare) / self._reserved_a_second()
            if 0 < delay <= requests * _LONGEST_GAP:  # or else the quota is too short to save from
                self._sleep(delay)

    def hold(self, seconds: float) -> None:
        """Keep the next request back for at least this long."""
        self._ready_at = max(self._ready_at, self._clock() + seconds)

    def spend(self) -> None:
        """Wait for a request's turn, and count it even if no reply comes."""
        self.wait()
        self._sent_at = self._clock()
        self.requests_made += 1
        if self._remaining:
            self._remaining -= 1
        self._plan()

    def observe(self, headers: Mapping[str, str]) -> None:
        remaining, used, reset = (
            number_in(headers.get(f"x-ratelimit-{name}")) for name in ("remaining", "used", "reset")
        )
        if remaining is None or used is None or reset is None:
            return
        self._remaining = int(remaining)
        self._allowance = remaining + used
        # The reset is in whole seconds, so the earliest estimate in a window is the best one.
        now, reset = self._clock(), min(reset, _WINDOW_SECONDS)
        self._longest_reset = max(self._longest_reset, reset)
        estimate = now + reset + self._longest_reset * _MARGIN
        if not now < self._resets_at <= estimate <= self._resets_at + 1:
            self._resets_at = estimate
        self._plan()

    def _reserved_a_second(self) -> float:
        return self._allowance * (1 - _BURST_SHARE) / _WINDOW_SECONDS

    def _reserve(self) -> float:
        return self._reserved_a_second() * (self._resets_at - self._clock())

    def _plan(self) -> None:
        remaining = self.remaining
        time_left = self._resets_at - self._clock()
        if remaining is None or remaining > self._reserve():
            self._ready_at = 0.0
        elif remaining == 0:
            self._ready_at = self._resets_at
        else:
            self._ready_at = self._sent_at + min(time_left / remaining, _LONGEST_GAP)
