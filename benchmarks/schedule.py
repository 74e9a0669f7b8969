"""Which benchmarks there are, and which may share the machine."""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import cost, fleet, live, replays
from benchmarks.table import Row, Sizes

BENCHMARKS = {
    "backlog": live.backlog,
    "model": replays.with_model,
    "latency": live.latency,
    "cost": cost.cost,
    "no-model": replays.without_model,
    "scale": replays.at_scale,
    "fleet": fleet.long_run,
    "commands": fleet.commands,
}
# The lanes of a stage run side by side. What the processor limits has the machine to itself.
_STAGES = (
    (("backlog",), ("latency",), ("cost",), ("fleet", "model")),
    (("commands", "no-model", "scale"),),
)


def measure(names: list[str], sizes: Sizes) -> list[Row]:
    """Each lane is a process, so that none holds up the servers of another."""
    rows: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as root:
        for stage in _STAGES:
            lanes = [own for lane in stage if (own := [name for name in lane if name in names])]
            with ProcessPoolExecutor(len(stage), multiprocessing.get_context("spawn")) as pool:
                for found in pool.map(partial(_run_lane, sizes, Path(root)), lanes):
                    rows |= found
    return [row for name in BENCHMARKS for row in rows.get(name, ())]


def _run_lane(sizes: Sizes, root: Path, names: list[str]) -> dict[str, list[Row]]:
    rows = {}
    for name in names:
        start = time.monotonic()
        (root / name).mkdir()
        rows[name] = list(BENCHMARKS[name](sizes, root / name))
        results = " / ".join(row.result for row in rows[name])
        print(f"{name}, after {time.monotonic() - start:.0f} s: {results}", file=sys.stderr)
    return rows
