"""Each item is evidence once, and only what moderators decided unaided vouches for the bot."""

from sqlmodel import delete, select

from bot.sandbox import ListedRule
from bot.store.tables import CaseText, Decision, Job, Source
from tests.support.world import EASY_GATE, NAME, RULES

ALL_BLIND = {"gate": EASY_GATE | {"blind_share_shut": 1, "blind_share_open": 1}}


def edit(world, item, text):
    world.clock.advance(minutes=5)
    world.site.edit(item, text)
    world.step()


def test_an_item_that_is_edited_again_and_again_is_one_proposal(world):
    item = world.insult()
    world.start(mode="silent").step()
    for minute in range(3):
        edit(world, item, f"Minute {minute}: the referee is an idiot")
    world.site.remove(item)
    world.step()
    removals = world.standings()[0]
    assert (removals.proposals, removals.dissent.total) == (1, 1)


def test_text_that_was_replaced_before_anyone_judged_it_is_not_audited_again(world):
    item = world.insult()
    world.start(mode="silent").step()
    edit(world, item, "Still an idiot")
    world.site.set_rules(NAME, [*RULES, ListedRule("No riddles", "Ask plainly.")])
    world.step()
    assert [each.rulebook_version for each in world.decisions(item)] == [1, 1, 2]
    assert world.standings()[0].proposals == 1


def test_dissent_stands_when_moderators_come_round_after_the_bots_view_was_shown(world):
    item = world.insult()
    world.start(mode="silent").step()
    world.site.approve(item)
    world.step()
    world.site.remove(item)
    world.step()
    dissent = world.standings()[0].dissent
    assert (dissent.count, dissent.total) == (1, 1)


def test_moderators_who_turn_against_the_bot_count_as_dissent(world):
    item = world.insult()
    world.start(mode="silent").step()
    world.site.remove(item)
    world.step()
    world.site.approve(item)
    world.step()
    dissent = world.standings()[0].dissent
    assert (dissent.count, dissent.total) == (1, 1)


def test_an_audit_of_automoderator_does_not_give_a_blind_case_away(world):
    item = world.comment("You idiot")
    world.start(sections=ALL_BLIND).step()
    # Filtered between the reading of the queue and that of the log.
    world.site.faults.before("GET", "/about/log", lambda *_: world.site.automod_filter(item))
    world.step()
    assert world.decisions(item, Source.AUTOMOD) and not world.decisions(item)
    world.step()
    with world.store.read() as session:
        assert session.exec(select(Decision)).all() == []


def test_looser_settings_open_a_cohort_without_waiting_for_another_case(world):
    strict = {"gate": EASY_GATE | {"min_live_blind": 1000}}
    world.start(mode="silent", sections=strict)
    for _ in range(4):
        world.live_round()
    world.step()
    world.start().step()
    assert world.events("gate_opened")

    world.start(sections=strict).step()
    assert "The settings now ask for more" in world.events("gate_shut")[0].reason


def test_a_job_whose_text_is_gone_leaves_the_line(world):
    world.insult()
    world.start().bot.step(world.clock(), may_judge=False)
    with world.store.write() as session:
        session.exec(delete(CaseText))
    world.bot.pipeline.work([NAME], world.clock())
    with world.store.read() as session:
        assert session.exec(select(Job)).all() == []
