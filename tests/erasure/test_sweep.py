import random
import re
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlmodel import select
from structlog.testing import capture_logs

from bot.erasure import sweep as sweeping
from bot.erasure.erase import erase_items
from bot.erasure.retention import apply_retention
from bot.erasure.scrub import scrub
from bot.errors import RedditUnavailableError
from bot.model.ledger import Reply
from bot.sandbox import BOT
from bot.settings import Settings
from bot.store.communities import ensure_community
from bot.store.ledger import StoreLedger
from bot.store.tables import Case, CaseText
from bot.views.terminal import trace_lines
from bot.views.trace import trace_of
from tests.support.erasure import stored_bytes
from tests.support.world import NAME

SECRET = "You idiot, the zebracanary marmalade is mine"


def sweep(world):
    return sweeping.Sweeper(world.settings, world.store, world.bot.reddit).sweep(world.clock())


def trace(world, item):
    with world.store.read() as session:
        return trace_of(session, world.cases(item)[-1])


def quote_whatever_is_shown(world):
    honest = world.model.script
    world.model.script = lambda asked: replace(
        honest(asked),
        reasoning="I saw: zebracanary marmalade." if "zebracanary" in asked.prompt else "Plain.",
    )


def fill(store, now, bodies):
    with store.write() as session:
        ensure_community(session, NAME, now)
        cases = [
            Case(community=NAME, item_id=f"t1_z{n}", kind="comment", holds=[], arrived_at=now)
            for n in range(len(bodies))
        ]
        session.add_all(cases)
        session.flush()
        session.add_all(
            CaseText(case_id=case.id, body=body, embedder="", fingerprint=b"")
            for case, body in zip(cases, bodies, strict=True)
        )


@pytest.mark.parametrize("deleted", ["item", pytest.param("account", marks=pytest.mark.slow)])
def test_a_deletion_erases_the_text_its_copies_its_quotes_and_the_name(world, deleted):
    quote_whatever_is_shown(world)
    with capture_logs() as logs:
        unrelated, item = world.advice(), world.comment(SECRET, author="Quokka_77")
        world.site.automod_filter(item, "matched zebracanary by Quokka_77")
        world.start().step()
        world.site.edit(item, f"{SECRET}. " * 200)
        world.step()
        world.site.approve(item)
        world.step()
        answer, alike = world.reported("Calm down", parent=item), world.reported("Idiot, it's mine")
        world.step()
        assert all("zebracanary" in trace(world, each).audit.reasoning for each in (answer, alike))
        digest, standings = world.cases(item)[-1].digest, world.standings()
        with world.store.read() as session:
            fingerprint = session.get_one(CaseText, world.cases(item)[-1].id).fingerprint

        world.site.delete(item) if deleted == "item" else world.site.delete_account("Quokka_77")
        assert sweep(world).cases == 2
        assert world.standings() == standings
        world.site.report(item)
        later = world.reported("You idiot, the marmalade", parent=item)
        world.step()
    remains = stored_bytes(world.store) + repr(logs).lower().encode()
    for gone in (b"zebracanary", b"quokka", digest.encode(), fingerprint.lower()):
        assert gone not in remains
    assert world.decisions(later)[-1].precedents == []
    assert trace(world, unrelated).audit.reasoning == "Plain."
    assert trace(world, answer).content.body == "Calm down"
    assert "Its text has been erased" in "".join(trace_lines(trace(world, item)))


