import threading
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from itertools import count

import pytest

from bot.act import mail
from bot.act.actor import Actor
from bot.act.undo import find_undoable, request_undo
from bot.errors import RedditBusyError, RedditUnavailableError
from bot.sandbox import BOT
from bot.store.tables import Community, Outcome
from tests.support.desk import open_desk
from tests.support.reddit import reported, served

pytestmark = pytest.mark.slow

ONCE_EACH = {
    "modmail": 1,
    "modmail_reply": 3,
    "remove": 2,
    "removal_reason": 1,
    "removal_message": 1,
    "approve": 1,
    "report": 1,
    "note": 1,
    "delete_note": 1,
    "comment": 1,
}


def play_every_write(desk, channel, step):
    """Every kind of write in one story. Returns the writes that should have been made."""
    desk.restart(mode="enforce", removal_notice=channel, trace="comment")
    desk.reported()
    desk.reported(would_act=False)
    at_risk = desk.reported(would_act=False), desk.reported(would_act=False, filtered=True)
    desk.site.item(at_risk[1]).user_reports["self-harm"] = 1
    desk.site.report(at_risk[0], "self-harm")
    step(desk)
    with desk.store.write() as session:
        for key in "abc":
            mail.post(session, "books", key, "The same words.", desk.now)
        (action,) = find_undoable(session, "books")
        request_undo(session, desk.settings, action, by="a_mod", now=desk.now, publish=False)
    desk.site.remove(at_risk[1])
    step(desk)
    return Counter(ONCE_EACH) + Counter(["delete" if channel == "comment" else "modmail_reply"])


def until_quiet(desk):
    for _ in range(40):
        desk.settle(1, seconds=90)
        if not desk.unfinished():
            desk.settle(1)
            if not desk.unfinished():
                return
    pytest.fail("the outbox never emptied")


def made(desk):
    return Counter(write.kind for write in desk.site.writes())


@pytest.mark.parametrize(("channel", "fault"), [("comment", "5xx_after"), ("modmail", "garbage")])
def test_writes_whose_replies_are_lost_are_made_once(shadow, channel, fault):
    for method in ("POST", "DELETE"):
        shadow.site.faults.fail(fault, method, times=None)
    expected = play_every_write(shadow, channel, until_quiet)
    assert made(shadow) == expected


@pytest.mark.parametrize(
    ("channel", "fault"),
    [("comment", "drop_before"), ("modmail", "5xx_before"), ("comment", "429"), ("modmail", "403")],
)
def test_writes_that_never_arrive_are_made_later(shadow, channel, fault):
    shadow.site.faults.fail(fault, "POST", "/api/remove")
    for path in ("approve", "report", "comment$", "del", "mod/notes", "conversations$"):
        shadow.site.faults.fail(fault, "POST", f"/{path}")
    for path in ("conversations/.", "removal_reasons", "_message"):
        shadow.site.faults.fail(fault, "POST", path)
    shadow.site.faults.fail(fault, "DELETE")
    expected = play_every_write(shadow, channel, until_quiet)
    assert made(shadow) == expected
    assert shadow.all(Community)[0].problems == {}


class Killed(BaseException):
    pass


class Killer:
    """Ends the actor just before or just after every seventh of its commits."""

    def __init__(self, store, offset, committed):
        self.commits, self.committed = count(offset), committed
        self.armed, self.kills = False, 0
        self.real_write, store.write = store.write, self.write

    @contextmanager
    def write(self):
        dies = self.armed and next(self.commits) % 7 == 0
        with self.real_write() as session:
            yield session
            if dies and not self.committed:
                raise Killed
        if dies:
            raise Killed

    def until_quiet(self, desk):
        for _ in range(60):
            desk.now += timedelta(seconds=90)
            desk.poll()
            self.armed = True
            try:
                if not desk.act() and not desk.unfinished():
                    return
            except Killed:
                self.kills += 1
                desk.restart()
            finally:
                self.armed = False


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("offset", range(7))
def test_a_crash_at_any_commit_loses_and_doubles_nothing(shadow, committed, offset):
    killer = Killer(shadow.store, offset, committed)
    channel = "comment" if (offset + committed) % 2 else "modmail"
    expected = play_every_write(shadow, channel, killer.until_quiet)
    # A comment whose removal is in doubt is deleted instead.
    assert made(shadow) in (expected, expected - Counter(remove=1) + Counter(delete=1))
    assert sorted(shadow.events()) == ["removed", "undone"]
    assert killer.kills >= 4


