import json
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests

from bot.demo import narration
from bot.demo.stage import staging
from bot.demo.story import Enforced, Mail, Reversed, Shadow, facts_of, play
from bot.demo.subreddit import EFFORT, NAME, SELLING
from bot.settings import GateSettings, load_settings
from bot.store import Store
from tests.support.commands import error_of, json_of, modgate


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("COLUMNS", "80")


@contextmanager
def running(*arguments, **variables):
    command = [sys.executable, "-m", "bot", *arguments]
    environment = os.environ | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def files():
    return sorted(path.name for path in Path().iterdir())


def read_until(process, pattern):
    lines = []
    for line in process.stdout:
        lines.append(line)
        if re.search(pattern, line):
            return "".join(lines)
    raise AssertionError("".join(lines))


@pytest.mark.parametrize(
    ("arguments", "taken"),
    [
        (("demo", "--store", "mine.db"), "mine.db"),
        (("demo", "--store", "mine"), "mine.toml"),
        (("sandbox", "--write-config", "config.toml"), "config.toml"),
    ],
)
def test_a_users_file_is_never_replaced(arguments, taken):
    Path(taken).write_text("mine")
    assert f"{taken} exists" in error_of(*arguments)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {taken: "mine"}


def test_a_port_in_use_is_told_at_once_and_leaves_nothing():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in error_of("demo", "--console", "--port", port, "--store", "a.db")
        assert f"port {port}" in error_of("sandbox", "--port", port, "--write-config", "a.toml")
    assert files() == []
    assert "Add --console" in error_of("demo", "--port", port)


def test_the_first_day_has_the_default_limits_and_an_honest_ending(tmp_path, monkeypatch):
    monkeypatch.setenv("MODGATE_GATE__MAX_DISSENT", "0.9")
    monkeypatch.setattr("bot.demo.stage._HISTORY_DAYS", 1)
    with Store.at(tmp_path / "demo.db") as store, staging(store, seed=1) as stage:
        assert stage.bot.settings.gate == GateSettings()
        first = next(play(stage, lambda day: None))
    assert facts_of([first])["weeks"] == [{"week": 0, "items": 21, "traces": 0, "open": []}]
    chapters = [
        Shadow(0, first.status),
        Enforced(21, 0, None),
        Reversed(0, None, 21, 0, None),
        Mail(None, None, None),
    ]
    told = " ".join(" ".join(line for c in chapters for line in narration.lines_of(c)).split())
    for admission in (
        "it opened for none",
        "removed none of the 21",
        "none of them",
        "No report reached",
    ):
        assert admission in told


def undo_in_the_console(shown):
    link = re.search(r"http://\S+", shown)[0]
    address, code = link.partition("/sign-in")[0], re.search(r"`undo\s+#(\w+)", shown)[1]
    with requests.Session() as browser:
        browser.trust_env = False
        for page in (link, f"{address}/r/{NAME}/undo?case={code}"):
            fields = re.findall(r'"hidden" name="(\w+)" value="([^"]*)"', browser.get(page).text)
            sent = browser.post(page.partition("?")[0], dict(fields), headers={"origin": address})
            assert sent.ok


@pytest.mark.slow
def test_the_whole_demo(tmp_path, monkeypatch):
    Path("config.toml").write_text("not TOML")
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    live = {"MODGATE_STORE__URL": "sqlite:///live.db", "TMPDIR": str(tmp_path)}
    with running("demo", "--console", "--store", "kept.db", **live) as process:
        shown = read_until(process, r"Ctrl\+C")
        undo_in_the_console(shown)
        read_until(process, "BOT approve")
    assert files() == ["config.toml", "kept.db", "kept.db.toml"]
    assert list(tmp_path.iterdir()) == [Path.cwd()]  # nor ONNX Runtime's telemetry session
    assert [line for line in shown.splitlines() if len(line) > 80 and "sign-in" not in line] == []
    told = " ".join(shown.split())
    for expected in (
        "model-written",
        "A small script stands in for the language model",
        r"Old mod log \d+ 0 (\d+ of \d+ agreed|none yet) shut",
        r"Week 1 147 \d+ \d+ of \d+ agreed shut",
        r"Week 4 147 \d+ \d+ of \d+ agreed open",
        "Changes that users could see: none",
        "OPEN .*[Rr]emovals",
        r"the bot removed \d+ of the 147 items by itself",
        f"which “{SELLING.title}” plainly forbids",
        r"The gate shuts by itself: “Moderators reversed .* next 21 items, the bot removes none",
        rf"Would \w+: .*{EFFORT.title}",
        f"Weekly report for r/{NAME}.* “{EFFORT.title}”",
        r"\d similar removals",
        "“Shopping words”",
        r"from the unwritten rule: u/fake_.*(vet|toxic)",
        r"http://127\.0\.0\.1:\d+/sign-in\?token=",
    ):
        assert re.search(expected, told), expected

    hints = re.findall(r"^ +modgate (.* --config kept\.db\.toml)$", shown, re.MULTILINE)
    status, trace, report = (json_of(*hint.split()) for hint in hints)
    cohorts = status["communities"][0]["cohorts"]
    assert not any(each["open"] for each in cohorts)
    assert any("reversed" in (each["shut_reason"] or "") for each in cohorts)
    assert (trace["waiting"], trace["audit"]["inverse"]) == (True, True)
    assert EFFORT.title in json.dumps(report["rules"][0])


@pytest.mark.slow
def test_check_and_run_work_against_the_sandbox():
    with running("sandbox", "--write-config", "practice.toml") as process:
        read_until(process, r"Ctrl\+C")
        store = load_settings(Path("practice.toml")).store.url.get_secret_value()
        assert modgate("check", "--config", "practice.toml").exit_code == 0
        assert modgate("run", "--once", "--config", "practice.toml").exit_code == 0
        assert "BOT remove" not in read_until(process, "BOT modmail")
    assert files() == ["practice.toml"]
    assert not Path(store.removeprefix("sqlite:///")).exists()
