import pytest

from tests.support.reddit import client, practice_books


@pytest.fixture
def site():
    with practice_books() as site:
        yield site


@pytest.fixture
def reddit(site):
    return client(site)
