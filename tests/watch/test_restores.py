"""The store is put back to an earlier state, while Reddit goes on."""

import pytest

from bot.act.undo import find_undoable, request_undo
from bot.sandbox import BOT, Fault
from bot.store.tables import metadata
from tests.support.api import api  # noqa: F401
from tests.support.world import EASY_GATE, NAME

pytestmark = pytest.mark.slow

SECTIONS = {"gate": EASY_GATE | {"max_reversals": 2, "reversal_window": 20}}
ENFORCE = {"mode": "enforce", "sections": SECTIONS}


def back_up(world):
    """Returns a function that restores every table as it is now."""
    tables = metadata.sorted_tables
    with world.store.engine.connect() as connection:
        saved = [connection.execute(table.select()).mappings().all() for table in tables]

    def restore():
        with world.store.engine.begin() as connection:
            for table in reversed(tables):
                connection.execute(table.delete())
            for table, rows in zip(tables, saved, strict=True):
                if rows:
                    connection.execute(table.insert(), [dict(row) for row in rows])

    return restore


@pytest.fixture
def restore(world):
    world.open_gate(**ENFORCE).step()
    return back_up(world)


def removed_of(world, count):
    """How many of that many new insults the bot removes in one step."""
    items = [world.insult() for _ in range(count)]
    world.step()
    return [item for item in items if world.site.item(item).decided_by == BOT]


def confirm(world):
    """One round of fresh blind cases: enough after a suspension, and too few to start again."""
    world.start(**ENFORCE | {"mode": "silent"}).live_round(8)
    world.step()
    world.start(**ENFORCE)


def last_mail(world):
    return world.site.modmail(NAME)[0].messages[-1].body


def test_after_a_restore_the_gate_waits_for_fresh_cases(world, restore):
    assert len(removed_of(world, 3)) == 3
    restore()
    assert removed_of(world.start(**ENFORCE), 10) == []
    assert "backup is restored" in last_mail(world)
    assert "5 new blind cases" in last_mail(world)
    confirm(world)
    assert len(removed_of(world, 3)) == 3
    assert len(world.events("record_gap")) == 1


@pytest.mark.parametrize("how", ["approved", "undone"])
def test_reversals_since_the_backup_discard_the_evidence(world, restore, how):
    earliest = next(e.target.name for e in world.site.log(NAME) if e.action == "removecomment")
    items = removed_of(world, 2)
    world.step()
    if how == "approved":
        world.moderate([], items)
    else:
        with world.store.write() as session:
            for action in find_undoable(session, NAME):
                now = world.clock()
                request_undo(session, world.settings, action, by="ann", now=now, publish=False)
    world.step()
    assert world.events("gate_shut")
    restore()
    assert removed_of(world.start(**ENFORCE), 10) == []
    assert "Moderators reversed 2" in last_mail(world)
    assert world.standings()[0].dissent.total == 0
    # A new model has the earlier cases audited again.
    model = world.model.settings(concurrency=4).model_copy(update={"name": "another"})
    world.start(mode="enforce", sections=SECTIONS | {"model": model}).step()
    assert len(world.decisions(earliest)) == 2
    assert world.standings()[0].dissent.total == 0


def test_a_shutting_by_dissent_since_the_backup_discards_the_evidence(world, restore):
    all_blind = {"gate": SECTIONS["gate"] | {"blind_share_open": 1, "blind_share_shut": 1}}
    world.start(mode="enforce", sections=all_blind)
    items = [world.insult() for _ in range(25)]
    world.step()
    world.moderate([], items)
    world.step()
    assert "disagreed" in world.events("gate_shut")[0].reason
    assert world.site.writes("remove") == []
    restore()
    assert removed_of(world.start(**ENFORCE), 10) == []
    assert "The gate had shut" in last_mail(world)
    assert world.standings()[0].dissent.total == 0


