"""How long each console page takes on a large store, while another process writes to it.

    python benchmarks/console_pages.py --decisions 200000 --communities 1

The console and the writer are separate processes. The writer puts new items and verdicts through
the real pipeline. Exits with 1 if any answer takes 300 ms or more.
"""

import argparse
import multiprocessing
import re
import statistics
import sys
import tempfile
import time
import uuid
from pathlib import Path

import httpx
from large_store import build_store
from sqlmodel import col, select

from bot.audit.precedent_auditor import PrecedentAuditor
from bot.console.access import invite
from bot.console.server import serving
from bot.items import Action, Content
from bot.pipeline.core import Pipeline
from bot.pipeline.inputs import Arrival, Verdict
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import all_communities
from bot.store.ledger import real_time
from bot.store.references import code_of
from bot.store.tables import Decision, Outcome

LIMIT_MS = 300
BATCH = 5
REST_SECONDS = 0.2


def write(path, name, written, stop):
    settings = Settings()
    with Store.at(path) as store:
        embedder = Embedder(settings.precedents.embedding_model)
        pipeline = Pipeline(settings, store, embedder, PrecedentAuditor())
        while not stop.wait(REST_SECONDS):
            now, ids = real_time(), [f"t1_{uuid.uuid4().hex}" for _ in range(BATCH)]
            texts = [Content("comment", f"Is this the right soil for bed {id}?") for id in ids]
            pairs = zip(ids, texts, strict=True)
            pipeline.admit(name, [Arrival(*pair, now, live=True) for pair in pairs])
            pipeline.work([name], now)
            pipeline.admit(name, [], [Verdict(id, Action.APPROVE, real_time()) for id in ids])
            written.value += BATCH


def serve(path, pipe):
    """Sends its address, and then its processor time whenever it is asked."""
    # Named so that the draft form is shown. No model is ever called.
    settings = Settings(model={"name": "unused"})
    with Store.at(path) as store, serving(settings, store, port=0) as address:
        pipe.send(address)
        while pipe.recv():
            pipe.send(time.process_time())


def pages_of(store, name):
    with store.read() as session:
        acted = select(Decision.case_id).where(
            Decision.outcome == Outcome.ACTED, Decision.community == name
        )
        old = code_of(session.exec(acted.order_by(col(Decision.id)).offset(20)).first())[1:]
    parts = {
        "overview": "",
        "queue": "/queue",
        "queue, no hit": "/queue?q=zebra",
        "history": "/history",
        "history, far back": f"/history?before={old}",
        "search, common word": "/history?q=garden",
        "search, no hit": "/history?q=zebra",
        "search, not ASCII": "/history?q=a+the+ébène",
        "search, author": "/history?q=u/user77",
        "rare filter": "/history?rule=C8&audit=unsupported&outcome=disagreed",
        "filter with no hit": "/history?outcome=acted&proposed=approve",
        "review": "/review",
        "rules": "/rules",
        "rules version": "/rules/1",
        "draft form": "/drafts",
        "report": "/reports",
        "report, everything": "/reports?days=0",
        "controls": "/controls",
        "undo": f"/undo?case={old}",
    }
    return {"home": "/", "trace": f"/c/{old}"} | {k: f"/r/{name}{v}" for k, v in parts.items()}


def measure(client, pipe, path, rounds):
    """Each answer's time, the first included; processor time; and the wait for the whole result."""

    def processor_time():
        pipe.send(True)
        return pipe.recv()

    def get(address):
        start = time.perf_counter()
        page = client.get(address).raise_for_status().text
        times.append((time.perf_counter() - start) * 1000)
        return page

    times, start = [], time.perf_counter()
    page = get(path)
    # Do as the page's script does, until the count or the search is complete.
    while 'id="working"' in page:
        time.sleep(0.1)
        page = get(path)
    while onward := re.search(r'href="([^"]+)" data-keep-looking', page):
        page = get(path.partition("?")[0] + onward[1].replace("&amp;", "&"))
    whole, used = time.perf_counter() - start, processor_time()
    for _ in range(rounds):
        get(path)
    return times, (processor_time() - used) * 1000 / rounds, whole


def run(path, rounds):
    with Store.at(path) as store:
        with store.write() as session:
            names = [community.name for community in all_communities(session)]
            token = invite(session, "benchmark", names, real_time())
        pages = pages_of(store, names[0])
    spawning = multiprocessing.get_context("spawn")
    (pipe, other_end), written, stop = spawning.Pipe(), spawning.Value("i"), spawning.Event()
    server = spawning.Process(target=serve, args=(path, other_end), daemon=True)
    writer = spawning.Process(target=write, args=(path, names[0], written, stop), daemon=True)
    server.start()
    writer.start()
    while not written.value and writer.is_alive():
        time.sleep(0.1)
    slowest = 0
    with httpx.Client(base_url=pipe.recv(), follow_redirects=True, trust_env=False) as client:
        csrf = re.search(r'name="csrf" value="(\w+)"', client.get("/sign-in").text)[1]
        client.post("/sign-in", data={"token": token, "csrf": csrf}, follow_redirects=False)
        print(f"{'page':<22}{'median ms':>10}{'worst ms':>10}{'CPU ms':>8}{'complete after s':>18}")
        for label, page in pages.items():
            times, used, whole = measure(client, pipe, page, rounds)
            middle, slowest = statistics.median(times), max(slowest, *times)
            print(f"{label:<22}{middle:>10.0f}{max(times):>10.0f}{used:>8.0f}{whole:>18.2f}")
        assert "Sign out" in client.get("/").text, "the benchmark was not signed in"
    assert writer.is_alive(), "the writer stopped early"
    stop.set()
    pipe.send(False)
    writer.join()
    server.join()
    print(f"Slowest answer: {slowest:.0f} ms. Items written meanwhile: {written.value:,}.")
    return slowest < LIMIT_MS


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--decisions", type=int, default=200_000)
    parser.add_argument("--communities", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--store", type=Path, help="keep the store in this file, or reuse it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = options.store or Path(folder) / "large.db"
        if not path.exists():
            with Store.at(path) as store:
                build_store(store, options.decisions, options.communities)
        return 0 if run(path, options.rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
