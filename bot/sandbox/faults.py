"""Failures on demand, and hooks around requests.

A `path` is a regular expression, searched for in the request's path without its final slash.
Without one, every request but those for a token matches.
"""

import random
import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from bot.sandbox.records import Served

Hook = Callable[[Served], object]


class Fault(StrEnum):
    """Those ending in AFTER, and GARBAGE, strike once the request has taken effect."""

    RATE_LIMIT = "429"
    ERROR_BEFORE = "5xx_before"
    ERROR_AFTER = "5xx_after"
    TIMEOUT_BEFORE = "timeout_before"
    TIMEOUT_AFTER = "timeout_after"
    DROP_BEFORE = "drop_before"
    DROP_AFTER = "drop_after"
    GARBAGE = "garbage"
    UNAUTHORIZED = "401"
    FORBIDDEN = "403"

    @property
    def takes_effect(self) -> bool:
        return self is Fault.GARBAGE or self.endswith("_after")


@dataclass
class _Trigger:
    method: str | None
    path: str | None
    times: int | None
    skip: int = 0
    later_page: bool = False

    def fires(self, request: Served) -> bool:
        if self.times == 0 or self.method not in (None, request.method):
            return False
        if not re.search(self.path or "^(?!/api/v1/access_token)", request.path):
            return False
        if self.later_page and not request.params.keys() & {"after", "before"}:
            return False
        if self.skip:
            self.skip -= 1
            return False
        if self.times is not None:
            self.times -= 1
        return True


class Faults:
    def __init__(self) -> None:
        self.outage = False
        self._mutex = threading.Lock()
        self._scripted: list[tuple[_Trigger, Callable[[], Fault | None]]] = []
        self._hooks: list[tuple[_Trigger, bool, Hook]] = []

    def fail(
        self,
        fault: Fault | str,
        method: str | None = None,
        path: str | None = None,
        *,
        times: int | None = 1,
        skip: int = 0,
        later_page: bool = False,
    ) -> None:
        """Fail the next `times` matching requests (None: all), after letting `skip` through."""
        chosen = Fault(fault)
        with self._mutex:
            self._scripted.append((_Trigger(method, path, times, skip, later_page), lambda: chosen))

    def fail_randomly(
        self,
        share: float,
        faults: Sequence[Fault | str] = tuple(Fault),
        *,
        seed: int = 0,
        method: str | None = None,
        path: str | None = None,
    ) -> None:
        dice, choices = random.Random(seed), [Fault(fault) for fault in faults]

        def roll() -> Fault | None:
            return dice.choice(choices) if dice.random() < share else None

        with self._mutex:
            self._scripted.append((_Trigger(method, path, None), roll))

    def before(self, method: str, path: str, hook: Hook, *, times: int | None = 1) -> None:
        """Call `hook` once a matching request has arrived, before it takes effect."""
        with self._mutex:
            self._hooks.append((_Trigger(method, path, times), False, hook))

    def after(self, method: str, path: str, hook: Hook, *, times: int | None = 1) -> None:
        """Call `hook` once a matching request has been handled, before its reply is sent."""
        with self._mutex:
            self._hooks.append((_Trigger(method, path, times), True, hook))

    def clear(self) -> None:
        with self._mutex:
            self.outage, self._scripted, self._hooks = False, [], []

    def pick(self, request: Served) -> Fault | None:
        if self.outage:
            return Fault.ERROR_BEFORE
        with self._mutex:
            for trigger, choose in self._scripted:
                if trigger.fires(request) and (fault := choose()):
                    return fault
        return None

    def run_hooks(self, request: Served, *, after: bool) -> None:
        with self._mutex:
            due = [hook for on, late, hook in self._hooks if late == after and on.fires(request)]
        for hook in due:
            hook(request)
