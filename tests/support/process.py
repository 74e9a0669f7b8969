"""`modgate` as a process of its own, against the practice Reddit, in real time."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path


def environment(settings, folder):
    """The settings as MODGATE_ variables, and a temporary folder of its own, as in a container."""
    Path(folder).mkdir(exist_ok=True)
    sections = settings.model_dump(exclude_unset=True)
    own = {f"MODGATE_{k.upper()}": json.dumps(v, default=_reveal) for k, v in sections.items()}
    return os.environ | own | {"TMPDIR": str(folder)}


def _reveal(value):
    return value.get_secret_value()


def finished(settings, folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "bot", *arguments],
        env=environment(settings, folder),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )


@contextmanager
def running(settings, folder, *arguments):
    """Yields the process, with `said()` for its standard error so far."""
    env = environment(settings, folder)
    log = Path(folder, "stderr")
    with log.open("w") as stderr:
        command = [sys.executable, "-m", "bot", "run", *arguments]
        process = subprocess.Popen(command, env=env, cwd=folder, stderr=stderr)
    process.said = log.read_text
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        print(process.said())


def until(condition, seconds=45):
    """Wait for another process or thread, which no injected clock can hurry."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
