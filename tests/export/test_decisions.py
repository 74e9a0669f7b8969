import csv
import json

import pytest
from sqlmodel import delete

from bot.items import Action
from bot.judgement import Relation
from bot.store.tables import CaseText, DecisionText
from tests.support.commands import modgate
from tests.support.records import NOW, Records

FORMULA = '=HYPERLINK("x");=1+1,\n"é"\x1b[2J'


@pytest.fixture
def records(store, embedder, store_url, monkeypatch):
    monkeypatch.setenv("MODGATE_STORE__URL", store_url)
    return Records(store, embedder)


def lines(*options):
    return [json.loads(line) for line in modgate("export", "--json", *options).stdout.splitlines()]


def test_each_audit_is_a_row_with_its_trace(records):
    [item] = records.add(text=FORMULA, moderators={"level": 3, "rule": "none"})
    own, moderators = lines()
    expected = {
        "id": item,
        "source": "bot",
        "proposed": "remove",
        "human": "approve",
        "rule_title": "Be civil",
        "text": FORMULA,
        "reasoning": "Why",
        "arrived_at": "2027-01-10T09:00:00+00:00",
        "link": f"https://www.reddit.com/comments/p/_/{item[3:]}",
    }
    assert {name: own[name] for name in expected} == expected
    assert (moderators["source"], moderators["rule"], moderators["level"]) == ("moderator", None, 3)


def test_the_bots_own_rows_have_a_score_a_tier_and_a_relation(records):
    records.add(score=0.3, tier=1, relation=Relation.COPY, moderators={})
    shown = [(row["score"], row["tier"], row["relation"]) for row in lines()]
    assert shown == [(0.3, 1, "copy"), (None, None, None)]


def test_a_spreadsheet_runs_nothing_and_keeps_numbers(records, tmp_path):
    records.add(text=FORMULA, level_log_confidence=-0.25, doubts=["borderline", "ambiguous"])
    assert "Wrote 1 " in modgate("export", "--out", tmp_path / "all.csv").stderr
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert row["text"] == row["evidence"] == "'" + FORMULA.replace("\x1b", "\ufffd")
    assert (row["level_log_confidence"], row["doubts"]) == ("-0.25", "borderline ambiguous")
    assert list(row) == list(lines()[0])


def test_blind_proposals_stay_hidden(records):
    records.add(hidden=True)
    shown = records.add(proposed=Action.APPROVE)
    assert [row["id"] for row in lines()] == [row["id"] for row in lines("--no-text")] == shown


def test_erased_or_unwanted_text_is_left_out(records):
    records.add(case={"automod_reason": "Matched [Private]", "erased_at": NOW})
    with records.store.write() as session:
        session.exec(delete(CaseText))
        session.exec(delete(DecisionText))
    records.add(case={"automod_reason": "Matched [Private]"})
    assert ["Private" in json.dumps(row) for row in lines()] == [False, True]
    assert "Private" not in modgate("export", "--no-text").stdout
