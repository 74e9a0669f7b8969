"""The share of each real log that `modgate replay` would automate, and the dissent on it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.inputs import rules_of
from benchmarks.processes import timed
from benchmarks.queues.logs import recorded_model
from benchmarks.queues.report import Part, Result, share
from bot.settings import GateSettings, Settings

_LIMITS = (0.05, 0.10)
_LEAST_AUTOMATED = {("nba", 0.10): 0.13}
_IN_SAMPLE = {"nba-rewritten"}
_METHOD = (
    "Shares are of the human decisions. Automated: removals that replay marks `would_act`. "
    "Dissent: those of them that moderators kept. The audits are model-labelled, and replay plays "
    "a log as if it were live and wholly blind, so this is an upper estimate. The rules of an "
    "in-sample log were written from that same log."
)


@dataclass(frozen=True)
class Tally:
    decisions: int
    removed_by_people: int
    clear_removals: int
    automated: int
    dissents: int


def tally(rows: Iterable[Mapping[str, Any]], decisions: int) -> Tally:
    """Of replay's `--out` lines. By default a team lets the bot remove, and never approve."""
    decided = [row for row in rows if row["human"]]
    removals = [row for row in decided if row["proposed"] == "remove"]
    automated = [row for row in removals if row["would_act"]]
    return Tally(
        decisions=decisions,
        removed_by_people=sum(row["human"] == "remove" for row in decided),
        clear_removals=sum(bool(row["clear"]) for row in removals),
        automated=len(automated),
        dissents=sum(row["human"] != "remove" for row in automated),
    )


def replayed(log: Path, settings: Settings) -> Tally:
    with TemporaryDirectory() as name:
        folder = Path(name)
        out = folder / "out.jsonl"
        options = ("--rules", rules_of(log), "--store", folder / "replay.db", "--out", out)
        summary = json.loads(timed(settings, folder, "replay", log, *options, "--json").output)
        with out.open(encoding="utf-8") as lines:
            return tally(map(json.loads, lines), summary["decisions"])


def judged(name: str, limit: float, found: Tally) -> Result:
    least = _LEAST_AUTOMATED.get((name, limit), 0)
    is_within = not found.automated or found.dissents / found.automated <= limit
    cells = {
        "Log": f"{name} (in-sample)" if name in _IN_SAMPLE else name,
        "Limit": f"{limit:.0%}",
        "Decisions": f"{found.decisions:,}",
        "Clear removals": share(found.clear_removals, found.decisions),
        "Automated": share(found.automated, found.decisions),
        "Target": f"{least:.0%}" if least else "-",
        "Dissent": share(found.dissents, found.automated),
        "Within limit": "yes" if is_within else "no",
    }
    return Result(cells, is_within and found.automated / found.decisions >= least)


def _run(log: Path, limit: float) -> Result:
    with recorded_model(log) as model:
        found = replayed(log, Settings(model=model, gate=GateSettings(max_dissent=limit)))
    return judged(log.stem, limit, found)


def part(logs: Iterable[Path]) -> Part:
    runs = [partial(_run, log, limit) for log in logs for limit in _LIMITS]
    return Part("Real logs, by replay", _METHOD, [*runs])
