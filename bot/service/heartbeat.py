"""How a running bot tells `modgate health` that its loop is turning.

The file is in the temporary folder and named for this host, so a bot in another container
never vouches for this one, whatever store or volume they share.
"""

import hashlib
import json
import os
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from bot.settings import Settings

BEAT_SECONDS = 2
_STALE_SECONDS = 60


class State(StrEnum):
    STARTING = "starting"
    ACTIVE = "active"
    STANDBY = "standby"
    STUCK = "stuck"
    FAILING = "failing"
    REFUSED = "refused"


@dataclass(frozen=True)
class Beat:
    state: State
    problems: list[str]
    pid: int
    at: float

    @property
    def is_healthy(self) -> bool:
        """An outage elsewhere does not count: restarting the bot would not end it."""
        return self.state in (State.STARTING, State.ACTIVE, State.STANDBY)


@contextmanager
def beating(settings: Settings) -> Iterator[Callable[[State, list[str]], None]]:
    """Yields a function to call every few seconds."""
    for path in _files(settings):
        if (earlier := _read(path)) and not _is_alive(earlier, time.time()):
            path.unlink(missing_ok=True)
    own = Path(tempfile.gettempdir(), f"{_prefix(settings)}{os.getpid()}.beat")

    def beat(state: State, problems: list[str]) -> None:
        text = json.dumps(asdict(Beat(state, problems, os.getpid(), time.time())))
        # On a full disk the beat goes stale, which is the right thing for `health` to find.
        with suppress(OSError), tempfile.TemporaryDirectory(prefix="modgate-") as folder:
            draft = Path(folder, "beat")
            draft.write_text(text, "utf-8")
            draft.replace(own)

    try:
        yield beat
    finally:
        own.unlink(missing_ok=True)


def live_beats(settings: Settings, now: float) -> list[Beat]:
    """One for each bot on this host that runs on the configured store."""
    return [beat for beat in map(_read, _files(settings)) if beat and _is_alive(beat, now)]


def _prefix(settings: Settings) -> str:
    store = settings.store.url.get_secret_value()
    if store.startswith("sqlite:///"):
        store = str(Path(store.removeprefix("sqlite:///")).resolve())
    return f"modgate-{hashlib.sha256(f'{socket.gethostname()} {store}'.encode()).hexdigest()[:12]}-"


def _files(settings: Settings) -> list[Path]:
    return sorted(Path(tempfile.gettempdir()).glob(f"{_prefix(settings)}*.beat"))


def _read(path: Path) -> Beat | None:
    try:
        values = json.loads(path.read_bytes())
        return Beat(**values | {"state": State(values["state"])})
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _is_alive(beat: Beat, now: float) -> bool:
    if os.name == "posix":  # on Windows this call would interrupt the bot
        try:
            os.kill(beat.pid, 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return now - beat.at < _STALE_SECONDS
