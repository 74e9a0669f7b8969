from bot.console.server import serving
from tests.support.process import until


def test_the_console_applies_the_retention_period_with_no_bot_running(world):
    item = world.insult()
    world.start().step()
    world.clock.advance(days=91)
    with serving(world.settings, world.store, port=0, clock=world.clock):
        assert until(lambda: world.cases(item)[0].erased_at)


def test_a_sweep_applies_it_while_reddit_is_down(world, serve, polls):
    item = world.insult()
    world.start()
    duties = serve()
    polls(duties)
    world.clock.advance(days=91)
    world.site.faults.outage = True
    duties.sweep()
    assert world.cases(item)[0].erased_at
