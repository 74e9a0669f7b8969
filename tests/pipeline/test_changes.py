"""A change to the rules, or to those kept for people, voids only what it touches."""

from itertools import count

import pytest

from bot.judgement import Hold
from bot.sandbox import ListedRule
from bot.trials.archive import Archive
from tests.support.model_server import Answer
from tests.support.world import EASY_GATE, NAME, RULES, rounds_until_trusted

_AUTHORS = count()


def with_repost_rule(span):
    return [*RULES, ListedRule("No reposts", f"Nothing from the last {span}.", kind="link")]


def insulting_post(world):
    post = world.site.post(NAME, world.wordings.insult(), author=f"poster_{next(_AUTHORS)}")
    world.site.report(post, "Rude")
    return post


def advert(world):
    return world.reported(f"{world.wordings.advice()} Buy now")


def earn_on(world, *makers):
    """Open the gate for each maker's items. Returns them, by maker."""
    world.start(mode="silent")
    made = {maker: [] for maker in makers}

    def decided_round():
        items = {maker: [maker(world) for _ in range(5)] for maker in makers}
        world.step()
        for maker, own in items.items():
            made[maker] += own
            for item in own:
                world.clock.advance(seconds=5)
                world.site.remove(item)
        return [world.decisions(item)[0] for own in items.values() for item in own]

    rounds_until_trusted(decided_round)
    world.step()
    return made.values()


def audits_of(world, items):
    return {len(world.decisions(item)) for item in items}


def insult(world):
    return world.insult()


def test_rewording_a_rule_for_posts_leaves_comments_open(world):
    world.site.set_rules(NAME, with_repost_rule("six months"))
    comments, posts = earn_on(world, insult, insulting_post)
    world.start(mode="enforce").step()

    world.site.set_rules(NAME, with_repost_rule("6 months"))
    world.step()
    later = [world.insult(), insulting_post(world)]
    world.step()

    [shut] = world.events("gate_shut")
    assert "“No reposts”" in shut.reason
    assert any("No reposts" in m.body for t in world.site.modmail(NAME) for m in t.messages)
    assert (audits_of(world, comments), audits_of(world, posts)) == ({1}, {2})
    assert [world.site.item(item).state for item in later] == ["removed", "visible"]


def test_keeping_one_rule_for_people_leaves_the_others_open(world):
    insults, adverts = earn_on(world, insult, advert)

    world.start(mode="enforce", human_only_rules=["No advertising"]).step()
    later = [world.insult(), advert(world)]
    world.step()

    [shut] = world.events("gate_shut")
    assert "kept for people (“No advertising”)" in shut.reason
    assert (audits_of(world, insults), audits_of(world, adverts)) == ({1}, {2})
    assert [world.site.item(item).state for item in later] == ["removed", "visible"]


def test_an_approval_that_cites_a_rule_kept_for_people_never_counts_twice(world):
    world.model.script = lambda asked: Answer(rule="C2", level=1 + 2 * (asked.proposed == "remove"))
    decided, waiting = world.advice(), world.advice()
    world.start(mode="silent").step()
    world.moderate([], [decided])
    world.step()

    world.start(mode="silent", human_only_rules=["No advertising"]).step()
    assert world.decisions(waiting)[-1].holds == [Hold.HUMAN_ONLY]
    world.moderate([], [waiting])
    world.step()
    world.start(mode="silent").step()

    approvals = world.standings()[1]
    assert (approvals.proposals, approvals.dissent.total) == (2, 2)


def test_correcting_a_misspelt_rule_frees_waiting_items_and_counts_them_once(world):
    item = world.insult()
    world.start(human_only_rules=["Politics"]).step()
    world.start().step()
    assert (world.decisions(item)[-1].holds, world.standings()[0].proposals) == ([], 1)


@pytest.mark.parametrize(("tried", "counted"), [(0, 10), (4, 6)])
def test_earlier_cases_count_under_new_rules_unless_a_trial_used_them(world, tried, counted):
    world.start(mode="silent").live_round(10)
    world.step()
    if tried:
        Archive(world.settings, world.store, world.embedder, NAME).recent(tried)

    world.site.set_rules(NAME, [*RULES, ListedRule("No riddles", "Ask plainly.")])
    world.step()

    removals = world.standings()[0]
    assert (removals.proposals, removals.dissent.total, removals.live_blind) == (10, counted, 0)


def test_after_a_change_the_gate_waits_for_fresh_cases(world):
    world.open_gate()
    world.start(mode="silent")
    world.site.set_rules(NAME, [*RULES, ListedRule("No riddles", "Ask plainly.")])
    world.step()
    world.live_round(EASY_GATE["min_live_blind"] - 1)
    world.step()
    assert not world.standings()[0].open
    world.live_round(1)
    world.step()
    assert world.standings()[0].open
