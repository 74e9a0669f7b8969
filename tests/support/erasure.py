"""Looking for words in everything that a store holds."""

import sqlalchemy as sa

from bot.store.tables import metadata


def stored_bytes(store):
    """SQLite's files, or PostgreSQL's rows. In lower case."""
    if store.path:
        return b"".join(
            f.read_bytes() for f in store.path.parent.glob(f"{store.path.name}*")
        ).lower()
    with store.engine.connect() as connection:
        tables = [connection.execute(sa.select(table)).all() for table in metadata.tables.values()]
    return repr([tuple(row) for rows in tables for row in rows]).encode().lower()
