"""The practice subreddit in real time: new reports, verdicts, and a line for each bot write."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count

from bot.demo.subreddit import NAME, Subreddit
from bot.escape import one_line
from bot.sandbox import PracticeReddit

TICK_SECONDS = 2
# The oldest item is decided only when the queue is longer, so that some always wait.
WAITING = 8
_LINE = 80


@contextmanager
def stopping_on_sigterm() -> Iterator[None]:
    """As on Ctrl+C, so that temporary files are cleared away."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)


def ticks() -> Iterator[int]:
    for number in count(1):
        time.sleep(TICK_SECONDS)
        yield number


class Traffic:
    def __init__(self, site: PracticeReddit, subreddit: Subreddit, ticks_per_item: int) -> None:
        self._site, self._subreddit, self._ticks_per_item = site, subreddit, ticks_per_item
        self._told = len(site.writes())

    def tick(self, number: int, bots_turn: Callable[[], None] = lambda: None) -> Iterator[str]:
        """Let one tick pass, and say what happened."""
        site = self._site
        if number % self._ticks_per_item == 0:
            thing = site.item(self._subreddit.arrive())
            text = f"{thing.title} {thing.body}"
            yield _line(site.clock(), "filtered" if thing.hidden else "reported", thing.name, text)
            # One at a time: a burst of decisions would be too hasty to count.
            for name in self._subreddit.waiting()[:-WAITING][:1]:
                self._subreddit.decide(name)
                thing = site.item(name)
                yield _line(site.clock(), f"mod {thing.state}", name, f"by {thing.decided_by}")
        bots_turn()
        for write in site.writes()[self._told :]:
            self._told += 1
            yield _line(write.at, f"BOT {write.kind}", write.target or f"r/{NAME}", write.text)
        site.requests.clear()  # nothing here reads them, and a polling bot never stops adding


def _line(at: datetime, what: str, item: str, text: str) -> str:
    start = f"{at.astimezone():%H:%M:%S} {what.replace('_', ' '):<12} {item}  "
    return (start + one_line(text, max(_LINE - len(start), 10))).rstrip()
