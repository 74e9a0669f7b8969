"""The real client on a practice Reddit, with its sleeps recorded and not slept."""

from contextlib import contextmanager
from datetime import UTC, datetime

from bot.reddit.client import Reddit
from bot.sandbox import PracticeReddit

NOW = datetime(2026, 5, 4, 12, tzinfo=UTC)


class Stopwatch:
    def __init__(self):
        self.now = 1000.0
        self.sleeps = []

    def __call__(self):
        return self.now

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds


@contextmanager
def practice_books():
    with PracticeReddit(lambda: NOW) as site:
        site.add_community("Books", rules=["Be civil"], removal_reasons={"Civil": "Be nice."})
        yield site


def client(site, stopwatch=None, **overrides):
    stopwatch = stopwatch or Stopwatch()
    settings = site.settings().model_copy(update=overrides)
    return Reddit(settings, clock=stopwatch, sleep=stopwatch.sleep)


def reported(site, community, count):
    """Ids of `count` new comments in the queue, oldest first."""
    post = site.post(community, "A thread")
    ids = [site.comment(post, f"Comment {number}") for number in range(count)]
    for name in ids:
        site.report(name, "Rude")
    return ids


def served(site, path):
    return [request for request in site.requests if path in request.path]
