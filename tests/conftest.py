import os
import shutil
import uuid

import pytest
import sqlalchemy as sa

from bot.precedents.embedding import Embedder
from bot.sandbox import PracticeReddit
from bot.settings import PrecedentSettings
from bot.store import Store
from tests.support.model_server import ScriptedModel, keywords
from tests.support.world import BORDERLINE, FORBIDDEN, Clock, World

# Where it names a server, every test that uses the store runs on PostgreSQL instead of SQLite.
POSTGRES = os.environ.get("TEST_POSTGRES_URL")


@pytest.fixture(scope="session")
def embedder():
    return Embedder(PrecedentSettings().embedding_model)


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "modgate.db"
    Store.at(path).close()
    return path


@pytest.fixture
def store_url(tmp_path, empty_sqlite):
    if not POSTGRES:
        yield f"sqlite:///{shutil.copy(empty_sqlite, tmp_path)}"
        return
    url, schema = sa.make_url(POSTGRES).set(drivername="postgresql+psycopg"), uuid.uuid4().hex
    server = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
    with server.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE test_{schema}")
    yield url.set(database=f"test_{schema}").render_as_string(hide_password=False)
    with server.connect() as connection:
        connection.exec_driver_sql(f"DROP DATABASE test_{schema} WITH (FORCE)")


@pytest.fixture
def store(store_url):
    with Store(store_url) as opened:
        yield opened


@pytest.fixture
def world(store, embedder):
    clock = Clock()
    with PracticeReddit(clock) as site, ScriptedModel(keywords(FORBIDDEN, BORDERLINE)) as model:
        yield World(clock, site, model, store, embedder)
