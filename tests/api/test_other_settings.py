"""A console, or a command, that was started with other settings than the bot's changes nothing."""

import pytest
from sqlmodel import col

from bot.api.engine import Engine
from bot.api.upkeep import Upkeep
from bot.service.deliver import deliver
from bot.settings import GateSettings
from bot.store.tables import Decision, Job
from tests.support.commands import modgate
from tests.support.console import HOME, signed_in
from tests.support.model_server import ScriptedModel
from tests.support.world import EASY_GATE, NAME

NO_MODEL = {"model": {}}


def record(world):
    community = world.community()
    gate = community.gate
    return community.basis, community.epoch, community.answering, gate["settings"], gate["open"]


def test_reading_through_a_console_without_the_model_changes_nothing(api):
    item = api.earn().start(mode="enforce").insult()
    api.settle()
    before = record(api.world), api.world.community().gate

    api.start(rules=False, mode="enforce", sections=NO_MODEL)
    assert "not those that it was audited under" in api.get(item)["gate"]["why"]
    assert not api.ok("GET", "/cohorts")["estimated_from_precedent"]
    api.ok("GET", "/rulebook")
    api.world.settings = api.settings
    visitor = signed_in(api.world)
    for page in ("", "/queue", "/rules", "/reports", "/review"):
        visitor.read(HOME + page)

    assert (record(api.world), api.world.community().gate) == before
    assert api.start(rules=False, mode="enforce").get(item)["gate"]["may_act"]


def test_upkeep_leaves_audits_to_a_server_with_the_adopted_settings(api):
    world = api.start().world
    world.model.down = True
    assert api.http.post("/items", json={"id": "left", "text": "An idiot"}).status_code == 503
    api.start(rules=False, sections=NO_MODEL).running.close()
    before = world.community().basis

    upkeep = Upkeep(Engine(api.settings, api.store, api.clock, world.embedder))
    assert upkeep._round() == (0, False)
    assert (world.community().basis, len(api.rows(Job)), api.rows(Decision)) == (before, 1, [])

    world.model.down = False
    api.start(rules=False).settle()
    assert [each.auditor for each in api.rows(Decision)] == ["scripted"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sections": NO_MODEL}, "the model or its prompt"),
        ({"gate": {"max_dissent": 0.01}}, "the [gate] settings"),
        ({"human_only_rules": ["Be civil"]}, "human_only_rules"),
    ],
    ids=["model", "gate", "human_only_rules"],
)
def test_a_watched_community_refuses_submissions_under_other_settings(api, options, words):
    world = api.world.open_gate()
    item = api.start(rules=False).insult()
    api.settle()
    before = record(world)

    api.start(rules=False, **options)
    refusal = api.http.post("/items", json={"id": "new", "text": "An idiot"})
    api.decide(item, "remove")

    assert (refusal.status_code, words in refusal.json()["detail"]) == (409, True)
    assert api.http.get("/items/new").status_code == 404
    assert (record(world), world.events("gate_shut")) == (before, [])


def test_another_model_behind_the_console_never_replaces_the_bots(api):
    world = api.world.open_gate(mode="enforce")
    before = record(world)
    with ScriptedModel(world.model.script) as other:
        other.name = "cheaper"
        api.start(rules=False, mode="enforce", sections={"model": other.settings()})
        reasons = [api.insult()["gate"]["why"] for _ in range(6)]
    assert all("not from the usual model" in reason for reason in reasons)
    assert record(world) == before


def test_with_no_bot_a_submission_adopts_a_new_model(api):
    api.earn().start(rules=False, sections={"model": api.world.model.settings(name="another")})
    assert api.removals()["open"]
    api.insult()
    assert not api.removals()["open"]
    assert api.rows(Decision, col(Decision.auditor) == "another")


def test_sending_for_a_command_keeps_the_gates_limits(world):
    world.open_gate(max_dissent=EASY_GATE["max_dissent"] + 0.01)
    item = world.insult()
    world.step()
    before = record(world)
    world.moderate([item])

    world.start(sections=NO_MODEL | {"gate": GateSettings()})
    assert deliver(world.settings, world.store)

    assert world.cases(item)[0].verdict == "remove"
    assert (record(world), world.events("gate_shut")) == (before, [])


def test_commands_run_without_the_config_change_nothing(world, store_url, tmp_path, monkeypatch):
    world.open_gate()
    item = world.insult()
    world.step()
    before = record(world), world.community().gate
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MODGATE_STORE__URL", store_url)
    for command in (
        ("status",),
        ("report",),
        ("explain", item),
        ("rules", "show"),
        ("study", "gate"),
        ("pause",),
        ("resume", "-c", NAME),
        ("forget", "nobody_here"),
    ):
        result = modgate(*command)
        assert result.exit_code == 0, result.output
        assert (record(world), world.community().gate) == before
