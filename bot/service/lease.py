"""The right to write to Reddit, which one process holds for each store."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self

import sqlalchemy as sa
from filelock import FileLock, Timeout

from bot.errors import ModgateError, StoreUnavailableError
from bot.store import Store

_ADVISORY_KEY = 0x6D6F6467
_STILL_HELD = sa.text(
    "SELECT count(*) FROM pg_locks "
    "WHERE locktype = 'advisory' AND pid = pg_backend_pid() AND objid = :key AND granted"
)
# Both ends notice within about half a minute that the other has gone without a word.
_CLIENT_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
_SERVER_PATIENCE = (
    "SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)


class LeaseLostError(ModgateError):
    """Another bot may be acting now, so this one must not."""


class Lease(ABC):
    """Ends with its process, however that ends."""

    @abstractmethod
    def acquire(self) -> bool:
        """Take it if it is free, without waiting. Says whether this process holds it."""

    @abstractmethod
    def is_held(self) -> bool: ...

    @abstractmethod
    def release(self) -> None: ...

    def check(self) -> None:
        if not self.is_held():
            raise LeaseLostError(
                "This bot lost its lock on the store, and writes nothing until it has it again."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class FileLease(Lease):
    def __init__(self, database: Path) -> None:
        self._path = Path(f"{database.resolve()}.lock")
        self._lock = FileLock(self._path, thread_local=False, blocking=False)
        self._inode: int | None = None

    def acquire(self) -> bool:
        if self.is_held():
            return True
        self.release()
        try:
            self._lock.acquire()
            self._inode = self._path.stat().st_ino
        except Timeout:
            return False
        except OSError as error:
            raise StoreUnavailableError(
                f"Cannot lock {self._path}: {error.strerror}. Check its owner and the free space."
            ) from None
        return True

    def is_held(self) -> bool:
        # Once the file is deleted, another bot can lock a new one of the same name.
        try:
            return self._path.stat().st_ino == self._inode
        except FileNotFoundError:
            return False

    def release(self) -> None:
        self._inode = None
        self._lock.release()


class AdvisoryLease(Lease):
    """Lives on a connection of its own, which is never reopened behind our back."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._engine = sa.create_engine(
            store.url,
            poolclass=sa.NullPool,
            isolation_level="AUTOCOMMIT",
            connect_args=_CLIENT_PATIENCE,
        )
        self._connection: sa.Connection | None = None

    def acquire(self) -> bool:
        if self.is_held():
            return True
        with self._store.failing_clearly():
            self._connection = self._engine.connect()
            self._connection.exec_driver_sql(_SERVER_PATIENCE)
            if self._connection.scalar(sa.select(sa.func.pg_try_advisory_lock(_ADVISORY_KEY))):
                return True
        self.release()
        return False

    def is_held(self) -> bool:
        if self._connection is not None and not self._server_says_held(self._connection):
            self.release()
        return self._connection is not None

    def release(self) -> None:
        if self._connection is not None:
            if self._server_says_held(self._connection):  # closing would free it only later
                self._connection.execute(sa.select(sa.func.pg_advisory_unlock_all()))
            self._connection.invalidate()
            self._connection.close()
            self._connection = None

    @staticmethod
    def _server_says_held(connection: sa.Connection) -> bool:
        try:
            return not connection.invalidated and bool(
                connection.scalar(_STILL_HELD, {"key": _ADVISORY_KEY})
            )
        except sa.exc.DBAPIError:
            return False


def lease_on(store: Store) -> Lease:
    return FileLease(store.path) if store.path else AdvisoryLease(store)
