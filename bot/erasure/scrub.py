"""Making erased bytes leave the database's files, where deleting a row leaves them behind."""

from datetime import datetime, timedelta

import sqlalchemy as sa
import structlog
from sqlmodel import col, delete, select

from bot.store import Store
from bot.store.tables import Scrub, metadata

log = structlog.get_logger()

# A rewrite holds up other writers. With a check every 20 hours, this keeps within 48.
_BETWEEN_REWRITES = timedelta(hours=12)
_PATIENCE_MS = 3000


def scrub(store: Store, now: datetime, *, at_once: bool = False) -> bool:
    """Returns whether the files are clean. If not, a later call finishes the job."""
    with store.read() as session:
        rows = session.exec(select(Scrub)).all()
    owed = [row for row in rows if row.done_at is None]
    is_recent = any(row.done_at and abs(now - row.done_at) < _BETWEEN_REWRITES for row in rows)
    is_due = at_once or (bool(owed) and not is_recent)
    if is_due and _rewrite(store):
        with store.write() as session:
            newest = max((row.id or 0 for row in rows), default=0)
            session.exec(delete(Scrub).where(col(Scrub.id) <= newest))
            session.add(Scrub(done_at=now))
        return _empty_wal(store)
    return _empty_wal(store) and not (owed or is_due)


def _rewrite(store: Store) -> bool:
    """Even with secure_delete, SQLite leaves old copies of rows that moved between pages."""
    if store.path is not None:
        return _run(store, "VACUUM") is not None
    # ANALYZE replaces the planner's samples, which hold whole values.
    tables = ", ".join(f'"{name}"' for name in metadata.tables)
    return _run(store, f"VACUUM (FULL, ANALYZE) {tables}") is not None


def _empty_wal(store: Store) -> bool:
    """A reader that began before the erasure keeps the old pages alive until it is done."""
    if store.path is None:
        return True
    result = _run(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    return result is not None and not result[0][0]


def _run(store: Store, statement: str) -> list[tuple[int, ...]] | None:
    """Outside any transaction, and waiting only briefly for others. None if it failed."""
    patience = "PRAGMA busy_timeout" if store.path is not None else "SET lock_timeout"
    engine = sa.create_engine(store.url, poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    try:
        with engine.connect() as connection:
            connection.exec_driver_sql(f"{patience} = {_PATIENCE_MS}")
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else []
    except sa.exc.OperationalError as error:
        why = str(error.orig).splitlines()[0]
        log.warning("Erased text could not be cleared from the store's files yet.", why=why)
        return None
