"""Telling a failed audit from a model that is down."""

from tests.support.model_server import Raw

GARBAGE = Raw(200, b"<html>Bad gateway")


def text_of(world, item):
    return world.site.item(item).body


def test_a_stray_failure_holds_up_no_other_item_and_raises_no_alarm(world):
    world.start().step()
    first, *_ = items = [world.insult() for _ in range(4)]
    honest, failures = world.model.script, [GARBAGE]
    world.model.script = lambda asked: (
        failures.pop() if failures and asked.text == text_of(world, first) else honest(asked)
    )
    world.step()
    assert failures == []
    assert sorted(write.target for write in world.site.writes("report")) == items
    assert world.community().problems == {}


def test_an_item_that_always_fails_waits_alone(world):
    world.start().step()
    first, *rest = (world.insult() for _ in range(4))
    honest = world.model.script
    world.model.script = lambda asked: (
        GARBAGE if asked.text == text_of(world, first) else honest(asked)
    )
    world.step()
    assert sorted(write.target for write in world.site.writes("report")) == rest
    assert "model" in world.community().problems


def test_a_model_that_fails_every_call_is_not_asked_about_the_whole_queue(world):
    world.start().step()
    for _ in range(30):
        world.insult()
    world.model.script = lambda asked: GARBAGE
    world.step()
    assert len(world.model.requests) <= world.bot.pipeline.batch_size
    assert "model" in world.community().problems


def test_an_item_that_always_fails_does_not_hold_up_the_history(world):
    honest = world.model.script
    world.model.script = lambda asked: (
        GARBAGE if asked.text == text_of(world, first) else honest(asked)
    )
    first = world.insult()
    decided = world.insult()
    world.site.remove(decided)
    world.start()
    for _ in range(4):
        world.step()
    assert len(world.decisions(decided)) == 1
