"""`modgate run` under Reddit's quota, in real time: a deep backlog, and quiet communities."""

import math
import random
import statistics
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.inputs import Crowd, traced_at
from benchmarks.large_store import community_names
from benchmarks.processes import CHECKOUT, EVERY_ITEM_TRACED, running_bot, started
from benchmarks.table import Row, Sizes
from bot.sandbox import PracticeReddit, Quota, Served
from bot.sandbox.api import LOGIN_PATHS
from bot.settings import Settings
from tests.support.model_server import ScriptedModel

QUOTA = Quota()
_QUOTA_A_MINUTE = QUOTA.requests / QUOTA.seconds * 60
_QUIET_COMMUNITIES = 10


def backlog(sizes: Sizes, folder: Path) -> Iterator[Row]:
    """Each bot has a quota of its own, as Reddit gives one to each client."""
    with (
        ScriptedModel(delay=sizes.model_seconds) as model,
        PracticeReddit(quota=QUOTA) as ours,
        PracticeReddit(quota=QUOTA) as theirs,
    ):
        for site in (ours, theirs):
            crowd = Crowd(site, ["backlog"])
            for _ in range(sizes.backlog):
                crowd.report("backlog")
        command = [sys.executable, "-m", "benchmarks.baseline", theirs.url, model.url, "backlog"]
        with (
            started(command, CHECKOUT, None) as baseline,
            running_bot(_settings(ours, model, ["backlog"]), folder) as bot,
        ):
            bot.wait_for(lambda: len(ours.writes("report")) == sizes.backlog, 2 * QUOTA.seconds)
            baseline.wait_for(lambda: _has_had_its_turn(theirs, sizes.backlog), QUOTA.seconds)
    traced = len(traced_at(ours))
    reads, their_reads = _reads_per_item(ours), _reads_per_item(theirs)
    yield Row(
        f"Reddit reads per decision on a {sizes.backlog:,}-item backlog",
        "at most 0.25",
        f"{reads:.3f} over {traced:,} decisions; baseline {their_reads:.2f}",
        reads <= 0.25 and traced == sizes.backlog,
        "`run`; every GET from start-up to the last report, under the real quota",
    )
    rate, their_rate = items_a_minute(ours, sizes.backlog), items_a_minute(theirs, sizes.backlog)
    refused = sum(each.status == 429 for each in ours.requests)
    yield Row(
        "Items handled a minute under the quota, each with one report",
        "at least 80 of 100, and 2.4 times the baseline",
        f"{rate:.1f}, {rate / their_rate:.1f} times the baseline's {their_rate:.1f}; "
        f"{refused} requests refused",
        rate >= 80 and rate >= 2.4 * their_rate,
        "The same run; one whole ten-minute window in real time, with no blind sample",
    )


def latency(sizes: Sizes, folder: Path) -> Iterator[Row]:
    names, chance = community_names(_QUIET_COMMUNITIES), random.Random(0)
    items = round(sizes.quiet_seconds / sizes.quiet_gap)
    entered: dict[str, float] = {}
    with ScriptedModel(delay=sizes.model_seconds) as model, PracticeReddit(quota=QUOTA) as site:
        crowd = Crowd(site, names)
        with running_bot(_settings(site, model, names), folder) as bot:
            bot.wait_for(lambda: len(site.modmail()) == len(names), 120)  # it has started up
            start = time.monotonic()
            for offset in sorted(chance.uniform(0, sizes.quiet_seconds) for _ in range(items)):
                bot.wait_until(start + offset)
                entered[crowd.report(chance.choice(names))] = time.monotonic()
            bot.wait_for(lambda: len(site.writes("report")) == items, 120)
            minutes = (time.monotonic() - start) / 60
    traced = traced_at(site)
    waits = [traced.get(item, math.inf) - at for item, at in entered.items()]
    median = statistics.median(waits)
    share = sum(each.monotonic >= start for each in _metered(site)) / minutes / _QUOTA_A_MINUTE
    yield Row(
        f"From entering the queue to its trace, {len(names)} quiet communities, "
        f"{sizes.model_seconds:g} s model",
        "median under 20 s, using under half the quota",
        f"median {median:.1f} s, worst {max(waits):.1f} s; {share:.0%} of the quota",
        median < 20 and share < 0.5 and max(waits) < math.inf,
        f"`run` at its default pace; {items} items at random times in {minutes:.0f} real minutes",
    )


def _settings(site: PracticeReddit, model: ScriptedModel, names: Iterable[str]) -> Settings:
    return Settings(
        reddit=site.settings(),
        model=model.settings(),
        gate=EVERY_ITEM_TRACED,
        community=[{"name": name} for name in names],
    )


def _metered(site: PracticeReddit) -> list[Served]:
    return [each for each in site.requests if each.path not in LOGIN_PATHS]


def _has_had_its_turn(site: PracticeReddit, items: int) -> bool:
    """It has finished, or its first window has."""
    requests = _metered(site)
    is_over = bool(requests) and time.monotonic() - requests[0].monotonic > QUOTA.seconds
    return is_over or len(site.writes("report")) == items


def _reads_per_item(site: PracticeReddit) -> float:
    traced = traced_at(site)
    last = max(traced.values())
    reads = [each for each in _metered(site) if each.method == "GET" and each.monotonic <= last]
    return len(reads) / len(traced)


def items_a_minute(site: PracticeReddit, items: int) -> float:
    """Over a whole window, since a bot may spend the quota early and then have to wait."""
    start = _metered(site)[0].monotonic
    within = [at - start for at in traced_at(site).values() if at - start < QUOTA.seconds]
    return len(within) / (max(within) if len(within) == items else QUOTA.seconds) * 60
