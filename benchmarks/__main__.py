"""Measure modgate against its targets, and print one Markdown table. See docs/benchmarks.md."""

import argparse
import os
import platform
import sys
import time

from benchmarks.schedule import BENCHMARKS, measure
from benchmarks.table import FULL, QUICK, markdown


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it all runs")
    options = parser.parse_args(arguments)
    if unknown := set(options.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)}; choose from {', '.join(BENCHMARKS)}")
    for name in [name for name in os.environ if name.startswith("MODGATE_")]:
        del os.environ[name]  # they might name a real subreddit, model or store
    start = time.monotonic()
    rows = measure(options.names or list(BENCHMARKS), QUICK if options.quick else FULL)
    print(markdown(rows, judged=not options.quick))
    print(
        f"\nMeasured in {(time.monotonic() - start) / 60:.0f} minutes on {platform.system()} "
        f"{platform.machine()} with {len(os.sched_getaffinity(0))} cores, "
        f"Python {platform.python_version()} and SQLite."
    )
    return int(not options.quick and any(row.met is False for row in rows))


if __name__ == "__main__":
    sys.exit(main())