def test_what_a_moderator_restored_is_not_removed_again_even_if_edited(world, restore):
    plain, edited = removed_of(world, 2)
    world.moderate([], [edited])
    restore()
    world.start(**ENFORCE).step()
    confirm(world)
    world.moderate([], [plain])
    world.clock.advance(minutes=1)
    world.site.edit(edited, world.wordings.insult())
    for item in (plain, edited):
        world.site.report(item, "Still rude")
    assert len(removed_of(world, 1)) == 1
    assert [world.site.item(item).state for item in (plain, edited)] == ["approved"] * 2
    assert "acted on this item before" in world.decisions(edited)[-1].outcome_reason


def test_a_restore_under_a_running_bot_is_noticed(world, restore):
    assert removed_of(world, 2)
    world.step()
    restore()
    assert removed_of(world, 3) == []


def test_a_log_that_was_read_but_not_checked_is_checked_later(world, restore):
    assert removed_of(world, 2)
    restore()
    world.site.faults.fail(Fault.ERROR_BEFORE, "GET", r"/api/mod/conversations/\w", times=None)
    assert removed_of(world.start(**ENFORCE), 2) == []
    world.site.faults.clear()
    assert removed_of(world.start(**ENFORCE), 2) == []
    assert len(world.events("record_gap")) == 1


@pytest.mark.parametrize(("days", "removed"), [(89, 2), (91, 0)])
def test_a_stop_for_longer_than_reddit_keeps_its_log_needs_fresh_cases(world, days, removed):
    world.open_gate(**ENFORCE).step()
    world.clock.advance(days=days)
    assert len(removed_of(world.start(**ENFORCE), 2)) == removed
    assert len(world.events("record_gap")) == (not removed)


class Killed(BaseException):
    pass


@pytest.mark.parametrize("write", ["remove", "reply"])
def test_a_crash_between_a_write_and_its_record_is_no_restore(world, restore, write):
    world.start(**ENFORCE, max_actions_per_hour=1)  # the second item brings an alert by modmail
    real = getattr(world.bot.reddit, write)

    def write_and_die(*arguments, **options):
        real(*arguments, **options)
        raise Killed

    setattr(world.bot.reddit, write, write_and_die)
    with pytest.raises(Killed):
        removed_of(world, 2)
    assert len(removed_of(world.start(**ENFORCE), 2)) == 2
    assert world.events("record_gap") == []


def test_two_bots_that_take_turns_on_one_store_see_no_restore(world):
    options = ENFORCE | {"trace": "comment", "removal_notice": "comment"}
    bots = world.open_gate(**options).bot, world.start(**options).bot
    for world.bot in bots * 2:
        world.reported(f"Who saw the football? {world.wordings.advice()}")
        assert len(removed_of(world, 2)) == 2
    assert len(world.site.writes("comment")) == 4
    assert world.events("record_gap") == []


def test_the_api_allows_nothing_until_a_bot_has_read_the_log(api, restore):  # noqa: F811
    world = api.world
    sections = SECTIONS | {"reddit": world.site.settings()}
    api.start(rules=False, mode="enforce", sections=sections)
    assert api.insult()["gate"]["may_act"]
    api.running.close()
    world.moderate([], removed_of(world, 2))
    world.step(minutes=10)
    restore()
    api.start(rules=False, mode="enforce", sections=sections)
    early = api.insult()
    assert not early["gate"]["may_act"]
    assert "mod log" in early["gate"]["why"]
    world.start(**ENFORCE).step()
    assert not api.get(early)["gate"]["may_act"]
    assert not api.insult()["gate"]["may_act"]


def test_the_api_waits_for_no_log_once_reddit_is_left_out_of_the_config(api):  # noqa: F811
    api.world.open_gate(**ENFORCE).step()
    api.clock.advance(days=1)
    assert api.start(rules=False, mode="enforce", sections=SECTIONS).insult()["gate"]["may_act"]
