"""The bot as it was before migration 0002, from git's history, in a process of its own."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

_COMMIT = "6dbaa88"
_REPOSITORY = Path(__file__).parents[2]
# Runs on the old code. It answers each line of input with one line.
_DRIVER = """
import json, sys
from datetime import datetime

answers, sys.stdout = sys.stdout, sys.stderr
import migrations
from bot.export.decisions import decision_rows
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.bot import Bot
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import all_communities

assert migrations.HEAD == "0001"
embedder = store = None
for line in sys.stdin:
    order, now, values = json.loads(line)
    now, answer = datetime.fromisoformat(now), None
    if order == "start":
        settings = Settings(**values)
        embedder = embedder or Embedder(settings.precedents.embedding_model)
        store = store or Store.open(settings)
        bot = Bot(settings, store, Reddit(settings.reddit), embedder, lambda: now)
    elif order == "step":
        bot.step(now)
    elif order == "audit":
        bot.watcher.poll(now)
        while bot.pipeline.work(bot.watcher.ready, now):
            pass
    elif order == "plan":
        bot.actor.plan(now)
    elif order == "export":
        with store.read() as session:
            (community,) = all_communities(session)
            answer = list(decision_rows(session, community, with_text=True))
    print(json.dumps(answer), file=answers, flush=True)
"""


@contextmanager
def old_release(folder, clock):
    """Yields a function that gives the old bot an order, and returns its answer."""
    command = ["git", "-C", _REPOSITORY, "archive", _COMMIT, "bot", "rules", "migrations"]
    try:
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"Commit {_COMMIT} is not in this checkout's history.")
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", _DRIVER], cwd=folder, **pipes) as process:

        def tell(order, values=None):
            line = json.dumps([order, clock().isoformat(), values], default=_plain)
            print(line, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield tell


def _plain(value):
    if hasattr(value, "get_secret_value"):
        return value.get_secret_value()
    return value.model_dump(exclude_unset=True)
