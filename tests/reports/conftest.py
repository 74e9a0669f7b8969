import pytest

from tests.support.records import Records


@pytest.fixture
def records(store, embedder):
    return Records(store, embedder)
