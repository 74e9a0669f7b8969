"""`modgate replay`, on model-written logs and on real ones."""

import csv
import json

import pytest

from tests.support.commands import error_of, json_of, modgate
from tests.support.data import DATA, needs_data
from tests.support.model_server import ScriptedModel, error, keywords
from tests.support.wordings import Wordings

RULES = "# Rules\n\n1. Be civil. Do not insult people.\n2. No advertising. Do not sell things.\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.replay.workspace.user_cache_path", lambda *_, **__: tmp_path)
    (tmp_path / "rules.md").write_text(RULES)


def write_log(path, pairs, flip_last=False):
    rows, wordings = [], Wordings()
    for number in range(pairs):
        rows.append([f"r{number}", wordings.insult(), "remove", "Be civil"])
        rows.append([f"a{number}", wordings.advice(), "approve", ""])
    if flip_last:
        rows[-1][2:] = "remove", "No advertising"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["id", "text", "action", "rule"], *rows])
    return path


def replay_rows(log, *options, **more):
    out = log.with_suffix(".jsonl")
    summary = json_of("replay", log, "--rules", "rules.md", "--out", out, *options, **more)
    return summary, [json.loads(line) for line in out.read_text().splitlines()]


def with_model(model):
    return {"MODGATE_MODEL__NAME": "scripted", "MODGATE_MODEL__BASE_URL": model.url}


@pytest.mark.slow
def test_the_gate_opens_only_once_the_record_has_earned_it(tmp_path):
    with ScriptedModel(keywords()) as model:
        summary, rows = replay_rows(write_log(tmp_path / "log.csv", 200), env=with_model(model))
    first = next(place for place, row in enumerate(rows) if row["would_act"])

    assert first > 2 * 58  # fewer clean cases cannot put any 95% bound under 5%
    assert all(row["clear"] and row["proposed"] == row["human"] for row in rows[first:])
    assert summary["coverage"] == sum(row["would_act"] for row in rows) / 400


def test_with_no_model_the_summary_matches_the_rows(tmp_path):
    summary, rows = replay_rows(write_log(tmp_path / "log.csv", 50))

    assert summary["di"] == sum(row["level"] < 3 for row in rows) / 100
    assert summary["ai"] == sum(row["inverse"] for row in rows) / 100
    assert (summary["decisions"], summary["skipped"]) == (100, 0)
    assert not (tmp_path / "data").exists()


def test_a_rows_own_outcome_is_hidden_until_it_is_scored(tmp_path):
    _, plain = replay_rows(write_log(tmp_path / "plain.csv", 10))
    _, flipped = replay_rows(write_log(tmp_path / "flipped.csv", 10, flip_last=True))
    assert (plain[-1].pop("human"), flipped[-1].pop("human")) == ("approve", "remove")
    assert plain == flipped
    assert plain[0]["p_remove"] == 0.5


def test_an_interrupted_replay_resumes_without_paying_again(tmp_path):
    log, honest = write_log(tmp_path / "log.csv", 10), keywords()
    with ScriptedModel(honest) as model:
        _, whole = replay_rows(log, env=with_model(model))
        calls = len(model.usage)
        late = list(csv.DictReader(log.read_text().splitlines()))[14]["text"]
        model.script = lambda a: error(401, "No") if a.text == late else honest(a)
        line = error_of("replay", log, "--rules", "rules.md", env=with_model(model))
        model.script = honest
        _, resumed = replay_rows(log, env=with_model(model))

    assert "resumes" in line
    assert (resumed, len(model.usage)) == (whole, 2 * calls)
    assert list(tmp_path.glob("replay-*")) == []


def test_a_failed_replay_leaves_earlier_results_alone(tmp_path):
    (tmp_path / "out.jsonl").write_text("earlier")
    assert "missing.csv" in error_of("replay", "missing.csv", "--out", "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--rules", "absent.json"], "Cannot read absent.json"),
        (["--rules", "log.csv"], "No rules were found in log.csv"),
        (["--column", "text=Body"], "Body"),
        (["--column", "Body"], "FIELD=NAME"),
        (["--out", "log.csv"], "would overwrite"),
        (["--out", "no/such/folder.jsonl"], "Cannot write"),
        (["--config", "absent.toml"], "Cannot read absent.toml"),
        (["--colour"], "No such option"),
    ],
)
def test_a_mistake_gives_one_line(tmp_path, options, cause):
    assert cause in error_of("replay", write_log(tmp_path / "log.csv", 1), *options)


def test_a_kept_store_is_not_mixed_with_another_log(tmp_path):
    replay_rows(write_log(tmp_path / "log.csv", 2), "--store", "kept.db")
    other = write_log(tmp_path / "log.csv", 3)
    assert "already holds" in error_of("replay", other, "--rules", "rules.md", "--store", "kept.db")


@needs_data
def test_reddits_own_log_is_summed_up_in_plain_words():
    arguments = [DATA / "modlogs/IAmA.json", "--rules", DATA / "decisions/IAmA.rules.json"]
    words = " ".join(modgate("replay", *arguments).stdout.split())
    assert "Replayed 12 decisions" in words
    assert "Left out 85 rows" in words
    assert "AutoModerator's 71 removals" in words
    assert "estimates from precedent" in words
