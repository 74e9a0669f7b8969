import shutil

import pytest

from bot.precedents.embedding import Embedder
from bot.sandbox import PracticeReddit
from bot.settings import PrecedentSettings
from bot.store import Store
from tests.support.archive import reads_the_rules
from tests.support.model_server import ScriptedModel, keywords
from tests.support.postgres import POSTGRES, new_database
from tests.support.world import BORDERLINE, FORBIDDEN, Clock, World


@pytest.fixture(scope="session")
def embedder():
    return Embedder(PrecedentSettings().embedding_model)


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    path = tmp_path_factory.mktemp("empty") / "modgate.db"
    Store.at(path).close()
    return path


@pytest.fixture(scope="session")
def empty_postgres():
    with new_database() as url:
        Store(url).close()
        yield url


@pytest.fixture
def store_url(request, tmp_path, empty_sqlite):
    if not POSTGRES:
        yield f"sqlite:///{shutil.copy(empty_sqlite, tmp_path)}"
        return
    with new_database(copy_of=request.getfixturevalue("empty_postgres")) as url:
        yield url


@pytest.fixture
def store(store_url):
    with Store(store_url) as opened:
        yield opened


@pytest.fixture
def world(store, embedder):
    clock = Clock()
    with PracticeReddit(clock) as site, ScriptedModel(keywords(FORBIDDEN, BORDERLINE)) as model:
        yield World(clock, site, model, store, embedder)


@pytest.fixture
def rule_reader():
    """A scripted model whose audits change with the rules' text."""
    with ScriptedModel(reads_the_rules) as model:
        yield model
