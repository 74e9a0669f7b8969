"""Measure how much of a real queue the bot takes. Exits with 1 if a target is missed."""

import argparse
import multiprocessing
import os
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

from benchmarks.inputs import NO_DATA
from benchmarks.queues import adverts, enforce, replay
from benchmarks.queues.logs import ADVERTS, queue_logs
from benchmarks.queues.report import Part, table


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.queues", description=__doc__)
    parser.add_argument("--only", choices=("replay", "enforce", "adverts"), help="run one part")
    parser.add_argument("--log", metavar="NAME", help="replay only this log; enforce it, not nba")
    options = parser.parse_args(arguments)
    if not (logs := queue_logs()):
        parser.error(f"{NO_DATA}: they belong in ../shared/data/queues.")
    if options.log and options.log not in logs:
        parser.error(f"there is no log {options.log}; choose from {', '.join(logs)}")
    for name in [name for name in os.environ if name.startswith("MODGATE_")]:
        del os.environ[name]  # they might name a real subreddit, model or store
    parts = {
        "replay": replay.part([logs[options.log]] if options.log else logs.values()),
        "enforce": enforce.part(logs[options.log or "nba"]),
        "adverts": adverts.part(ADVERTS),
    }
    return measure([parts[options.only]] if options.only else list(parts.values()))


def measure(parts: Sequence[Part]) -> int:
    """Print each table as soon as it is full, and return the exit status."""
    start, cores, missed = time.monotonic(), len(os.sched_getaffinity(0)), 0
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("spawn"))
    try:
        started = [[pool.submit(run) for run in part.runs] for part in parts]
        for part, runs in zip(parts, started, strict=True):
            results = [run.result() for run in runs]
            missed += sum(result.met is False for result in results)
            print(table(part, results), flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    minutes = (time.monotonic() - start) / 60
    print(f"Targets missed: {missed}. Measured in {minutes:.1f} minutes on {cores} cores.")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
