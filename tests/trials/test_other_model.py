from dataclasses import replace

from sqlmodel import select

from bot.items import Action
from bot.settings import ModelSettings
from bot.store.tables import Decision
from bot.trials.other_model import ModelTrial, other_model
from tests.support.archive import archive_with, decisions, let_the_bot_audit, reads_the_rules
from tests.support.model_server import agrees_with_everything


def test_switching_to_the_model_tried_makes_no_new_call(store, embedder, rule_reader):
    rows = [*decisions(2, 2, 2), ("The team let this idiot stay", Action.APPROVE)]
    archive = archive_with(store, embedder, rule_reader.settings(), rows)
    let_the_bot_audit(archive)
    rule_reader.requests.clear()
    model = other_model(archive.settings.model, "newer")
    trial = ModelTrial(archive, model, 200)
    stated = trial.estimate.calls
    result = trial.run()
    assert [asked.body["model"] for asked in rule_reader.requests] == ["newer"] * stated
    assert (result.comparison.clear_against_team, result.probes_failed) == ((1, 1), 0)

    rule_reader.requests.clear()
    switched = archive.settings.model_copy(update={"model": model})
    let_the_bot_audit(replace(archive, settings=switched))
    with store.read() as session:
        made = session.exec(select(Decision.source).where(Decision.auditor == "newer")).all()
    assert sorted(made) == ["bot"] * 7 + ["moderator"]
    assert rule_reader.requests == []


def test_a_model_that_agrees_with_anything_is_exposed(store, embedder, rule_reader):
    rule_reader.script = lambda asked: (
        agrees_with_everything if asked.body["model"] == "pushover" else reads_the_rules
    )(asked)
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(2, 2, 2))
    result = ModelTrial(archive, other_model(archive.settings.model, "pushover"), 200).run()
    assert (result.comparison.coverage.after, result.probes_failed) == (1, 6)
    assert "agrees too readily" in " ".join(" ".join(result.lines()).split())


def test_todays_key_and_prices_stay_with_todays_server_and_model():
    today = ModelSettings(name="old", api_key="secret", input_price=9)
    same, other = other_model(today, "new"), other_model(today, "new", "http://127.0.0.1:1/v1")
    assert (same.api_key, same.input_price) == (today.api_key, None)
    assert other.api_key is None
