"""--batch, as a moderator runs it."""

import json
import os
import random
import re
import time

import pytest
from huggingface_hub.constants import HF_HOME

from bot.replay.workspace import workspace
from tests.support.archive import CLEARER, RULES_JSON, archive_with, decisions, write_config
from tests.support.batch_server import BatchModel
from tests.support.commands import error_of, json_of, modgate
from tests.support.model_server import keywords
from tests.support.world import BORDERLINE, FORBIDDEN

REPLAY = "replay", "log.json", "--rules", "rules.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(HF_HOME))
    monkeypatch.setattr("bot.model.batch._FIRST_POLL", 0)
    (tmp_path / "rules.json").write_text(RULES_JSON)
    return tmp_path


@pytest.fixture
def model(folder):
    with BatchModel(keywords(FORBIDDEN, BORDERLINE)) as server:
        write_config(folder, model=server.settings(name="gpt-4o-mini", concurrency=2))
        yield server


def write_log(folder, each):
    """Every ninth row was first removed by AutoModerator, and every third defies the model."""
    rows = decisions(each, each, each)
    random.Random(0).shuffle(rows)
    records = []
    for n, (text, action) in enumerate(rows):
        if n % 3 == 1:
            action = action.opposite
        if n % 9 == 8:
            records.append(
                {"id": f"c{n}", "text": text, "action": "remove", "mod": "AutoModerator"}
            )
        records.append({"id": f"c{n}", "text": text, "action": action, "mod": "a_moderator"})
    (folder / "log.json").write_text(json.dumps(records))


def interrupted(monkeypatch, *command):
    """Just after the server has made the batch, and before its id is stored."""

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("bot.store.batches.StoreBatchBook.identify", interrupt)
        assert modgate(*command, "--batch", "--yes").exit_code


def asked(model):
    return sorted(json.dumps(each.body) for each in model.requests)


def test_a_batched_replay_equals_an_ordinary_one(folder, model, monkeypatch):
    # The index forgets precedents long before this log ends, as it does past 12,000 rows.
    monkeypatch.setattr("bot.precedents.index.MARGIN", 3)
    monkeypatch.setenv("MODGATE_PRECEDENTS__WINDOW", "12")
    monkeypatch.setenv("MODGATE_GATE__FIRST_PROBES", "5")
    write_log(folder, 20)
    ordinary = json_of(*REPLAY, "--out", "ordinary.jsonl")
    calls = asked(model)
    model.requests.clear()

    batched = json_of(*REPLAY, "--out", "batched.jsonl", "--batch", "--yes")

    assert (folder / "batched.jsonl").read_text() == (folder / "ordinary.jsonl").read_text()
    assert asked(model) == calls
    assert batched == ordinary
    assert (len(model.batches), model.files) == (2, {})
    assert model.ordinary_calls <= 2 + 5 + 60 // 20  # one of each kind, and the probes


def test_a_replay_asks_first_and_resumes_only_as_a_batch(folder, model, monkeypatch):
    write_log(folder, 4)
    refused = modgate(*REPLAY, "--batch")
    assert re.search(r"about \d+ model calls and costs .* Add --yes", refused.stderr)
    assert not model.requests

    interrupted(monkeypatch, *REPLAY)
    assert "Add --batch to collect it" in error_of(*REPLAY)
    assert json_of(*REPLAY, "--batch", "--yes")["decisions"] == 12
    assert len(set(asked(model))) == len(model.requests)
    assert model.batched


def test_a_batch_needs_a_model(folder):
    write_log(folder, 1)
    assert "--batch needs a model" in error_of(*REPLAY, "--batch")


@pytest.mark.parametrize(
    "command",
    [
        ("rules", "try", "draft.md"),
        pytest.param(("replay", "--from-store", "--model", "gpt-5-nano"), marks=pytest.mark.slow),
        pytest.param(("study", "tiers"), marks=pytest.mark.slow),
    ],
)
def test_a_trial_goes_by_batch(folder, model, store, embedder, monkeypatch, command):
    archive_with(store, embedder, None, decisions(5, 5, 5))
    write_config(folder, store, model.settings(name="gpt-4o-mini"))
    (folder / "draft.md").write_text(f"## Stay on topic\n\n{CLEARER}")
    interrupted(monkeypatch, *command)
    assert "Add --batch to collect it" in modgate(*command, "--yes").stderr
    batched = json_of(*command, "--batch", "--yes")
    calls = len(model.requests)
    assert model.ordinary_calls <= 5 < len(model.batched)
    assert json_of(*command) == batched
    assert len(model.requests) == calls


@pytest.mark.parametrize(
    ("batched", "days", "kept"), [(False, 3, False), (True, 3, True), (True, 8, False)]
)
def test_an_interrupted_replay_lasts_as_long_as_its_batches(batched, days, kept):
    with pytest.raises(KeyboardInterrupt), workspace(None, "one", batched=batched) as store:
        raise KeyboardInterrupt
    os.utime(store.path, (0, time.time() - days * 86400))
    with workspace(None, "another"):
        assert store.path.exists() is kept


def test_a_running_replay_is_never_purged():
    with workspace(None, "one") as store:
        for part in store.path.parent.iterdir():
            os.utime(part, (0, 0))
        with workspace(None, "another"):
            assert store.path.exists()


def test_status_and_explain_read_a_kept_replay(folder):
    write_log(folder, 1)
    json_of(*REPLAY, "--store", "kept.db")
    assert "r/log" in modgate("status", "--store", "kept.db").stdout
    assert "c1" in modgate("explain", "c1", "--store", "kept.db").stdout
    assert "no replay at gone.db" in error_of("status", "--store", "gone.db")
