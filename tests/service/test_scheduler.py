import logging
import threading
from datetime import UTC, datetime
from itertools import pairwise
from queue import SimpleQueue

import pytest
from structlog.testing import capture_logs

from bot.errors import RedditAccessError
from bot.service.pulse import WORKER, Pulse, StoppedError
from bot.service.scheduler import Scheduler, report_trigger
from bot.settings import CommunitySettings
from tests.support.process import until

USERS_WORDS = "something that a user wrote"


@pytest.fixture
def scheduled(world, serve):
    """A real schedule, whose duties a test may replace before starting it."""
    world.start(sections={"watch": {"poll_seconds": 0.01}})
    duties, endings = serve(), SimpleQueue()
    scheduler = Scheduler(duties, duties.bot.stop, endings.put)
    yield duties, scheduler, endings
    assert scheduler.stop(grace=30)


def test_a_backlog_starves_no_other_duty_and_one_thread_does_all(scheduled, caplog):
    duties, scheduler, _ = scheduled
    calls = []

    def record(name):
        calls.append((name, threading.current_thread().name))
        return 0  # as a poll does while work remains

    duties.poll, duties.sweep = lambda: record("poll"), lambda: record("sweep")
    with caplog.at_level(logging.DEBUG):
        scheduler.start(lambda: record("begin"), once=False)
        until(lambda: ["sweep", "poll"] in ([a[0], b[0]] for a, b in pairwise(calls[:])))
    assert calls[0][0] == "begin"
    assert {thread for _, thread in calls} == {f"{WORKER}_0"}
    assert [each for each in caplog.records if each.name.startswith("apscheduler")] == []


def test_a_fault_is_logged_once_without_its_message_and_polling_goes_on(world, scheduled, caplog):
    duties, scheduler, _ = scheduled
    step, item = duties.bot.step, world.insult()

    def broken(*_, **__):
        raise ValueError(USERS_WORDS)

    duties.bot.step = broken
    with capture_logs() as logs:
        scheduler.start(lambda: None, once=False)
        until(lambda: duties.keeps_failing)
        assert "ValueError" in world.community().problems["bot"]
        duties.bot.step = step
        until(lambda: world.site.writes("report") and not world.community().problems)
    [error] = [entry for entry in logs if entry["log_level"] == "error"]
    assert "in broken" in error["exception"]
    assert USERS_WORDS not in f"{logs} {caplog.text}"
    assert world.site.writes("report")[0].target == item
    assert not duties.keeps_failing


def test_a_confirmed_refusal_ends_the_schedule(world, scheduled):
    _, scheduler, endings = scheduled
    world.site.revoke_token()
    scheduler.start(lambda: None, once=False)
    assert isinstance(endings.get(timeout=30), RedditAccessError)


@pytest.mark.parametrize(("month", "day", "utc_hour"), [(1, 4, 8), (7, 5, 7)])
def test_the_report_hour_is_the_communitys_own(month, day, utc_hour):
    trigger = report_trigger(CommunitySettings(name="books", timezone="Europe/Berlin"))
    fires = trigger.get_next_fire_time(None, datetime(2027, month, 1, tzinfo=UTC))
    assert fires == datetime(2027, month, day, utc_hour, tzinfo=UTC)


def weekly_reports(world):
    messages = [each.body for thread in world.site.modmail() for each in thread.messages]
    return len(messages) - 1  # the first explains traces


@pytest.mark.parametrize("cause", ["its hour", "a restart", "an outage"])
def test_the_weekly_report_is_sent_once_after(world, serve, polls, cause):
    world.start()
    duties = serve()
    polls(duties, 2)
    assert weekly_reports(world) == 0
    world.clock.advance(days=7)
    if cause == "its hour":
        duties.report_hour()
    elif cause == "a restart":
        duties.lease.release()
        duties = serve()
    else:
        world.site.faults.outage = True
        polls(duties)
        world.site.faults.clear()
    polls(duties, 2)
    assert weekly_reports(world) == 1
    duties.report_hour()
    polls(duties, 2)
    assert weekly_reports(world) == 1


def test_only_the_bots_own_threads_and_its_waits_are_signs_of_life(store):
    now = 0
    pulse = Pulse(patience=600, monotonic=lambda: now)
    pulse.listen_to(store)

    def read():
        with store.read() as session:
            session.connection()

    def use_the_store_in(name):
        thread = threading.Thread(target=read, name=name)
        thread.start()
        thread.join()

    now = 601
    use_the_store_in("console")
    assert pulse.is_stuck
    use_the_store_in(f"{WORKER}_0")
    assert not pulse.is_stuck
    pulse.set()
    pulse.wait(3600)
    now += 4000
    assert not pulse.is_stuck


def test_stopping_never_lets_a_request_jump_the_quota():
    pulse = Pulse(patience=600)
    pulse.set()
    with pytest.raises(StoppedError):
        pulse.sleep_for_quota(300)


def test_writes_go_out_even_if_the_audits_used_up_the_step(world):
    item = world.insult()
    world.start().bot.step(world.clock(), seconds=1e-9)
    assert [write.target for write in world.site.writes("report")] == [item]
