from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

import migrations
from bot.errors import ModgateError
from bot.store import Store
from bot.store.tables import metadata


def test_the_migrations_make_the_tables_as_declared(store):
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_head_names_the_newest_revision():
    assert ScriptDirectory(Path(migrations.__file__).parent).get_heads() == [migrations.HEAD]


def test_a_newer_store_is_refused_and_left_alone(store, store_url):
    with store.engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(ModgateError, match="newer modgate"):
        Store(store_url)
    with store.engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT * FROM alembic_version").all() == [("9999",)]


def test_two_that_open_an_empty_store_at_once_both_succeed(store, store_url):
    with store.engine.begin() as connection:
        metadata.drop_all(connection)
        connection.exec_driver_sql("DROP TABLE alembic_version")
    with ThreadPoolExecutor(2) as pool:
        for opened in pool.map(Store, [store_url] * 2):
            test_the_migrations_make_the_tables_as_declared(opened)
            opened.close()
