"""Reddit's request quota, in fixed windows of real time."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Quota:
    """The defaults are Reddit's. `notes` caps the mod-note calls in each tenth of a window."""

    requests: int = 1000
    seconds: float = 600
    notes: int = 30


class Window:
    def __init__(self, allowed: int, seconds: float) -> None:
        self._allowed, self._seconds = allowed, seconds
        self._ends, self._used = -math.inf, 0

    def admit(self, now: float) -> bool:
        if now >= self._ends:
            self._ends, self._used = now + self._seconds, 0
        self._used += 1
        return self._used <= self._allowed

    def headers(self, now: float) -> dict[str, str]:
        remaining = max(self._allowed - self._used, 0)
        return quota_headers(remaining, self._used, math.ceil(self._ends - now))


class Meter:
    def __init__(self, quota: Quota) -> None:
        self.quota = quota
        self._requests = Window(quota.requests, quota.seconds)
        self._notes = Window(quota.notes, quota.seconds / 10)

    def admit(self, path: str, now: float) -> tuple[bool, dict[str, str]]:
        admitted = self._requests.admit(now)
        if admitted and path == "/api/mod/notes":
            admitted = self._notes.admit(now)
        return admitted, self._requests.headers(now)


def quota_headers(remaining: int, used: int, reset: int) -> dict[str, str]:
    return {
        "x-ratelimit-remaining": f"{remaining:.1f}",
        "x-ratelimit-used": str(used),
        "x-ratelimit-reset": str(reset),
    }


# prawcore never sleeps for longer than the time to the reset.
UNMETERED = quota_headers(remaining=1000, used=0, reset=0)
