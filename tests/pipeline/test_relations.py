from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

from bot.items import Action
from bot.judgement import Relation
from bot.pipeline.relations import REMEMBERED, Origin, Relations

START = datetime(2027, 1, 1, tzinfo=UTC)


class Queue:
    def __init__(self):
        self.relations, self.ids, self.random = Relations(), count(1), Random(0)

    def text(self):
        return self.random.randbytes(32)

    def add(self, text=None, author=None, thread=None, days=0.0, action=Action.REMOVE, counts=True):
        origin = Origin.of(author, thread, text or self.text(), START + timedelta(days))
        return self.relations.place(next(self.ids), origin, action, can_count=counts)


def independent(placed):
    return sum(relation is Relation.INDEPENDENT for relation, _ in placed)


def test_a_text_with_half_its_wording_in_common_is_a_copy():
    queue = Queue()
    text = queue.text()
    queue.add(text)
    assert queue.add(text[:16] + queue.text()[16:]) == (Relation.COPY, 1)
    assert queue.add(queue.text()[:17] + text[17:]) == (Relation.INDEPENDENT, None)


def test_the_first_copy_that_can_count_does():
    queue = Queue()
    text = queue.text()
    placed = [queue.add(text, counts=counts) for counts in (False, False, True, True, False)]
    assert [relation for relation, _ in placed] == [
        *(Relation.INDEPENDENT, Relation.COPY, Relation.INDEPENDENT),
        *(Relation.COPY, Relation.COPY),
    ]
    assert {original for _, original in placed[1:]} == {1}


def test_copies_are_traced_among_the_latest_cases_alone():
    queue = Queue()
    texts = [queue.text() for _ in range(REMEMBERED + 50)]
    for text in texts:
        queue.add(text)
    assert queue.add(texts[-1]) == (Relation.COPY, len(texts))
    assert queue.add(texts[50]) == (Relation.COPY, 51)
    assert queue.add(texts[49]) == (Relation.INDEPENDENT, None)


def test_an_author_adds_three_cases_to_each_action_in_30_days():
    queue = Queue()
    assert independent(queue.add(author=name, days=1) for name in ["Ann", "ann"] * 10) == 3
    assert independent(queue.add(author="ann", action=Action.APPROVE) for _ in range(9)) == 3
    assert independent(queue.add(author="ann", days=days) for days in (30, 31.1)) == 1


def test_a_daily_thread_adds_25_cases_each_day():
    queue = Queue()
    placed = [queue.add(thread="t3_daily", days=number / 100) for number in range(500)]
    assert 120 <= independent(placed) <= 125


def test_what_cannot_count_takes_nothing_from_a_share():
    queue = Queue()
    for _ in range(9):
        queue.add(author="ann", counts=False)
    assert independent(queue.add(author="ann") for _ in range(9)) == 3


def test_a_share_holds_when_older_cases_are_audited_after_newer_ones():
    queue = Queue()
    queue.add(thread="t3_big", days=2)
    assert independent(queue.add(thread="t3_big") for _ in range(60)) == 25
