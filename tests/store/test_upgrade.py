"""A store that the release before migration 0002 really wrote, under today's bot."""

import json
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import sqlalchemy as sa

from bot.export.decisions import decision_rows
from bot.items import Action
from bot.sandbox import BOT, PracticeReddit
from bot.store import Store
from tests.support.model_server import ScriptedModel, keywords
from tests.support.old_release import old_release
from tests.support.postgres import POSTGRES, new_database
from tests.support.world import BORDERLINE, EASY_GATE, FORBIDDEN, NAME, Clock, World

pytestmark = pytest.mark.slow

GATE = EASY_GATE | {"max_reversals": 2, "reversal_window": 20}
APP = "modqueue-nuke"  # which the old release took for a person
# What the migration rewrites. Every other stored value must stay.
REWRITTEN = {"alembic_version": {"version_num"}, "community": {"gate", "epoch"}, "cases": {"holds"}}


def advert(world):
    return world.reported(world.wordings.advice() + " Buy now.")


def linked(world):
    return world.reported(world.wordings.insult() + " https://example.com/more")


def run_old_release(world, tell, url):
    """Leaves removals open, adverts barred, and work in every unfinished state."""

    def start(mode):
        sections = {"reddit": world.site.settings(), "model": world.model.settings(concurrency=4)}
        community = [{"name": NAME, "mode": mode}]
        tell("start", sections | {"store": {"url": url}, "gate": GATE, "community": community})

    def step(order="step"):
        world.clock.advance(minutes=1)
        tell(order)
        world.clock.advance(seconds=1)

    start("silent")
    left = SimpleNamespace(decided=[])
    for _ in range(5):
        insults, adverts = [world.insult() for _ in range(10)], [advert(world) for _ in range(3)]
        step()
        world.moderate(insults)
        for item in adverts:
            world.clock.advance(seconds=5)
            world.site.remove(item, reason="No advertising")
        left.decided += insults
    left.unsound = [world.insult() for _ in range(6)]
    step()
    for item in left.unsound:
        world.clock.advance(seconds=5)
        world.site.remove(item, by=APP)
    left.blind = world.insult()
    step()
    start("enforce")
    adverts, left.removed, left.linked = (
        [advert(world), advert(world)],
        world.insult(),
        linked(world),
    )
    step()
    step()
    assert [world.site.item(item).decided_by for item in (*adverts, left.removed)] == [BOT] * 3
    world.moderate([], adverts)
    step()
    left.queued = [world.insult() for _ in range(4)]
    step("audit")
    tell("plan")
    left.pending = [world.insult() for _ in range(4)]
    step("audit")
    left.export = tell("export")
    return left


def all_rows(url):
    engine = sa.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    tables = sa.MetaData()
    tables.reflect(engine)
    with engine.connect() as connection:
        rows = {
            name: connection.execute(table.select().order_by(*table.primary_key)).mappings().all()
            for name, table in tables.tables.items()
        }
    engine.dispose()
    return rows


@pytest.fixture
def upgraded(tmp_path, embedder):
    """The world, with the store migrated and no bot started; and what the old release left."""
    clock, sqlite = Clock(), nullcontext(f"sqlite:///{tmp_path}/modgate.db")
    with (
        new_database() if POSTGRES else sqlite as url,
        PracticeReddit(clock) as site,
        ScriptedModel(keywords(FORBIDDEN, BORDERLINE)) as model,
    ):
        world = World(clock, site, model, None, embedder)
        site.set_moderator(NAME, APP, ["all"])
        with old_release(tmp_path, clock) as tell:
            left = run_old_release(world, tell, url)
        left.rows, left.mail = all_rows(url), len(mail(world))
        with Store(url) as world.store:
            left.migrated_rows = all_rows(url)
            yield world, left


def mail(world):
    (thread,) = world.site.modmail(NAME)
    return [message.body for message in thread.messages]


def test_an_enforcing_team_loses_no_record_and_the_bot_earns_its_place_again(upgraded):
    world, left = upgraded
    for table, rows in left.rows.items():
        migrated = left.migrated_rows[table]
        assert len(migrated) - len(rows) == (2 if table == "event" else 0)
        for old, new in zip(rows, migrated, strict=False):
            kept = old.keys() - REWRITTEN.get(table, set())
            assert {name: new[name] for name in kept} == {name: old[name] for name in kept}
    with world.store.read() as session:
        export = list(decision_rows(session, world.community(), with_text=True))
    for old, new in zip(left.export, json.loads(json.dumps(export)), strict=True):
        assert {name: new[name] for name in old} == old
    assert ("action", "queued") in {(row["kind"], row["state"]) for row in left.rows["outbox"]}
    for items in (left.queued, left.pending):
        assert any(world.decisions(item)[0].would_act for item in items)
    assert world.decisions(left.linked)[0].has_link
    assert world.cases(left.linked)[0].holds == []
    shutting = world.events("gate_shut")[-1]
    assert shutting.subject == "Removals across the community"
    assert "upgraded" in shutting.reason

    # With the model down, the old audits are all that the bot has.
    removals, world.model.down = len(world.site.writes("remove")), True
    world.start(mode="enforce", sections={"gate": GATE}).step()
    world.model.down, paid = False, len(world.model.requests)
    world.step()
    world.start(mode="enforce", sections={"gate": GATE}).step()
    assert len(world.site.writes("remove")) == removals
    assert not world.events("record_gap")
    assert [len(world.decisions(item)) for item in left.decided] == [2] * 50
    # Spot checks, which propose the opposite, can fall on other cases than before. And what came
    # after the app's removals has a new prompt, since those are precedents no more.
    bought = {a.text for a in world.model.requests[paid:] if a.proposed is not Action.APPROVE}
    assert bought
    assert not bought & {world.site.item(item).body for item in left.decided}
    assert world.standings()[0].dissent.total >= 40
    assert world.decisions(left.blind)[-1].hidden
    for item in left.unsound:
        assert [each.dissent for each in world.decisions(item)] == [False, None]
    assert not any(write.target == left.blind for write in world.site.writes())
    (letter,) = (body for body in mail(world)[left.mail :] if "cannot audit" not in body)
    for words in ("starts again", "`bands = false`", "`link_removals = false`", "**Shut:**"):
        assert words in letter

    world.start(mode="silent", sections={"gate": GATE})
    world.live_round()
    world.step()
    world.start(mode="enforce", sections={"gate": GATE})
    items = world.insult(), advert(world), linked(world)
    world.step()
    assert [world.site.item(item).state for item in items] == ["removed", "visible", "visible"]
    assert "reversed 2" in world.decisions(items[1])[0].gate_reason
    records = world.community().gate["records"]
    assert [each["group"][:2] for each in records if each.get("barred")] == [["remove", "C2"]]


def test_a_team_in_shadow_hears_only_that_the_gate_shut(upgraded):
    world, left = upgraded
    world.start(sections={"gate": GATE}).step()
    world.start(mode="enforce", sections={"gate": GATE}).step()
    (letter,) = mail(world)[left.mail :]
    assert "**Shut:** Removals across the community. The bot was upgraded" in letter
    assert "link_removals" not in letter
