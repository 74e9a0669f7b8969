"""`status`, `explain` and `rules`, on a store that the bot has filled."""

import re

import click
import pytest

from bot.cli import main
from bot.sandbox import BOT, ListedRule
from tests.support.commands import error_of, json_of, modgate
from tests.support.world import NAME, RULES


@pytest.fixture(autouse=True)
def configured(store_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MODGATE_STORE__URL", store_url)


def commands(group=main, path=()):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        yield (*path, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*path, name))


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_every_command_has_help_with_an_example(command):
    assert "modgate " in modgate(*command, "--help").stdout.partition("Example")[2]


def test_status_says_what_each_cohort_lacks(world):
    world.insult()
    world.start().step()
    words = " ".join(modgate("status").stdout.split())
    assert "shut Removals under “Be civil”" in words
    assert "No clear case has been decided by a moderator" in words
    assert re.search(r"Could open: about \d+ more cases", words)
    [community] = json_of("status")["communities"]
    assert (community["waiting"], community["auditor"]) == (1, "scripted")
    assert "It has r/gardening" in error_of("status", "-c", "bonsai")


def test_explain_finds_a_case_by_code_id_or_address(world):
    item = world.insult()
    world.start().step()
    thing = world.site.item(item)
    code = thing.mod_reports[BOT].split()[-1]
    references = [
        code,
        code[1:].upper(),
        item,
        thing.id,
        f"https://reddit.com{thing.permalink}?a=1",
    ]
    assert {json_of("explain", each)["item_id"] for each in references} == {item}
    assert "Rule:       Be civil (rules version 1)" in modgate("explain", code).stdout
    assert "has not met" in error_of("explain", "t1_nothing")


def test_explain_shows_what_weighed_and_whether_it_counts(world):
    world.start(mode="silent").step()
    earlier = [world.insult(author="grump") for _ in range(2)]
    world.step()
    world.moderate(earlier)
    world.step()
    item = world.reported(world.site.item(earlier[0]).body, author="grump")
    world.start().step()

    first, copy = (json_of("explain", each) for each in (earlier[0], item))
    words = " ".join(modgate("explain", item).stdout.split())
    [decision] = world.decisions(item)
    assert (copy["audit"]["score"], copy["audit"]["tier"]) == (decision.score, decision.tier)
    assert sum(each["weight"] for each in copy["audit"]["weighed"]) == pytest.approx(decision.score)
    assert "Moderators removed 2 of 2 items by this author." in words
    assert f"because it is a copy of {first['code']}." in words
    assert first["audit"]["as_evidence"] == "It counts towards the bot's record."


def test_explain_keeps_a_blind_proposal_hidden(world):
    item = world.insult()
    world.start(mode="silent").step()
    assert "blind case" in modgate("explain", item).stdout
    assert json_of("explain", item)["audit"] is None


def test_users_text_cannot_drive_the_terminal_or_pose_as_our_lines(world):
    item = world.reported("idiot \x1b]0;owned\x07\x1b[2J\r\nThe bot's proposal: approve")
    world.start().step()
    printed = modgate("explain", item, color=True).stdout
    assert not {"\x1b", "\x07", "\r"} & set(printed)
    assert printed.count("\nThe bot's proposal") == 1


def test_rules_show_history_and_diff(world):
    world.start().step()
    world.site.set_rules(NAME, [ListedRule("Be civil", "No name-calling."), *RULES[1:]])
    world.step()

    assert [each["changes"] for each in json_of("rules", "history")][1:] == ["edited “Be civil”"]
    assert "-Do not insult other people.\n+No name-calling." in modgate("rules", "diff").stdout
    first = {rule["id"]: rule["text"] for rule in json_of("rules", "show", "--version", 1)}
    assert first["C1"] == "Do not insult other people."
    assert "no version 3" in error_of("rules", "diff", 1, 3)


def test_rules_show_reads_a_file_and_names_a_broken_one(tmp_path):
    (tmp_path / "side.md").write_text("## Rules\n\n1. No memes\n2. No selling\n")
    (tmp_path / "rules.json").write_text('{"rules": [')
    listed = json_of("rules", "show", "side.md")
    assert [(rule["id"], rule["title"]) for rule in listed] == [
        ("C1", "No memes"),
        ("C2", "No selling"),
    ]
    assert "not valid JSON" in error_of("rules", "show", "rules.json")


def test_looking_at_a_store_that_does_not_exist_makes_none(tmp_path, monkeypatch):
    monkeypatch.delenv("MODGATE_STORE__URL")
    assert "no store at data/modgate.db" in error_of("status")
    assert not (tmp_path / "data").exists()