@pytest.mark.parametrize("by_account", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_the_bots_note_goes_too_and_context_is_checked_as_well(world, by_account):
    post = world.site.post(NAME, "A zebracanary post", author="poster_9")
    item = world.comment("An idiot", parent=post, author="quokka")
    world.site.automod_filter(item)
    kept = world.reported("Fine", parent=post)
    world.start().step()
    assert len(world.site.notes()) == 1
    world.site.delete_account("quokka") if by_account else world.site.delete(item)
    world.site.delete(post)
    sweep(world)
    world.step()
    world.clock.advance(hours=13)
    sweep(world)
    assert len(world.site.notes()) == by_account  # Reddit refuses calls about a deleted account
    assert trace(world, kept).content.body == "Fine"
    assert not re.search(b"zebracanary|quokka|poster_9", stored_bytes(world.store))


def test_a_failed_or_doubtful_read_is_not_a_deletion(world):
    item = world.insult(author="quokka")
    world.start().step()
    for fault in ("garbage", "5xx_before"):
        world.site.faults.fail(fault, "GET", "/api/info", times=None)
        with pytest.raises(RedditUnavailableError):
            sweep(world)
        world.site.faults.clear()
    assert world.cases(item)[0].checked_at is None
    thing = world.site.item(item)
    thing.author = None
    world.site.faults.after("GET", "/api/info", lambda _: setattr(thing, "author", "quokka"))
    assert not sweep(world)
    world.site.delete(item)
    world.site.set_moderator(NAME, BOT, None)
    assert not sweep(world)
    world.site.set_moderator(NAME, BOT)
    assert sweep(world).cases == 1


def test_each_sweep_is_bounded_and_goes_on_where_the_last_stopped(world, monkeypatch):
    monkeypatch.setattr(sweeping, "MOST_REQUESTS", 2)
    fill(world.start().store, world.clock(), ["Reddit omits this one"] * 500)
    world.clock.advance(hours=21)
    asked = []
    for _ in range(3):
        world.site.requests.clear()
        assert not sweep(world)
        asked.append([r.params["id"].split(",") for r in world.site.requests if "info" in r.path])
    assert [list(map(len, each)) for each in asked] == [[100, 100], [100, 100], [100]]
    assert len({id_ for each in asked for batch in each for id_ in batch}) == 500


def test_old_text_goes_without_reddit_even_where_no_longer_configured(world):
    old = world.reported(SECRET)
    world.start().step()
    world.clock.advance(days=60)
    young = world.advice()
    world.step()
    ledger = StoreLedger(world.store, world.clock)
    ledger.record("draft", Reply(text='{"rule": "walrus"}', cost=1), case_id=None, model="m")
    world.clock.advance(days=31)
    assert apply_retention(world.store, Settings(), world.clock()).cases == 1
    assert not re.search(b"zebracanary|walrus", stored_bytes(world.store))
    world.step()  # it is still in the queue
    assert (trace(world, old).content, bool(trace(world, young).content)) == (None, True)


def test_a_reply_made_outside_the_pipeline_goes_if_it_quotes(world):
    fill(world.store, world.clock(), [SECRET, "Another"])
    ledger = StoreLedger(world.store, world.clock)
    for key, case_id, said in (("draft", None, SECRET), ("trial", 2, SECRET), ("other", 2, "No")):
        ledger.record(key, Reply(text=f'{{"a": "{said}"}}', cost=1), case_id=case_id, model="m")
    erase_items(world.store, ["t1_z0"], world.clock())
    assert [key for key in ("draft", "trial", "other") if ledger.lookup(key)] == ["other"]
    assert ledger.spent_today() == 3


@pytest.mark.slow
def test_no_bytes_stay_after_overflows_updates_and_a_reader(world, monkeypatch):
    monkeypatch.setattr("bot.erasure.scrub._PATIENCE_MS", 20)
    store, now, dice = world.store, world.clock(), random.Random(1)
    fill(
        store, now, [f"<{n}>zq " * dice.choice((3, 10, 40, 90) * 9 + (1500,)) for n in range(1500)]
    )
    with store.write() as session:
        for text in session.exec(select(CaseText)):
            text.post = text.body[: dice.randrange(900)]
    gone = dice.sample(range(1500), 1000)
    with store.read() as reader:
        reader.exec(select(CaseText)).first()
        for start in range(0, len(gone), 20):
            erase_items(store, [f"t1_z{n}" for n in gone[start : start + 20]], now)
        assert not scrub(store, now)
    assert scrub(store, now + timedelta(minutes=5))
    found = {int(n) for n in re.findall(rb"<(\d+)>zq", stored_bytes(store))}
    assert found == set(range(1500)) - set(gone)
