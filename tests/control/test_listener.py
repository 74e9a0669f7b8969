"""Commands by modmail, through the whole bot."""

import pytest

from bot.act import mail
from bot.control.pausing import pause
from bot.sandbox import BOT
from bot.store.tables import Outcome
from tests.support.control import ask, bots_mail, code, filtered_insult, reply
from tests.support.world import EASY_GATE, NAME

MODMAIL = "/api/mod/conversations"


@pytest.fixture
def enforcing(world):
    world.open_gate(mode="enforce", removal_notice="comment").step()
    return world


def mail_requests(world):
    before = len(world.site.requests)
    world.step()
    return sum(MODMAIL in each.path for each in world.site.requests[before:])


def test_each_command_is_obeyed_and_answered_once(world, monkeypatch):
    world.start().step()
    for verb in ("pause", "resume", "status", "explain", "undo", "help"):
        assert f"`{verb}" in bots_mail(world)[0]
    reply(world, "Pause.")
    reply(world, "pause for thought…")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(mail, "post", lambda *_: 1 / 0)  # a crash between the effect and the answer
        world.step()
    assert world.community().paused_by is None
    world.start()
    [paused, status] = ask(world, "status")
    assert paused.startswith("**Paused.**") and "**paused** by practice\\_mod" in status
    assert "shadow mode, so it still takes no action" in ask(world, "resume")[0]
    world.start().step()
    assert [len(world.events(kind)) for kind in ("paused", "resumed")] == [1, 1]
    assert len(bots_mail(world)) == 4


def test_only_this_communitys_present_moderators_are_obeyed(world):
    world.add_community("bonsai")
    for community, name in (("bonsai", "neighbour"), (NAME, "leaver"), (NAME, "HelperBot")):
        world.site.set_moderator(community, name)
    world.site.set_moderator(NAME, "mail_only", ["mail"])
    theirs = world.insult(community="bonsai")
    world.start(communities=(NAME, "bonsai")).step()
    for name in ("neighbour", "leaver", "HelperBot", BOT, "stranger"):
        reply(world, "pause", by=name)
    world.site.set_moderator(NAME, "leaver", None)
    world.step()
    assert not world.events("paused")
    for verb in ("explain", "undo"):
        assert "no such item" in ask(world, f"{verb} {code(world, theirs)}")[0]
    assert "needs the permission" in ask(world, "undo 2h", by="mail_only")[0]
    ask(world, "pause", by="mail_only")
    assert [world.community(name).paused_by for name in (NAME, "bonsai")] == ["mail_only", None]


def test_explain_quotes_nobody_and_keeps_a_blind_case_hidden(world):
    item = world.insult()
    world.start(sections={"gate": EASY_GATE | {"blind_share_shut": 1}}).step()
    [hidden] = ask(world, f"explain {code(world, item)}")
    assert "blind case" in hidden and "civil" not in hidden and "remove" not in hidden
    world.site.remove(item)
    [shown] = ask(world, f"explain {item}")
    assert "Rule: Be civil" in shown and "idiot" not in shown and "compared" not in shown


def test_listening_costs_one_request_and_none_in_silent_mode(world):
    world.add_community("bonsai")
    world.start(communities=(NAME, "bonsai")).step()
    world.step()
    assert mail_requests(world) == 1
    assert mail_requests(world.start(communities=(NAME, "bonsai"), mode="silent")) == 0


@pytest.mark.slow
def test_a_resume_that_waited_does_not_lift_a_later_pause(world):
    world.start().step()
    reply(world, "resume")
    world.clock.advance(hours=1)
    with world.store.write() as session:
        assert pause(session, NAME, by="someone", now=world.clock())
        assert not pause(session, NAME, by="another", now=world.clock())
    world.step()
    assert world.community().paused_by == "someone" and "Still paused" in bots_mail(world)[-1]


@pytest.mark.slow
def test_a_pause_stops_a_backlog_midway(enforcing):
    world = enforcing
    items = [world.insult() for _ in range(5)]

    def object_at_once(_):
        reply(world, "pause")
        world.clock.advance(seconds=6)

    world.site.faults.after("POST", "/api/remove", object_at_once)
    world.step()
    assert len(world.site.writes("remove")) == 1
    assert [world.decisions(item)[-1].outcome for item in items].count(Outcome.TRACED) == 4


@pytest.mark.slow
def test_unread_modmail_holds_actions_back_but_not_traces(enforcing):
    world = enforcing
    world.site.faults.fail("5xx_before", "GET", MODMAIL, times=None)
    insult, advice = world.insult(), world.advice()
    world.step()
    assert world.site.item(insult).state == "visible" and world.site.item(advice).mod_reports
    world.site.faults.clear()
    world.step()
    assert world.site.item(insult).state == "removed"

    world.site.set_moderator(NAME, BOT, ["posts", "access", "wiki"])
    insult = world.insult()
    world.step()
    assert world.decisions(insult)[-1].outcome is Outcome.TRACED
    assert "could not hear a `pause`" in world.community().problems["commands"]
    assert mail_requests(world) == 1
    world.site.set_moderator(NAME, BOT)
    insult = world.insult()
    world.step()
    assert world.site.item(insult).state == "removed"


@pytest.mark.slow
def test_undo_reports_what_happened_and_publishes_only_when_confirmed(enforcing):
    world = enforcing
    plain, edited, ranged = world.insult(), world.insult(), world.insult()
    hidden = filtered_insult(world)
    world.step()
    world.step()
    [answer] = ask(world, f"Undo {code(world, plain)}.")
    assert "Undone: 1 of 1" in answer and "notice was retracted" in answer
    assert "undone already" in ask(world, f"undo {plain}")[0]

    world.site.edit(edited, "Something worse")
    reply(world, f"undo {code(world, edited)}")
    world.step()
    [answer] = ask(world, "thanks")
    assert "Undone: 0 of 1" in answer and "edited since" in answer

    reply(world, "undo 2h")
    question, early = ask(world, "publish")
    assert "a filter had hidden" in question and "no question" in early
    world.site.set_moderator(NAME, "colleague")
    assert "no question" in ask(world, "publish", by="colleague")[0]
    ask(world, "confirm")
    assert [world.site.item(each).state for each in (ranged, hidden)] == ["approved", "removed"]

    ask(world, f"undo {code(world, hidden)}")
    assert "reply `publish`" in ask(world, "confirm")[0]
    world.step(hours=2)
    assert "no question" in ask(world, "publish")[0]
    ask(world, f"undo {code(world, hidden)}")
    assert "Undone: 1 of 1" in ask(world, "Publish")[0]
    assert world.site.item(hidden).state == "approved"
