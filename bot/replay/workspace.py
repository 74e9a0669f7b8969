"""The store that a replay writes to, which is never the live one."""

import hashlib
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from bot.errors import ModgateError
from bot.store import Store

# An interrupted replay holds users' text, so it is not kept for long.
_KEEP_SECONDS = 48 * 3600


@contextmanager
def workspace(keep: Path | None, resume_key: str | None) -> Iterator[Store]:
    """The file to `keep`; or one that outlives an interruption; or else a temporary one."""
    if keep is not None:
        with Store.at(keep) as store:
            yield store
    elif resume_key is None:
        with tempfile.TemporaryDirectory() as folder, Store.at(Path(folder, "replay.db")) as store:
            yield store
    else:
        with _resumable(resume_key) as store:
            yield store


@contextmanager
def _resumable(key: str) -> Iterator[Store]:
    folder = user_cache_path("modgate", ensure_exists=True)
    for old in folder.glob("replay-*.db"):
        if time.time() - old.stat().st_mtime > _KEEP_SECONDS:
            _delete(old)
    path = folder / f"replay-{hashlib.sha256(key.encode()).hexdigest()[:16]}.db"
    try:
        with FileLock(f"{path}.lock", blocking=False), Store.at(path) as store:
            yield store
    except Timeout:
        raise ModgateError("The same replay is running already. Wait for it to end.") from None
    _delete(path)


def _delete(path: Path) -> None:
    for part in path.parent.glob(f"{path.name}*"):
        part.unlink(missing_ok=True)
