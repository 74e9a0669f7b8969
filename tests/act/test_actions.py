from datetime import timedelta

import pytest

from bot.items import Action
from bot.sandbox import BOT
from bot.store.tables import Community, Outcome
from tests.support.desk import CIVIL


@pytest.mark.parametrize("channel", ["comment", "modmail"])
def test_a_removal_gets_the_teams_reason_and_a_notice_once_the_log_confirms(desk, channel):
    desk.restart(removal_notice=channel)
    name = desk.reported()
    desk.act()
    assert desk.written() == ["remove"]
    assert desk.decision(name).outcome is Outcome.ACTED
    desk.settle(2)
    assert desk.written() == ["remove", "removal_reason", "removal_message"]
    assert desk.site.item(name).reason_title == "Rule 1: Be civil"
    notice = desk.site.writes("removal_message")[0].text
    assert notice.startswith(CIVIL)
    assert "A bot removed this comment" in notice
    assert "(https://www.reddit.com/message/compose?to=%2Fr%2Fbooks&" in notice
    assert desk.events() == ["removed"]
    assert len(desk.all(Community)[0].gate["actions"]) == 1
    assert desk.unfinished() == []


BRAKES = {
    "shadow mode": lambda desk, _: desk.restart(mode="shadow"),
    "paused": lambda desk, _: desk.change(paused_by="someone"),
    "changed after": lambda desk, _: desk.change(epoch=1, voided={"comment": 1}),
    "not yet earned": lambda desk, _: desk.change(gate=None),
    "not listed": lambda desk, _: desk.restart(enforce_rules=("No spam",)),
    "keeps this rule": lambda desk, _: desk.restart(human_only_rules=("be civil",)),
    "exempt": lambda desk, _: desk.restart(exempt_users=("u/Writer",)),
    "a moderator wrote": lambda desk, _: desk.change(moderators=["writer"]),
    "self-harm": lambda desk, name: desk.site.report(name, "They sound suicidal"),
    "limit of 0": lambda desk, _: desk.restart(max_actions_per_day=0),
    "already decided": lambda desk, name: (desk.site.approve(name), desk.site.report(name)),
}


@pytest.mark.parametrize("reason", BRAKES)
def test_a_brake_applied_after_planning_leaves_a_trace_instead(desk, reason):
    name = desk.reported()
    desk.actor.plan(desk.now)
    BRAKES[reason](desk, name)
    desk.actor.send(desk.now)
    assert desk.written() == ["report"]
    assert desk.decision(name).outcome is Outcome.TRACED
    assert reason in desk.decision(name).outcome_reason


@pytest.mark.parametrize(
    ("opt_in", "item"),
    [
        ("allow_approvals", {"proposed": Action.APPROVE}),
        ("allow_publishing_filtered", {"proposed": Action.APPROVE, "filtered": True}),
        ("allow_precedent_auditor", {"auditor": "precedents"}),
    ],
)
def test_each_opt_in_is_needed_and_enough(desk, opt_in, item):
    for allowed, outcome in ((False, Outcome.TRACED), (True, Outcome.ACTED)):
        desk.restart(**{opt_in: allowed}, enforce_rules=("Be civil",))
        name = desk.reported(**item)
        desk.act()
        assert desk.decision(name).outcome is outcome


MEANWHILE = {
    "approved": lambda site, name: site.approve(name),
    "spam": lambda site, name: site.remove(name, spam=True),
    "admins": lambda site, name: site.admin_remove(name),
    "deleted": lambda site, name: site.delete(name),
    "edited": lambda site, name: site.edit(name, "Sorry about that"),
    "reports ignored": lambda site, name: site.ignore_reports(name),
}


@pytest.mark.parametrize("change", MEANWHILE)
def test_the_bot_stands_down_if_the_item_changed_during_the_audit(desk, change):
    names = desk.reported(), desk.reported(would_act=False)
    for name in names:
        MEANWHILE[change](desk.site, name)
    desk.act()
    assert desk.written() == []
    assert {desk.decision(name).outcome for name in names} == {Outcome.NOTHING}


def test_an_approval_from_before_an_edit_does_not_protect_the_new_text(desk):
    name = desk.reported(outcome=Outcome.NOTHING)
    desk.site.approve(name)
    desk.now += timedelta(minutes=5)
    desk.site.edit(name, "Something worse")
    desk.site.report(name)
    desk.audit(name)
    desk.act()
    desk.settle(2)
    assert desk.site.item(name).state == "removed"
    assert desk.events() == ["removed"]


