"""Items with links, through the whole bot."""

import pytest

from bot.store.tables import Outcome
from tests.support.world import NAME, ROUND, rounds_until_trusted

pytestmark = pytest.mark.slow

LINK = " https://example.com/more"
ENFORCE = {"mode": "enforce", "allow_approvals": True}


def earn_with_links(world, **options):
    """Moderators remove linked insults and approve linked advice, until the gate opens."""
    world.start(mode="silent", **options)

    def decided_round():
        insults = [world.reported(world.wordings.insult() + LINK) for _ in range(ROUND)]
        advice = [world.reported(world.wordings.advice() + LINK) for _ in range(ROUND)]
        world.step()
        world.moderate(insults, advice)
        return [world.decisions(item)[0] for item in insults]

    rounds_until_trusted(decided_round)
    world.step()


def fate(world, text):
    """The state of a new reported comment after a step, and the bot's reason."""
    item = world.reported(text)
    world.step()
    return world.site.item(item).state, world.decisions(item)[-1].outcome_reason


def test_a_link_is_removed_only_on_a_record_of_its_own_and_never_approved(world):
    world.open_gate(approvals=True, **ENFORCE)
    assert fate(world, world.wordings.insult())[0] == "removed"
    state, why = fate(world, world.wordings.insult() + LINK)
    assert (state, "record of their own" in why) == ("visible", True)

    earn_with_links(world)
    world.start(**ENFORCE)
    assert fate(world, world.wordings.insult() + LINK)[0] == "removed"
    assert fate(world, world.wordings.advice())[0] == "approved"
    for text, held_for in (
        (world.wordings.advice() + LINK, "a link"),
        (world.wordings.insult() + " https://i.redd.it/abc.png", "media"),
    ):
        state, why = fate(world, text)
        assert (state, held_for in why) == ("visible", True)

    world.start(**ENFORCE, link_removals=False)
    state, why = fate(world, world.wordings.insult() + LINK)
    assert (state, "a link" in why) == ("visible", True)
    assert fate(world, world.wordings.insult())[0] == "removed"


def test_turning_link_removals_off_stops_one_that_was_already_planned(world):
    earn_with_links(world)
    bot = world.start(**ENFORCE).bot
    world.step()
    item = world.reported(world.wordings.insult() + LINK)
    bot.watcher.poll(world.clock())
    bot.pipeline.work([NAME], world.clock())
    bot.actor.plan(world.clock())
    world.start(**ENFORCE, link_removals=False).step()
    (decision,) = world.decisions(item)
    assert (decision.would_act, decision.outcome) == (True, Outcome.TRACED)
    assert world.site.item(item).state == "visible"
