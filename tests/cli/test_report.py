import json

import pytest

from bot.service.lease import lease_on
from tests.support.commands import error_of, json_of, modgate
from tests.support.world import NAME

LOG = "id,text,action\n1,Thanks for the tip,approve\n2,You fool,remove\n3,What a fool,remove\n"


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text(LOG)
    return "log.csv"


def environment(world, mode="shadow"):
    reddit = world.site.settings()
    login = {
        name: value.get_secret_value() if hasattr(value, "get_secret_value") else value
        for name, value in reddit
    }
    return {
        "MODGATE_REDDIT": json.dumps(login),
        "MODGATE_STORE__URL": world.settings.store.url.get_secret_value(),
        "MODGATE_COMMUNITY": json.dumps([{"name": NAME, "mode": mode}]),
    }


def test_a_log_and_its_kept_replay_give_the_same_report_with_no_made_up_date(log, tmp_path):
    direct = json_of("report", log, "--store", "kept.db")
    assert direct == json_of("report", "--store", "kept.db")
    assert (direct["decisions"], direct["estimated_from_precedent"]) == (3, True)
    assert modgate("report", "--store", "kept.db", "--out", "r.html").stdout == ""
    page = (tmp_path / "r.html").read_text()
    assert page.startswith("<!doctype html>")
    text = json.dumps(direct["trend"]) + modgate("report", "--store", "kept.db").stdout
    assert (direct["since"], direct["until"]) == (None, None)
    assert "2000" not in text and "Jan" not in text + page


def test_an_old_dated_log_is_covered_whole(log, tmp_path):
    (tmp_path / log).write_text(
        "id,text,action,time\n1,A,approve,2019-03-01\n2,B,remove,2020-05-02\n"
    )
    text = modgate("report", log).stdout
    assert "from 1 Mar 2019 to 2 May 2020" in text and "2 proposals" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "There is no store"),
        (["--store", "typo.db"], "no replay at typo.db"),
        (["--store", "log.csv"], "cannot be used"),
        (["--rules", "rules.json"], "Name the LOG"),
        (["log.csv", "--send"], "Only the live store"),
        (["log.csv", "--out", "log.csv"], "would overwrite"),
        (["--out", "data/modgate.db"], "would overwrite"),
        (["--json", "--format", "html"], "Keep one"),
        (["--days", "3", "--all"], "Keep one"),
    ],
)
def test_a_mistake_gives_one_line(log, tmp_path, arguments, cause):
    assert cause in error_of("report", *arguments)
    assert (tmp_path / log).read_text() == LOG


def test_send_delivers_or_leaves_it_to_the_running_bot(world):
    def sent():
        [thread] = world.site.modmail(NAME)
        return sum("for r/gardening\n" in message.body for message in thread.messages)

    world.start().step()
    assert "silent mode" in modgate("report", "--send", env=environment(world, "silent")).stderr
    assert "Sent to" in modgate("report", "--send", env=environment(world)).stderr
    assert sent() == 1
    with lease_on(world.store) as lease:
        assert lease.acquire()
        assert "Queued" in modgate("report", "--send", "--days", 9, env=environment(world)).stderr
    assert sent() == 1
    world.step()
    assert sent() == 2
