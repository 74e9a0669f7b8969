"""Everything that a moderator can change: reviews, drafts, pausing and undoing."""

import re
import threading

import pytest

from bot.sandbox import ListedRule
from tests.support.console import HOME, code, signed_in, words_of
from tests.support.model_server import keywords
from tests.support.world import NAME, RULES

REVIEW = f"{HOME}/review"


def decided(world, *texts):
    items = [world.reported(text) for text in texts]
    world.step()
    for item in items:
        world.site.remove(item)
    world.step()
    return items


def test_review_is_blind_and_offers_only_decided_cases(world):
    world.start()
    decided(world, "You idiot")
    world.advice()
    world.step()
    alice = signed_in(world)

    page = alice.get(REVIEW)

    assert "You idiot" in words_of(page)
    assert not re.search("Would|[Rr]emoved|<mark>|/c/|reddit.com", page.text.partition("<main")[2])
    offered = re.search(r'name="case" value="(\w+)"', page.text)[1]
    assert "Nothing is left" in alice.read(REVIEW, skip=offered)


def test_a_review_names_the_rule_feeds_precedents_and_leaves_the_gate_alone(world):
    world.start()
    [item] = decided(world, "Cheap seeds at my shop today")
    alice, gate = signed_in(world), world.community().gate

    saved = alice.submit(REVIEW, case=code(world, item), verdict="remove:C2")

    assert "Saved: remove, under “No advertising”. You have reviewed 1 case." in words_of(saved)
    [case], [event] = world.cases(item), world.events("reviewed")
    assert (case.review, case.review_rule, case.review_by) == ("remove", "C2", "alice")
    assert (event.by, event.case_id, world.community().gate) == ("alice", case.id, gate)

    alice.submit(REVIEW, case=code(world, item), verdict="either")
    later = world.reported("Cheap seeds at my shop tomorrow")
    world.step()
    assert world.cases(item)[0].review_rule is None
    assert world.decisions(later)[0].precedents == []


@pytest.mark.slow
def test_a_review_must_be_a_choice_and_does_not_replace_a_colleagues(world):
    world.start()
    [item] = decided(world, "You idiot")
    alice, bob, case = signed_in(world), signed_in(world, "bob"), code(world, item)
    for verdict in ("", "ban", "remove:C99", "approve:C1"):
        assert alice.submit(REVIEW, case=case, verdict=verdict).status_code == 400
    alice.submit(REVIEW, case=case, verdict="approve")
    assert bob.submit(REVIEW, case=case, verdict="remove").status_code == 409
    assert world.cases(item)[0].review == "approve"


@pytest.mark.slow
def test_rules_show_their_ambiguity_and_their_changes(world):
    world.start()
    decided(world, "Football one", "Football two", "You idiot")
    alice = signed_in(world)
    assert "2 of 2 could go either way (100%)" in alice.read(f"{HOME}/rules")

    world.site.set_rules(NAME, (ListedRule("Be civil", "Do not mock other people."), *RULES[1:]))
    world.step(hours=2)

    assert "Edited “Be civil”" in alice.read(f"{HOME}/rules")
    assert "<del>insult </del><ins>mock </ins>" in alice.get(f"{HOME}/rules/2").text
    assert alice.get(f"{HOME}/rules/3").status_code == 404


@pytest.mark.slow
def test_a_draft_costs_nothing_until_confirmed_and_shows_progress(world):
    world.start()
    decided(world, "Football one", "Football two")
    alice, calls, release = signed_in(world), len(world.model.requests), threading.Event()
    draft = "## Stay on topic\n\nNo football."
    trial = alice.submit(f"{HOME}/drafts", draft=draft).url.path
    assert "Go ahead? This takes about" in alice.read(trial)
    assert (len(world.model.requests), world.events("draft_tried")) == (calls, [])

    firm = keywords({"football": "C3"})
    world.model.script = lambda asked: release.wait(30) and firm(asked)
    for _ in range(2):
        assert re.search(r"Auditing: \d of 4", words_of(alice.submit(f"{trial}/start")))
    assert "alice is trying a draft" in words_of(alice.submit(f"{HOME}/drafts", draft=draft))
    release.set()

    assert "2 past decisions" in alice.read(trial)
    assert [event.by for event in world.events("draft_tried")] == ["alice"]


@pytest.mark.slow
def test_a_draft_can_be_stopped(world):
    world.start()
    decided(world, "Football one")
    alice, release = signed_in(world), threading.Event()
    trial = alice.submit(f"{HOME}/drafts", draft="## Stay on topic\n\nNo football.").url.path
    alice.read(trial)
    world.model.script = lambda asked: release.wait(30) and keywords()(asked)
    alice.submit(f"{trial}/start")
    alice.submit(f"{trial}/stop")
    release.set()
    assert "It was stopped" in alice.read(trial)


@pytest.mark.slow
def test_a_draft_that_cannot_be_read_is_given_back(world):
    world.start().step()
    answer = signed_in(world).submit(
        f"{HOME}/drafts", draft="## Mine\n<!-- rule C1, covers cats -->"
    )
    assert answer.status_code == 400
    assert "write all, posts or comments" in words_of(answer) and "## Mine" in answer.text


@pytest.mark.slow
def test_pausing_stops_actions_until_resumed(world):
    world.open_gate(mode="enforce")
    alice = signed_in(world)
    assert "It is on, in part" in alice.read(HOME)

    alice.submit(f"{HOME}/pause")
    spared = world.insult()
    world.step()
    assert "Paused by alice" in alice.read(HOME)
    alice.submit(f"{HOME}/resume")
    removed = world.insult()
    world.step()

    assert [world.decisions(item)[0].outcome for item in (spared, removed)] == ["traced", "acted"]
    assert re.search("Resumed alice.*Paused alice", alice.read(f"{HOME}/controls"))


@pytest.mark.slow
def test_undo_asks_before_publishing_and_the_running_bot_carries_it_out(world):
    world.open_gate(mode="enforce")
    plain, filtered = world.insult(), world.comment("A filtered idiot")
    world.site.automod_filter(filtered)
    world.step()
    alice, both = signed_in(world), [code(world, plain), code(world, filtered)]
    assert "publish" not in alice.read(f"{HOME}/undo", case=both[0])
    assert "publish what a filter had hidden" in alice.read(f"{HOME}/undo", case=both)

    assert alice.submit(f"{HOME}/undo", cases=" ".join(both)).status_code == 400
    assert world.events("undo_requested") == []
    answer = alice.submit(f"{HOME}/undo", cases=" ".join(both), publish="on")
    assert "The running bot carries it out" in words_of(answer)
    assert alice.submit(f"{HOME}/undo", cases=both[0]).status_code == 409
    assert world.events("undone") == []
    world.step()

    assert [event.by for event in world.events("undone")] == ["alice", "alice"]
    assert "It is approved, and visible again" in alice.read(f"/c/{both[0]}")


@pytest.mark.slow
def test_the_overview_says_what_is_still_needed_and_when_the_bot_has_stopped(world):
    world.start().step()
    assert "Not yet" in signed_in(world).read(HOME)
    world.open_gate()
    world.clock.advance(hours=1)
    words = signed_in(world).read(HOME)
    assert "Yes, in part" in words and 'mode = "enforce"' in words
    assert "has not read the queue lately" in words
