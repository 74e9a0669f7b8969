import json

import pytest
from pydantic import TypeAdapter

from benchmarks.gate_simulation.history import APPROVALS, GOOD, MIXES, RULES, Truth
from bot.gate import Gate
from bot.gate.criteria import Criteria
from bot.gate.state import Records, State
from bot.items import Action
from bot.judgement import Relation
from bot.settings import GateSettings
from tests.support.gate import (
    CIVIL,
    DISSENTING,
    REMOVALS,
    SPAM,
    TOPIC,
    VAGUE,
    Community,
    moves,
    of,
)

SURE, UNSURE = CIVIL._replace(tier=1), CIVIL._replace(tier=2)
LINKED, POST = CIVIL._replace(has_link=True), CIVIL._replace(kind="post")


def test_a_band_opens_on_the_110th_clean_case_for_that_action_alone():
    community = Community(CIVIL, APPROVALS)
    assert community.feed(CIVIL, 109) == []
    assert community.feed(CIVIL, 1) == [(of(CIVIL), True)]
    assert community.gate.permit(CIVIL).via == REMOVALS
    assert not community.gate.permit(APPROVALS).open


def test_all_the_bands_of_an_action_share_one_error_budget():
    community = Community(*RULES, clean=26)
    records = Records(TypeAdapter(State).validate_python(community.gate.dump()))
    criteria = Criteria(GateSettings(), records)
    rules = [None, *(cell.rule for cell in RULES)]
    spent = sum(need.error for rule in rules for need in criteria.bands(Action.REMOVE, rule))
    assert 0.045 < spent < 0.05


def test_an_ambiguous_queue_does_not_bar_a_band():
    community = Community(CIVIL)
    community.feed(CIVIL, 500, VAGUE)
    assert community.until_open(CIVIL) == 110
    assert not community.standing(REMOVALS).ai.passes


def test_without_bands_the_papers_gate_opens_on_the_88th_and_covers_every_tier():
    community = Community(CIVIL, UNSURE, bands=False)
    assert community.until_open(CIVIL) == 88
    assert community.open_cells() == [True, True]


@pytest.mark.parametrize("truth", [VAGUE, Truth(di=0)])
def test_without_bands_an_unclear_queue_keeps_it_shut(truth):
    community = Community(CIVIL, bands=False)
    community.feed(SPAM, 200, truth)
    assert community.feed(CIVIL, 500) == []


def test_the_surest_open_though_the_whole_is_over_the_limit():
    community = Community(CIVIL, SURE, UNSURE)
    for _ in range(150):
        community.feed(CIVIL, 1)
        community.feed(SURE, 1)
        community.feed(UNSURE, 1, Truth(dissent=0.4))
    assert community.open_cells() == [True, True, False]


def test_a_good_rule_opens_alone_beside_a_bad_one():
    community = Community(CIVIL, SPAM)
    community.feed(SPAM, 200, DISSENTING)
    assert community.until_open(CIVIL) > 110
    assert community.gate.permit(CIVIL).via == of(CIVIL)
    assert community.open_cells() == [True, False]


@pytest.mark.parametrize(
    ("edge", "cases"), [(SPAM, 56), (SURE, 43), (UNSURE, 43), (LINKED, 56), (POST, 56)]
)
def test_each_rule_tier_and_form_needs_a_record_of_its_own(edge, cases):
    community = Community(CIVIL, clean=500)
    assert "record of their own" in community.gate.permit(edge).reason
    assert community.until_open(edge) == cases


@pytest.mark.parametrize("edge", [TOPIC, UNSURE, LINKED])
def test_an_edge_over_the_limit_stays_shut_however_good_the_average(edge):
    community = Community(CIVIL, clean=3000)
    for _ in range(50):
        community.feed(edge, 1, DISSENTING)
        community.feed(edge, 14)
    assert not community.gate.permit(edge).open


def test_cases_audited_again_need_25_fresh_ones_besides():
    community = Community(CIVIL)
    community.verdicts(CIVIL, 300, fresh=False)
    assert community.until_open(CIVIL) == 25


def test_copies_add_nothing():
    community = Community(CIVIL)
    assert community.feed(CIVIL, 600, text=community.text()) == []
    standing = community.standing(REMOVALS)
    assert (standing.proposals, standing.dissent.total, standing.probes.total) == (1, 1, 1)


def test_related_cases_count_against_an_opening_but_never_for_it():
    agreed, disputed = Community(CIVIL), Community(CIVIL)
    agreed.verdicts(CIVIL, 600, relation=Relation.RELATED)
    assert agreed.until_open(CIVIL) == 110
    disputed.verdicts(CIVIL, 3, dissent=True, relation=Relation.RELATED)
    assert disputed.until_open(CIVIL) > 200


def test_a_good_average_does_not_open_in_a_bad_spell():
    community = Community(CIVIL)
    community.verdicts(CIVIL, 2000, fresh=False)
    assert community.feed(CIVIL, 30, DISSENTING) == []
    assert "must recover" in community.standing(REMOVALS).lacks[0]
    assert community.feed(CIVIL, 200) == [(of(CIVIL), True)]


def test_what_other_tolerances_would_cover_changes_nothing():
    community = Community(CIVIL, clean=70)
    before = community.gate.dump()
    assert [community.gate.covered_at(limit) for limit in (0.05, 0.1)] == [set(), {CIVIL}]
    assert community.gate.dump() == before
    community.feed(CIVIL, 50)
    assert [community.gate.covered_at(limit) for limit in (0.02, 0.05)] == [set(), {CIVIL}]


def test_probes_are_the_first_50_and_then_one_in_20():
    gate = Gate(GateSettings())
    taken = [number for number in range(1, 111) if gate.take_probe()]
    assert taken == [*range(1, 51), 70, 90, 110]


def test_a_band_that_lacks_only_probes_gets_them():
    community = Community(CIVIL)
    for _ in range(50):
        community.gate.take_probe()  # their answers never came
    assert community.feed(CIVIL, 130) == [(of(CIVIL), True)]


def test_an_auditor_that_fails_its_probes_gets_no_extra_ones():
    community = Community(CIVIL)
    assert community.feed(CIVIL, 450, Truth(probe_failure=1)) == []
    standing = community.standing(REMOVALS)
    assert (standing.probes.total, str(standing.wait)) == (70, "not at this rate")


def test_the_blind_sample_is_keyed_and_shrinks_once_open():
    community = Community(CIVIL, clean=120)

    def sample(cell, secret):
        return {n for n in range(4000) if community.gate.is_blind(cell, f"t1_{n}", secret)}

    while_open, while_shut = sample(CIVIL, b"one"), sample(SPAM, b"one")
    assert len(while_open) == pytest.approx(400, abs=60)
    assert len(while_shut) == pytest.approx(2000, abs=100)
    assert while_open < while_shut
    assert len(while_shut & sample(SPAM, b"two")) == pytest.approx(1000, abs=100)


def test_saving_and_loading_between_events_changes_nothing():
    kept, reloaded = (Community(*MIXES["both actions"]) for _ in range(2))
    told = []
    for truth in [GOOD] * 700 + [Truth(dissent=0.3)] * 150:
        changes = kept.decide(truth)
        assert reloaded.decide(truth) == changes
        reloaded.reload()
        told += moves(changes)
    assert {opened for _, opened in told} == {True, False}
    assert reloaded.gate.dump() == kept.gate.dump()


def test_the_state_stays_small():
    community = Community(*MIXES["four rules"], clean=300)
    community.act(CIVIL, 5000)
    assert len(json.dumps(community.gate.dump())) < 30_000
