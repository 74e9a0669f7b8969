"""The actor behind the real watcher and pipeline."""

import pytest

from bot.sandbox import ListedRule
from bot.store.tables import Outcome
from tests.support.world import EASY_GATE, NAME, RULES

pytestmark = pytest.mark.slow


def test_a_day_of_enforcing(world):
    world.open_gate(mode="enforce", removal_notice="comment", max_actions_per_hour=2)
    raced, plain, capped = world.insult(), world.insult(), world.insult()
    world.site.faults.before("POST", "/api/remove", lambda _: world.site.approve(raced))
    world.step()
    world.step()
    world.step(days=1)
    states = [world.site.item(name).state for name in (raced, plain, capped)]
    assert states == ["approved", "removed", "visible"]
    assert [write.target for write in world.site.writes("removal_message")] == [plain]
    assert world.site.item(plain).reason_title == "Be civil"
    assert world.decisions(capped)[-1].outcome is Outcome.TRACED
    (thread,) = world.site.modmail(NAME)
    _, alert, digest = (message.body for message in thread.messages)
    assert "limit of 2" in alert
    assert "2 removed" in digest and "put back" in digest


def test_an_approved_comment_edited_into_abuse_is_judged_afresh(world):
    world.open_gate(mode="enforce")
    item = world.advice()
    world.step()
    world.site.approve(item)
    world.step()
    world.site.edit(item, "You are an idiot after all")
    world.site.report(item)
    world.step()
    world.step()
    assert world.site.item(item).state == "removed"
    assert [each.outcome for each in world.decisions(item)] == [Outcome.TRACED, Outcome.ACTED]


def test_openings_and_a_change_of_rules_make_few_messages_that_name_what_changed(world):
    world.start(sections={"gate": EASY_GATE | {"blind_share_shut": 1, "blind_share_open": 1}})
    for _ in range(5):
        adverts = [world.reported(f"{world.wordings.advice()} Buy now.") for _ in range(4)]
        world.live_round(approvals=True)
        world.moderate(adverts)
    world.step()
    (thread,) = world.site.modmail(NAME)
    assert len(thread.messages) == 2  # the welcome, and the first opening
    world.step(days=1)
    assert len(thread.messages) == 3
    assert len(world.events("gate_opened")) >= 3
    assert "Approvals across the community" in "".join(m.body for m in thread.messages)

    world.site.set_rules(NAME, (ListedRule("Be civil", "Be kind to everyone."), *RULES[1:]))
    world.step()
    (shutting,) = (message.body for message in thread.messages[3:])
    assert shutting.count("**Shut:**") == 1
    assert "“Be civil”" in shutting
    assert "No advertising" not in shutting
