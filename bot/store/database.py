"""Connections and transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from sqlalchemy.orm import ORMExecuteState, with_loader_criteria
from sqlmodel import Session, col

from bot.errors import ModgateError, StoreUnavailableError
from bot.settings import Settings
from bot.store.schema import upgrade
from bot.store.tables import Decision

_BUSY_SECONDS = 30
_UNAVAILABLE = (sa.exc.OperationalError, sa.exc.DatabaseError)


class Store:
    """A database, brought up to the current schema when opened."""

    def __init__(self, url: str, *, create: bool = True) -> None:
        self.url = _parse_url(url)
        if self.path is not None:
            _prepare_file(self.path, create=create)
        self.engine = sa.create_engine(
            self.url, hide_parameters=True, pool_pre_ping=self.path is None, max_overflow=40
        )
        if self.path is not None:
            sa.event.listen(self.engine, "connect", _configure_sqlite)
            sa.event.listen(self.engine, "begin", _begin_sqlite)
        self._writer = self.engine.execution_options(writes=True)
        with self.failing_clearly():
            upgrade(self.engine, self._writer)

    @classmethod
    def open(cls, settings: Settings, *, create: bool = True) -> Self:
        """The configured store. Commands that only look pass `create=False`."""
        return cls(settings.store.url.get_secret_value(), create=create)

    @classmethod
    def at(cls, path: Path, *, create: bool = True) -> Self:
        return cls(sa.URL.create("sqlite", database=str(path)).render_as_string(), create=create)

    @property
    def path(self) -> Path | None:
        """The SQLite file, or None on PostgreSQL."""
        return Path(self.url.database or "") if self.url.drivername == "sqlite" else None

    @property
    def place(self) -> str:
        """Where it is, for messages: without the password."""
        return str(self.path or self.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self, *, with_blind: bool = False) -> Iterator[Session]:
        """A session that cannot see a blind proposal until a moderator has decided.

        Only the pipeline passes `with_blind`; nothing that people see may.
        """
        with self.failing_clearly(), Session(self.engine, expire_on_commit=False) as session:
            if not with_blind:
                sa.event.listen(session, "do_orm_execute", _hide_blind)
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction. SQLite has one writer, so never call the network inside it."""
        with (
            self.failing_clearly(),
            Session(self._writer, expire_on_commit=False) as session,
            session.begin(),
        ):
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def failing_clearly(self) -> Iterator[None]:
        try:
            yield
        except sa.exc.DatabaseError as error:
            # The other subclasses, such as IntegrityError, are our own faults, unless they come
            # from connecting, as for an unknown option in the URL.
            is_connecting = isinstance(error, sa.exc.ProgrammingError) and not error.statement
            if not is_connecting and type(error) not in _UNAVAILABLE:
                raise
            cause = str(error.orig).splitlines()[0]
            raise StoreUnavailableError(
                f"The store at {self.place} cannot be used: {cause}. "
                "Check store.url, the free disk space and that the database is up."
            ) from None


def _parse_url(text: str) -> sa.URL:
    problem = ModgateError(
        "store.url must look like sqlite:///data/modgate.db or postgresql://user:password@host/name."
    )
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise problem from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite")
    raise problem


def _prepare_file(path: Path, *, create: bool) -> None:
    if path.exists():
        return
    if not create:
        raise ModgateError(f"There is no store at {path}. Start `modgate run`, or check --config.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        raise StoreUnavailableError(
            f"Cannot make the store at {path}: {error.strerror}. Check store.url."
        ) from None


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves
    for pragma in (
        f"busy_timeout = {_BUSY_SECONDS * 1000}",
        "journal_mode = WAL",
        "foreign_keys = ON",
        "secure_delete = ON",
    ):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: sa.Connection) -> None:
    # A writer takes the lock at once: upgrading from a read would fail instead of waiting.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def _hide_blind(state: ORMExecuteState) -> None:
    if state.is_select:
        state.statement = state.statement.options(
            with_loader_criteria(Decision, ~col(Decision.hidden), include_aliases=True)
        )
