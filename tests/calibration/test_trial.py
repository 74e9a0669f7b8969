from dataclasses import replace
from xml.etree import ElementTree

import pytest
from sqlmodel import col, select

from bot.audit.stability import Calibration
from bot.calibration.trial import CalibrationTrial, is_upheld, save_calibration
from bot.errors import ModgateError
from bot.items import Action
from bot.store.calibrations import calibration_of
from bot.store.gates import gate_of
from bot.store.tables import Case, Community
from tests.support.archive import (
    START,
    add_cases,
    archive_with,
    decisions,
    let_the_bot_audit,
    reads_the_rules,
    write_config,
)
from tests.support.commands import json_of, modgate
from tests.support.model_server import ScriptedModel
from tests.support.wordings import Wordings

# The model would remove them all, and is a little less sure of those that the team approved.
ROWS = [
    (f"Idiot {n}", Action.REMOVE) if n % 4 else (f"Silly idiot {n}", Action.APPROVE)
    for n in range(100)
]


def less_sure_of_banter(asked):
    return replace(reads_the_rules(asked), confidence=0.9 if "Silly" in asked.text else 0.99)


@pytest.mark.parametrize(
    ("review", "upheld"), [(None, True), ("approve", False), ("either", True), ("remove", True)]
)
def test_a_review_outranks_the_log(review, upheld):
    assert is_upheld(Case(verdict=Action.REMOVE, review=review), Action.REMOVE) is upheld


@pytest.mark.slow
def test_calibrate_scores_on_held_out_cases_and_saves_only_when_told(
    store, embedder, rule_reader, tmp_path, monkeypatch
):
    rule_reader.script = less_sure_of_banter
    archive = archive_with(store, embedder, rule_reader.settings(), ROWS)
    monkeypatch.chdir(tmp_path)
    write_config(tmp_path, store, rule_reader.settings())
    found = json_of("calibrate", "--yes", "--out", "plot.svg")
    fitted, default = found["curves"]["fitted"], found["curves"]["default"]
    assert (found["fitted_on"], found["held_out"], found["saved"]) == (70, 30, False)
    assert fitted["calibration_error"] < 0.05 < default["calibration_error"]
    assert (fitted["auc"], fitted["passing"], default["passing"]) == (1, 23, 30)
    assert ElementTree.parse("plot.svg").getroot().tag.endswith("svg")

    with store.write() as session:  # the held-out verdicts have no say in the fit
        for case in session.exec(select(Case).order_by(col(Case.id)).offset(70)):
            case.review, case.review_at = case.verdict.opposite, case.verdict_at
    spoiled = CalibrationTrial(archive, 1000).run()
    assert list(spoiled.curves["fitted"].calibration.weights) == fitted["weights"]
    assert json_of("calibrate", "--save")["saved"] is spoiled.is_better is False

    with store.write() as session:
        for case in session.exec(select(Case)):
            case.review = None
    said = modgate("calibrate", "--save", "--out", "plot.html").stdout
    assert "shuts the gate" in said
    assert "<svg" in (tmp_path / "plot.html").read_text()
    with store.read() as session:
        assert list(calibration_of(session, "scripted").weights) == fitted["weights"]


def test_verdicts_given_in_sight_of_a_trace_are_no_data(store, embedder, rule_reader):
    archive = archive_with(store, embedder, rule_reader.settings(), decisions(4, 0, 0))
    with store.write() as session:
        traced, reviewed, *_ = session.exec(select(Case)).all()
        traced.blind, reviewed.blind, reviewed.review = False, False, "either"
    with pytest.raises(ModgateError, match=r"too little data.* has 3\."):
        CalibrationTrial(archive, 1000)


@pytest.mark.slow
def test_a_model_without_log_probabilities_is_found_out_early(store, embedder):
    with ScriptedModel(logprobs=False) as model:
        trial = CalibrationTrial(archive_with(store, embedder, model.settings(), ROWS), 1000)
        with pytest.raises(ModgateError, match="no log-probabilities"):
            trial.run()
    assert len(model.requests) == 16


def verdicts_counted(archive):
    with archive.store.read() as session:
        gate = gate_of(session.get_one(Community, archive.community), archive.settings)
    return gate.standings(START)[0].dissent.total


def insults(wordings, count):
    return [(wordings.insult(), Action.REMOVE) for _ in range(count)]


@pytest.mark.parametrize("change", ["curve", pytest.param("limit", marks=pytest.mark.slow)])
def test_the_gate_never_counts_verdicts_that_chose_its_threshold(
    store, embedder, rule_reader, change
):
    wordings = Wordings()
    archive = archive_with(store, embedder, rule_reader.settings(), insults(wordings, 6))
    let_the_bot_audit(archive)
    assert verdicts_counted(archive) == 6

    def with_gate(**values):
        gate = archive.settings.gate.model_copy(update=values)
        return replace(archive, settings=archive.settings.model_copy(update={"gate": gate}))

    if change == "curve":
        save_calibration(store, "scripted", Calibration(weights=(1, 0, 0), bias=3), START)
    else:
        archive = with_gate(min_stability=0.6)
    let_the_bot_audit(archive)
    assert verdicts_counted(archive) == 0

    # Nor after a later change of something else, which audits them once more.
    add_cases(archive, insults(wordings, 2), day=1)
    model = rule_reader.settings(reasoning_effort="low")
    archive = replace(archive, settings=archive.settings.model_copy(update={"model": model}))
    let_the_bot_audit(archive)
    assert verdicts_counted(archive) == 2
