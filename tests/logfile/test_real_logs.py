import csv
from collections import Counter

import pytest

from bot.errors import ModgateError
from bot.items import Action
from bot.logfile import read_log
from tests.support.data import DATA, needs_data

pytestmark = needs_data


def test_every_decision_log_is_read_whole_and_in_order():
    paths = [path for path in DATA.glob("decisions/*.csv") if ".audits" not in path.name]
    counts = Counter()
    for path in paths:
        with path.open(encoding="utf-8") as file:
            saved = [(r["id"], r["text"].strip(), r["action"]) for r in csv.DictReader(file)]
        log = read_log(path)
        rows = [(row.id, row.content.body, row.human) for row in log.rows]
        assert rows == [row for row in saved if row[1].lower() != "[deleted]"]
        counts += log.skipped + Counter(rows=len(rows))
    assert (len(paths), counts) == (26, {"rows": 23_621, "text deleted or missing": 1})


@pytest.mark.parametrize("name", ["AskReddit", "politics", "science"])
def test_audits_are_not_logs(name):
    with pytest.raises(ModgateError, match="no text or action column"):
        read_log(DATA / "decisions" / f"{name}.audits.csv")


def test_a_log_as_reddit_gives_it():
    log = read_log(DATA / "modlogs" / "IAmA.json")
    assert Counter(row.human for row in log.rows) == {None: 71, Action.REMOVE: 6, Action.APPROVE: 6}
    assert log.skipped == {"not a removal or approval": 12, "further entries for the same item": 2}
    assert sum(row.automod_reason is not None for row in log.rows) == 71
    assert {row.rule for row in log.rows} == {None}
    assert [row.at for row in log.rows] == sorted(row.at for row in log.rows)
    assert (log.dated, log.community) == (True, "iama")
