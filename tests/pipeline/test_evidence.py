"""What reaches the gate, and what is kept from people's sight."""

from sqlmodel import select

from bot.judgement import Doubt, Hold
from bot.sandbox import BOT
from bot.store.tables import Decision, Job, Outcome
from tests.support.model_server import Answer, agrees_with_everything
from tests.support.world import EASY_GATE

ALL_BLIND = {"gate": EASY_GATE | {"blind_share_shut": 1, "blind_share_open": 1}}


def visible(world):
    with world.store.read() as session:
        return session.exec(select(Decision)).all()


def test_a_blind_proposal_is_hidden_until_a_moderator_decides(world):
    item = world.insult()
    world.start(sections=ALL_BLIND).step()
    assert (visible(world), world.site.item(item).mod_reports) == ([], {})

    world.site.remove(item)
    world.step()
    [decision] = visible(world)
    assert (decision.dissent, world.standings()[0].live_blind) == (False, 1)


def test_a_verdict_after_a_trace_is_not_evidence(world):
    item = world.insult()
    world.start().step()
    world.site.remove(item)
    world.step()
    assert BOT in world.site.item(item).reporters
    assert world.standings()[0].dissent.total == 0


def test_silent_mode_writes_nothing_at_all(world):
    world.open_gate(mode="silent")
    world.insult()
    world.step(days=8)
    assert world.site.writes() == []


def test_shadow_mode_writes_nothing_public_even_with_the_gate_open(world):
    world.open_gate(approvals=True, allow_approvals=True, removal_notice="comment")
    items = [world.insult(), world.advice(), world.comment("Buy now, idiot")]
    world.site.automod_filter(items[-1])
    world.step()
    assert world.decisions(items[0])[0].would_act
    assert [world.decisions(item)[0].outcome for item in items] == [Outcome.TRACED] * 3
    assert world.site.public_writes() == []


def test_enforce_removes_what_is_clear_but_never_a_blind_or_unclear_item(world):
    world.open_gate(mode="enforce")
    clear, unclear = world.insult(), world.reported("Did anyone see the football?")
    world.step()
    world.start(mode="enforce", sections=ALL_BLIND)
    blind = world.insult()
    world.step()
    states = [world.site.item(item).state for item in (clear, unclear, blind)]
    assert states == ["removed", "visible", "visible"]


def test_two_reversals_shut_the_gate(world):
    world.open_gate(mode="enforce", sections={"gate": EASY_GATE | {"max_reversals": 2}})
    removed = [world.insult(), world.insult()]
    world.step()
    for item in removed:
        world.site.approve(item)
    later = world.insult()
    world.step()
    assert "reversed 2" in world.events("gate_shut")[0].reason
    assert world.site.item(later).state == "visible"


def test_an_auditor_that_calls_everything_clear_opens_nothing(world):
    world.model.script = agrees_with_everything
    world.start(mode="silent")
    for size in (10, 40):
        world.live_round(size)
    world.step()

    removals = world.standings()[0]
    assert (removals.di.rate, removals.dissent.count, removals.probes.rate) == (1, 0, 1)
    assert (removals.dissent.total, world.events("gate_opened")) == (50, [])


def test_a_new_model_shuts_the_gate_and_needs_new_live_cases(world):
    world.open_gate()
    model = world.model.settings(name="another", concurrency=4)
    world.start(sections={"model": model}).step()
    removals = world.standings()[0]
    assert "the model" in world.events("gate_shut")[0].reason
    assert (removals.dissent.total, removals.live_blind, removals.open) == (
        world.earned_on,
        0,
        False,
    )


def test_a_human_only_rule_is_held_and_left_out_of_the_figures(world):
    item = world.insult()
    world.start(human_only_rules=["be civil"]).step()
    assert world.decisions(item)[0].holds == [Hold.HUMAN_ONLY]
    assert world.standings()[0].proposals == 0


def test_a_misspelt_human_only_rule_holds_everything_and_is_named(world):
    item = world.insult()
    world.start(human_only_rules=["Politics"]).step()
    assert world.decisions(item)[0].holds == [Hold.HUMAN_ONLY]
    assert "“Politics”" in world.community().problems["human_only"]


def test_a_refusal_sends_the_item_to_a_person(world):
    world.open_gate(mode="enforce")
    world.model.script = lambda asked: Answer(refusal=True)
    item = world.insult()
    world.step()
    assert world.decisions(item)[0].doubts == [Doubt.NO_ANSWER]
    assert world.site.public_writes() == []


def test_with_the_model_down_nothing_is_guessed_and_nothing_is_lost(world):
    world.start().step()
    world.model.down = True
    item = world.insult()
    world.step()
    assert (world.decisions(item), "model" in world.community().problems) == ([], True)

    world.model.down = False
    world.step()
    assert (len(world.decisions(item)), world.community().problems) == (1, {})
    with world.store.read() as session:
        assert session.exec(select(Job)).all() == []


def test_a_spent_budget_falls_back_to_a_trace_that_is_no_evidence(world):
    world.open_gate(mode="enforce").step()
    proposals = world.standings()[0].proposals
    priced = world.model.settings(input_price=1, output_price=1, daily_spend_cap=0)
    world.start(mode="enforce", sections={"model": priced})
    item = world.insult()
    world.step()

    [decision] = world.decisions(item)
    assert (decision.auditor, decision.outcome) == ("precedents", Outcome.TRACED)
    assert (world.standings()[0].proposals, world.site.public_writes()) == (proposals, [])
    assert "spend" in world.community().problems


def test_text_that_databases_refuse_is_still_judged(world):
    item = world.reported("You idiot \0 \ud83d")
    world.start().step()
    world.step()
    assert [decision.citation for decision in world.decisions(item)] == ["C1"]
