"""How well precedents foresee moderators' decisions, each row seeing only the rows before it.

    python benchmarks/precedent_accuracy.py ../shared/data/decisions

The method was chosen on the first 70% of each log. Figures are for the last 30%.
"""

import argparse
import csv
import hashlib
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean, median

import numpy as np
from scipy.stats import mannwhitneyu

from bot.items import Action
from bot.judgement import Recall
from bot.precedents.embedding import Embedder, vectors
from bot.precedents.fingerprint import as_rows
from bot.precedents.index import Known, PrecedentIndex, Query
from bot.settings import PrecedentSettings

SETTINGS = PrecedentSettings()
CACHE = Path(tempfile.gettempdir()) / "modgate-fingerprints"
CHUNK = 256
HELD_OUT_FROM = 0.7

Log = Sequence[Known]
Scored = list[tuple[Known, Recall]]


def read(path: Path, embedder: Embedder) -> Log:
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    cached = CACHE / f"{hashlib.sha256(embedder.name.encode() + path.read_bytes()).hexdigest()}.npy"
    if not cached.exists():
        CACHE.mkdir(exist_ok=True)
        np.save(cached, as_rows(embedder.embed([row["text"] for row in rows])))
    return [
        Known(n, row["id"], each.tobytes(), Action(row["action"]), row.get("rule") or None, n, True)
        for n, (row, each) in enumerate(zip(rows, np.load(cached), strict=True))
    ]


def in_order(knowns: Log) -> Log:
    return [replace(known, case_id=n, decided_at=n) for n, known in enumerate(knowns)]


def replay(log: Log, index: PrecedentIndex) -> Scored:
    recalls: list[Recall] = []
    for start in range(0, len(log), CHUNK):
        chunk = log[start : start + CHUNK]
        index.upsert(chunk)
        recalls += index.recall([Query(k.item_id, k.fingerprint, k.decided_at) for k in chunk])
    return list(zip(log, recalls, strict=True))


def held_out(log: Log) -> Scored:
    return replay(log, PrecedentIndex(SETTINGS.window))[int(HELD_OUT_FROM * len(log)) :]


def plain_neighbours(log: Log) -> Scored:
    """The baseline: a vote of the 25 nearest by cosine, weighted by it."""
    meaning = vectors([known.fingerprint for known in log])
    removed = np.array([known.action is Action.REMOVE for known in log])
    scored = []
    for n in range(int(HELD_OUT_FROM * len(log)), len(log)):
        cosine = meaning[:n] @ meaning[n]
        near = np.argsort(-cosine)[:25]
        scored.append((log[n], Recall(float(np.average(removed[near], weights=cosine[near])))))
    return scored


def auc(scored: Scored) -> float:
    removed, approved = ([r.p_remove for k, r in scored if k.action is each] for each in Action)
    return float(mannwhitneyu(removed, approved).statistic) / len(removed) / len(approved)


def thinned(log: Log, rare: Action) -> Log:
    """A balanced log, with one action cut to about 5% of it."""
    random = Random(0)
    return [known for known in log if known.action is not rare or random.random() < 1 / 19]


def show_share(label: str, right: Sequence[bool], total: int) -> None:
    precision = f"{mean(right):.1%} right" if right else ""
    print(f"  {label:20} {len(right):5} {len(right) / total:6.1%} of items  {precision}")


def show_verdicts(title: str, scored: Scored) -> None:
    accuracy = mean(recall.lean is known.action for known, recall in scored)
    print(f"\n{title}: {len(scored)} items, accuracy {accuracy:.1%}")
    for field in ("decisive", "settled", "opposed", "unanimous"):
        for action in Action:
            expected = action.opposite if field == "opposed" else action
            right = [k.action is expected for k, r in scored if getattr(r, field) is action]
            show_share(f"{field} {action}", right, len(scored))
    bands: dict[int, Scored] = {}
    for known, recall in scored:
        bands.setdefault(int(recall.p_remove * 10), []).append((known, recall))
    gap = sum(
        abs(sum(r.p_remove - (k.action is Action.REMOVE) for k, r in band))
        for band in bands.values()
    )
    print(f"  calibration error, ten bands: {gap / len(scored):.3f}")


def show_speed(logs: Sequence[Log], embedder: Embedder, path: Path) -> None:
    joined = in_order([known for log in logs for known in log])
    index = PrecedentIndex(SETTINGS.window)
    index.upsert(joined[: -8 * CHUNK])
    with path.open(newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)][:CHUNK]
    embedder.embed(texts[:1])
    began = time.process_time()
    searched = len(replay(joined[-8 * CHUNK :], index))
    between = time.process_time()
    embedder.embed(texts)
    search, embed = (between - began) / searched, (time.process_time() - between) / len(texts)
    print(f"\nProcessor time an item: search {search * 1e3:.2f} ms, embedding {embed * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="logs as CSV: id,text,action[,rule]")
    parser.add_argument("--model", default=SETTINGS.embedding_model)
    arguments = parser.parse_args()
    embedder = Embedder(arguments.model)
    paths = sorted(path for path in arguments.folder.glob("*.csv") if ".audits" not in path.name)
    ruled = [path for path in paths if path.name.startswith("jigsaw")]
    logs = {path.stem: read(path, embedder) for path in paths if path not in ruled}

    scored = {name: held_out(log) for name, log in logs.items()}
    areas = {name: (auc(scored[name]), auc(plain_neighbours(log))) for name, log in logs.items()}
    ours, plain = zip(*areas.values(), strict=True)
    areas |= {"median": (median(ours), median(plain)), "mean": (mean(ours), mean(plain))}
    print(f"{'AUC':20} precedents  25 nearest")
    for name, (area, baseline) in areas.items():
        print(f"{name:20} {area:10.3f} {baseline:11.3f}")

    show_verdicts("Balanced", [each for log in scored.values() for each in log])
    for rare in Action:
        rows = [each for log in logs.values() for each in held_out(thinned(log, rare))]
        show_verdicts(f"With 5% {rare}", rows)
    if ruled:
        mixed = sorted((k for p in ruled for k in read(p, embedder)), key=lambda k: k.item_id)
        rows = held_out(in_order(mixed))
        show_verdicts("The Jigsaw logs as one community", rows)
        removals = [(known, recall) for known, recall in rows if known.action is Action.REMOVE]
        right = [recall.rule == known.rule for known, recall in removals if recall.rule]
        show_share("rule, of removals", right, len(removals))
    show_speed(list(logs.values()), embedder, paths[-1])


if __name__ == "__main__":
    main()
