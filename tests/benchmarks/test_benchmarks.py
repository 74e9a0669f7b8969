"""The benchmarks run, and count rightly. Nothing here is about speed."""

from dataclasses import replace
from itertools import islice

import pytest

from benchmarks import baseline, live
from benchmarks.__main__ import main
from benchmarks.inputs import Crowd, made_up
from benchmarks.table import QUICK, Row, markdown
from bot.sandbox import PracticeReddit, Served
from tests.support.model_server import ScriptedModel


def test_the_baseline_makes_two_reads_one_call_and_one_report_for_each_item():
    with ScriptedModel() as model, PracticeReddit() as site:
        crowd = Crowd(site, ["books"])
        items = [crowd.report("books") for _ in range(6)]
        baseline.moderate(site.url, model.url, "books")
    assert sorted(write.target for write in site.writes("report")) == items
    assert len(model.requests) == 6
    assert sum(each.method == "GET" for each in site.requests) == 1 + 2 * 6


def test_an_opening_burst_is_averaged_over_the_whole_window():
    site = PracticeReddit()
    site.requests += [
        Served("POST", "/api/report", {"id": f"t1_{second}"}, site.clock(), second, 200)
        for second in (*range(50), 601)
    ]
    assert live.items_a_minute(site, 51) == 5


def test_no_made_up_text_comes_twice():
    assert len({text for text, _ in islice(made_up(words=2), 1000)}) == 1000


def test_the_table_tells_missed_from_unmeasured():
    rows = [Row("work", "target", "result", met, "method") for met in (True, False, None)]
    verdicts = [line.split(" | ")[3] for line in markdown(rows, judged=True).splitlines()[2:]]
    assert verdicts == ["met", "**missed**", "not measured"]


@pytest.mark.slow
def test_both_bots_clear_a_small_backlog(tmp_path):
    reads, rate = live.backlog(replace(QUICK, backlog=4, model_seconds=0), tmp_path)
    assert "over 4 decisions" in reads.result
    assert rate.result.endswith("; 0 requests refused")


@pytest.mark.slow
def test_a_quick_run_ignores_the_users_settings_and_judges_nothing(capsys, monkeypatch):
    monkeypatch.setenv("MODGATE_STORE__URL", "nonsense")
    assert main(["commands", "--quick"]) == 0
    (row,) = [line for line in capsys.readouterr().out.splitlines() if "`explain`" in line]
    assert "| not judged |" in row
