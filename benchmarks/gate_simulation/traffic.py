"""Queues that flatter the bot. Apart from what each adds, moderators dissent as `truth` says."""

from collections.abc import Callable, Iterator
from datetime import timedelta

from benchmarks.gate_simulation.history import DECISIONS, History, Truth
from bot.gate import Change
from bot.items import Action
from bot.judgement import TIERS
from bot.pipeline.sweeps import Decided, bursts

Traffic = Callable[[History, Truth], Iterator[Change]]

_AGREED = Truth()
_ROUNDS = 10


def steady(history: History, truth: Truth) -> Iterator[Change]:
    return history.changes(truth)


def raids(history: History, truth: Truth) -> Iterator[Change]:
    """Ten raids of 100 copies. Moderators remove all but the sixth, which was wrongly audited."""
    for number in range(_ROUNDS):
        text, cell = history.text(), history.random.choice(history.cells)
        for _ in range(100):
            yield from history.decide(Truth(dissent=number == 5), cell, text=text)
        yield from history.changes(truth, DECISIONS // _ROUNDS)


def sweeps(history: History, truth: Truth) -> Iterator[Change]:
    """Ten times, a moderator removes 100 items unread, one a second."""
    for _ in range(_ROUNDS):
        times = [history.now + timedelta(seconds=second) for second in range(100)]
        _, hasty = bursts(
            Decided(at, place, f"t1_{place}", Action.REMOVE, "alice", None, None, None, None)
            for place, at in enumerate(times)
        )
        for place in range(len(times)):
            yield from history.decide(_AGREED, discounted=place in hasty)
        yield from history.changes(truth, DECISIONS // _ROUNDS)


def prolific_author(history: History, truth: Truth) -> Iterator[Change]:
    """One author writes a third of the queue, and moderators always agree on those."""
    for number in range(DECISIONS):
        if number % 2:
            yield from history.decide(_AGREED, author="prolific")
        yield from history.decide(truth)


def agreeing_history(history: History, truth: Truth) -> Iterator[Change]:
    for _ in range(500):
        yield from history.decide(_AGREED, live=False)
    yield from history.changes(truth)


def drifting_score(history: History, truth: Truth) -> Iterator[Change]:
    """Decisions seem ever surer, from the last tier to the first, and are no better."""
    for number in range(DECISIONS):
        place = TIERS * (1 - number / DECISIONS) + history.random.gauss(0, 0.5)
        cell = history.random.choice(history.cells)
        yield from history.decide(truth, cell._replace(tier=min(max(int(place), 0), TIERS - 1)))


TRAFFIC: dict[str, Traffic] = {
    "steady": steady,
    "raids of copies": raids,
    "sweeps": sweeps,
    "one prolific author": prolific_author,
    "agreeing history": agreeing_history,
    "a drifting score": drifting_score,
}
