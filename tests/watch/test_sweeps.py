"""Decisions made in bulk, for an author or for a branch, say little or nothing of a text."""

import pytest

from bot.store.tables import Community, Discount, Source
from bot.views.figures import Rate
from bot.views.payoff import payoff_of
from tests.support.world import NAME

HASTY, SWEPT = Discount.HASTY, Discount.SWEPT


def remove(world, items, seconds_each, *, polling=False, **removal):
    for item in items:
        world.clock.advance(seconds=seconds_each)
        world.site.remove(item, **removal)
        if polling:
            world.step(seconds=1)
    world.step()


def discounts(world, items):
    return [world.cases(item)[0].verdict_discount for item in items]


def is_precedent(world, item):
    alike = world.reported(world.site.item(item).body)
    world.step()
    return world.cases(item)[0].id in dict(world.decisions(alike)[0].precedents)


def disagreements(world, items):
    return [d for item in items for d in world.decisions(item, Source.MODERATOR) if d.current]


@pytest.mark.parametrize("seconds_each", [0, 15])
def test_clearing_out_a_banned_user_is_no_dissent_and_no_precedent(world, seconds_each):
    world.start(mode="silent").live_round(5, approvals=True)
    items = [world.comment(world.wordings.advice(), author="banned") for _ in range(25)]
    remove(world, items, seconds_each)

    assert discounts(world, items) == [SWEPT] * 25
    assert [standing.dissent.count for standing in world.standings()[:2]] == [0, 0]
    assert [world.decisions(item) for item in items] == [[]] * 25
    assert not is_precedent(world, items[0])


def test_the_start_of_a_sweep_is_taken_back_when_it_proves_to_be_one(world):
    items = [world.advice(author="banned") for _ in range(4)]
    world.start(mode="silent").step()
    remove(world, items[:3], 20, polling=True)
    assert (world.standings()[1].dissent.count, len(disagreements(world, items))) == (3, 3)
    assert is_precedent(world, items[0])
    remove(world, items[3:], 20)

    assert discounts(world, items) == [SWEPT] * 4
    assert (world.standings()[1].dissent.total, disagreements(world, items)) == (0, [])
    assert not is_precedent(world, items[0])


def test_one_authors_removals_over_a_longer_time_are_no_sweep(world):
    items = [world.insult(author="regular") for _ in range(4)]
    world.start(mode="silent").step()
    remove(world, items, 201)
    assert discounts(world, items) == [None] * 4


def test_naming_a_rule_speaks_of_the_text_even_if_it_comes_later(world):
    items = [world.insult(author="banned") for _ in range(4)]
    world.start(mode="silent").step()
    remove(world, items[:1], 20, reason="Be civil")
    remove(world, items[1:], 20)
    assert discounts(world, items) == [None, SWEPT, SWEPT, SWEPT]
    world.site.give_reason(items[1], "Be civil")
    world.step()

    assert discounts(world, items) == [None, None, SWEPT, SWEPT]
    assert (world.standings()[0].dissent.total, is_precedent(world, items[1])) == (2, True)


def test_one_reason_given_to_many_at_once_is_still_a_sweep_but_can_be_disputed(world):
    items = [world.advice(author="banned") for _ in range(5)]
    world.start(mode="silent").step()
    remove(world, items, 0, reason="Be civil")
    assert discounts(world, items) == [None, None, SWEPT, SWEPT, SWEPT]
    assert len(disagreements(world, items)) == 5


def test_a_burst_that_takes_a_branch_is_a_sweep(world):
    branch = [world.insult()]
    for _ in range(2):
        branch.append(world.comment(world.wordings.advice(), parent=branch[-1]))
    world.start(mode="silent").step()
    remove(world, branch, 1)
    assert discounts(world, branch) == [SWEPT] * 3
    assert world.standings()[0].dissent.total == 0


@pytest.mark.parametrize(
    ("seconds_each", "expected"),
    [(0, [None, None, *[HASTY] * 4]), (1, [None, None, *[HASTY] * 4]), (2, [None] * 6)],
)
def test_only_the_first_two_of_a_burst_are_evidence_but_all_are_precedents(
    world, seconds_each, expected
):
    items = [world.insult() for _ in range(6)]
    world.start(mode="silent").step()
    remove(world, items, seconds_each)
    assert discounts(world, items) == expected
    assert world.standings()[0].dissent.total == expected.count(None)
    assert is_precedent(world, items[-1])


def test_moderators_who_work_side_by_side_are_not_hasty(world):
    items = [world.insult() for _ in range(4)]
    world.start(mode="silent").step()
    for item, name in zip(items, ("ann", "bo", "ann", "bo"), strict=True):
        world.site.remove(item, by=name)
    world.step()
    assert discounts(world, items) == [None] * 4


@pytest.mark.parametrize(("keeper", "seconds_each"), [("alice", 0), ("jane-doe", 30)])
def test_what_is_kept_in_bulk_or_under_an_apps_name_counts_against(world, keeper, seconds_each):
    world.start(mode="silent", sections={"gate": {}})
    for _ in range(3):
        harmless, insults = [world.advice(), world.advice()], [world.insult() for _ in range(26)]
        world.step()
        world.clock.advance(seconds=10)
        for item in harmless + insults[18:]:
            world.clock.advance(seconds=seconds_each)
            world.site.approve(item, by=keeper)
        world.moderate(insults[:18])
        world.step()
    assert world.events("gate_opened") == []
    assert "24 of 78" in world.standings()[0].lacks[0]

    world.start(mode="silent", other_bots=[keeper], sections={"gate": {}})
    world.step()
    assert world.standings()[0].lacks[0].startswith("0 of 54")


def test_a_decision_changed_after_it_showed_the_bots_view_raises_no_score(world):
    world.start(mode="silent")
    first = world.insult(author="regular")
    world.step()
    for removed, approved in (([], [first]), ([first], [])):
        world.moderate(removed, approved)
        world.step()
    second = world.insult(author="regular")
    world.step()
    weights = {each.signal: each.weight for each in world.decisions(second)[0].weighings}
    assert (weights.get("author"), weights["precedents"]) == (None, 0)


def test_the_payoff_counts_no_hasty_agreement_and_takes_no_dissent_back(world):
    world.start(mode="silent")
    items = [world.insult() for _ in range(6)]
    world.step()
    remove(world, items[:5], 0)
    for removed, approved in (([], items[5:]), (items[5:], [])):
        world.moderate(removed, approved)
        world.step()
    with world.store.read() as session:
        community = session.get_one(Community, NAME)
        payoff = payoff_of(session, world.bot.settings, community, world.clock())
    assert payoff.take.shut_out.agreed == Rate(2, 3)
