import pytest

from tests.support.desk import open_desk


@pytest.fixture
def shadow(store):
    with open_desk(store) as desk:
        yield desk


@pytest.fixture
def desk(store):
    """Enforcing, with an open gate."""
    with open_desk(store, mode="enforce", allow_approvals=True) as desk:
        yield desk
