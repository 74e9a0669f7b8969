import pytest

from benchmarks.gate_simulation.history import APPROVALS, STEP
from bot.judgement import Relation
from bot.settings import GateSettings
from tests.support.gate import CIVIL, DISSENTING, REMOVALS, SPAM, VAGUE, Community, moves, of

SURE, UNSURE = CIVIL._replace(tier=1), CIVIL._replace(tier=2)
LINKED, POST = CIVIL._replace(has_link=True), CIVIL._replace(kind="post")


def test_a_failing_rule_shuts_alone_and_must_then_prove_the_limit_itself():
    community = Community(CIVIL, SPAM, clean=200)
    assert community.feed(CIVIL, 5, DISSENTING) == [(of(CIVIL), False)]
    assert "disagreed" in community.gate.permit(CIVIL).reason
    assert community.open_cells() == [False, True]
    assert community.until_open(CIVIL) > 110


def test_failing_links_shut_alone():
    community = Community(CIVIL, LINKED, clean=200)
    [change] = [c for _ in range(5) for c in community.decide(DISSENTING, LINKED)]
    assert change.partly
    assert change.reason.endswith("This shuts comments with links, where the bot is very sure.")
    assert community.open_cells() == [True, False]


@pytest.mark.parametrize("bands", [True, False])
def test_a_failing_tier_shuts_with_the_less_sure(bands):
    community = Community(CIVIL, SURE, UNSURE, clean=200, bands=bands)
    community.feed(SURE, 5, DISSENTING)
    community.feed(CIVIL, 30)
    assert community.open_cells() == [True, False, False]


def test_a_rule_that_keeps_failing_leaves_the_others_open():
    community = Community(CIVIL, SPAM, clean=200)
    changes = community.feed(CIVIL, 100, DISSENTING) + community.feed(CIVIL, 100, VAGUE)
    assert changes == [(of(CIVIL), False)]


def test_a_band_shuts_with_the_rule_on_which_it_rested():
    community = Community(CIVIL, SPAM)
    community.feed(CIVIL, 200)
    community.feed(SPAM, 60)
    assert community.open_cells() == [True, True]
    assert community.feed(CIVIL, 5, DISSENTING) == [(REMOVALS, False)]
    assert community.open_cells() == [False, False]


def test_dissent_under_several_rules_shuts_the_action():
    community = Community(CIVIL, SPAM, APPROVALS, clean=200)
    for cell in [CIVIL, SPAM] * 3:
        community.feed(cell, 1, DISSENTING)
    assert community.open_cells() == [False, False, True]


def test_dissent_on_related_cases_shuts():
    community = Community(CIVIL, clean=200)
    community.verdicts(CIVIL, 5, dissent=True, relation=Relation.RELATED)
    assert community.open_cells() == [False]


@pytest.mark.parametrize(("bands", "stays_open"), [(True, True), (False, False)])
def test_a_rise_in_ambiguity_shuts_only_the_papers_gate(bands, stays_open):
    community = Community(CIVIL, clean=200, bands=bands)
    community.feed(SPAM, 30, VAGUE)
    assert community.open_cells() == [stays_open]


@pytest.mark.parametrize("fresh", [True, False])
def test_what_was_proposed_before_a_shutting_is_no_evidence(fresh):
    community = Community(CIVIL, clean=120)
    community.feed(CIVIL, 5, DISSENTING)
    community.verdicts(CIVIL, 300, fresh=fresh, proposed_at=community.now)
    assert community.standing(REMOVALS).dissent.total == 0


def test_a_changed_decision_counts_without_a_second_case():
    community = Community(CIVIL, clean=120)

    def revise():
        at = community.now
        return moves(community.gate.revise_verdict(CIVIL, proposed_at=at, at=at))

    assert revise() == []
    measure = community.standing(REMOVALS).dissent
    assert (measure.count, measure.total) == (1, 120)
    assert [revise() for _ in range(3)] == [[], [], [(of(CIVIL), False)]]


@pytest.mark.parametrize(("second", "shuts"), [(0, False), (19, True), (20, False)])
def test_two_reversals_within_20_actions_shut_even_when_they_come_late(second, shuts):
    community = Community(CIVIL, SPAM, clean=200)
    ids = community.act(CIVIL, 100)
    community.reload()
    assert community.reverse(ids[0], ids[second]) == [(of(CIVIL), False)] * shuts
    assert community.open_cells() == [not shuts, True]


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({}, (2, 20)),
        ({"max_dissent": 0.02}, (2, 50)),
        ({"max_dissent": 0.1}, (4, 20)),
        ({"max_dissent": 0.1, "max_reversals": 2}, (2, 20)),
        ({"max_dissent": 0.1, "reversal_window": 30}, (2, 30)),
    ],
)
def test_the_rule_on_reversals_scales_with_the_tolerance_unless_it_is_set(settings, limit):
    assert GateSettings(**settings).reversal_limit == limit
    community = Community(CIVIL, clean=400, **settings)
    *some, last = community.act(CIVIL, limit[0])
    assert community.reverse(*some) == []
    assert community.reverse(last) == [(of(CIVIL), False)]


