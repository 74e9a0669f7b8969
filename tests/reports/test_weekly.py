import re
from datetime import UTC, datetime, timedelta

import pytest
from sqlmodel import select

from bot.items import Action
from bot.judgement import Cell
from bot.reddit.limits import MODMAIL_BODY, MODMAIL_SUBJECT
from bot.reports.markdown import to_markdown
from bot.reports.weekly import latest_report_hour, queue_due_reports
from bot.settings import CommunitySettings
from bot.store.gates import changing_gate
from bot.store.tables import Community, OutboxRow
from tests.support.records import NOW, Records
from tests.support.world import NAME

HOUR = timedelta(hours=1)


def due(records, now, **community):
    return bool(queue_due_reports(records.store, records.settings(**community), now))


def bodies(records):
    with records.store.read() as session:
        return session.exec(select(OutboxRow.body).order_by(OutboxRow.id)).all()


def test_one_report_a_week_from_its_hour(records):
    hours = [hour for hour in range(-48, 400, 2) if due(records, NOW + hour * HOUR)]
    assert (hours, len(bodies(records))) == ([0, 168, 336], 3)


def test_missed_weeks_make_one_report_that_covers_them(records):
    assert due(records, NOW)
    records.add(4, days_ago=-1)
    assert [due(records, NOW + timedelta(days)) for days in (37, 38, 42)] == [True, False, True]
    assert "The 35 days to 15 Feb 2027" in bodies(records)[1]
    assert "looked at 4 items" in bodies(records)[1]


def test_none_before_the_bot_has_watched(records):
    with records.store.write() as session:
        session.get_one(Community, NAME).last_poll_at = None
    assert not due(records, NOW)


def test_silent_mode_sends_none_and_owes_none(records):
    assert not due(records, NOW, mode="silent")
    assert not due(records, NOW + HOUR)
    assert bodies(records) == []


def test_moving_the_hour_or_the_clock_brings_no_second_report(records):
    assert due(records, NOW)
    assert not due(records, NOW + HOUR, report_hour=10)
    assert not due(records, NOW + 24 * HOUR, report_day="tue")
    assert not due(records, NOW - HOUR)
    assert not due(records, NOW)


@pytest.mark.parametrize(
    ("zone", "hour", "now", "expected"),
    [
        ("Europe/Berlin", 2, (3, 28, 0, 59), (3, 21, 1)),
        ("Europe/Berlin", 2, (3, 28, 1, 0), (3, 28, 1)),  # 02:00 is skipped
        ("Europe/Berlin", 2, (10, 31, 0, 0), (10, 31, 0)),
        ("Europe/Berlin", 2, (10, 31, 1, 30), (10, 31, 0)),  # 02:00 comes twice
        ("Pacific/Auckland", 9, (1, 9, 20, 0), (1, 9, 20)),  # Saturday in UTC
    ],
)
def test_the_hour_follows_the_communitys_clocks(zone, hour, now, expected):
    config = CommunitySettings(name=NAME, timezone=zone, report_day="sun", report_hour=hour)
    found = latest_report_hour(config, datetime(2027, *now, tzinfo=UTC))
    assert found == datetime(2027, *expected, tzinfo=UTC)


def send_what_is_due(world):
    queue_due_reports(world.store, world.settings, world.clock())
    world.step()


@pytest.mark.slow
def test_a_bot_that_was_down_at_the_hour_sends_the_report_once_it_is_back(world):
    world.start()
    for number in range(30):
        world.reported(f"Who saw football match {number}?")
    world.step()
    send_what_is_due(world)
    world.clock.advance(days=8)
    for _ in range(2):
        send_what_is_due(world.start())
    [thread] = world.site.modmail(NAME)
    [report] = [each.body for each in thread.messages if "Weekly report for" in each.body]
    assert "Rule to look at first: “Stay on topic”" in report
    assert "football" not in report


def test_forty_rules_with_long_titles_fit_reddits_limits_with_links_intact(world):
    titles = [f"Topic {number} {'[*_*] ' * 60}" for number in range(40)]
    records = Records(world.store, world.embedder, titles)
    sections = {"console": {"public_url": "https://mod.example"}}
    for number in range(1, 7):
        records.add(5, rule=f"C{number}", inverse=True)
    with (
        world.store.write() as session,
        changing_gate(session, NAME, records.settings()) as stored,
    ):
        for number in list(range(1, 41)) * 10:
            cell = Cell(Action.REMOVE, f"C{number}")
            stored.gate.record_audit(cell, defensible=True, ambiguous=True, clear=False, at=NOW)
    whole = to_markdown(records.report(sections=sections))
    queue_due_reports(world.store, records.settings(sections), NOW)
    world.clock.now = NOW
    world.start().step()

    [thread] = world.site.modmail(NAME)
    parts = [message.body for message in thread.messages if message.body in whole]
    assert len(parts) > 1 and max(map(len, parts)) <= MODMAIL_BODY
    assert len(thread.subject) <= MODMAIL_SUBJECT
    assert "\n".join(parts).split() == whole.split()
    link = re.compile(r"\[\\#(\w+)\]\(https://mod\.example/c/\1\)")
    assert sum(len(link.findall(part)) for part in parts) == whole.count("https://") == 15
    assert whole.count("**Removals under") == 40
