from pathlib import Path

import pytest

from bot.act import mail
from bot.errors import ModgateError
from bot.service.deliver import deliver
from bot.service.heartbeat import State
from bot.service.lease import LeaseLostError, lease_on
from bot.store.ledger import real_time
from tests.support.postgres import drop_connections
from tests.support.world import NAME


def take_away(store):
    if store.path:
        Path(f"{store.path}.lock").unlink()
    else:
        drop_connections(store)


def test_one_holder_at_a_time(store):
    with lease_on(store) as first, lease_on(store) as second:
        assert (first.acquire(), first.acquire(), second.acquire()) == (True, True, False)
        first.release()
        assert (second.acquire(), first.acquire()) == (True, False)


def test_a_holder_knows_when_it_has_lost_it(store):
    with lease_on(store) as first, lease_on(store) as second, lease_on(store) as third:
        first.acquire()
        first.check()
        take_away(store)
        assert second.acquire()
        with pytest.raises(LeaseLostError):
            first.check()
        assert not first.acquire()
        assert second.is_held()
        assert not third.acquire()


def test_a_second_bot_stands_by_and_takes_over(world, serve, polls):
    world.start()
    first, second = serve(), serve()
    polls(first)
    item, requests = world.insult(), len(world.site.requests)
    polls(second, 2)
    second.sweep()
    second.refresh_rules()
    assert second.state is State.STANDBY
    assert len(world.site.requests) == requests
    first.lease.release()
    polls(second)
    polls(first)
    assert (first.state, second.state) == (State.STANDBY, State.ACTIVE)
    assert [write.target for write in world.site.writes("report")] == [item]


def test_a_bot_that_loses_the_lease_mid_step_writes_nothing_more(world, serve, polls):
    world.start()
    first, second = serve(), serve()
    polls(first, 2)
    items = {world.insult() for _ in range(3)}

    def usurp(_):
        take_away(world.store)
        assert second.lease.acquire()

    world.site.faults.after("POST", "/api/report", usurp)
    polls(first, 2)
    assert len(world.site.writes("report")) == 1
    world.clock.advance(minutes=2)
    polls(second, 2)
    sent = [each.params["id"] for each in world.site.requests if each.path == "/api/report"]
    assert sorted(sent) == sorted(items)


def queue_message(world):
    with world.store.write() as session:
        mail.post(session, NAME, "test", "From a command.", world.clock())


def test_a_command_reads_the_log_and_sends_when_no_bot_runs(world):
    world.clock.now = real_time().replace(year=2020)
    item = world.insult()
    world.start().step()
    world.site.approve(item)
    queue_message(world)
    assert deliver(world.settings, world.store)
    assert world.site.modmail()[0].messages[-1].body == "From a command."
    assert world.cases(item)[0].verdict == "approve"
    with lease_on(world.store) as lease:
        assert lease.acquire()


def test_a_command_leaves_sending_to_a_running_bot(world):
    world.start()
    with lease_on(world.store) as lease:
        lease.acquire()
        assert not deliver(world.settings, world.store)
    assert world.site.requests == []


def test_a_command_cannot_send_without_a_login(world):
    with pytest.raises(ModgateError, match=r"no \[reddit\] section"):
        deliver(world.start().settings.model_copy(update={"reddit": None}), world.store)
