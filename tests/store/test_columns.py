from datetime import UTC, datetime

from bot.store.communities import ensure_community
from bot.store.tables import Case

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def test_a_busy_table_keeps_its_defaults_and_saves_changes_made_at_any_time(store):
    first, second = (
        Case(community="books", item_id=name, kind="comment", arrived_at=NOW) for name in "ab"
    )
    assert first.holds == []
    assert first.holds is not second.holds
    first.live = True
    with store.write() as session:
        ensure_community(session, "books", NOW)
        session.add(first)
        session.flush()
        first.waiting = True
    with store.read() as session:
        found = session.get_one(Case, first.id)
    assert (found.current, found.live, found.waiting, found.audited) == (True, True, True, False)
