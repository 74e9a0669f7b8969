from datetime import timedelta

import pytest
from sqlmodel import select

from bot.console.server import serving
from bot.store.ledger import real_time
from bot.store.tables import Scrub
from tests.support.erasure import stored_bytes
from tests.support.process import finished, until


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


def test_the_console_also_lets_go_of_the_name_on_a_note(world):
    world.site.automod_filter(world.comment("An idiot", author="quokka"))
    world.start().step()
    for wait in ({"days": 91}, {"hours": 13}):
        world.clock.advance(**wait)
        with serving(world.settings, world.store, port=0, clock=world.clock):
            until(lambda: any(done == world.clock() for done in scrubs(world)), 20)
    assert b"quokka" not in stored_bytes(world.store)


def scrubs(world):
    with world.store.read() as session:
        return session.exec(select(Scrub.done_at)).all()


@pytest.mark.slow
@pytest.mark.parametrize("options", [(), ("--once",)])
def test_a_run_that_reddit_refuses_applies_it_before_it_ends(world, tmp_path, options):
    world.clock.now = real_time() - timedelta(days=91)
    world.reported("A zebracanary")
    world.start().step()
    world.site.revoke_token()
    result = finished(world.settings, tmp_path / "run", "run", *options)
    assert result.stderr.splitlines()[-1].startswith("Error: Reddit refused the login")
    assert b"zebracanary" not in stored_bytes(world.store)