@pytest.mark.parametrize(
    ("proposed", "change", "state", "written"),
    [
        (Action.REMOVE, "approved", "approved", ["remove", "approve"]),
        (Action.REMOVE, "spam", "spam", ["remove", "spam"]),
        (Action.APPROVE, "spam", "spam", ["approve", "spam"]),
        (Action.APPROVE, "admins", "removed", ["approve", "remove"]),
        (Action.APPROVE, "approved", "approved", ["approve"]),
    ],
)
def test_a_decision_made_just_before_the_write_is_put_back(desk, proposed, change, state, written):
    desk.restart(removal_notice="comment")
    name = desk.reported(proposed=proposed)
    desk.site.faults.before(
        "POST", f"/api/{proposed}", lambda _: MEANWHILE[change](desk.site, name)
    )
    desk.settle(3)
    assert desk.site.item(name).state == state
    assert desk.written() == written
    assert desk.events().count("restored") == len(written) - 1


def test_nothing_is_put_back_over_a_later_decision(desk):
    name = desk.reported()
    desk.site.faults.before("POST", "/api/remove", lambda _: desk.site.approve(name))
    desk.act()
    desk.poll()
    desk.site.remove(name, by="another_mod")
    desk.act()
    assert desk.written() == ["remove"]


@pytest.mark.slow
def test_a_moderator_who_beats_the_restoring_wins_too(desk):
    name = desk.reported()
    desk.site.faults.before("POST", "/api/remove", lambda _: desk.site.approve(name))
    desk.site.faults.before("POST", "/api/approve", lambda _: desk.site.remove(name, spam=True))
    desk.settle(4)
    assert desk.site.item(name).state == "spam"


def test_a_reversal_logged_before_the_confirmation_counts(desk):
    name = desk.reported()
    desk.site.faults.fail("5xx_after", "POST", "/api/remove")
    desk.site.faults.after("POST", "/api/remove", lambda _: desk.site.approve(name))
    desk.settle(4)
    decision = desk.decision(name)
    assert (decision.outcome, desk.written()) == (Outcome.ACTED, ["remove"])
    assert desk.all(Community)[0].gate["reversed"] == [decision.id]


def test_a_report_that_requeued_an_approved_item_is_cleared(desk):
    name = desk.reported(would_act=False)
    desk.site.faults.before("POST", "/api/report", lambda _: desk.site.approve(name))
    desk.settle(2)
    assert desk.site.queue("books") == []


def test_other_peoples_reports_are_never_cleared(desk):
    name = desk.reported(would_act=False)
    desk.site.faults.before("POST", "/api/report", lambda _: desk.site.approve(name))
    desk.act()
    desk.site.report(name, "Still rude")
    desk.settle(2)
    assert list(desk.site.item(name).mod_reports) == [BOT]


def test_a_removal_that_reddit_ignored_is_not_claimed(desk):
    name = desk.reported()
    desk.site.faults.before("POST", "/api/remove", lambda _: desk.site.delete(name))
    desk.settle(2, seconds=900)
    assert desk.decision(name).outcome is Outcome.NOTHING


@pytest.mark.slow
def test_a_stored_log_that_is_hours_behind_still_gets_the_last_word(desk):
    name = desk.reported()
    desk.site.faults.before("POST", "/api/remove", lambda _: desk.site.approve(name))
    desk.act()
    desk.now += timedelta(hours=3)
    desk.act()
    desk.settle(1)
    assert desk.written() == ["remove", "approve"]


@pytest.mark.slow
def test_a_flood_trips_the_cap_and_sends_one_alert(desk):
    desk.restart(max_actions_per_hour=3)
    for _ in range(2):
        for _ in range(8):
            desk.reported()
        desk.settle(1, seconds=3700)
    assert (desk.written().count("remove"), desk.written().count("report")) == (6, 10)
    (alert,) = desk.mail()
    assert "limit of 3 automatic actions an hour" in alert


@pytest.mark.parametrize(
    ("by", "written"), [("practice_mod", "report"), ("AutoModerator", "approve")]
)
def test_an_approval_never_clears_a_moderators_own_report(desk, by, written):
    name = desk.reported(proposed=Action.APPROVE)
    desk.site.report(name, "Let us talk about this one", by=by)
    desk.act()
    assert desk.written() == [written]
