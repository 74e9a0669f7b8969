import pytest

from bot.model.ledger import Reply
from bot.store.ledger import StoreLedger
from tests.support.world import Clock


def test_todays_spend_counts_each_call_once_and_ends_at_midnight(store):
    clock = Clock()
    ledger, other_process = StoreLedger(store, clock), StoreLedger(store, clock)
    for calls, seconds in enumerate((0, 1, 29, 31, 45, 3600), 1):
        clock.advance(seconds=seconds)
        writer = ledger if calls % 2 else other_process
        writer.record(f"key{calls}", Reply(cost=0.25), case_id=None, model="any")
        assert ledger.spent_today() == pytest.approx(0.25 * calls)
    clock.now = clock.now.replace(hour=23, minute=59, second=59)
    assert ledger.spent_today() == pytest.approx(1.5)
    clock.advance(seconds=2)
    assert ledger.spent_today() == 0
