"""`rules try`, `replay --model` and `study`, as a moderator runs them."""

import json
import re

import pytest
from huggingface_hub.constants import HF_HOME

from bot.cli import common
from tests.support.archive import (
    CLEARER,
    archive_with,
    decisions,
    reads_the_rules,
    write_config,
    write_log,
)
from tests.support.commands import error_of, json_of, modgate
from tests.support.model_server import error


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HOME", str(HF_HOME))
    (tmp_path / "draft.md").write_text(f"## Stay on topic\n\n{CLEARER}")
    return tmp_path


def test_money_is_spent_only_with_leave(folder, store, embedder, rule_reader, monkeypatch):
    archive_with(store, embedder, None, decisions(1, 1, 1))
    write_config(folder, store, rule_reader.settings(name="gpt-4o-mini"))
    refused = modgate("rules", "try", "draft.md")
    assert "does not mention 2 other rules" in refused.stderr
    assert "12 model calls and costs under $0.01. Add --yes" in refused.stderr
    with monkeypatch.context() as terminal:
        terminal.setattr(common, "is_interactive", lambda: True)
        declined = modgate("rules", "try", "draft.md", input="n\n")
    assert (refused.exit_code, declined.exit_code, rule_reader.requests) == (1, 1, [])
    assert json_of("rules", "try", "draft.md", "--yes")["ai"]["lost"] == 1
    # The second time costs nothing, so it needs no leave.
    assert "1 case changed" in modgate("rules", "try", "draft.md").stdout


def test_a_suggestion_is_saved_as_a_draft(folder, store, embedder, rule_reader):
    archive_with(store, embedder, None, decisions(1, 0, 4))
    write_config(folder, store, rule_reader.settings())
    said = modgate("rules", "try", "--suggest", "Stay on topic", "--out", "new.md").stdout
    assert CLEARER in said
    assert json_of("rules", "try", "new.md")["understood"] == "The draft rewrites “Stay on topic”."


def test_another_model_is_tried_where_none_is_set(folder, store, embedder, rule_reader):
    archive_with(store, embedder, None, decisions(1, 1, 1))
    write_config(folder, store)
    trial = "--model", "new", "--base-url", rule_reader.url, "--cases", 2, "--out", "rows.jsonl"
    found = json_of("replay", "--from-store", *trial)
    assert (found["today"], found["model"], found["cases"]) == ("precedents", "new", 2)
    rows = map(json.loads, (folder / "rows.jsonl").read_text().splitlines())
    assert [row["after"]["proposed"] for row in rows] == ["approve", "remove"]


@pytest.mark.slow
def test_a_study_of_a_log_pays_only_for_its_cases_and_resumes(folder, rule_reader):
    write_config(folder, model=rule_reader.settings(concurrency=1))
    command = "study", "tiers", *write_log(folder, decisions()), "--cases", 3
    rule_reader.script = lambda asked: (
        error(402, "No credit") if len(rule_reader.requests) == 5 else reads_the_rules(asked)
    )
    assert "resume" in modgate(*command).stderr
    assert json_of(*command)["cases"] == 3
    assert len(rule_reader.usage) == 6
    assert not list(folder.glob("cache/**/*.db"))


@pytest.mark.slow
def test_every_study_reads_a_kept_replay(folder, rule_reader):
    write_config(folder, model=rule_reader.settings())
    json_of("replay", *write_log(folder, decisions(2, 2, 2)), "--store", "kept.db")
    for name in ("tiers", "stability", "grounding", "gate"):
        said = modgate("study", name, "--store", "kept.db", "--cases", 2).stdout
        assert re.search("2 (past )?(decisions|cases)", said.splitlines()[0])


@pytest.mark.parametrize(
    ("command", "problem"),
    [
        ("rules try draft.md", "needs a model"),
        ("rules try --suggest Civil", "needs a model"),
        ("study tiers", "needs a model"),
        ("study stability", "needs a model"),
        ("calibrate", "needs a model"),
        ("rules try", "either a DRAFT"),
        ("rules try draft.md --suggest Civil", "either a DRAFT"),
        ("rules try --suggest Civil --out draft.md", "would overwrite"),
        ("rules try absent.md", "Cannot read absent.md"),
        ("replay --from-store", "Add --model"),
        ("replay", "either a LOG"),
        ("replay --from-store --model new --base-url here", "must start with http"),
        ("study stability --temperature nan", "from 0 to 2"),
        ("study gate", "no store"),
        ("calibrate --out plot.png", ".html or .svg"),
        ("calibrate --save --store kept.db", "live store"),
    ],
)
def test_a_mistake_gives_one_line(command, problem):
    assert problem in error_of(*command.split())
