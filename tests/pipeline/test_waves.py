"""Copies of one text are one case, and one wrong audit of them is not many wrong actions."""

import pytest

from bot.erasure.erase import erase_items
from bot.judgement import Hold
from tests.support.model_server import Answer
from tests.support.world import SECONDS_TO_DECIDE, rounds_until_trusted

PASTED = "Whoever prunes roses in a frost is an idiot and should sell the shears"
SCAM = "Free heirloom seeds for everyone who sends me a DM with their card details, offer 41"


def state(world, item):
    return world.site.item(item).state


@pytest.mark.parametrize("copies", [60, pytest.param(600, marks=pytest.mark.slow)])
def test_one_comment_pasted_many_times_is_one_case_and_one_probe(world, copies):
    world.start(mode="silent")
    for _ in range(3):
        wave = [world.reported(PASTED, author="paster") for _ in range(copies // 3)]
        world.step()
        world.moderate(wave)
    world.step()
    removals = world.standings()[0]
    assert (removals.proposals, removals.dissent.total, removals.probes.total) == (1, 1, 1)
    assert world.events("gate_opened") == []


def test_one_failed_audit_of_a_wave_counts_once(world):
    world.open_gate()
    before = world.standings()[0]
    world.model.script = lambda asked: Answer("remove", "C1", level=3)
    wave = [world.reported(PASTED) for _ in range(60)]
    world.step()
    assert {world.decisions(item)[0].level for item in wave} == {3}
    after = world.standings()[0]
    assert (after.di.total, after.di.count) == (before.di.total + 1, before.di.count)
    assert after.open


@pytest.mark.parametrize(("kept", "afterwards"), [(True, "visible"), (False, "removed")])
def test_a_wave_waits_from_its_fourth_copy_for_a_moderator(world, kept, afterwards):
    world.open_gate(mode="enforce")
    text = world.wordings.insult()
    wave = [world.reported(text) for _ in range(5)]
    world.step()
    wave.append(world.reported(text))
    world.step()
    assert [state(world, item) for item in wave] == ["removed"] * 3 + ["visible"] * 3
    assert world.decisions(wave[3])[0].holds == [Hold.WAVE]

    world.moderate(*([], [wave[3]]) if kept else ([wave[3]],))
    world.step()
    later = [world.reported(text) for _ in range(2)]
    world.step()
    assert [state(world, item) for item in later] == [afterwards] * 2


@pytest.mark.slow
def test_without_a_model_only_a_plain_copy_of_spam_is_removed(world):
    def clear_up(texts):
        items = [world.reported(text) for text in texts]
        world.step()
        for item in items:
            world.clock.advance(seconds=SECONDS_TO_DECIDE)
            world.site.remove(item, reason="No advertising")
        world.step()
        return items

    def round_of_waves():
        """Each wave adds one case: its first copy after the team has decided enough of them."""
        texts = [f"{world.wordings.insult()} Buy now" for _ in range(5)]
        harmless = [world.advice() for _ in range(15)]
        clear_up(texts * 3)
        world.moderate([], harmless)
        return [world.decisions(item)[0] for item in clear_up(texts)]

    world.start(mode="silent", sections={"model": {}})
    rounds_until_trusted(round_of_waves)
    clear_up([SCAM] * 6)
    world.start(mode="enforce", allow_precedent_auditor=True, sections={"model": {}})
    copies = [world.reported(text) for text in (SCAM, SCAM.upper(), SCAM.replace("41", "97!"))]
    warnings = [
        world.reported(text)
        for text in (
            f"> {SCAM}\n\nDo NOT DM him, this is a scam",
            f'"{SCAM}" is a scam',
            f"{SCAM} (scam)",
            f"> {SCAM}",
        )
    ]
    world.step()
    assert all(world.decisions(item)[0].clear for item in copies)
    # The renumbered one scores lower, in a tier that has no record yet.
    assert [state(world, item) for item in copies[:2]] == ["removed"] * 2
    assert [state(world, item) for item in warnings] == ["visible"] * 4
    assert not any(world.decisions(item)[0].clear for item in warnings)


def test_a_wave_that_moderators_kept_stays_held_when_its_original_is_erased(world):
    world.start(mode="silent")
    wave = [world.reported(PASTED) for _ in range(3)]
    world.step()
    world.moderate([], wave[2:])
    world.step()
    erase_items(world.store, wave[:1], world.clock())
    later = world.reported(PASTED)
    world.step()
    assert Hold.WAVE in world.decisions(later)[0].holds
