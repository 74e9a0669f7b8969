from datetime import timedelta

import pytest

from bot.act import mail
from bot.store.references import code_of
from bot.store.tables import Event


def change_gate(desk, *kinds):
    with desk.store.write() as session:
        for kind in kinds:
            subject = "Removals under “[u/someone](x)”"
            session.add(Event(community="books", at=desk.now, kind=kind, subject=subject))


def test_the_first_message_explains_traces_and_is_sent_once(shadow):
    shadow.act()
    shadow.restart()
    shadow.settle(1)
    (write,) = shadow.site.writes()
    assert "blind sample" in write.text
    with shadow.store.read() as session:
        assert mail.thread_of(session, "books") == write.target


def test_changes_of_the_gate_come_together_and_escaped(shadow):
    change_gate(shadow, "gate_opened", "gate_shut")
    shadow.settle(2)
    change_gate(shadow, "gate_opened")
    shadow.settle(1)
    both, last = shadow.mail()
    assert (both.count("\n- "), last.count("\n- ")) == (2, 1)
    assert "\\[u\u2060/someone\\]" in last


def test_later_openings_are_gathered_for_a_day_and_a_shutting_never_waits(shadow):
    told = []
    for kind in ("gate_opened", "gate_opened", "gate_opened", "gate_shut", *["gate_opened"] * 2):
        change_gate(shadow, kind)
        shadow.settle(1)
        told.append(len(shadow.mail()))
    assert told == [1, 1, 1, 2, 3, 3]
    shadow.restart()
    shadow.settle(1, seconds=24 * 3600)
    assert ["**Opened:**" in body for body in shadow.mail()] == [True] * 4


def test_news_from_silent_mode_is_not_sent_later(shadow):
    shadow.restart(mode="silent")
    change_gate(shadow, "gate_opened")
    shadow.act()
    shadow.restart(mode="shadow")
    shadow.act()
    assert shadow.mail() == []


@pytest.mark.slow
def test_a_model_problem_is_told_once_a_day(shadow):
    shadow.change(problems={"model": "The model is down.", "spend": "The budget is spent."})
    shadow.settle(5, seconds=7 * 3600)
    assert len(shadow.mail()) == 2


@pytest.mark.slow
def test_each_local_day_with_actions_gets_one_digest(desk):
    desk.restart(timezone="Asia/Tokyo")  # it is 21:00 there
    desk.reported()
    desk.settle(2, seconds=3600)
    assert desk.mail() == []
    desk.reported()
    desk.settle(1, seconds=3 * 3600)
    desk.now += timedelta(days=3)
    desk.restart()
    desk.settle(2)
    first, second = desk.mail()
    assert "Monday 4 May 2026" in first
    assert f"- 22:00 [{code_of(1)}](https://www.reddit.com/comments/" in first
    assert "Tuesday 5 May 2026** (Asia/Tokyo): 1 removed, 0 approved" in second
    assert not any(word in first + second for word in ("walnut", "writer"))


def test_a_long_message_is_split_at_line_ends_and_posted_once(shadow):
    lines = [f"- line {number} " + "x" * 90 for number in range(250)]
    shadow.act()
    with shadow.store.write() as session:
        posted = [mail.post(session, "books", "long", "\n".join(lines), shadow.now) for _ in "ab"]
    shadow.act()
    assert posted == [True, False]
    assert len(shadow.mail()) == 3
    assert "\n".join(shadow.mail()).splitlines() == lines


def test_a_line_over_the_limit_is_split_between_words():
    assert mail.split("one two three " + "x" * 12, 9) == ["one two", "three", "x" * 8, "xxxx"]


def test_a_discussion_that_is_gone_is_started_again(shadow):
    shadow.act()
    shadow.site.conversations.clear()
    with shadow.store.write() as session:
        for key in "ab":
            mail.post(session, "books", key, key, shadow.now)
    shadow.act()
    assert shadow.mail() == ["b"]
