"""Where erased words might stay behind: in audits that were under way, and in logs."""

import re
import threading
from dataclasses import replace

import pytest

from bot.erasure.forgetting import forget_user
from bot.erasure.scrub import scrub
from bot.sandbox import Fault
from bot.store.ledger import real_time
from tests.support.control import code, reply
from tests.support.erasure import stored_bytes
from tests.support.model_server import error
from tests.support.process import finished

SECRET = "You idiot, the zebracanary marmalade is mine"


def quoting(honest):
    return lambda asked: replace(
        honest(asked),
        reasoning="I saw: zebracanary marmalade." if "zebracanary" in asked.prompt else "Plain.",
    )


@pytest.mark.parametrize("shown_as", ["precedent", "parent", "item"])
def test_an_audit_under_way_keeps_nothing_of_someone_forgotten(world, shown_as):
    theirs = item = world.reported(SECRET, author="quokka")
    world.start()
    if shown_as != "item":
        world.site.approve(theirs)
        world.step()
        parent = theirs if shown_as == "parent" else None
        item = world.reported("You idiot, the jam is mine", parent=parent)
    if shown_as == "parent":
        world.site.edit(item, "Calm down")
    script, forgotten = quoting(world.model.script), threading.Event()

    def forget_while_thinking(asked):
        if asked.proposed and "zebracanary" in asked.prompt and not forgotten.is_set():
            forget_user(world.store, "quokka", world.clock())
            assert scrub(world.store, world.clock(), at_once=True)
            forgotten.set()
        return script(asked)

    world.model.script = forget_while_thinking
    world.step()
    assert forgotten.is_set()
    assert not re.search(b"zebracanary|quokka", stored_bytes(world.store))
    assert [each.precedents for each in world.decisions(item)] == [[]] * (shown_as != "item")


@pytest.mark.slow
def test_nothing_erased_and_no_secret_is_in_the_most_detailed_log(world, tmp_path):
    world.clock.now = real_time()
    model = world.model.settings(api_key="sk-wombat-key")
    world.start(sections={"service": {"log_level": "debug"}, "model": model}).step(seconds=1)
    theirs = [
        world.reported(SECRET, SECRET, author="quokka"),
        world.comment(SECRET, author="quokka"),
    ]
    world.site.automod_filter(theirs[1], "zebracanary by quokka")
    world.reported("Calm down", parent=theirs[0])
    world.site.faults.fail(Fault.ERROR_AFTER, "POST", "/api/mod/notes")
    world.site.faults.fail(Fault.GARBAGE, "POST", "/api/report")
    script, echoes = quoting(world.model.script), [400, 500]
    # Some servers repeat the prompt and the key in their complaints.
    world.model.script = lambda asked: (
        error(echoes.pop(), f"{asked.prompt} {asked.headers}") if echoes else script(asked)
    )

    def said(*arguments):
        result = finished(world.settings, tmp_path / "run", *arguments)
        return result.stderr

    log = said("run", "--once")
    assert b"zebracanary" in stored_bytes(world.store), log
    reply(world, f"explain {code(world, theirs[0])}\n\nquokka wrote: {SECRET}")
    log += said("run", "--once") + said("forget", "quokka")
    assert "write confirmed" in log and "command by modmail" in log
    login = world.settings.reddit
    secrets = (login.client_secret, login.refresh_token, model.api_key)
    files = b"".join(each.read_bytes() for each in tmp_path.rglob("*") if each.is_file())
    remains = (log.encode() + files + stored_bytes(world.store)).lower()
    for gone in ("zebracanary", "quokka", *(each.get_secret_value() for each in secrets)):
        assert gone.lower().encode() not in remains
