"""Many communities on a large store: a long `modgate run`, and the commands that only look."""

import compileall
import math
import shutil
import statistics
import time
from collections import deque
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

from sqlmodel import col, select

from benchmarks.inputs import Crowd, traced_at
from benchmarks.large_store import build_store, community_names
from benchmarks.processes import CHECKOUT, EVERY_ITEM_TRACED, Running, running_bot, timed
from benchmarks.table import Row, Sizes
from bot.sandbox import PracticeReddit, Quota
from bot.settings import Settings
from bot.store import Store
from bot.store.references import code_of
from bot.store.tables import Decision

_POLL_SECONDS = 0.5  # thirty times the default pace, so that minutes hold hours of polls
_ITEM_GAP = 0.2
_LEFT_WAITING = 40  # moderators decide the oldest beyond this many
_FLAT = 0.02
_LONGEST_WAIT = 180


def long_run(sizes: Sizes, folder: Path) -> Iterator[Row]:
    names = community_names(sizes.communities)
    with PracticeReddit() as site:
        crowd = Crowd(site, names)
        settings = Settings(
            reddit=site.settings(),
            store=_copy_of_store(sizes, folder),
            # The rules differ from the stored ones, and re-auditing is not what is measured.
            gate=EVERY_ITEM_TRACED | {"reaudit_cases": 0},
            watch={"poll_seconds": _POLL_SECONDS},
            community=[{"name": name} for name in names],
        )
        with running_bot(settings, folder) as bot:
            first = {crowd.report(name) for name in names}  # loads every community's precedents
            if not bot.wait_for(lambda: first <= traced_at(site).keys(), 300):
                raise RuntimeError(f"The bot did not get to work: {bot.log.read_text()}")
            polls = _polls(site)
            memory = _memory_under_traffic(bot, crowd, names, sizes.long_run_seconds)
            polls = _polls(site) - polls
            longest, flood_left = _wait_during_flood(bot, site, crowd, names, sizes.flood)
            peak = bot.memory_mb(peak=True)
    waited = f"over {_LONGEST_WAIT}" if math.isinf(longest) else f"{longest:.0f}"
    third = len(memory) // 3
    middle, last = statistics.median(memory[third:-third]), statistics.median(memory[-third:])
    yield Row(
        f"`run` with {len(names)} communities and {sizes.decisions:,} stored decisions",
        "under 1 GB, flat over a long run; no community starves another",
        f"peak {peak:.0f} MB; {middle:.1f} MB in the middle third, {last:.1f} MB in the last; "
        f"the longest wait beside a flood was {waited} s, with {flood_left} of it still to do",
        peak < 1000 and last <= middle * (1 + _FLAT) and longest < _LONGEST_WAIT,
        f"No model; {polls} polls and {len(memory):,} new items with no quota (flat: within "
        f"{_FLAT:.0%}); then, under the quota, {sizes.flood:,} items in one community and one in "
        f"each other (starved: {_LONGEST_WAIT} s)",
    )


def commands(sizes: Sizes, folder: Path) -> Iterator[Row]:
    names = community_names(sizes.communities)
    settings = Settings(
        store=_copy_of_store(sizes, folder), community=[{"name": name} for name in names]
    )
    with Store.open(settings) as store, store.read() as session:
        latest = session.exec(select(Decision.case_id).order_by(col(Decision.id).desc())).first()
    for package in ("bot", "rules"):
        compileall.compile_dir(CHECKOUT / package, quiet=1)  # as installing does
    lines = [
        ("--help",),
        ("status",),
        ("explain", code_of(latest).lstrip("#")),
        ("report", "--community", names[0]),
    ]
    seconds = {
        line[0]: statistics.median(
            timed(settings, folder, *line).seconds for _ in range(sizes.command_rounds)
        )
        for line in lines
    }
    yield Row(
        "`--help`; `status`, `explain`, `report` on that store",
        "0.3 s; 2 s",
        ", ".join(f"`{name}` {took:.2f} s" for name, took in seconds.items()),
        seconds["--help"] <= 0.3 and max(seconds.values()) <= 2,
        f"Median of {sizes.command_rounds} new processes; `status` covers every community",
    )


def _copy_of_store(sizes: Sizes, folder: Path) -> dict[str, str]:
    """It is built once for both benchmarks, beside their folders."""
    built = folder.parent / "large.db"
    if not built.exists():
        with Store.at(built) as store:
            build_store(store, sizes.decisions, sizes.communities)
    return {"url": f"sqlite:///{shutil.copy(built, folder)}"}


def _polls(site: PracticeReddit) -> int:
    return sum(
        each.path.endswith("modqueue") and "after" not in each.params for each in site.requests
    )


def _memory_under_traffic(
    bot: Running, crowd: Crowd, names: list[str], seconds: float
) -> list[float]:
    """The bot's memory as each item arrives."""
    start, memory, waiting = time.monotonic(), [], deque[str]()
    for number, name in zip(range(round(seconds / _ITEM_GAP)), cycle(names)):
        bot.wait_until(start + number * _ITEM_GAP)
        waiting.append(crowd.report(name))
        if len(waiting) > _LEFT_WAITING:
            crowd.decide(waiting.popleft())
        memory.append(bot.memory_mb())
    return memory


def _wait_during_flood(
    bot: Running, site: PracticeReddit, crowd: Crowd, names: list[str], size: int
) -> tuple[float, int]:
    """The others' items come at the worst time: just after the bot has begun on the flood."""
    with site.mutex:
        site.set_quota(Quota())
        flood = {crowd.report(names[0]) for _ in range(size)}
    bot.wait_for(lambda: flood & traced_at(site).keys(), _LONGEST_WAIT)
    start, others = time.monotonic(), {crowd.report(name) for name in names[1:]}
    bot.wait_for(lambda: others <= traced_at(site).keys(), _LONGEST_WAIT)
    traced = traced_at(site)
    return max(traced.get(item, math.inf) for item in others) - start, len(flood - traced.keys())
