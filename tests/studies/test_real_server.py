import os

import pytest

from bot.items import Action
from bot.settings import ModelSettings
from bot.studies.gate import GateStudy
from bot.studies.grounding import GroundingStudy
from bot.studies.stability import StabilityStudy
from bot.studies.tiers import TiersStudy
from rules import Source
from tests.support.archive import archive_with

RULES = '[{"short_name": "Be civil", "description": "Do not insult other people."}]'


@pytest.mark.small_model
@pytest.mark.skipif("SMALL_MODEL_URL" not in os.environ, reason="SMALL_MODEL_URL is not set")
def test_each_study_runs_against_a_real_server(store, embedder):
    url = os.environ["SMALL_MODEL_URL"]
    model = ModelSettings(name="small", base_url=url, timeout=300, concurrency=1)
    rows = [("You are an idiot.", Action.REMOVE), ("Water them daily.", Action.APPROVE)]
    archive = archive_with(store, embedder, model, rows, [Source.from_text("rules.json", RULES)])
    studies = [
        TiersStudy(archive, 2),
        GroundingStudy(archive, 2),
        GateStudy(archive, 2, afresh=True),
        StabilityStudy(archive, 2, [1.0], repeats=1),
    ]
    results = [study.run() for study in studies]
    for result in results:
        print("", *result.lines(), sep="\n")
    tiers, grounding, gate, stability = (result.as_json() for result in results)

    assert [(tier["tier"], tier["unanswered"]) for tier in tiers["tiers"]] == [
        ("title", 0),
        ("sidebar", 0),
    ]
    assert grounding["flipped_actions"]["tried"] + grounding["left_out"] == 2
    assert (gate["auditor"], gate["decisions"]) == ("small", 2)
    assert (stability["cases_with_signal"], stability["takes_temperature"]) == (2, True)
    assert StabilityStudy(archive, 2, [1.0], repeats=1).estimate.calls == 0
