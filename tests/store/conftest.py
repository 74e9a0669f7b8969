from datetime import UTC, datetime

import pytest

from bot.store.communities import ensure_community
from bot.store.tables import Case

NOW = datetime(2027, 1, 5, 12, tzinfo=UTC)


@pytest.fixture
def add_case(store):
    def add(item_id, community="books", **values):
        case = Case(community=community, item_id=item_id, kind="comment", arrived_at=NOW, **values)
        with store.write() as session:
            ensure_community(session, community, NOW)
            session.add(case)
        return case

    return add
