"""Whatever fails, the bot says so once, acts on no guess, backs off and catches up."""

import subprocess
from datetime import timedelta

import pytest
import sqlalchemy as sa
from structlog.testing import capture_logs

from bot.act import mail
from bot.errors import ModgateError, RedditAccessError
from bot.sandbox import Quota
from bot.service.heartbeat import State
from bot.store import Store
from bot.views.status import status_of
from tests.support.postgres import drop_connections, postgres_only, sqlite_only
from tests.support.world import NAME


def warnings(logs):
    return [entry["event"] for entry in logs if entry["log_level"] == "warning"]


def recoveries(logs):
    return [entry["part"] for entry in logs if entry["event"] == "working again"]


def targets(world, kind):
    return sorted(write.target for write in world.site.writes(kind))


@pytest.mark.parametrize("from_the_start", [True, False])
def test_reddit_down(world, serve, polls, from_the_start):
    world.start()
    duties = serve()
    polls(duties, 0 if from_the_start else 1)
    item = world.insult()
    world.site.faults.outage = True
    with capture_logs() as logs:
        assert polls(duties, 6) == [15, 30, 60, 120, 120, 120]
        assert "HTTP 503" in world.community().problems["reddit"]
        world.site.faults.clear()
        assert polls(duties, 2)[-1] == 15
    assert len(warnings(logs)) == 1
    assert recoveries(logs) == ["reddit"]
    assert targets(world, "report") == [item]
    assert world.community().problems == {}


def test_nothing_is_written_before_the_log_has_been_read(world, serve, polls):
    world.start().step()
    with world.store.write() as session:
        mail.post(session, NAME, "test", "Queued before the restart.", world.clock())
    before = world.site.writes()
    world.site.faults.fail("5xx_before", path="moderators", times=None)
    polls(serve(), 2)
    assert world.site.writes() == before


@pytest.mark.slow
def test_model_down(world, serve, polls):
    world.open_gate(mode="enforce")
    duties, item = serve(), world.insult()
    world.model.down = True
    with capture_logs() as logs:
        asked = []
        for _ in range(4):
            before = len(world.model.requests)
            assert polls(duties)[0] <= 15
            asked.append(len(world.model.requests) > before)
        assert asked == [True, True, False, True]
        assert world.site.public_writes() == world.site.writes("report") == []
        assert "model" in world.community().problems
        world.model.down = False
        polls(duties, 4)
    assert len(warnings(logs)) == 1
    assert recoveries(logs) == ["model"]
    assert targets(world, "remove") == [item]


@pytest.mark.parametrize(
    "path", ["moderators", "modqueue", "about/log", "/api/info", "/api/report"]
)
def test_a_429_anywhere_loses_and_repeats_nothing(world, serve, polls, path):
    world.start()
    items = sorted(world.insult() for _ in range(3))
    world.site.faults.fail("429", path=path, times=2)
    polls(serve(), 6)
    assert [request.status for request in world.site.requests].count(429) == 2
    assert targets(world, "report") == items
    assert [len(world.decisions(item)) for item in items] == [1, 1, 1]


def test_a_429_is_waited_out_as_told(world, serve, polls):
    world.start()
    duties = serve()
    polls(duties)
    item, seen = world.insult(), len(world.site.requests)
    world.site.set_quota(Quota(requests=0, seconds=300))
    polls(duties)
    assert [request.status for request in world.site.requests[seen:]] == [429]
    assert duties.bot.stop.waits == [300]
    world.site.set_quota(None)
    polls(duties)
    assert targets(world, "report") == [item]


@pytest.mark.parametrize("path", ["moderators", "modqueue", "about/log", "access_token"])
@pytest.mark.parametrize("status", ["401", "403"])
@pytest.mark.slow
def test_a_stray_refusal_does_not_stop_the_bot(world, serve, polls, status, path):
    world.start()
    item = world.insult()
    world.site.faults.fail(status, path=path, times=2 if status == "401" else 1)
    polls(serve(), 4)
    assert any(request.fault for request in world.site.requests)
    assert targets(world, "report") == [item]
    assert world.community().problems == {}


