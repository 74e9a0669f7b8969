"""python -m benchmarks.faults [--items 5000] [--kills 100] [--seed 1] [--store-url POSTGRES]"""

import argparse
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import Progress

from benchmarks.faults.checks import CHECKS
from benchmarks.faults.plan import Plan
from benchmarks.faults.record import Record
from benchmarks.faults.run import Run
from benchmarks.faults.summary import counts, shortfalls
from bot.store import Store
from tests.support.postgres import new_database

_SHOWN = 10


def report(record: Record, plan: Plan) -> bool:
    """Print the result, and say whether the run passed."""
    for name, tally in counts(record).items():
        parts = ", ".join(f"{kind} {number:,}" for kind, number in sorted(tally.items()))
        print(f"{name}: {tally.total():,} ({parts})")
    findings = {name: list(check(record)) for name, check in CHECKS.items()}
    findings["Things that the run had too little of"] = list(shortfalls(record, plan))
    print()
    for name, lines in findings.items():
        print(f"{name}: {len(lines)}", *lines[:_SHOWN], sep="\n    ")
    return not any(findings.values())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults")
    parser.add_argument("--items", type=int, default=Plan.items)
    parser.add_argument("--kills", type=int, default=Plan.kills)
    parser.add_argument("--seed", type=int, default=Plan.seed)
    parser.add_argument("--notice", choices=("comment", "modmail"), default=Plan.notice)
    parser.add_argument("--store-url", help="a PostgreSQL server, to make a scratch database on")
    options = parser.parse_args()
    plan = Plan(options.items, options.kills, options.seed, notice=options.notice)
    began = time.monotonic()
    with ExitStack() as stack:
        if options.store_url:
            store = Store(stack.enter_context(new_database(server_url=options.store_url)))
        else:
            store = Store.at(Path(stack.enter_context(TemporaryDirectory())) / "modgate.db")
        stack.enter_context(store)
        bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
        task = bar.add_task("Items submitted", total=plan.items)
        record = Run(plan, store).play(lambda submitted: bar.update(task, completed=submitted))
    print(
        f"Seed {plan.seed}: {len(record.things):,} items in {record.hours:.1f} simulated hours, "
        f"which took {time.monotonic() - began:.0f} seconds.\n"
    )
    return 0 if report(record, plan) else 1


if __name__ == "__main__":
    sys.exit(main())
