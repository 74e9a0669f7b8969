"""Whose log entries count, and as what."""

from datetime import timedelta

import pytest

from bot.items import Action
from bot.sandbox import BOT, Fault
from bot.store.tables import CaseText, Source
from tests.support.world import EASY_GATE, NAME


def decided_earlier(world, text, days, **removal):
    then = world.clock() - timedelta(days=days)
    item = world.comment(text, created=then - timedelta(hours=1))
    world.site.remove(item, at=then, **removal)
    return item


def test_first_start_takes_the_log_as_precedents_but_not_as_evidence(world):
    first = decided_earlier(world, "Buy now: cheap seeds", 30, reason="No advertising")
    second = decided_earlier(world, "Seeds of every kind at cheap prices, so buy now", 20)
    world.start().step()

    [case] = world.cases(first)
    assert (case.verdict, case.verdict_rule, case.live) == (Action.REMOVE, "C2", False)
    assert world.decisions(first)[0].precedents == []
    assert [id for id, _ in world.decisions(second)[0].precedents] == [case.id]
    removals = world.standings()[0]
    assert (removals.proposals, removals.dissent.total, removals.live_blind) == (2, 0, 0)
    assert world.site.writes("report") == []


def test_only_the_latest_history_is_audited_but_all_is_precedent(world):
    items = [decided_earlier(world, f"Buy now, offer {days}", days) for days in (9, 8, 7)]
    world.start(sections={"gate": EASY_GATE | {"reaudit_cases": 1}}).step()
    assert [len(world.decisions(item)) for item in items] == [0, 0, 1]
    assert len(world.decisions(items[2])[0].precedents) == 2


def test_an_interrupted_backfill_is_finished_and_counted_once(world):
    item = decided_earlier(world, "Buy now, friends", 5)
    world.site.faults.fail(Fault.ERROR_BEFORE, "GET", "/api/info", times=None)
    world.start().step()
    assert world.community().log_read_until is None
    world.site.faults.clear()
    world.step()
    world.step()
    assert len(world.decisions(item)) == world.standings()[0].proposals == 1


@pytest.mark.parametrize("by", ["Anti-Evil Operations", "Flair_Helper", "our_helper", BOT])
def test_admins_and_bots_are_never_the_teams_view(world, by):
    world.start(mode="silent", other_bots=["Our_Helper"]).step()
    item = world.reported("Lovely roses in the front bed")
    world.step()
    world.site.remove(item, by=by)
    later = world.reported("Lovely roses in the back bed")
    world.step()

    assert world.cases(item)[0].verdict is None
    assert world.decisions(later)[0].precedents == []
    assert all(standing.dissent.total == 0 for standing in world.standings())


def test_the_teams_decision_is_a_humans_latest(world):
    world.start(mode="silent").step()
    item = world.insult()
    world.step()
    world.site.remove(item, reason="Be civil")
    world.step()
    assert world.standings()[0].dissent.count == 0
    world.site.approve(item, by="second_mod")
    world.site.admin_remove(item)
    world.step()

    [case] = world.cases(item)
    assert (case.verdict, case.verdict_by, case.verdict_rule) == ("approve", "second_mod", None)
    dissent = world.standings()[0].dissent
    assert (dissent.count, dissent.total) == (1, 1)
    assert [each.proposed for each in world.decisions(item, Source.MODERATOR)] == ["approve"]


def test_a_removal_reason_given_later_names_the_rule(world):
    world.start().step()
    item = world.insult()
    world.site.remove(item)
    world.step()
    world.site.give_reason(item, "Rule 1 - Be civil")
    world.step()
    assert world.cases(item)[0].verdict_rule == "C1"


def test_automoderators_removal_is_audited_but_is_no_evidence(world):
    world.start().step()
    item = world.comment("What a fine hedge")
    world.site.automod_remove(item, "Too short")
    world.step()

    [case], [audit] = world.cases(item), world.decisions(item, Source.AUTOMOD)
    assert (case.verdict, case.automod_reason) == (None, "Too short")
    assert (audit.proposed, audit.level) == (Action.REMOVE, 3)
    assert world.decisions(item) == []
    assert world.standings()[0].proposals == 0


