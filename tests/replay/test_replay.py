"""`modgate replay`, on model-written logs and on real ones."""

import csv
import json

import pytest

from tests.support.commands import error_of, json_of, modgate
from tests.support.data import DATA, needs_data
from tests.support.model_server import ScriptedModel, error, keywords
from tests.support.wordings import Wordings
from tests.support.world import EASY_GATE

RULES = "# Rules\n\n1. Be civil. Do not insult people.\n2. No advertising. Do not sell things.\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("bot.replay.workspace.user_cache_path", lambda *_, **__: tmp_path)
    (tmp_path / "rules.md").write_text(RULES)


def write_log(path, pairs, flip_last=False, times=1):
    rows, wordings = [], Wordings()
    for number in range(pairs):
        insult, advice = wordings.insult(), wordings.advice()
        for time in range(times):
            rows.append([f"r{number}x{time}", insult, "remove", "Be civil"])
            rows.append([f"a{number}x{time}", advice, "approve", ""])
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
    assert summary["di"] == sum(row["level"] < 3 for row in rows) / 400


def in_small_chunks(model):
    """Spot checks follow their chunk, and by default one chunk holds all of a short log."""
    return with_model(model) | {"MODGATE_MODEL__CONCURRENCY": "2"}


def with_team(tmp_path, settings):
    gate = "\n".join(f"{key} = {value}" for key, value in EASY_GATE.items())
    (tmp_path / "config.toml").write_text(
        f'[gate]\n{gate}\n[[community]]\nname = "log"\n{settings}'
    )


@pytest.mark.parametrize(
    ("settings", "actions"),
    [
        ("", {"remove"}),
        ("allow_approvals = true", {"remove", "approve"}),
        ('enforce_rules = ["No advertising"]', set()),
    ],
)
def test_would_act_follows_the_teams_settings_in_rows_and_summary(tmp_path, settings, actions):
    with_team(tmp_path, settings)
    with ScriptedModel(keywords()) as model:
        summary, rows = replay_rows(write_log(tmp_path / "log.csv", 30), env=in_small_chunks(model))
    acted = [place for place, row in enumerate(rows, 1) if row["would_act"]]
    payoff = summary["payoff"]

    assert {row["proposed"] for row in rows if row["would_act"]} == actions
    assert (payoff["count"], payoff["agreed"], payoff["items"]) == (len(acted), len(acted), 60)
    assert payoff["since"] == ({"decision": acted[0], "day": None} if acted else None)
    assert payoff["share"] == summary["coverage"] == len(acted) / 60
    assert sum(part["count"] for part in payoff["rest"].values()) == 60 - len(acted)


def test_another_tolerance_shows_what_a_replay_at_it_would(tmp_path):
    log = write_log(tmp_path / "log.csv", 70)
    with ScriptedModel(keywords()) as model:
        at_five, _ = replay_rows(log, "--store", "kept.db", env=in_small_chunks(model))
        ten = {"MODGATE_GATE__MAX_DISSENT": "0.1"}
        at_ten, _ = replay_rows(log, env=in_small_chunks(model) | ten)
    foreseen = at_five["payoff"]["tolerances"]

    assert [each["count"] > 0 for each in foreseen] == [False, False, True]
    assert foreseen == at_ten["payoff"]["tolerances"]
    [kept] = json_of("status", "--store", "kept.db", env=ten)["communities"]
    assert kept["payoff"] == at_ten["payoff"]
    words = " ".join(modgate("report", "--store", "kept.db", env=ten).stdout.split())
    assert f"would have taken {at_ten['coverage']:.1%} of this log" in words
    assert "overstates agreement on removals" in words


def test_with_no_model_it_says_what_the_setting_would_let_it_take(tmp_path):
    log = write_log(tmp_path / "log.csv", 40, times=4)  # precedent alone settles only plain copies
    with_team(tmp_path, "allow_approvals = true")
    off, rows = replay_rows(log)
    printed = " ".join(modgate("replay", log, "--rules", "rules.md").stdout.split())
    with_team(tmp_path, "allow_approvals = true\nallow_precedent_auditor = true")
    on, _ = replay_rows(log)

    assert not any(row["would_act"] for row in rows) and on["coverage"] > 0
    assert off["payoff"]["if_precedent_allowed"] == on["payoff"]["tolerances"]
    assert printed.startswith("The bot would have taken none of this log.")
    assert f"Were allow_precedent_auditor on, it could take {on['coverage']:.1%}" in printed


def test_with_no_model_the_summary_matches_the_rows(tmp_path):
    summary, rows = replay_rows(write_log(tmp_path / "log.csv", 50))

    assert {each["di"] for each in (summary, summary["automod"], *summary["cohorts"])} == {None}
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
    assert "defen" not in words.lower()
