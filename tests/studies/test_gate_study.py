from dataclasses import replace
from datetime import timedelta

import pytest

from bot.items import Action
from bot.judgement import CohortKey
from bot.settings import GateSettings
from bot.studies.gate import GateStudy, risk_reduction
from bot.studies.gate_runs import Judged, through_our_gate, through_plain_gate
from tests.support.archive import START, add_cases, archive_with, decisions, let_the_bot_audit
from tests.support.wordings import Wordings


def sound_removals(number, **changes):
    times = [START + timedelta(hours=hour) for hour in range(number)]
    cohort = CohortKey(Action.REMOVE, "C1", False)
    return [
        replace(
            Judged(cohort, at, True, False, True, False, False, Action.REMOVE, at, True, True),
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
    automated = through_our_gate(history, GateSettings())
    assert 50 < len(automated) < 115
    assert automated == history[-len(automated) :]


@pytest.mark.parametrize(
    "flaw",
    [
        {"verdict": Action.APPROVE},
        {"verdict_at": START + timedelta(days=99)},
        {"blind": False},
        {"probe_failed": True},
        {"held": True},
    ],
)
def test_ours_stays_shut_where_the_plain_gate_opens(flaw):
    history = sound_removals(200, **flaw)
    assert len(through_plain_gate(history, GateSettings(), lambda _: None)) == 175
    assert through_our_gate(history, GateSettings()) == []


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
    yours = {run["gate"]: run["automated"] for run in found["runs"] if run["configured"]}
    assert yours == {"plain": 11, "plain_by_rule": 10, "ours": 25}
    assert GateStudy(archive, 1000, afresh=True).run().as_json() == found