def test_text_edited_after_the_verdict_is_not_taken_as_what_was_judged(world):
    item = world.comment("Kind words", created=world.clock() - timedelta(days=3))
    world.site.approve(item, at=world.clock() - timedelta(days=2))
    world.site.edit(item, "You idiot")
    world.start().step()
    assert world.cases(item) == []


def test_a_verdict_on_text_edited_between_polls_goes_to_the_new_text(world):
    world.start(mode="silent").step()
    item = world.advice()
    world.step()
    world.site.edit(item, "You idiot")
    world.clock.advance(seconds=3)
    world.site.remove(item)
    world.step()
    assert [case.verdict for case in world.cases(item)] == [None, Action.REMOVE]


def test_decisions_made_during_downtime_are_caught_up(world):
    world.start(mode="silent").step()
    item = world.insult()
    world.step()
    world.clock.advance(days=2)
    world.site.remove(item)
    for _ in range(120):
        world.site.add_log_entry("gardening", "editflair")
    world.start(mode="silent").step(days=5)
    assert world.cases(item)[0].verdict is Action.REMOVE


def test_ignoring_reports_is_a_decision_to_keep(world):
    world.start(mode="silent")
    kept = []
    for _ in range(5):
        items = [world.insult() for _ in range(10)]
        kept += items[5:]
        world.step()
        world.moderate(items[:5])
        for item in items[5:]:
            world.clock.advance(seconds=5)
            world.site.ignore_reports(item)
    world.step()
    alike = world.reported(world.site.item(items[-1]).body)
    world.step()

    [case], dissent = world.cases(items[-1]), world.standings()[0].dissent
    assert case.verdict is Action.APPROVE
    assert dissent.count == sum(world.decisions(item)[0].clear for item in kept) > 20
    assert world.decisions(alike)[0].precedents[0][0] == case.id
    assert world.events("gate_opened") == []


def test_ignoring_the_reports_of_what_is_hidden_decides_nothing(world):
    world.start(mode="silent").step()
    before, after, filtered = world.insult(), world.insult(), world.insult()
    world.site.automod_filter(filtered)
    world.step()
    world.site.ignore_reports(before)
    world.moderate([before, after])
    world.step()
    world.site.ignore_reports(after)
    world.site.ignore_reports(filtered)
    world.step()

    verdicts = [world.cases(item)[0].verdict for item in (before, after, filtered)]
    assert verdicts == [Action.REMOVE, Action.REMOVE, None]
    assert world.standings()[0].dissent.count == 0


@pytest.mark.parametrize("by", ["practice_mod", "IAmNotABot", "green-thumb"])
def test_approving_an_edit_of_what_the_bot_removed_is_a_reversal(world, by):
    world.open_gate(mode="enforce", sections={"gate": EASY_GATE | {"max_reversals": 2}})
    removed = [world.insult(), world.insult()]
    world.step()
    for item in removed:
        assert world.events("gate_shut") == []
        world.site.edit(item, f"{world.site.item(item).body} EDIT: why?")
        world.clock.advance(minutes=1)
        world.site.approve(item, by=by)
        world.step()

    assert all(world.decisions(item)[0].reversed_at for item in removed)
    assert "reversed 2" in world.events("gate_shut")[0].reason


def test_a_posts_flair_reaches_the_auditor(world):
    world.site.report(world.site.post(NAME, "Seeds for sale", link_flair="Swap shop"))
    world.start().step()
    assert "Swap shop" in str(world.model.requests[0])


def test_reddits_filter_is_known_of_history_as_of_a_waiting_item(world):
    decided, waiting = world.comment("Buy now: seeds"), world.comment("Buy now: a spade")
    for item in (decided, waiting):
        world.site.spam_filter(item)
    world.site.remove(decided)
    world.start().step()
    with world.store.read() as session:
        texts = [session.get_one(CaseText, world.cases(item)[0].id) for item in (decided, waiting)]
    assert [text.queued_by for text in texts] == ["reddit", "reddit"]