@pytest.mark.parametrize(
    ("withdraw", "why"),
    [
        (lambda site: site.revoke_token(), "Reddit refused the login"),
        (lambda site: site.faults.fail("403", times=None), "still registered"),
        (lambda site: site.revoke_scopes("modlog"), '"modlog" scope'),
    ],
)
def test_withdrawn_access_stops_the_bot_and_status_says_why(world, serve, polls, withdraw, why):
    world.start()
    duties = serve()
    polls(duties)
    withdraw(world.site)
    assert polls(duties, 2) == [15, 30]
    with pytest.raises(RedditAccessError, match=why):
        polls(duties)
    with world.store.read() as session:
        status = status_of(session, world.settings, world.community(), world.clock())
    assert why in " ".join(status.problems)


def test_a_community_without_permission_is_named_once_and_the_rest_go_on(world, serve, polls):
    world.add_community("poetry")
    world.site.set_moderator("poetry", "modgate", ["mail", "access"])
    world.start(communities=(NAME, "poetry"))
    seen, unseen = world.insult(), world.insult(community="poetry")
    duties = serve()
    with capture_logs() as logs:
        polls(duties, 3)
    [warning] = warnings(logs)
    assert '"posts" permission in r/poetry' in warning
    assert targets(world, "report") == [seen]
    assert world.community().last_item_at
    assert world.community("poetry").last_item_at is None

    world.site.set_moderator("poetry", "modgate", ["all"])
    world.clock.advance(minutes=5)
    polls(duties, 2)
    assert targets(world, "report") == sorted([seen, unseen])


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with (folder / "filler").open("wb", buffering=0) as file, pytest.raises(OSError, match="space"):
        while True:
            file.write(bytes(4096))


@sqlite_only
@pytest.mark.parametrize("moment", ["before the poll", "during a write"])
def test_disk_full(world, serve, polls, small_disk, moment):
    with Store.at(small_disk / "modgate.db") as world.store:
        world.start()
        duties = serve(world.store)
        polls(duties, 2)
        items = sorted(world.insult() for _ in range(3))

        def run_out(*_):
            # Otherwise SQLite would still have room inside its own journal.
            with world.store.engine.connect() as connection:
                connection.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            fill(small_disk)

        if moment == "during a write":
            world.site.faults.after("POST", "/api/report", run_out)
        else:
            run_out()
        with capture_logs() as logs:
            assert polls(duties, 4) == [15, 30, 60, 120]
            assert len(targets(world, "report")) == (moment == "during a write")
            (small_disk / "filler").unlink()
            polls(duties, 2)
        [warning] = warnings(logs)
        assert "disk is full" in warning
        assert recoveries(logs) == ["store"]
        assert [r.path for r in world.site.requests].count("/api/report") == 3
        assert targets(world, "report") == items
        with world.store.read() as session:
            assert session.exec(sa.text("PRAGMA integrity_check")).all() == [("ok",)]


@postgres_only
def test_postgres_restarting(world, serve, polls):
    world.start()
    duties = serve()
    polls(duties, 2)
    items = sorted(world.insult() for _ in range(3))
    world.site.faults.after("POST", "/api/report", lambda _: drop_connections(world.store))
    polls(duties)
    assert len(targets(world, "report")) == 1
    world.clock.now += timedelta(minutes=2)
    polls(duties, 2)
    assert duties.state is State.ACTIVE
    assert targets(world, "report") == items


@pytest.mark.parametrize("part", ["Reddit", "model"])
@pytest.mark.slow
def test_a_single_pass_fails_if_any_part_did(world, serve, part):
    world.start()
    item = world.insult()
    world.site.faults.outage, world.model.down = part == "Reddit", part == "model"
    duties = serve()
    duties.lease.acquire()
    with pytest.raises(ModgateError, match=part):
        duties.once()
    world.site.faults.outage = world.model.down = False
    world.site.faults.fail("429", path="modqueue", times=5)
    duties.once()
    assert targets(world, "report") == [item]
