import math
import subprocess
import sys
from dataclasses import astuple
from functools import partial

import pytest

from bot.audit.assess import assess, probe, probe_fails, verified
from bot.audit.check import check_model
from bot.audit.model_auditor import ModelAuditor, model_basis
from bot.audit.precedent_auditor import PrecedentAuditor
from bot.audit.prompt import audit_request, proposal_request
from bot.audit.stability import DEFAULT_CALIBRATION
from bot.items import Action
from bot.judgement import Doubt, Pds, Precedent, Proposal
from bot.model.client import ModelClient
from bot.model.ledger import MemoryLedger
from bot.model.prices import likely_cost
from tests.support.briefs import INSULT, audit, brief
from tests.support.model_server import Answer, ScriptedModel, agrees_with_everything, keywords

REMOVE, APPROVE = Action.REMOVE, Action.APPROVE
LIMITS = {"calibration": DEFAULT_CALIBRATION, "min_stability": 0.5}
judge = partial(assess, **LIMITS)


@pytest.fixture
def model():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def auditor(model):
    return ModelAuditor(ModelClient(model.settings(name="gpt-4o-mini"), MemoryLedger()))


@pytest.mark.parametrize(
    ("changes", "level", "doubts"),
    [
        ({}, 1, ()),
        ({"level": 2}, 2, (Doubt.BORDERLINE,)),
        ({"level": 3}, 3, (Doubt.UNSUPPORTED,)),
        ({"inverse": True}, 1, (Doubt.AMBIGUOUS,)),
        ({"citation": "P1"}, 1, (Doubt.OTHER_RULE,)),
        ({"evidence": "a fool"}, 3, (Doubt.INVENTED_QUOTATION,)),
        ({"pds": Pds(-1, 0, 0)}, 1, (Doubt.UNSTABLE,)),
        ({"failure": "refused"}, 3, (Doubt.NO_ANSWER,)),
    ],
)
def test_each_condition_alone_keeps_a_decision_from_being_clear(changes, level, doubts):
    found = verified(brief(), Proposal(REMOVE, "C1", "model"), audit(**changes), **LIMITS)
    assert (found.level, found.doubts) == (level, doubts)


def test_opposing_precedents_keep_it_from_being_clear():
    found = verified(brief(opposed=REMOVE), Proposal(REMOVE, "C1"), audit(), **LIMITS)
    assert found.doubts == (Doubt.PRECEDENTS_OPPOSE,)


def test_only_a_given_removal_may_leave_its_rule_unnamed():
    assert verified(brief(), Proposal(REMOVE), audit(), **LIMITS).clear
    assert not verified(brief(), Proposal(REMOVE, by="model"), audit(), **LIMITS).clear


def test_a_model_proposes_and_audits_with_figures_worked_by_hand(model, auditor):
    model.script = lambda asked: Answer(REMOVE, "C1", confidence=0.85)
    found = judge(brief(), auditor)
    assert (found.proposal, found.clear) == (Proposal(REMOVE, "C1", "model"), False)
    entropy = -(0.85 * math.log2(0.85) + 3 * 0.05 * math.log2(0.05))
    assert astuple(found.audit.pds) == pytest.approx((math.log(0.85), entropy, 0.15))
    assert found.stability == pytest.approx(0.426, abs=0.001)


@pytest.mark.parametrize(
    ("recall", "by"),
    [
        ({"decisive": APPROVE}, "precedent"),
        ({"decisive": REMOVE, "rule": "C1"}, "precedent"),
        ({"decisive": REMOVE}, "model"),
        ({"decisive": REMOVE, "rule": "C9"}, "model"),
        ({"decisive": REMOVE, "rule": "C2"}, "model"),
        ({"rule": "C1"}, "model"),
    ],
)
def test_decisive_precedents_save_the_proposal_call(model, auditor, recall, by):
    assert auditor.propose(brief(**recall)).by == by
    assert len(model.requests) == (by == "model")


def test_an_invalid_proposal_goes_to_a_person_unaudited(model, auditor):
    model.script = lambda asked: Answer() if asked.proposed else "No idea"
    assert judge(brief(), auditor).doubts == (Doubt.NO_ANSWER,)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("script", "fails"),
    [
        (keywords(), False),
        (agrees_with_everything, True),
        (lambda asked: Answer(evidence="invented words"), True),
        (lambda asked: Answer(inverse=True), False),
        (lambda asked: Answer(refusal=True), None),
    ],
)
def test_a_probe_judges_the_raw_audit_of_the_opposite(model, auditor, script, fails):
    clear = judge(brief(), auditor)
    model.script = script
    assert probe_fails(probe(brief(), auditor, clear.proposal.action)) is fails
    assert (clear.clear, model.requests[-1].proposed) == (True, APPROVE)


