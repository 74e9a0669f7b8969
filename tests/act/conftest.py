import pytest

from tests.support.desk import open_desk


@pytest.fixture
def shadow(tmp_path):
    with open_desk(tmp_path) as desk:
        yield desk


@pytest.fixture
def desk(tmp_path):
    """Enforcing, with an open gate."""
    with open_desk(tmp_path, mode="enforce", allow_approvals=True) as desk:
        yield desk
