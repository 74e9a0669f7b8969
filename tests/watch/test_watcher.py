"""Rules and access, as the running bot keeps them."""

import pytest

from bot.errors import RedditAccessError
from bot.sandbox import Fault, ListedRule
from bot.store.rulebooks import editions
from tests.support.model_server import keywords
from tests.support.world import NAME, RULES

SIDEBAR = """
# Rules

1. **Be civil.** Talk about plants, not people.
2. **No advertising.** That includes your own shop.

# Giant pumpkin league

| Grower | Kilos |
|---|---|
| North plot | {kilos} |
"""


def versions(world):
    with world.store.read() as session:
        return editions(session, NAME)


def test_an_exception_in_the_wiki_is_put_before_the_auditor_and_can_be_cited(world):
    page = "# Rules\n\n## Seed swaps\n\nOffers to swap seeds are allowed on Sundays."
    world.site.set_wiki_page(NAME, "rules", page)
    world.site.set_sidebar(NAME, f"See the [full rules](/r/{NAME}/wiki/rules).")
    world.start().step()
    [rule] = [r for r in versions(world)[-1].rulebook.rules if "on Sundays" in r.text]
    world.model.script = keywords({}, {"swap": rule.id})
    item = world.reported("Will swap beans for peas")
    world.step()

    assert "allowed on Sundays" in world.model.requests[-1].prompt
    assert world.decisions(item)[0].citation == rule.id


def test_a_score_table_changes_neither_the_rulebook_nor_the_gate(world):
    world.site.set_sidebar(NAME, SIDEBAR.format(kilos=100))
    world.open_gate().step()
    for kilos in (140, 215):
        world.site.set_sidebar(NAME, SIDEBAR.format(kilos=kilos), by="score_bot")
        world.site.requests.clear()
        world.step(minutes=6)
        assert any(each.path.endswith("/about/rules") for each in world.site.requests)
    assert len(versions(world)) == 1
    assert world.events("gate_shut") == []


def test_a_failed_fetch_makes_no_version(world):
    world.site.set_sidebar(NAME, SIDEBAR.format(kilos=1))
    world.start().step()
    for fault in (Fault.ERROR_BEFORE, Fault.GARBAGE, Fault.FORBIDDEN):
        world.site.faults.fail(fault, "GET", "/about$", times=None)
        world.step(hours=2)
        world.site.faults.clear()
    world.step(hours=2)
    assert len(versions(world)) == 1
    assert world.community().problems == {}


def test_a_rule_change_shuts_the_gate_before_the_next_action(world):
    world.open_gate(mode="enforce").step()
    world.site.set_rules(NAME, [*RULES[1:], ListedRule("Be civil", "Banter is welcome.")])
    item = world.insult()
    world.step()

    assert [each.version for each in versions(world)] == [1, 2]
    assert versions(world)[-1].rulebook.by_id["C1"].text == "Banter is welcome."
    assert "the rules" in world.events("gate_shut")[0].reason
    assert world.decisions(item)[0].rulebook_version == 2
    assert world.site.public_writes() == []


def test_a_community_that_a_merged_queue_would_omit_is_named(world):
    world.add_community("bonsai", bot_permissions=["mail"])
    item = world.insult()
    world.start(communities=[NAME, "bonsai"]).step()

    assert '"posts" permission in r/bonsai' in world.community("bonsai").problems["access"]
    assert world.community("bonsai").last_item_at is None
    assert world.community().last_item_at == world.cases(item)[0].arrived_at


def test_with_no_community_to_watch_the_bot_stops_and_says_why(world):
    world.add_community("bonsai", bot_permissions=None)
    with pytest.raises(RedditAccessError, match="not a moderator of r/bonsai"):
        world.start(communities=["bonsai"]).step()
