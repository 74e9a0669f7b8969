"""Trouble in one community, or on one page, costs nothing elsewhere."""

from bot.items import Action
from bot.sandbox import BOT, Fault, ListedRule
from bot.store.rulebooks import editions
from tests.support.world import NAME, RULES

TOO_DEEP = "\n".join(f"{'    ' * depth}* Seeds, level {depth}" for depth in range(20))


def titles(world):
    with world.store.read() as session:
        return [[r.title for r in e.rulebook.community_rules] for e in editions(session, NAME)]


def test_what_a_merged_log_silently_left_out_is_read_later(world):
    world.add_community("bonsai")
    item = world.insult(community="bonsai")
    world.start(communities=[NAME, "bonsai"], mode="silent").step()
    world.site.set_moderator("bonsai", BOT, None)
    world.site.remove(item)
    world.clock.advance(minutes=10)
    world.site.remove(world.insult())
    world.step()
    assert world.cases(item)[0].verdict is None

    world.site.set_moderator("bonsai", BOT, ["all"])
    world.step(hours=1)
    assert world.cases(item)[0].verdict is Action.REMOVE


def test_a_community_that_refuses_everything_does_not_stop_the_rest(world):
    world.add_community("bonsai")
    item = world.insult()
    world.start(communities=[NAME, "bonsai"], mode="silent").step()
    world.site.faults.fail(Fault.FORBIDDEN, "GET", "bonsai", times=None)
    world.site.remove(item)
    world.step()
    assert world.cases(item)[0].verdict is Action.REMOVE
    assert "queue" in world.community("bonsai").problems


def test_a_refused_log_blocks_only_its_own_community(world):
    world.add_community("bonsai")
    world.site.faults.fail(Fault.FORBIDDEN, "GET", "bonsai.*/about/log", times=None)
    item = world.insult()
    world.start(communities=["bonsai", NAME], mode="silent").step()
    assert len(world.decisions(item)) == 1
    assert "mod log of r/bonsai" in world.community("bonsai").problems["log"]


def test_a_linked_page_past_a_limit_is_left_out_and_named(world):
    world.site.set_wiki_page(NAME, "rules", TOO_DEEP)
    world.site.set_sidebar(NAME, f"See the [full rules](/r/{NAME}/wiki/rules).")
    world.start().step()
    assert titles(world) == [["Be civil", "No advertising", "Stay on topic"]]
    assert "rules nests lists" in world.community().problems["rules"]


def test_a_page_that_gave_rules_and_then_cannot_be_read_makes_no_version(world):
    world.site.set_wiki_page(NAME, "rules", "# Rules\n\n## Seed swaps\n\nOnly allowed on Sundays.")
    world.site.set_sidebar(NAME, f"See the [full rules](/r/{NAME}/wiki/rules).")
    world.start().step()
    world.site.set_wiki_page(NAME, "rules", TOO_DEEP)
    world.step(hours=2)
    [only] = titles(world)
    assert "Seed swaps" in only


def test_a_page_that_always_fails_is_not_taken_for_an_outage(world):
    world.add_community("bonsai")
    world.start(communities=[NAME, "bonsai"]).step()
    world.site.faults.fail(Fault.GARBAGE, "GET", "bonsai/api/widgets", times=None)
    item = world.insult(community="bonsai")
    world.start(communities=[NAME, "bonsai"])
    for _ in range(3):
        world.step()
    assert (world.bot.outage, len(world.decisions(item))) == (None, 1)
    assert "rules" in world.community("bonsai").problems

    world.site.faults.clear()
    world.step(minutes=6)
    assert world.community("bonsai").problems == {}


def test_nothing_is_removed_while_a_change_of_the_rules_is_known_but_unread(world):
    world.open_gate(mode="enforce").step()
    world.site.faults.fail(Fault.GARBAGE, "GET", "/about/rules", times=None)
    world.site.set_rules(NAME, [*RULES[1:], ListedRule("Be civil", "Banter is welcome.")])
    world.insult()
    world.step()
    assert world.site.public_writes() == []


def test_a_queued_removal_waits_while_its_own_community_goes_unread(world):
    world.add_community("bonsai")
    world.open_gate(communities=[NAME, "bonsai"], mode="enforce").step()
    item = world.insult()
    world.site.faults.fail(Fault.RATE_LIMIT, "POST", "/api/remove", times=None)
    world.step()
    world.site.faults.clear()

    world.site.faults.fail(Fault.FORBIDDEN, "GET", f"{NAME}.*/about/modqueue", times=None)
    world.step(minutes=5)
    assert world.site.item(item).state == "visible"

    world.site.faults.clear()
    world.step(hours=2)
    assert world.site.item(item).state == "removed"