@pytest.mark.parametrize(
    ("other", "still_open"), [(SPAM, [False, False, True]), (APPROVALS, [False, False, False])]
)
def test_reversals_under_different_rules_shut_the_community(other, still_open):
    community = Community(CIVIL, SPAM, APPROVALS, clean=200)
    for cell in (CIVIL, other):
        community.reverse(*community.act(cell))
    assert community.open_cells() == still_open


def test_reversals_from_before_a_shutting_do_not_shut_again():
    community = Community(CIVIL, clean=120)
    ids = community.act(CIVIL, 4)
    community.reverse(*ids[:2])
    community.feed(CIVIL, 200)
    assert community.reverse(*ids[2:]) == []
    assert community.open_cells() == [True]


def test_a_new_version_shuts_and_reopens_on_reaudits_and_25_new_cases():
    community = Community(CIVIL, clean=120)
    [change] = community.gate.void("The rules changed.")
    assert (change.cohort, change.opened, change.reason) == (of(CIVIL), False, "The rules changed.")
    standing = community.standing(REMOVALS)
    assert (standing.probes.total, standing.dissent.total, standing.proposals) == (0, 0, 0)
    community.verdicts(CIVIL, 120, fresh=False)
    assert community.until_open(CIVIL) == 25


def test_a_change_voids_only_what_it_touches():
    community = Community(CIVIL, POST, clean=60)
    [change] = community.gate.void("The rules changed.", lambda rule, kind: kind == "post")
    assert change.cells == (POST,)
    assert community.open_cells() == [True, False]
    assert community.standing(REMOVALS).dissent.total == 60
    community.verdicts(POST, 60, fresh=False)
    assert community.until_open(POST) == 25


def test_a_new_version_does_not_clear_a_rule_that_failed():
    community = Community(CIVIL, SPAM, clean=200)
    before = community.now - STEP
    community.reverse(*community.act(CIVIL, 2))
    community.gate.void("The rules changed.")
    for cell in community.cells:
        community.verdicts(cell, 200, fresh=False, proposed_at=before)
        community.feed(cell, 60)
    assert community.open_cells() == [False, True]


@pytest.mark.parametrize("settings", [{"max_dissent": 0.2}, {"bands": False}])
@pytest.mark.parametrize("failing", [SPAM, UNSURE])
def test_other_settings_clear_no_shutting(settings, failing):
    community = Community(CIVIL, failing, clean=200)
    community.feed(failing, 5, DISSENTING)
    community.reload(**settings)
    community.gate.review()
    community.feed(CIVIL, 30)
    assert community.open_cells() == [True, False]


def test_stricter_settings_shut_at_once_and_keep_the_evidence():
    community = Community(CIVIL, clean=120)
    community.reload(max_dissent=0.02)
    assert community.open_cells() == [False]
    community.reload(max_dissent=0.02)
    assert moves(community.gate.review()) == [(of(CIVIL), False)]
    community.reload()
    assert moves(community.gate.review()) == [(of(CIVIL), True)]


def test_stricter_settings_leave_open_what_meets_them():
    community = Community(CIVIL, clean=500)
    community.reload(max_dissent=0.02)
    assert community.gate.review() == []
    assert community.open_cells() == [True]


def test_turning_bands_off_shuts_what_only_a_band_had_earned():
    community = Community(CIVIL, clean=200)
    community.feed(SPAM, 200, VAGUE)
    community.reload(bands=False)
    assert community.open_cells() == [False]


def test_a_suspended_gate_keeps_its_evidence_and_needs_25_fresh_cases():
    community = Community(CIVIL, clean=200)
    assert moves(community.gate.suspend("Restored.")) == [(of(CIVIL), False)]
    assert community.gate.review() == []
    assert community.until_open(CIVIL) == 25


@pytest.mark.parametrize(("withdrawn", "stays_open"), [(10, True), (11, False)])
def test_withdrawn_evidence_shuts_what_rested_on_it(withdrawn, stays_open):
    community = Community(CIVIL, clean=120)
    for _ in range(withdrawn):
        community.gate.withdraw_verdict(
            CIVIL,
            dissent=False,
            fresh=True,
            relation=Relation.INDEPENDENT,
            proposed_at=community.now,
        )
    community.gate.prove_again("An app gave it.")
    assert community.open_cells() == [stays_open]


def test_agreement_on_related_cases_hides_no_dissent():
    community = Community(CIVIL, clean=120)
    for number in range(28):
        community.verdicts(CIVIL, 1, dissent=number % 4 == 0)
        community.verdicts(CIVIL, 10, relation=Relation.RELATED)
    assert community.open_cells() == [False]


def test_links_shut_with_the_rule_that_gave_them_their_record():
    linked_spam = SPAM._replace(has_link=True)
    community = Community(SPAM, linked_spam)
    community.feed(LINKED, 60)
    community.feed(SPAM, 200)
    assert community.open_cells() == [True, True]
    community.reverse(*community.act(LINKED, 2))
    assert community.open_cells() == [True, False]
