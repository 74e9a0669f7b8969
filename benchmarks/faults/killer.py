"""When the bot is killed."""

import threading
from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from random import Random


class Moment(StrEnum):
    IN_FLIGHT = "with a write in flight"
    TOOK_EFFECT = "once a write had taken effect"
    MODEL = "during a model call"
    ANY = "on a timer"


class Killer:
    """Each kill falls due at a random point of the run, and then waits for its kind of moment."""

    def __init__(self, seed: int, kills: int, items: int) -> None:
        self._dice = Random(seed)
        moments = [list(Moment)[number % len(Moment)] for number in range(kills)]
        points = (self._dice.randrange(int(items * 0.95)) for _ in moments)
        self._planned = sorted(zip(points, moments, strict=True), reverse=True)
        self._lock = threading.Lock()
        self._kill: Callable[[], None] | None = None
        self.counts = Counter[str]()

    @property
    def is_done(self) -> bool:
        return not self._planned and self._kill is not None

    def arm(self, kill: Callable[[], None]) -> None:
        """Allow one kill, of the process that has just started."""
        self._kill = kill

    def offer(self, moment: Moment, submitted: int, *, is_late: bool = False) -> None:
        """A kill that `is_late` takes this moment, since the one it wanted may never come."""
        with self._lock:
            if not (self._kill and self._planned):
                return
            point, wanted = self._planned[-1]
            # Passing most by spreads the kills over every kind of write.
            if point > submitted or not (is_late or wanted is moment) or self._dice.random() > 0.2:
                return
            kill, self._kill = self._kill, None
            self._planned.pop()
            self.counts[moment] += 1
            if moment is Moment.ANY:
                threading.Timer(self._dice.uniform(0, 0.3), kill).start()
            else:
                kill()
