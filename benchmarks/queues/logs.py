"""The real logs, and the server that answers from their model-labelled audits."""

import csv
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.sandbox.records import AUTOMODERATOR, DEFAULT_MODERATOR
from bot.settings import ModelSettings
from tests.support.data import DATA

ADVERTS = DATA / "decisions" / "jigsaw-advertising.csv"
_RECORDED_MODEL = DATA.parent / "tools" / "serve-recorded-model"


@dataclass(frozen=True)
class DecidedComment:
    text: str
    removed: bool
    moderator: str = DEFAULT_MODERATOR
    removal_reason: str | None = None
    filter_reason: str | None = None  # None unless AutoModerator took it down first


def queue_logs() -> dict[str, Path]:
    """By name. Empty where the real data is absent."""
    logs = (path for path in DATA.glob("queues/*.csv") if not path.stem.endswith(".audits"))
    return {log.stem: log for log in sorted(logs, key=lambda log: log.stem.lower())}


def human_decisions(log: Path) -> list[DecidedComment]:
    """The last that a person made of each comment, in the order that they were made."""
    filtered: dict[str, str] = {}
    decided: dict[str, DecidedComment] = {}
    with log.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            item, moderator = row["id"], row.get("mod") or DEFAULT_MODERATOR
            if moderator != AUTOMODERATOR:
                removed = not row["action"].startswith("approve")
                decided.pop(item, None)
                decided[item] = DecidedComment(
                    row["text"], removed, moderator, row.get("rule") or None, filtered.get(item)
                )
            elif item not in decided:
                filtered[item] = row["details"]
    return list(decided.values())


@contextmanager
def recorded_model(log: Path) -> Iterator[ModelSettings]:
    command = [sys.executable, str(_RECORDED_MODEL), str(log)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (url := server.stdout and server.stdout.readline().strip()):
                raise RuntimeError(f"The recorded model did not start for {log.name}.")
            yield ModelSettings(name="recorded", base_url=url)
        finally:
            server.kill()
