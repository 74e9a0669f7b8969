"""`pause`, `resume`, `undo` and `forget`."""

import json
import re
from datetime import timedelta

import pytest

from bot.control import pausing
from bot.service.lease import lease_on
from bot.store.ledger import real_time
from tests.support.commands import error_of, json_of, modgate
from tests.support.control import code, filtered_insult
from tests.support.erasure import stored_bytes
from tests.support.world import NAME


@pytest.fixture(autouse=True)
def configured(world, store_url, tmp_path, monkeypatch):
    world.clock.now = real_time() - timedelta(minutes=30)  # commands keep the real time
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MODGATE_STORE__URL", store_url)
    for key, value in world.site.settings().model_dump(exclude_none=True).items():
        plain = value.get_secret_value() if hasattr(value, "get_secret_value") else value
        monkeypatch.setenv(f"MODGATE_REDDIT__{key.upper()}", str(plain))
    (tmp_path / "config.toml").write_text(f'[[community]]\nname = "{NAME}"\nmode = "enforce"\n')


def test_resume_leaves_a_teams_own_pause_unless_it_is_named(world):
    world.add_community("bonsai")
    world.start(communities=(NAME, "bonsai")).step()
    with world.store.write() as session:
        pausing.pause(session, "bonsai", by="their_mod", now=world.clock())
    assert [each["changed"] for each in json_of("pause")] == [False, True]
    assert "r/bonsai stays paused by their_mod" in modgate("resume").stdout
    assert "add --community bonsai" in error_of("resume")
    assert json_of("resume", "-c", "r/Bonsai")[0]["changed"]
    assert [world.community(name).paused_by for name in (NAME, "bonsai")] == [None, None]


def test_mistakes_get_one_line(world):
    item = world.insult()
    world.start().step()
    assert "either one item" in error_of("undo")
    assert "not a time" in error_of("undo", "--since", "teatime")
    assert "Swap them" in error_of("undo", "--since", "1h", "--until", "2h")
    assert "taken no action" in error_of("undo", item)
    assert "not a Reddit user name" in error_of("forget", "%")


@pytest.mark.slow
def test_undo_asks_first_and_tells_only_what_happened(world):
    world.open_gate(mode="enforce")
    one, plain, touched, late = (world.insult() for _ in range(4))
    hidden = filtered_insult(world)
    world.step()  # and no further: the bot has not yet seen its actions in the log

    def states(*items):
        return [world.site.item(item).state for item in items]

    assert json_of("undo", code(world, one)[1:])["undone"] == 1
    with lease_on(world.store) as running_bot:
        assert running_bot.acquire()
        queued = modgate("undo", late, "--wait", 0, "--json")
    assert (queued.exit_code, json.loads(queued.stdout)["actions"][0]["state"]) == (1, "waiting")
    assert len(json_of("undo", "--since", "2h", "--dry-run")["actions"]) == 3
    assert "--publish" in error_of("undo", "--since", "2h", "--yes", "--json")
    assert modgate("undo", "--since", "2h", input="n\n").exit_code == 1
    assert states(one, plain, hidden) == ["approved", "removed", "removed"]

    world.site.remove(touched, spam=True)
    result = modgate("undo", "--since", "2h", input="y\nn\n")
    assert "not undone. Someone else" in result.stdout and "Undone: 1 of 3" in result.stdout
    assert states(plain, late, touched, hidden) == ["approved", "approved", "spam", "removed"]

    world.site.faults.outage = True
    failed = modgate("undo", hidden, "--publish")
    assert failed.exit_code == 1 and "Undone: 0 of 1" in failed.stdout


@pytest.mark.parametrize("reddit_is_down", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_forget_erases_an_author_in_any_spelling(world, reddit_is_down):
    post = world.site.post(NAME, "A zebracanary post", author="Quokka_77")
    own = world.comment("An idiot and a walrus", author="Quokka_77")
    world.site.automod_filter(own, "by Quokka_77")
    world.site.automod_filter(world.comment("Kept words", parent=post), "reply to quokka_77")
    world.start().step()
    assert json_of("forget", "quokka_77", "--dry-run")["items"] == 2
    world.site.faults.outage = reddit_is_down
    report = json_of("forget", "/u/QUOKKA_77")
    assert (report["cases"], report["copies"]) == (1, 1)
    assert report["notes_left"] == [code(world, own)] * reddit_is_down
    assert len(world.site.notes()) == 1 + reddit_is_down
    world.site.faults.clear()
    world.reported("A later reply", parent=post)
    world.step()
    remains = stored_bytes(world.store)
    assert b"kept words" in remains and not re.search(b"quokka|zebracanary|walrus", remains)
    assert "erased" in modgate("explain", own).stdout


@pytest.mark.slow
def test_a_moderators_name_goes_once_they_have_left(world):
    world.site.set_moderator(NAME, "Wombat_1")
    item = world.insult()
    world.start().step()
    world.site.remove(item, by="Wombat_1")
    world.step()
    assert "their name stays" in modgate("forget", "wombat_1").stdout
    world.site.set_moderator(NAME, "Wombat_1", None)
    world.start().step()
    assert json_of("forget", "wombat_1")["moderator_records"] == 3  # with who counts
    assert b"wombat" not in stored_bytes(world.store)
    assert json_of("explain", item)["verdict"] == "remove"
