from random import Random

from benchmarks.faults.clock import SharedClock
from benchmarks.faults.crowd import Crowd
from benchmarks.faults.plan import Plan
from bot.demo.writer import Writer, wording_of
from bot.precedents.fingerprint import WORDING
from bot.sandbox import PracticeReddit
from tests.support.wordings import Wordings, most_shared


def test_its_sketch_is_the_one_that_the_bot_stores(embedder):
    text = "Give the fern a smaller pot."
    assert wording_of(text).tobytes() == embedder.embed([text])[0][WORDING]


def test_it_passes_over_a_near_copy_until_nothing_else_is_left():
    alike = [f"Water the tomatoes in bed {bed} daily" for bed in range(9)]
    writer, dice, parts = Writer(), Random(1), [[*alike, "Prune the roses"]]
    assert most_shared(alike[:2]) >= 16
    assert "Prune the roses" in [writer.write(parts, dice) for _ in range(2)]
    assert writer.write(parts, dice) in parts[0]


def test_the_tests_own_texts_outlast_a_flood():
    wordings = Wordings()
    written = [wordings.insult() for _ in range(800)] + [wordings.advice() for _ in range(300)]
    assert most_shared(written) < 16


def test_the_fault_runs_crowd_writes_no_copies_and_is_never_hasty():
    clock = SharedClock()
    site = PracticeReddit(clock)
    crowd = Crowd(site, clock, Plan(items=1600))
    while not crowd.is_done:
        clock.advance(60)
        crowd.catch_up()
    things = [site.item(item) for item in crowd.submissions]
    assert most_shared([each.body for each in things if each.state != "deleted"]) < 16
    moments = [(each.decided_by, each.decided_at) for each in things if each.state == "approved"]
    assert len(set(moments)) == len(moments) > 400
