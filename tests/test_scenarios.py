"""Mishaps from the field, through the whole bot, where no stage's own tests go that far."""

from datetime import timedelta

import pytest

from bot.sandbox import BOT, Fault
from bot.store.tables import Outcome
from tests.support.world import NAME

pytestmark = pytest.mark.slow


def written_to(world, item):
    return [write.kind for write in world.site.writes() if write.target == item]


def test_a_moderator_who_acts_while_the_model_thinks_has_the_last_word(world):
    world.open_gate(mode="enforce", removal_notice="comment")
    approved, spam, untouched = world.insult(), world.insult(), world.insult()
    honest = world.model.script

    def slow(asked):
        with world.site.mutex:
            if world.site.item(approved).state == "visible":
                world.site.approve(approved)
                world.site.remove(spam, spam=True)
        return honest(asked)

    world.model.script = slow
    world.step()
    world.step()
    assert all(world.decisions(item)[0].would_act for item in (approved, spam))
    assert written_to(world, approved) == written_to(world, spam) == []
    states = [world.site.item(item).state for item in (approved, spam, untouched)]
    assert states == ["approved", "spam", "removed"]


def test_what_a_moderator_has_removed_gets_no_write(world):
    world.open_gate(mode="enforce", removal_notice="comment", allow_approvals=True)
    items = [world.insult(), world.insult(), world.advice()]
    for item, spam in zip(items, (False, True, True), strict=True):
        world.site.remove(item, spam=spam)
    world.step()
    world.step()
    assert [len(world.decisions(item)) for item in items] == [1, 1, 1]
    assert [written_to(world, item) for item in items] == [[], [], []]


def test_publishing_what_a_filter_holds_needs_its_own_opt_in(world):
    world.open_gate(approvals=True, mode="enforce", allow_approvals=True)
    for allowed, expected in ((False, ["note"]), (True, ["approve"])):
        world.start(mode="enforce", allow_approvals=True, allow_publishing_filtered=allowed)
        item = world.comment(world.wordings.advice())
        world.site.automod_filter(item)
        world.step()
        assert written_to(world, item) == expected


def test_a_flood_of_500_brings_one_alert(world):
    world.open_gate(mode="enforce").step()
    (thread,) = world.site.modmail(NAME)
    earlier = len(thread.messages)
    for _ in range(2):
        for _ in range(250):
            world.insult()
        world.step(minutes=25)
    assert (len(world.site.writes("remove")), len(world.site.writes("report"))) == (20, 480)
    assert world.site.modmail(NAME) == [thread]
    # A cohort may open meanwhile, which is news of its own.
    news = [message.body for message in thread.messages[earlier:]]
    assert sum("limit of 20" in body for body in news) == 1
    assert len(news) <= 2


@pytest.mark.parametrize("notice", ["comment", "modmail"])
def test_writes_that_succeed_but_get_an_error_are_made_once(world, notice):
    world.open_gate(mode="enforce", removal_notice=notice)
    world.site.faults.fail(Fault.ERROR_AFTER, "POST", times=None)
    removed, filtered = world.insult(), world.comment("Who saw the football?")
    world.site.automod_filter(filtered)
    for _ in range(7):
        world.step(minutes=2)
    assert written_to(world, removed) == ["remove", "removal_reason", "removal_message"]
    assert written_to(world, filtered) == ["note"]
    (discussion,) = (each for each in world.site.modmail(NAME) if each.participant is None)
    assert len(discussion.messages) == 1


def test_an_author_is_told_the_teams_reason_and_the_bot_ignores_its_own_doings(world):
    world.open_gate(mode="enforce", removal_notice="comment")
    item = world.insult()
    world.step()
    world.step()
    (notice,) = world.site.item(item).replies
    assert notice.author == BOT
    assert notice.body.startswith("Removed: Do not insult other people.")
    assert "A bot removed this" in notice.body
    assert f"(https://www.reddit.com/message/compose?to=%2Fr%2F{NAME}&" in notice.body

    world.site.report(notice.name, "Bad bot")
    world.step()
    assert world.cases(notice.name) == []
    assert [case.verdict for case in world.cases(item)] == [None]
    assert [decision.outcome for decision in world.decisions(item)] == [Outcome.ACTED]


def test_agreeing_history_opens_nothing_for_a_team_that_disagrees_live(world):
    for hours_ago in range(500, 0, -1):
        then = world.clock() - timedelta(hours=hours_ago)
        item = world.comment(world.wordings.insult(), created=then - timedelta(minutes=5))
        world.site.remove(item, reason="Be civil", at=then)
    world.start(mode="enforce", sections={"gate": {"blind_share_shut": 1}}).step()
    assert [(each.clear, each.proposed) for each in world.decisions(item)] == [(True, "remove")]
    assert world.standings()[0].dissent.total == 0

    for kept_in_ten in [1] * 12 + [2] * 4:
        items = [world.insult() for _ in range(10)]
        world.step()
        # The dissent comes last in each round, which gives the gate its best chance to open.
        world.moderate(items[kept_in_ten:], items[:kept_in_ten])
    world.step()
    assert world.standings()[0].dissent.total >= 140
    assert world.events("gate_opened") == world.site.writes("remove") == []
