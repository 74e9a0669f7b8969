import pytest

from bot.reddit.client import Reddit
from bot.service.bot import Bot
from bot.service.duties import Duties
from bot.service.lease import lease_on
from bot.service.pulse import Pulse


class Impatient(Pulse):
    """Moves the world's clock instead of waiting."""

    def __init__(self, clock):
        super().__init__(patience=600)
        self.clock, self.waits = clock, []

    def wait(self, timeout=None):
        self.waits.append(timeout)
        self.clock.advance(seconds=timeout)
        return self.is_set()


@pytest.fixture
def serve(world):
    """Makes the duties of a bot with the world's settings, wired as `modgate run` wires them."""
    leases = []

    def duties(store=world.store):
        leases.append(lease := lease_on(store))
        pulse = Impatient(world.clock)
        reddit = Reddit(world.settings.reddit, sleep=pulse.sleep_for_quota)
        bot = Bot(
            world.settings,
            store,
            reddit,
            world.embedder,
            world.clock,
            stop=pulse,
            before_write=lease.check,
        )
        made = Duties(bot, lease, world.clock)
        made.lease = lease
        return made

    yield duties
    for lease in leases:
        lease.release()


@pytest.fixture
def polls(world):
    """Polls so many times, letting each delay pass, and returns the delays."""

    def run(duties, count=1):
        delays = []
        for _ in range(count):
            delays.append(duties.poll())
            world.clock.advance(seconds=delays[-1] + 1)
        return delays

    return run
