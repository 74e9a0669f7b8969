"""`modgate run` and `modgate health` as a person or a supervisor starts them."""

import signal
import threading

import httpx
import pytest

from bot.sandbox import Quota
from bot.store.ledger import real_time
from tests.support.postgres import postgres_only, sqlite_only
from tests.support.process import finished, free_port, running, until


@pytest.fixture
def settings(world):
    world.clock.now = real_time()
    return lambda **more: world.start(sections={"watch": {"poll_seconds": 0.2}} | more).settings


def reported(world):
    return [write.target for write in world.site.writes("report")]


@pytest.mark.slow
def test_a_service_works_is_healthy_and_stops_on_sigterm(world, settings, tmp_path):
    port = free_port()
    chosen, item = settings(service={"metrics_port": port}), world.insult()
    with running(chosen, tmp_path / "a") as bot:
        until(lambda: reported(world))
        assert finished(chosen, tmp_path / "a", "health").returncode == 0
        metrics = httpx.get(f"http://127.0.0.1:{port}/metrics", trust_env=False).text
        bot.terminate()
        assert bot.wait(30) == 0
    assert 'modgate_items{community="gardening"} 1.0' in metrics
    assert "r/gardening is in shadow mode" in bot.said()
    assert bot.said().rstrip().endswith("Stopped.")
    assert "warning" not in bot.said()
    assert reported(world) == [item]


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_slow_model_and_loses_nothing(world, settings, tmp_path):
    chosen, item = settings(), world.insult()
    world.model.delay = 600
    with running(chosen, tmp_path) as bot:
        until(lambda: world.model.requests)
        bot.send_signal(signal.SIGINT)
        assert bot.wait(30) == 0
    assert "Traceback" not in bot.said()
    world.model.delay = 0
    assert finished(chosen, tmp_path, "run", "--once").returncode == 0
    assert reported(world) == [item]


@pytest.mark.slow
def test_stopping_while_the_quota_is_spent_sends_no_request(world, settings, tmp_path):
    world.site.set_quota(Quota(requests=2, seconds=600))
    spent = threading.Event()
    world.site.faults.after("GET", "moderators", lambda _: spent.set())
    with running(settings(), tmp_path) as bot:
        assert spent.wait(60)
        bot.terminate()
        assert bot.wait(30) == 0
    assert 429 not in [request.status for request in world.site.requests]
    assert bot.said().rstrip().endswith("Stopped.")


@pytest.mark.slow
def test_refused_credentials_are_one_line(world, settings, tmp_path):
    world.site.revoke_token()
    result = finished(settings(), tmp_path, "run")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert line.startswith("Error: Reddit refused the login")
    assert "refused" in world.community().problems["reddit"]


@pytest.mark.slow
def test_the_console_outlives_withdrawn_access(world, settings, tmp_path):
    port = free_port()
    chosen, item = settings(console={"port": port}), world.insult()
    with running(chosen, tmp_path, "--console") as bot:
        until(lambda: reported(world))
        world.site.revoke_token()
        until(lambda: "the console is still served" in bot.said())
        requests = len(world.site.requests)
        assert finished(chosen, tmp_path, "health").returncode == 1
        assert item in finished(chosen, tmp_path, "explain", item, "--json").stdout
        assert httpx.get(f"http://127.0.0.1:{port}/healthz", trust_env=False).status_code == 200
        bot.terminate()
        assert bot.wait(30) == 1
    assert len(world.site.requests) == requests


@sqlite_only
@pytest.mark.slow
def test_a_second_bot_on_sqlite_is_one_line(world, settings, serve, tmp_path):
    chosen = settings()
    serve().lease.acquire()
    result = finished(chosen, tmp_path, "run")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "Another modgate is already acting" in line
    assert world.site.requests == []


@postgres_only
def test_a_standby_takes_over_from_a_killed_bot(world, settings, tmp_path):
    chosen, items = settings(), [world.insult()]
    with running(chosen, tmp_path / "a") as first:
        until(lambda: reported(world))
        with running(chosen, tmp_path / "b") as second:
            until(lambda: "Standing by" in second.said())
            first.kill()
            first.wait()
            items.append(world.insult())
            until(lambda: len(reported(world)) == 2)
            assert finished(chosen, tmp_path / "a", "health").returncode == 1
            assert finished(chosen, tmp_path / "b", "health").returncode == 0
    assert reported(world) == items