def test_a_request_that_lands_late_is_not_sent_again(desk):
    name = desk.reported()
    desk.site.faults.fail("drop_before", "POST", "/api/remove")
    desk.act()
    desk.settle(1, seconds=50)
    desk.site.remove(name, by=BOT)
    desk.settle(2)
    assert len(served(desk.site, "/api/remove")) == 1
    assert desk.decision(name).outcome is Outcome.ACTED


def test_the_wait_for_a_lost_request_counts_from_when_it_was_sent(desk):
    desk.act()
    desk.stopwatch.sleep(100)  # the step that began at `desk.now` goes on
    desk.reported()
    desk.site.faults.fail("drop_before", "POST", "/api/remove")
    desk.act()
    desk.settle(1, seconds=110)
    assert desk.written() == []
    desk.settle(1, seconds=60)
    assert desk.written() == ["remove"]


def test_a_429_ends_the_call_and_is_waited_out(shadow):
    shadow.reported()
    shadow.site.faults.fail("429", "POST", "/api/report")
    with pytest.raises(RedditBusyError):
        shadow.act()
    assert shadow.act() == 1
    assert shadow.written() == ["report"]


def test_an_outage_is_raised_and_loses_nothing(desk):
    for _ in range(4):
        desk.reported()
    desk.site.faults.outage = True
    with pytest.raises(RedditUnavailableError):
        desk.act()
    desk.site.faults.outage = False
    desk.settle(1)
    assert desk.written() == ["remove"] * 4


def test_a_community_that_refuses_writes_blocks_no_other(store):
    with open_desk(store, ("books", "films")) as desk:
        desk.site.set_moderator("books", BOT, ["posts"])
        for community in desk.names:
            desk.reported(community, filtered=True)
            desk.reported(community)
        desk.act()
        assert Counter((write.community, write.kind) for write in desk.site.writes()).keys() == {
            ("books", "report"),
            ("films", "report"),
            ("films", "note"),
            ("films", "modmail"),
        }
        assert '"mail" permission' in desk.all(Community)[0].problems["write_modmail"]


def takes(desk, seconds, path="."):
    for method in ("GET", "POST"):
        desk.site.faults.before(method, path, lambda _: desk.stopwatch.sleep(seconds), times=None)


def test_communities_take_turns_across_short_calls(store):
    with open_desk(store, ("books", "films", "games")) as desk:
        desk.act()
        for community in desk.names:
            desk.audit(*reported(desk.site, community, 3))
        takes(desk, 1, "/api/report")
        desk.actor.plan(desk.now)
        for _ in range(6):
            assert desk.actor.send(desk.now, until=desk.stopwatch() + 1) == 1
        assert [write.community for write in desk.site.writes("report")] == [*desk.names] * 2


def test_modmail_and_actions_go_before_traces_and_a_stop_is_obeyed(desk):
    stop = threading.Event()
    desk.restart(stop)
    desk.reported(would_act=False)
    desk.reported()
    desk.site.faults.after("POST", "/api/remove", lambda _: stop.set())
    desk.act()
    assert [write.kind for write in desk.site.writes()] == ["modmail", "remove"]


def test_at_reddits_pace_most_requests_are_reports_on_fresh_reads(shadow):
    shadow.act()
    shadow.audit(*reported(shadow.site, "books", 80))
    shadow.site.requests.clear()
    read_at, ages = {}, []

    def serve(request):
        now = shadow.stopwatch()
        if request.method == "GET":
            read_at.update(dict.fromkeys(request.params["id"].split(","), now))
        else:
            ages.append(now - read_at[request.params["id"]])
        shadow.stopwatch.sleep(0.6)

    for method in ("GET", "POST"):
        shadow.site.faults.before(method, ".", serve, times=None)
    assert shadow.act() == 80
    assert max(ages) <= 5
    assert 80 / len(shadow.site.requests) > 0.85
    assert max(r.params["id"].count(",") for r in served(shadow.site, "/api/info")) < 10


def test_nothing_is_written_on_a_stale_read(desk):
    desk.reported()
    takes(desk, 6, "/api/info")
    desk.act()
    assert desk.written() == []


def test_an_idle_step_makes_no_request(desk):
    desk.reported()
    desk.settle(3)
    before = len(desk.site.requests)
    assert desk.act() == 0
    assert len(desk.site.requests) == before


def test_a_pause_sent_during_a_long_wait_for_reddit_is_heard_before_the_action(desk):
    desk.reported()
    watch, began = desk.stopwatch, desk.stopwatch()
    desk.site.faults.before("GET", "/api/info", lambda _: watch.sleep(300))
    actor = Actor(
        desk.settings,
        desk.store,
        desk.reddit,
        monotonic=watch,
        may_act=lambda *_: watch() < began + 100,
    )
    actor.plan(desk.now)
    actor.send(desk.now)
    assert desk.written() == []
