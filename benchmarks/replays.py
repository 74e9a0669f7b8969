"""`modgate replay`: with a slow model, with none, and at the paper's scale."""

import json
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from benchmarks import baseline
from benchmarks.inputs import NO_DATA, Decided, made_up, real_logs, real_rows, rules_of, write_log
from benchmarks.large_store import RULES
from benchmarks.processes import Finished, timed
from benchmarks.table import Row, Sizes
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from tests.support.model_server import ScriptedModel

_SERVER_LIMIT = 5_000  # requests a minute
_SHORT_TEXT_WORDS = 6


def replay(settings: Settings, folder: Path, rows: Sequence[Decided], rules: Path) -> Finished:
    log, kept = write_log(folder / "log.csv", rows), folder / "replay.db"
    options = ("--rules", rules, "--store", kept, "--out", folder / "out.jsonl", "--json")
    finished = timed(settings, folder, "replay", log, *options)
    for part in folder.glob("replay.db*"):
        part.unlink()
    if (decisions := json.loads(finished.output)["decisions"]) != len(rows):
        raise RuntimeError(f"Only {decisions} of {len(rows)} rows were replayed.")
    return finished


def with_model(sizes: Sizes, folder: Path) -> Iterator[Row]:
    work = f"Replay with a model that takes {sizes.model_seconds:g} s a call"
    target = "10 times the baseline's rate, within the server's rate limits"
    if not (logs := real_logs()):
        yield Row(work, target, NO_DATA, None, "")
        return
    log = logs[len(logs) // 2]
    rows = real_rows(log)[: sizes.model_rows]
    listed = json.loads(rules_of(log).read_text("utf-8"))["rules"]
    rules = {rule["short_name"]: rule["description"] for rule in listed}
    with ScriptedModel(delay=sizes.model_seconds, rate_limit=_SERVER_LIMIT) as model:
        finished = replay(Settings(model=model.settings()), folder, rows, rules_of(log))
        calls = len(model.requests)
        with baseline.model_at(model.url) as client:
            baseline.judge(client, rules, "The first call loads the library.")
            start = time.monotonic()
            for text, _ in rows[: sizes.baseline_rows]:
                baseline.judge(client, rules, text)
            their_rate = sizes.baseline_rows / (time.monotonic() - start)
    rate = len(rows) / finished.seconds
    yield Row(
        work,
        target,
        f"{rate:.1f} decisions/s, {rate / their_rate:.1f} times the baseline's {their_rate:.2f}; "
        f"{model.rate_limited} calls refused",
        rate >= 10 * their_rate and not model.rate_limited,
        f"{len(rows)} rows of r/{log.stem}, start-up included, at {calls / len(rows):.1f} calls "
        f"each to the baseline's one; the server allows {_SERVER_LIMIT:,} a minute",
    )


def without_model(sizes: Sizes, folder: Path) -> Iterator[Row]:
    work, target = "Replay with no model", "at least half the rate of only embedding the texts"
    if not (logs := real_logs()):
        yield Row(work, target, NO_DATA, None, "")
        return
    rows = real_rows(*logs)[: sizes.real_rows]
    embedder = Embedder(Settings().precedents.embedding_model)
    embedder.embed(["The first call loads the model."])
    start = time.monotonic()
    embedder.embed([text for text, _ in rows])
    embedding = len(rows) / (time.monotonic() - start)
    rate = len(rows) / replay(Settings(), folder, rows, rules_of(logs[0])).seconds
    yield Row(
        work,
        target,
        f"{rate:,.0f} decisions/s, {rate / embedding:.2f} of {embedding:,.0f} texts/s",
        rate >= embedding / 2,
        f"{len(rows):,} real comments as one log; start-up counts against the replay alone",
    )


def at_scale(sizes: Sizes, folder: Path) -> Iterator[Row]:
    rules = folder / "rules.md"
    rules.write_text("# Rules\n" + "".join(f"\n## {k}\n\n{v}\n" for k, v in RULES.items()))
    rows, tenth = list(islice(made_up(_SHORT_TEXT_WORDS), sizes.decisions)), sizes.decisions // 10
    small, large = (replay(Settings(), folder, some, rules) for some in (rows[:tenth], rows))
    growth = large.seconds / small.seconds
    yield Row(
        f"{sizes.decisions:,} decisions replayed",
        f"under 2 GB, and at most 12 times the time of {tenth:,}",
        f"{large.peak_mb:,.0f} MB; {large.seconds:.0f} s, {growth:.1f} times {small.seconds:.1f} s",
        large.peak_mb < 2000 and growth <= 12,
        f"No model; made-up texts of {_SHORT_TEXT_WORDS} words, so that embedding hides little",
    )
