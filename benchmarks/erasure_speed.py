"""What erasure costs on a large store, against the practice Reddit.

python benchmarks/erasure_speed.py --cases 200000
"""

import argparse
import tempfile
import time
from datetime import timedelta
from pathlib import Path

from large_store import build_store
from sqlmodel import col, func, select

from bot.erasure.erase import erase_items
from bot.erasure.scrub import scrub
from bot.erasure.sweep import Sweeper
from bot.reddit.client import Reddit
from bot.sandbox import PracticeReddit
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import real_time
from bot.store.tables import Case


def timed(label, work):
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(f"{label}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=200_000)
    cases, now = parser.parse_args().cases, real_time()
    with (
        tempfile.TemporaryDirectory() as folder,
        Store.at(Path(folder, "large.db")) as store,
        PracticeReddit() as site,
    ):
        build_store(store, cases, now=now)
        print(f"{cases:,} cases, {store.path.stat().st_size / 1e6:.0f} MB")
        reddit = Reddit(site.settings())
        sweeper = Sweeper(Settings(), store, reddit)
        timed("One sweep", lambda: sweeper.sweep(now + timedelta(days=1)))
        with store.read() as session:
            checked = session.exec(select(func.count(col(Case.checked_at)))).one()
        print(f"It checked {checked:,} cases in {reddit.requests_made} requests")
        items = [f"t1_{number:x}" for number in range(1, cases, max(1, cases // 100))]
        timed(f"Erasing {len(items)} items", lambda: erase_items(store, items, now))
        timed("Rewriting the file", lambda: scrub(store, now))


if __name__ == "__main__":
    main()
