from datetime import UTC, datetime, timedelta, timezone

import pytest

from bot.errors import ModgateError, StoreUnavailableError
from bot.store import Store
from bot.store.communities import ensure_community
from bot.store.tables import Community
from tests.support.process import free_port

NOW = datetime(2027, 1, 5, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "data/modgate.db",
        "sqlite://",
        "sqlite:///:memory:",
        "mysql://user:hunter2@host/name",
        "postgresql://user:hunter2@host:port/name",
    ],
)
def test_a_bad_url_gets_an_example_and_is_not_repeated(url):
    with pytest.raises(ModgateError, match=r"store\.url must look like") as refusal:
        Store(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("rest", ["name", "name?password=hunter2", "name?no_such_option=1"])
def test_a_server_that_cannot_be_used_is_one_line_without_the_password(rest):
    with pytest.raises(ModgateError, match=r"store\.url") as failure:
        Store(f"postgres://user:hunter2@127.0.0.1:{free_port()}/{rest}")
    assert "hunter2" not in str(failure.value)
    assert "\n" not in str(failure.value)


def test_another_kind_of_file_is_refused_and_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Not a database. " * 100)
    with pytest.raises(StoreUnavailableError, match="not a database"):
        Store.at(path)
    assert path.read_text() == "Not a database. " * 100


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(StoreUnavailableError, match=r"Check store\.url"):
        Store.at(tmp_path)


def test_looking_creates_no_store(tmp_path):
    with pytest.raises(ModgateError, match="There is no store"):
        Store.at(tmp_path / "data" / "modgate.db", create=False)
    assert list(tmp_path.iterdir()) == []


def test_a_new_store_is_private(tmp_path):
    with Store.at(tmp_path / "a b%20" / "modgate.db") as store:
        assert store.path == tmp_path / "a b%20" / "modgate.db"
        assert store.path.stat().st_mode & 0o077 == 0


def test_a_failed_transaction_leaves_nothing(store):
    with pytest.raises(KeyError), store.write() as session:
        ensure_community(session, "books", NOW)
        raise KeyError
    with store.read() as session:
        assert session.get(Community, "books") is None


def test_a_time_comes_back_as_the_same_moment(store):
    with store.write() as session:
        ensure_community(session, "books", NOW.astimezone(timezone(timedelta(hours=9))))
    with store.read() as session:
        assert session.get_one(Community, "books").since == NOW
