import json
import socket
import tempfile
import time

import pytest
from click.testing import CliRunner

from bot.cli import main
from bot.service.heartbeat import State, beating, live_beats
from bot.settings import Settings


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize("state", State)
def test_exit_code_by_state(state):
    with beating(Settings()) as beat:
        beat(state, ["Cannot reach Reddit."])
        result = CliRunner().invoke(main, ["health", "--json"])
    healthy = state in ("starting", "active", "standby")
    assert result.exit_code == (0 if healthy else 1)
    assert json.loads(result.stdout) == {
        "healthy": healthy,
        "state": state,
        "problems": ["Cannot reach Reddit."],
    }


def test_a_bot_that_has_ended_is_absent():
    with beating(Settings()) as beat:
        beat(State.ACTIVE, [])
    result = CliRunner().invoke(main, ["health"])
    assert result.exit_code == 1
    assert "No bot is running" in result.stderr


def test_a_beat_vouches_only_for_its_own_time_store_and_host(monkeypatch):
    with beating(Settings()) as beat:
        beat(State.ACTIVE, [])
        assert live_beats(Settings(), time.time())
        assert not live_beats(Settings(), time.time() + 61)
        assert not live_beats(Settings(store={"url": "sqlite:///other.db"}), time.time())
        monkeypatch.setattr(socket, "gethostname", lambda: "another-container")
        assert not live_beats(Settings(), time.time())
