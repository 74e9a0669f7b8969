import subprocess
import sys
from datetime import timedelta

import pytest

from bot.act.undo import find_undoable, request_undo
from bot.errors import ModgateError
from bot.items import Action
from bot.store.tables import Event, Outcome


def undo(desk, publish=False, **which):
    with desk.store.write() as session:
        found = find_undoable(session, "books", **which)
        for action in found:
            request_undo(session, desk.settings, action, by="a_mod", now=desk.now, publish=publish)
    return [action.item_id for action in found]


def test_undo_works_while_paused_retracts_the_notice_and_is_final(desk):
    desk.restart(removal_notice="comment")
    name = desk.reported()
    desk.settle(2)
    desk.change(paused_by="a_mod")
    assert undo(desk, case_id=1) == [name]
    assert undo(desk) == []
    desk.settle(2)
    thing = desk.site.item(name)
    assert (thing.state, thing.replies[0].state) == ("approved", "deleted")
    assert desk.decision(name).reversed_at is not None
    assert [(e.kind, e.by) for e in desk.all(Event)] == [
        ("removed", "modgate"),
        ("undone", "a_mod"),
    ]

    desk.change(paused_by=None)
    desk.site.edit(name, "Something worse")
    desk.site.report(name)
    desk.audit(name)
    desk.settle(1)
    assert desk.decision(name).outcome is Outcome.TRACED


@pytest.mark.slow
def test_a_notice_by_modmail_is_followed_up_where_the_author_sees_it(desk):
    desk.restart(removal_notice="modmail")
    desk.reported()
    desk.settle(2)
    undo(desk)
    desk.settle(1)
    (thread,) = [each for each in desk.site.modmail() if each.participant == "writer"]
    assert "restored your comment" in thread.messages[1].body
    assert not thread.messages[1].internal


def test_an_undo_before_the_notice_cancels_it(desk):
    desk.restart(removal_notice="comment")
    desk.reported()
    desk.act()
    undo(desk)
    desk.settle(2)
    assert desk.written() == ["remove", "approve"]


@pytest.mark.slow
def test_a_range_takes_only_what_is_in_it_and_untouched(desk):
    desk.reported()
    desk.settle(1)
    since = desk.now + timedelta(seconds=1)
    wanted, logged, unlogged, edited = (desk.reported() for _ in range(4))
    desk.settle(1)
    desk.site.remove(logged, spam=True)
    desk.settle(1)
    assert undo(desk, since=since, until=desk.now) == [wanted, unlogged, edited]
    desk.site.remove(unlogged)
    desk.site.edit(edited, "Something worse")
    desk.act()
    desk.settle(1)
    assert [write.target for write in desk.site.writes("approve")] == [wanted]
    (message,) = desk.mail()
    assert message.count("Not undone") == 2


@pytest.mark.slow
def test_two_undos_shut_the_gate(desk):
    desk.reported()
    desk.reported()
    desk.settle(2)
    undo(desk)
    later = desk.reported()
    desk.settle(2)
    assert "gate_shut" in desk.events()
    assert desk.decision(later).outcome is Outcome.TRACED


def test_publishing_what_a_filter_hid_must_be_confirmed(desk):
    name = desk.reported(filtered=True)
    desk.settle(2)
    with pytest.raises(ModgateError, match="filter had hidden"):
        undo(desk)
    undo(desk, publish=True)
    desk.settle(1)
    assert desk.site.item(name).state == "approved"


@pytest.mark.slow
def test_undoing_an_approval_requeues_it_or_hides_it_again(desk):
    desk.restart(allow_publishing_filtered=True)
    seen = desk.reported(proposed=Action.APPROVE)
    hidden = desk.reported(proposed=Action.APPROVE, filtered=True)
    desk.settle(2)
    undo(desk)
    desk.settle(2)
    assert [thing.name for thing in desk.site.queue("books")] == [seen]
    assert desk.site.item(hidden).state == "removed"
    assert any(f"{hidden[3:]}): Hidden again" in message for message in desk.mail())


def test_silent_mode_refuses_an_undo(desk):
    desk.reported()
    desk.act()
    desk.restart(mode="silent")
    with pytest.raises(ModgateError, match="silent mode"):
        undo(desk)


@pytest.mark.slow
def test_queueing_does_not_load_praw():
    code = "import sys, bot.act.undo, bot.act.mail; sys.exit('praw' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize("channel", ["comment", pytest.param("modmail", marks=pytest.mark.slow)])
def test_a_moderators_own_approval_retracts_the_notice_once(desk, channel):
    desk.restart(removal_notice=channel)
    restored, removed_again = desk.reported(), desk.reported(author="other")
    desk.settle(2)
    before = len(desk.site.public_writes())
    desk.site.approve(restored)
    desk.site.approve(removed_again)
    desk.site.remove(removed_again)
    desk.settle(1)
    desk.restart()
    desk.settle(1)
    assert len(desk.site.public_writes()) == before + 1
    if channel == "comment":
        notices = [desk.site.item(name).replies[0] for name in (restored, removed_again)]
        assert [notice.state == "deleted" for notice in notices] == [True, False]
    else:
        (thread,) = [each for each in desk.site.modmail() if each.participant == "writer"]
        assert "restored your comment" in thread.messages[1].body


@pytest.mark.parametrize("hide", ["admin_remove", "automod_filter"])
def test_an_undo_does_not_publish_what_was_hidden_just_before_the_removal(desk, hide):
    name = desk.reported()
    desk.site.faults.before("POST", "/api/remove", lambda _: getattr(desk.site, hide)(name))
    desk.act()
    undo(desk)  # asked before the log has shown it
    desk.settle(2)
    assert desk.site.item(name).state == "removed"
    assert "undo_failed" in desk.events()


def test_an_undo_leaves_a_removal_to_which_a_moderator_gave_a_reason(desk):
    name = desk.reported()
    desk.settle(2)
    desk.site.give_reason(name, "No spam")
    desk.poll()
    assert undo(desk) == []
