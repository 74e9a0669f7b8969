"""The store that a replay writes to, which is never the live one."""

import hashlib
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from bot.errors import ModgateError
from bot.model.batch_book import FILES_KEPT
from bot.store import Store

# An interrupted replay holds users' text, so it is not kept for long.
_KEEP_SECONDS = 48 * 3600


@contextmanager
def workspace(
    keep: Path | None, resume_key: str | None, *, batched: bool = False
) -> Iterator[Store]:
    """The file to `keep`; or one that outlives an interruption; or else a temporary one."""
    if keep is not None:
        with Store.at(keep) as store:
            yield store
    elif resume_key is None:
        with tempfile.TemporaryDirectory() as folder, Store.at(Path(folder, "replay.db")) as store:
            yield store
    else:
        with _resumable(resume_key, batched) as store:
            yield store


@contextmanager
def _resumable(key: str, batched: bool) -> Iterator[Store]:
    folder = user_cache_path("modgate", ensure_exists=True)
    path = folder / f"replay-{hashlib.sha256(key.encode()).hexdigest()[:16]}.db"
    for other in set(folder.glob("replay-*.db")) - {path}:
        # One that is locked is running, however long it has waited for a batch.
        with suppress(Timeout, FileNotFoundError), _lock(other):
            if _is_abandoned(other):
                _delete(other)
    try:
        with _lock(path), Store.at(path) as store:
            if batched:
                Path(f"{path}.batched").touch()
            yield store
    except Timeout:
        raise ModgateError("The same replay is running already. Wait for it to end.") from None
    _delete(path)


def _lock(path: Path) -> FileLock:
    return FileLock(f"{path}.lock", blocking=False)


def _is_abandoned(path: Path) -> bool:
    """One that sent batches lasts as long as the server keeps their results."""
    batched = Path(f"{path}.batched").exists()
    written = [path, *path.parent.glob(f"{path.name}-wal")]
    idle = time.time() - max(part.stat().st_mtime for part in written)
    return idle > (FILES_KEPT.total_seconds() if batched else _KEEP_SECONDS)


def _delete(path: Path) -> None:
    for part in path.parent.glob(f"{path.name}*"):
        part.unlink(missing_ok=True)
