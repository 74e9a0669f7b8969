import math

import pytest

from bot.reddit.pacing import Pacer
from tests.support.reddit import Stopwatch


class MeteredLine:
    """Fixed windows of quota, and replies that take a while, on a simulated clock."""

    def __init__(self, allowed=1000, window=600, rounding=math.floor):
        self.stopwatch = Stopwatch()
        self.stopwatch.now = 0.0
        self.pacer = Pacer(self.stopwatch, self.stopwatch.sleep)
        self.allowed, self.window, self.rounding = allowed, window, rounding
        self.used = {}

    def request(self):
        self.pacer.spend()
        number, elapsed = divmod(self.stopwatch.now, self.window)
        self.used[number] = used = self.used.get(number, 0) + 1
        self.stopwatch.now += self.window / 6000
        self.pacer.observe(
            {
                "x-ratelimit-remaining": f"{self.allowed - used:.1f}",
                "x-ratelimit-used": str(used),
                "x-ratelimit-reset": str(self.rounding(self.window - elapsed)),
            }
        )


@pytest.mark.parametrize(
    ("allowed", "window", "rounding"),
    [(1000, 600, math.floor), (1000, 600, math.ceil), (100, 6, math.ceil), (30, 600, math.floor)],
)
def test_a_backlog_uses_the_whole_quota_and_no_more(allowed, window, rounding):
    line = MeteredLine(allowed, window, rounding)
    while line.stopwatch.now < 5 * window:
        line.request()
    assert all(0.98 * allowed <= line.used[number] <= allowed for number in range(5))


def test_a_burst_goes_at_once_and_leaves_no_long_silence():
    line = MeteredLine()
    for _ in range(500):
        line.request()
    assert line.stopwatch.sleeps == []
    for _ in range(2500):
        line.request()
    assert max(line.stopwatch.sleeps) < 3


def test_most_requests_are_writes_when_each_needs_a_fresh_read():
    line = MeteredLine()
    read_at, writes = -math.inf, 0
    while line.stopwatch.now < 3000:
        line.pacer.wait()
        if line.stopwatch.now - read_at > 5:
            read_at = line.stopwatch.now
        else:
            writes += 1
        line.request()
    assert writes / 50 >= 80


def test_saved_requests_go_together_and_none_of_the_quota_is_lost():
    line = MeteredLine()
    line.request()
    line.pacer.save_up(6)
    assert line.stopwatch.sleeps == []
    while line.stopwatch.now < 1800:
        line.pacer.wait()
        line.pacer.save_up(6)
        pauses, left = len(line.stopwatch.sleeps), line.pacer.remaining or 0
        for _ in range(6):
            line.request()
        assert len(line.stopwatch.sleeps) == pauses or left < 20
    assert max(line.stopwatch.sleeps) <= 9
    assert all(980 <= line.used[number] <= 1000 for number in range(3))


def test_requests_without_a_reply_still_count():
    stopwatch = Stopwatch()
    pacer = Pacer(stopwatch, stopwatch.sleep)
    pacer.observe(
        {"x-ratelimit-remaining": "2.0", "x-ratelimit-used": "998", "x-ratelimit-reset": "100"}
    )
    for _ in range(3):
        pacer.spend()
    assert sum(stopwatch.sleeps) == pytest.approx(100, abs=1)
