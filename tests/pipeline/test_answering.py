"""The evidence belongs to the model that really answers, and a failed answer is none."""

import pytest
from sqlmodel import select

from bot.judgement import Doubt
from bot.sandbox import ListedRule
from bot.store.tables import Decision, ModelCall, Source
from tests.support.model_server import Answer, ScriptedModel, error
from tests.support.world import EASY_GATE, NAME, RULES

CHANGES = pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"logprobs": False}, "the model no longer said how sure it is"),
        ({"name": "cheaper"}, "“cheaper” answered in place of “scripted”"),
    ],
    ids=["probabilities", "name"],
)


def judged(world, count):
    items = [world.insult() for _ in range(count)]
    world.step()
    return items


def states(world, items):
    return {world.site.item(item).state for item in items}


def problem(world):
    return world.community().problems.get("answers", "")


@CHANGES
def test_another_model_is_not_acted_on_and_takes_over_at_its_fifth_audit(world, change, words):
    world.open_gate(mode="enforce")
    before = world.standings()[0]
    vars(world.model).update(change)

    strays = judged(world, 4)
    assert states(world, strays) == {"visible"}
    assert {tuple(world.decisions(item)[0].doubts) for item in strays} == {(Doubt.OTHER_MODEL,)}
    assert f"In 4 of the latest audits {words}" in problem(world)
    assert (world.standings()[0].open, world.standings()[0].proposals) == (True, before.proposals)

    world.model.requests.clear()
    assert states(world, strays + judged(world, 1)) == {"visible"}
    [shut] = world.events("gate_shut")
    assert words in shut.reason
    after = world.standings()[0]
    assert (after.open, after.live_blind, problem(world)) == (False, 0, "")
    assert after.proposals == before.proposals + 5
    # Every earlier case went to the new model. Its own four replies were not paid for again.
    audited = {asked.text for asked in world.model.requests if asked.proposed == "remove"}
    assert len(audited) == world.earned_on + 1


@CHANGES
def test_strays_that_are_not_in_a_row_leave_the_gate_open(world, change, words):
    world.open_gate(mode="enforce")
    for _ in range(2):
        vars(world.model).update(change)
        assert states(world, judged(world, 3)) == {"visible"}
        vars(world.model).update(logprobs=True, name=None)
        assert states(world, judged(world, 1)) == {"removed"}
    assert (world.events("gate_shut"), words in problem(world)) == ([], True)
    judged(world, 20)
    assert problem(world) == ""


def test_one_stray_reply_to_a_wave_of_copies_counts_once(world):
    world.open_gate(mode="enforce")
    text, honest = world.wordings.insult(), world.model.script
    names = ["cheaper", "cheaper"]  # for one proposal and one audit

    def strays_once(asked):
        world.model.name = names.pop() if names else None
        return honest(asked)

    world.model.script = strays_once
    copies = [world.reported(text) for _ in range(12)]
    world.step()
    assert 1 <= sum(Doubt.OTHER_MODEL in world.decisions(each)[0].doubts for each in copies) <= 2
    assert (world.events("gate_shut"), world.standings()[0].open) == ([], True)


@pytest.mark.parametrize(("name", "state"), [(None, "removed"), ("cheaper", "visible")])
def test_at_a_new_address_only_the_same_model_keeps_the_gate(world, name, state):
    world.open_gate(mode="enforce")
    with ScriptedModel(world.model.script) as world.model:
        world.model.name = name
        assert states(world, judged(world.start(mode="enforce"), 1)) == {state}
        assert len(world.events("gate_shut")) == bool(name)
        # The new address is now the usual one, so a stray there is only a stray.
        world.model.name = "third"
        judged(world, 1)
        assert (len(world.events("gate_shut")), "“third”" in problem(world)) == (bool(name), True)


def test_a_probe_answered_by_another_model_does_not_count(world):
    judged(world.start(), 1)
    honest = world.model.script

    def another_takes_the_probes(asked):
        world.model.name = "cheaper" if asked.proposed == "approve" else None
        return honest(asked)

    world.model.script = another_takes_the_probes
    [item] = judged(world, 1)
    assert (world.decisions(item)[0].clear, world.decisions(item)[0].probe_failed) == (True, None)
    assert (world.standings()[0].probes.total, "“cheaper”" in problem(world)) == (1, True)


def test_replies_that_name_no_model_are_reused_until_the_model_changes(world):
    items = judged(world.start(), 3)
    with world.store.write() as session:  # as the first release left it
        for call in session.exec(select(ModelCall)):
            new = ("model", "gave_probabilities")
            call.reply = {key: value for key, value in call.reply.items() if key not in new}
        community = session.merge(world.community())
        community.answering, community.basis = {}, {"auditor": community.basis["auditor"]}
    world.model.requests.clear()
    world.start().step()
    assert [[each.clear for each in world.decisions(item)] for item in items] == [[True, True]] * 3
    assert (world.model.requests, problem(world)) == ([], "")

    judged(world, 1)
    world.model.name = "cheaper"
    judged(world, 5)
    assert {world.site.item(item).body for item in items} <= {a.text for a in world.model.requests}


def test_a_stored_reply_of_the_old_model_is_not_served_under_earlier_rules(world):
    [item] = judged(world.start(), 1)
    world.site.set_rules(NAME, [*RULES[:2], ListedRule("Stay on topic", "Plants only.")])
    world.step()
    world.model.name = "cheaper"
    judged(world, 5)
    world.model.requests.clear()
    world.site.set_rules(NAME, RULES)
    world.step()
    assert world.site.item(item).body in {asked.text for asked in world.model.requests}
    assert (world.decisions(item)[-1].clear, problem(world)) == (True, "")


@pytest.mark.parametrize(
    "cut_off",
    [Answer(finish_reason="length"), error(400, "max_tokens or model output limit was reached")],
    ids=["in the reply", "as an error"],
)
def test_cut_off_replies_are_reported_and_audited_again_under_a_higher_limit(world, cut_off):
    def restart(limit):
        model = world.model.settings(concurrency=4, max_output_tokens=limit)
        sections = {"model": model, "gate": EASY_GATE | {"reaudit_cases": 3}}
        return world.start(mode="silent", sections=sections)

    [whole] = judged(restart(400), 1)
    honest = world.model.script
    world.model.script = lambda asked: (
        cut_off if asked.body["max_completion_tokens"] < 800 else honest(asked)
    )
    filtered = world.comment(world.wordings.insult())
    world.site.automod_filter(filtered)
    items = [filtered, *world.live_round(8)]
    world.moderate([whole, filtered])
    restart(400).step()
    assert "the reply was cut off" in problem(world)
    assert "model.max_output_tokens" in problem(world)
    assert world.standings()[0].proposals == 1

    restart(800).step()
    assert [[each.clear for each in world.decisions(item)] for item in items] == [[False, True]] * 9
    assert [each.clear for each in world.decisions(filtered, Source.AUTOMOD)] == [False, True]
    removals = world.standings()[0]
    assert (removals.proposals, removals.di.rate, removals.dissent.total) == (10, 1, 10)
    assert (len(world.decisions(whole)), problem(world)) == (1, "")


def test_a_model_that_keeps_breaking_the_schema_is_reported(world):
    world.model.script = lambda asked: "Certainly!"
    judged(world.start(), 2)
    assert problem(world) == ""
    judged(world, 1)
    assert "In 3 of the latest audits the reply did not follow the schema" in problem(world)
    with world.store.read() as session:
        assert set(session.exec(select(Decision.epoch))) == {None}