def test_the_estimate_is_near_the_bill(auditor):
    briefs = [brief(f"Rose number {number}") for number in range(3)]
    requests = [*map(proposal_request, briefs), *(audit_request(b, APPROVE) for b in briefs)]
    estimate = sum(likely_cost(request, auditor.client.settings) for request in requests)
    for each in briefs:
        judge(each, auditor)
    assert estimate == pytest.approx(auditor.client.ledger.spent_today(), rel=0.25)


def test_evidence_belongs_to_a_model_and_its_options(model):
    changes = [{}, {"name": "other"}, {"reasoning_effort": "low"}, {"extra_body": {"seed": 1}}]
    assert len({model_basis(model.settings(**change)) for change in changes}) == 4
    assert model_basis(model.settings(timeout=5)) == model_basis(model.settings())


NEAR = tuple(Precedent(n, REMOVE, "C1", 0.8, "their words") for n in range(3))
FAR = (Precedent(1, REMOVE, "C1", 0.1),)


def copied(action=REMOVE, text=INSULT):
    nearest = tuple(Precedent(n, action, "C1", 1, text) for n in range(3))
    return {"nearest": nearest, "decisive": action, "unanimous": action}


AGREED = copied()


@pytest.mark.parametrize(
    ("recall", "expected"),
    [
        ({}, ("none", 3, True, False)),
        ({"p_remove": 0.7, "nearest": FAR}, ("precedent", 3, True, False)),
        ({"p_remove": 0.6, "nearest": NEAR}, ("precedent", 2, True, False)),
        ({"nearest": NEAR, "decisive": REMOVE, "rule": "C1"}, ("C1", 2, False, False)),
        (AGREED, ("precedent", 2, False, False)),
        (AGREED | {"rule": "C2"}, ("precedent", 2, False, False)),
        (AGREED | {"rule": "C1"}, ("C1", 1, False, True)),
        (AGREED | {"rule": "C1", "nearest": NEAR}, ("C1", 2, False, False)),
        (copied(APPROVE), ("none", 1, False, True)),
        (copied(APPROVE, "Your roses are ugly."), ("none", 2, False, False)),
    ],
)
def test_the_precedent_auditor_claims_no_more_than_precedents_show(recall, expected):
    found = judge(brief(**recall), PrecedentAuditor())
    assert (found.audit.citation, found.level, found.audit.inverse, found.clear) == expected
    assert found.stability is None
    assert "their words" not in found.audit.reasoning
    assert "idiot" not in found.audit.reasoning


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "…",
        "a " + "b" * 500,
        "白" * 500,
        "[a link](https://example.com) " * 20,
        "fish &amp; chips, " * 30,
        "x" * 158 + "&amp;" * 9,
        "e\u0301" * 200,
        "a" + "e\u0301" * 200,
    ],
    ids=range(9),
)
def test_the_precedent_auditor_quotes_truly_and_passes_its_probes(text):
    item = brief(text, rule="C1", **copied(text=text))
    found = judge(item, PrecedentAuditor())
    assert found.clear
    assert found.audit.evidence in text
    assert probe_fails(probe(item, PrecedentAuditor(), found.proposal.action)) is False


def test_check_reports_what_works_and_what_does_not(model):
    good = check_model(model.settings())
    assert (good.valid_reply, good.logprobs, good.notes) == (True, True, ())
    model.script = lambda asked: Answer(finish_reason="length")
    cut = check_model(model.settings())
    assert not cut.valid_reply
    assert "max_output_tokens" in cut.notes[0]
    with ScriptedModel(logprobs=False) as plain:
        bare = check_model(plain.settings())
    assert (bare.valid_reply, bare.logprobs) == (True, False)
    assert "stability is unknown" in bare.notes[0]


def test_auditing_does_not_import_openai_until_a_client_is_made():
    modules = "bot.audit.assess, bot.audit.holds, bot.audit.model_auditor, bot.model.response"
    code = f"import sys, {modules}; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
