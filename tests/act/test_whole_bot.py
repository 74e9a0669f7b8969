"""The actor behind the real watcher and pipeline."""

import pytest

from bot.store.tables import Outcome
from tests.support.world import NAME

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
