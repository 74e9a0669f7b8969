"""`modgate` as users start it: a process of its own, timed from outside. Linux only."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.settings import Settings
from tests.support.process import environment

CHECKOUT = Path(__file__).resolve().parents[1]
MODGATE = (sys.executable, "-m", "bot")
# Half of the items would be blind and get no trace, which would halve the writes to be made.
EVERY_ITEM_TRACED = {"blind_share_shut": 1e-9, "blind_share_open": 1e-9}


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    output: str


def timed(settings: Settings, folder: Path, *arguments: object) -> Finished:
    """Run one command to its end, start-up included."""
    command, env = [*MODGATE, *map(str, arguments)], environment(settings, folder)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, env=env, cwd=folder, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"`modgate {arguments[0]}` failed: {errors.read()}")
        return Finished(seconds, usage.ru_maxrss / 1024, output.read())


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[bytes]
    log: Path

    def wait_for(self, condition: Callable[[], object], seconds: float) -> bool:
        """Whether the condition came true in time. It is an error for the process to end."""
        deadline = time.monotonic() + seconds
        while not condition():
            if self.process.poll() is not None:
                raise RuntimeError(f"The process ended early: {self.log.read_text()}")
            if (left := deadline - time.monotonic()) <= 0:
                return False
            time.sleep(min(left, 0.25))
        return True

    def wait_until(self, moment: float) -> None:
        self.wait_for(lambda: False, moment - time.monotonic())

    def memory_mb(self, *, peak: bool = False) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{'VmHWM' if peak else 'VmRSS'}:\s+(\d+)", status)[0]) / 1024


@contextmanager
def started(command: list[str], folder: Path, env: dict[str, str] | None) -> Iterator[Running]:
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, env=env, cwd=folder, stdout=log, stderr=log)
        try:
            yield Running(process, Path(log.name))
        finally:
            process.kill()
            process.wait()


@contextmanager
def running_bot(settings: Settings, folder: Path) -> Iterator[Running]:
    with started([*MODGATE, "run"], folder, environment(settings, folder)) as bot:
        yield bot
