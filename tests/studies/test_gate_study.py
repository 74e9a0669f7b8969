from dataclasses import replace
from datetime import timedelta

import pytest

from bot.items import Action
from bot.judgement import Cell, Relation
from bot.settings import GateSettings
from bot.studies.gate import GateStudy, risk_reduction
from bot.views.gate_runs import Judged, through_our_gate, through_plain_gate
from tests.support.archive import START, add_cases, archive_with, decisions, let_the_bot_audit
from tests.support.wordings import Wordings


def sound_removals(number, **changes):
    times = [START + timedelta(hours=hour) for hour in range(number)]
    cell = Cell(Action.REMOVE, "C1")
    return [
        replace(
            Judged(cell, at, True, False, True, False, False, Action.REMOVE, at, True, True),
            **changes,
        )
        for at in times
    ]


def test_the_risk_reduction_of_the_papers_own_figures():
    assert risk_reduction(0.0272, 0.0566) == pytest.approx(0.519, abs=0.001)
    assert risk_reduction(None, 0.05) is risk_reduction(0, 0) is None


def test_the_plain_gate_acts_on_everything_after_25_decisions():
    history = sound_removals(40)
    history[30] = replace(history[30], defensible=False, clear=False)
    assert through_plain_gate(history, GateSettings(), lambda _: None) == history[25:]


def test_ours_waits_for_proof_and_then_stays_open():
    history = sound_removals(200)
    automated = through_our_gate(history, GateSettings()).automated
    assert 50 < len(automated) < 115
    assert automated == list(range(200 - len(automated), 200))


@pytest.mark.parametrize(
    "flaw",
    [
        {"verdict": Action.APPROVE},
        {"verdict_at": START + timedelta(days=99)},
        {"is_evidence": False},
        {"live": False},
        {"relation": Relation.COPY},
        {"relation": Relation.RELATED},
        {"probe_failed": True},
        {"held": True},
    ],
)
def test_ours_stays_shut_where_the_plain_gate_opens(flaw):
    history = sound_removals(200, **flaw)
    assert len(through_plain_gate(history, GateSettings(), lambda _: None)) == 175
    assert through_our_gate(history, GateSettings()).automated == []


def yours(archive, **options):
    runs = GateStudy(archive, 1000, **options).run().as_json()["runs"]
    return next(run for run in runs if run["configured"] and run["gate"] == "ours")


@pytest.mark.parametrize("afresh", [False, True])
def test_copies_of_one_text_earn_nothing(store, embedder, rule_reader, afresh):
    copy = Wordings().insult(), Action.REMOVE
    archive = archive_with(store, embedder, rule_reader.settings(), [copy] * 30)
    add_cases(archive, [copy] * 5, day=1)
    let_the_bot_audit(archive, day=1)
    assert yours(archive, afresh=afresh)["automated"] == 0


def test_yours_is_the_communitys_own_tolerance_and_an_estimate_has_no_unsupported_share(
    store, embedder
):
    archive = archive_with(store, embedder, None, decisions())
    let_the_bot_audit(archive)
    team = archive.settings.community[0].model_copy(update={"max_dissent": 0.07})
    archive = replace(archive, settings=archive.settings.model_copy(update={"community": (team,)}))
    result = GateStudy(archive, 1000).run()
    found = result.as_json()
    assert yours(archive)["max_dissent"] == 0.07
    assert {each["indefensible"] for each in (found, found["all_clear"], *found["runs"])} == {None}
    assert "unsupported" not in " ".join(result.lines()).lower()


@pytest.mark.slow
def test_stored_decisions_cost_nothing_and_match_a_fresh_audit(store, embedder, rule_reader):
    wordings = Wordings()
    insults = [(wordings.insult(), Action.REMOVE) for _ in range(35)]
    archive = archive_with(store, embedder, rule_reader.settings(), insults[:10])
    add_cases(archive, insults[10:30], day=1)
    add_cases(
        archive, [*insults[30:], *decisions(0, 0, 1), ("Blind, undecided idiot", None)], day=2
    )
    let_the_bot_audit(archive, day=2)
    rule_reader.requests.clear()
    found = GateStudy(archive, 1000).run().as_json()
    assert (found["decisions"], rule_reader.requests) == (36, [])
    automated = {run["gate"]: run["automated"] for run in found["runs"] if run["configured"]}
    # Ours needs more than the first day's ten verdicts, so it acts only on the third day.
    assert automated == {"plain": 11, "plain_by_rule": 10, "ours": 5}
    assert GateStudy(archive, 1000, afresh=True).run().as_json() == found
