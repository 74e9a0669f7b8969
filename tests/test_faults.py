"""The short fault run, and proof that each of its checks can fail."""

from contextlib import nullcontext
from copy import deepcopy
from dataclasses import replace

import pytest

from benchmarks.faults import checks
from benchmarks.faults.crowd import ADVICE, MODERATORS, OFF_TOPIC
from benchmarks.faults.plan import Plan
from benchmarks.faults.run import Run
from benchmarks.faults.summary import shortfalls
from bot.gate.cohort import Cohort
from bot.sandbox.records import BOT, Event
from bot.settings import GateSettings
from bot.store import Store, tables
from bot.watch.restores import RECORD_GAP
from tests.support.postgres import POSTGRES, new_database
from tests.support.world import EASY_GATE

pytestmark = pytest.mark.slow

GATE = EASY_GATE | {"blind_share_shut": 0.5, "blind_share_open": 0.1, "reversal_window": 3}
PLAN = Plan(
    items=400,
    kills=8,
    race_share=0.3,
    filtered_share=0.3,  # or so short a run may leave no note
    review_seconds=150,
    gate=GateSettings(**GATE, first_probes=15),
)


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    sqlite = nullcontext(f"sqlite:///{tmp_path_factory.mktemp('faults')}/modgate.db")
    with new_database() if POSTGRES else sqlite as url, Store(url) as store:
        return Run(PLAN, store).play()


@pytest.fixture
def record(played):
    """A copy to tamper with."""
    things = {
        item: replace(thing, history=[*thing.history], mod_reports={**thing.mod_reports})
        for item, thing in played.things.items()
    }
    return replace(
        played,
        things=things,
        writes=[*played.writes],
        submissions=deepcopy(played.submissions),
        claims=replace(played.claims, cases={**played.claims.cases}),
    )


def plainly_removed(record):
    """An item that the bot removed, and nobody else touched."""
    for thing in record.things.values():
        is_untouched = not any(event.by in MODERATORS for event in thing.history)
        if (
            is_untouched
            and not thing.edited
            and (thing.decided_by, thing.state) == (BOT, "removed")
        ):
            return thing
    pytest.fail("The bot removed nothing")


def test_nothing_is_lost_doubled_overridden_or_done_outside_the_gate(played):
    assert [line for check in checks.CHECKS.values() for line in check(played)] == []


def test_the_run_had_enough_of_everything(played):
    assert list(shortfalls(played, PLAN)) == []


def test_no_kill_or_lost_reply_is_taken_for_a_restored_backup(played):
    assert RECORD_GAP not in {event.kind for event in played.claims.events}


def test_a_run_in_which_the_bot_never_acts_proves_nothing(record):
    for thing in record.things.values():
        thing.history = [event for event in thing.history if event.by != BOT]
    assert "removals: 0" in " ".join(shortfalls(record, PLAN))


def test_an_item_that_the_bot_never_stored_is_found(record):
    item = plainly_removed(record).name
    del record.claims.cases[item]
    assert f"{item} has no audit of its present text" in checks.lost(record)


def test_a_missing_trace_or_notice_is_found(record):
    removed = plainly_removed(record).name
    record.writes = [write for write in record.writes if write.target != removed]
    assert f"{removed} was removed, but has no removal_message" in checks.lost(record)
    waiting = plainly_removed(record)
    waiting.state, waiting.user_reports = "visible", {"Rude": 1}
    assert f"{waiting.name} waits with neither an action nor a trace" in checks.lost(record)


def test_a_second_removal_is_found(record):
    thing = plainly_removed(record)
    thing.history.append(checks.actions(thing)[0].event)
    assert list(checks.doubled(record)) == [f"{thing.name} was acted on twice"]


@pytest.mark.parametrize("kind", ["report", "note", "removal_reason", "removal_message"])
def test_any_other_second_write_is_found(record, kind):
    write = next(write for write in record.writes if write.kind == kind)
    record.writes.append(write)
    (found,) = checks.doubled(record)
    assert found.startswith(f"{write.target} got its")


def test_a_second_modmail_is_found(record):
    record.modmail = deepcopy(record.modmail)
    record.modmail[0].messages.append(record.modmail[0].messages[-1])
    (found,) = checks.doubled(record)
    assert "messages to the moderators" in found


def test_a_decision_that_was_not_put_back_is_found(record):
    thing = plainly_removed(record)
    thing.history.insert(1, Event(thing.created, "approvecomment", MODERATORS[0]))
    expected = f"{thing.name} is removed, but a moderator had it approved"
    assert list(checks.overridden(record)) == [expected]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"topics": [OFF_TOPIC]}, "the scripted model does not find that action clear"),
        ({"topics": [ADVICE]}, "the scripted model does not find that action clear"),
        ({"is_held": True}, "it must go to a person"),
    ],
)
def test_an_action_on_the_wrong_kind_of_item_is_found(record, change, why):
    item = plainly_removed(record).name
    record.submissions[item] = replace(record.submissions[item], **change)
    assert list(checks.outside_the_gate(record)) == [f"{item} was acted on, but {why}"]


def test_actions_on_blind_items_are_found(record):
    record.gate = record.gate.model_copy(update={"blind_share_open": 0.5})
    assert "it is in the blind sample" in next(checks.outside_the_gate(record))


@pytest.mark.parametrize("kind", ["gate_opened", "gate_shut"])
def test_an_action_before_its_cohort_opened_or_after_it_shut_is_found(record, kind):
    item = plainly_removed(record).name
    (decision,) = record.claims.decisions[record.claims.cases[item][0].id]
    mark = record.gates_then[item][-1].last_event
    label = Cohort.around([decision.cell]).label(record.claims.rulebook)
    if kind == "gate_shut":
        shutting = tables.Event(id=mark, kind=kind, subject=label)
        record.claims.events = [*record.claims.events, shutting]
    else:
        record.claims.events = [event for event in record.claims.events if event.id > mark]
    assert f"{item} was acted on, but the gate was shut for it" in checks.outside_the_gate(record)


def test_an_action_in_a_shut_part_of_an_open_cohort_is_found(record):
    item = plainly_removed(record).name
    (decision,) = record.claims.decisions[record.claims.cases[item][0].id]
    gates = record.gates_then[item]
    shut = [replace(then, open_cells=then.open_cells - {decision.cell}) for then in gates]
    record.gates_then = record.gates_then | {item: shut}
    expected = f"{item} was acted on, but the gate was shut for it"
    assert list(checks.outside_the_gate(record)) == [expected]
