"""A flood in one community, on a clock that each request moves on by a second."""

from bot.reddit.client import Reddit
from bot.sandbox import BOT
from bot.service.bot import Bot
from tests.support.world import NAME


def test_a_deep_queue_rests_while_the_others_are_read_at_the_usual_pace(world):
    world.add_community("bonsai")
    world.start(communities=[NAME, "bonsai"], sections={"model": {}})
    requests = world.site.requests
    reddit = Reddit(world.settings.reddit)
    bot = Bot(
        world.settings,
        world.store,
        reddit,
        world.embedder,
        world.clock,
        monotonic=lambda: len(requests),
    )
    bot.step(world.clock())

    def step():
        """The queues that it read."""
        began = len(requests)
        world.clock.advance(seconds=10)
        bot.step(world.clock(), 10)
        return {each.path.split("/")[2] for each in requests[began:] if "modqueue" in each.path}

    flood = [world.reported(f"Seeds {number}") for number in range(400)]
    step()
    other = world.insult(community="bonsai")

    assert step() == {"bonsai"}
    assert BOT in world.site.item(other).mod_reports
    assert sum(BOT in world.site.item(each).mod_reports for each in flood) < 35
    assert any(NAME in queue for _ in range(3) for queue in step())
