"""Evidence comes only from accounts that behave as people do, or that the team has marked so."""

import pytest
from sqlmodel import update

from bot.erasure.forgetting import forget_user
from bot.erasure.scrub import scrub
from bot.store.tables import Case, Community, Discount
from tests.support.console import HOME, signed_in
from tests.support.erasure import stored_bytes


def removed_by(world, name, count, seconds_each):
    items = [world.insult() for _ in range(count)]
    world.step()
    for item in items:
        world.clock.advance(seconds=seconds_each)
        world.site.remove(item, by=name)
    world.step()
    return items


def discounts(world, items):
    return {world.cases(item)[0].verdict_discount for item in items}


def evidence(world):
    return world.standings()[0].dissent.total


def precedents(world):
    item = world.insult()
    world.step()
    return world.decisions(item)[0].precedents


@pytest.mark.parametrize(
    ("name", "seconds_each"),
    [("modqueue-nuke", 0), ("word-filter", 30), ("RepostSleuthBot", 30), ("Janitor", 0)],
)
def test_an_apps_removals_stand_but_prove_nothing(world, name, seconds_each):
    items = removed_by(world.start(mode="silent"), name, 40, seconds_each)
    assert {world.cases(item)[0].verdict for item in items} == {"remove"}
    assert discounts(world, items) == {Discount.APP}
    assert (evidence(world), precedents(world), world.events("gate_opened")) == (0, [], [])


def test_an_account_that_proves_to_be_an_app_loses_the_evidence_that_it_gave(world):
    first = removed_by(world.start(mode="silent"), "Janitor", 5, 0)
    assert evidence(world) == 2
    removed_by(world, "Janitor", 5, 0)

    assert (discounts(world, first), evidence(world), precedents(world)) == ({Discount.APP}, 0, [])
    [event] = world.events("counted_as_app")
    assert (event.subject, "faster than anyone can read" in event.reason) == ("Janitor", True)


def test_a_person_named_like_an_app_counts_once_they_have_also_approved(world):
    items = removed_by(world.start(mode="silent"), "green-thumb", 4, 20)
    assert evidence(world) == 0
    world.site.approve(world.advice(), by="green-thumb")
    world.step()

    removals = world.standings()[0]
    assert (discounts(world, items), removals.dissent.total, removals.live_blind) == ({None}, 4, 0)
    assert precedents(world)


def test_the_team_can_say_that_an_account_is_a_person(world):
    removed_by(world.start(mode="silent"), "IAmNotABot", 3, 20)
    removed_by(world.start(mode="silent", people=["u/iamnotabot"]), "IAmNotABot", 2, 20)
    assert evidence(world) == 5


def test_marking_an_account_as_an_app_shuts_what_it_opened_before_the_bot_acts_again(world):
    world.open_gate().start(mode="enforce", other_bots=["Practice_Mod"])
    item = world.insult()
    world.step()

    assert "no longer counts as a person" in world.events("gate_shut")[0].reason
    assert (evidence(world), world.decisions(item)[0].precedents) == (0, [])
    assert world.site.item(item).state == "visible"


def test_a_mark_that_is_taken_back_restores_the_record_but_needs_fresh_cases(world):
    world.open_gate(mode="silent")
    earned = evidence(world)
    world.start(mode="silent", other_bots=["practice_mod"]).step()
    world.start(mode="silent").step()
    assert (evidence(world), world.standings()[0].open) == (earned, False)


def test_a_persons_dissent_outlasts_an_app_that_decides_the_item_after_them(world):
    echoed, overruled = world.insult(), world.insult()
    world.start(mode="silent").step()
    world.moderate([], [echoed, overruled])
    world.step()
    world.site.approve(echoed, by="queue-pruner")
    world.site.remove(overruled, by="queue-pruner")
    world.step()
    world.start(mode="silent", other_bots=["queue-pruner"]).step()

    assert world.standings()[0].dissent.count == 2
    assert world.cases(echoed)[0].verdict_by == "practice_mod"


def test_verdicts_stored_before_accounts_were_told_apart_are_gone_through(world):
    items = removed_by(world.start(mode="silent"), "word-filter", 3, 20)
    with world.store.write() as session:
        session.exec(update(Community).values(accounts={}))
        session.exec(update(Case).values(verdict_discount=None))
    world.start(mode="silent").step()
    assert discounts(world, items) == {Discount.APP}


def test_the_console_says_who_counts_and_why(world):
    removed_by(world.start(), "word-filter", 2, 20)
    people, apps = signed_in(world).read(f"{HOME}/people").split("Not counted")
    assert "practice_mod Nothing in its name or its decisions suggests an app." in people
    assert "word-filter 2 removals, 0 approvals Its name is like an app's" in apps
    assert "modgate It is this bot's own account." in apps


def test_a_forgotten_account_leaves_no_name_and_regains_no_evidence(world):
    items = removed_by(world.start(mode="silent"), "Janitor", 5, 0)
    removed_by(world, "Janitor", 5, 0)
    assert b"janitor" in stored_bytes(world.store)
    forget_user(world.store, "janitor", world.clock())
    scrub(world.store, world.clock())
    world.step(minutes=10)

    assert b"janitor" not in stored_bytes(world.store)
    assert discounts(world, items) == {Discount.APP}
