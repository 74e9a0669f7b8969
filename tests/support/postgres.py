"""Databases on the PostgreSQL that `.ci/postgres` starts."""

import os
import uuid
from contextlib import contextmanager

import pytest
import sqlalchemy as sa

# Where it names a server, every test that uses the store runs on PostgreSQL instead of SQLite.
POSTGRES = os.environ.get("TEST_POSTGRES_URL")

postgres_only = pytest.mark.skipif(not POSTGRES, reason="TEST_POSTGRES_URL is not set")
sqlite_only = pytest.mark.skipif(bool(POSTGRES), reason="about SQLite's files")


def on_server(statement, server_url=POSTGRES):
    url = sa.make_url(server_url).set(drivername="postgresql+psycopg")
    server = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with server.connect() as connection:
        connection.exec_driver_sql(statement)


@contextmanager
def new_database(copy_of=None, server_url=POSTGRES):
    name = f"test_{uuid.uuid4().hex}"
    template = sa.make_url(copy_of).database if copy_of else "template0"
    on_server(f"CREATE DATABASE {name} TEMPLATE {template}", server_url)
    try:
        yield sa.make_url(server_url).set(database=name).render_as_string(hide_password=False)
    finally:
        on_server(f"DROP DATABASE {name} WITH (FORCE)", server_url)


def drop_connections(store):
    """What a restart of the server does to its clients."""
    on_server(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
        f"WHERE datname = '{store.url.database}'"
    )
