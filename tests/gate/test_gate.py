import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from benchmarks.gate_simulation import APPROVALS, GOOD, MIXES, RULES, STEP, History, Truth
from bot.gate import Cohort, Gate, Wait
from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT, CohortKey
from bot.settings import GateSettings
from rules import Rule, Rulebook

CIVIL, SPAM, TOPIC = RULES[:3]
REMOVALS = Cohort(Action.REMOVE)
PERFECT, DISSENTING, VAGUE = Truth(), Truth(dissent=1), Truth(ai=1)


class Community(History):
    def __init__(self, *keys, clean=0):
        super().__init__(0, keys)
        self.ids = count()
        for _ in range(clean):
            for key in keys:
                self.decide(PERFECT, key)

    def feed(self, key, times, truth=PERFECT):
        return moves(change for _ in range(times) for change in self.decide(truth, key))

    def verdicts(self, key, times, *, live=True, proposed_at=None):
        for _ in range(times):
            at = self.now = self.now + STEP
            self.gate.record_audit(key, defensible=True, ambiguous=False, clear=True, at=at)
            if self.gate.take_probe():
                self.gate.record_probe(failed=False, at=at)
            self.gate.record_verdict(
                key, dissent=False, live=live, proposed_at=proposed_at or at, at=at
            )

    def act(self, key, times=1):
        ids = [next(self.ids) for _ in range(times)]
        for decision in ids:
            self.gate.record_action(key, decision_id=decision, at=self.now)
        return ids

    def reverse(self, key, *ids):
        return moves(
            change
            for decision in ids
            for change in self.gate.record_reversal(key, decision_id=decision, at=self.now)
        )

    def reload(self, **settings):
        self.gate = Gate(GateSettings(**settings), json.loads(json.dumps(self.gate.dump())))

    def standing(self, cohort):
        return next(s for s in self.gate.standings(self.now) if s.cohort == cohort)


def moves(changes):
    return [(change.cohort, change.opened) for change in changes]


def test_the_community_opens_on_the_88th_clean_case_for_that_action_alone():
    community = Community(CIVIL, APPROVALS)
    assert community.feed(CIVIL, 87) == []
    assert community.feed(CIVIL, 1) == [(REMOVALS, True)]
    assert community.gate.permit(CIVIL).via == REMOVALS
    assert not community.gate.permit(APPROVALS).open


def test_a_narrow_cohort_opens_alone_on_a_share_of_the_error_budget():
    community = Community(SPAM, CIVIL, TOPIC)
    community.feed(SPAM, 200, VAGUE)
    assert community.feed(CIVIL, 130) == []
    assert community.feed(CIVIL, 1) == [(Cohort.of(CIVIL), True)]
    assert community.feed(TOPIC, 141) == []
    assert community.feed(TOPIC, 1) == [(Cohort.of(TOPIC), True)]
    assert community.open_keys() == [False, True, True]


def test_a_new_rule_needs_a_record_of_its_own_in_an_open_community():
    community = Community(CIVIL, clean=500)
    assert not community.gate.permit(SPAM).open
    assert community.feed(SPAM, 24) == []
    assert community.standing(Cohort.of(SPAM)).wait.cases == 1
    assert community.feed(SPAM, 1) == [(Cohort.of(SPAM), True)]


def test_history_needs_25_live_cases_besides():
    community = Community(CIVIL)
    community.verdicts(CIVIL, 300, live=False)
    assert community.standing(REMOVALS).wait == Wait(25, None)
    assert community.feed(CIVIL, 24) == []
    assert community.feed(CIVIL, 1) == [(REMOVALS, True)]


def test_a_good_average_does_not_open_a_cohort_in_a_bad_spell():
    community = Community(CIVIL)
    community.verdicts(CIVIL, 2000, live=False)
    assert community.feed(CIVIL, 30, DISSENTING) == []
    assert "must recover" in community.standing(REMOVALS).lacks[0]
    assert community.feed(CIVIL, 200) == [(REMOVALS, True)]


def test_a_failing_rule_shuts_both_its_halves_and_must_prove_itself_afresh():
    unsettled = CohortKey(Action.REMOVE, CIVIL.rule, False)
    community = Community(CIVIL, unsettled, SPAM, clean=200)
    assert community.feed(CIVIL, 5, DISSENTING) == [
        (Cohort.of(CIVIL), False),
        (Cohort.of(unsettled), False),
    ]
    assert "disagreed" in community.gate.permit(CIVIL).reason
    assert community.feed(CIVIL, 100) == []
    assert community.feed(CIVIL, 30) == [(Cohort.of(CIVIL), True)]
    assert community.open_keys() == [True, False, True]


def test_a_rule_that_keeps_failing_leaves_the_others_open():
    community = Community(CIVIL, SPAM, clean=200)
    changes = community.feed(CIVIL, 100, DISSENTING) + community.feed(CIVIL, 100, VAGUE)
    assert changes == [(Cohort.of(CIVIL), False)]


def test_the_community_shuts_with_the_rule_on_which_it_rested():
    community = Community(CIVIL, SPAM)
    community.feed(CIVIL, 200)
    community.feed(SPAM, 30)
    assert community.feed(CIVIL, 5, DISSENTING) == [(REMOVALS, False)]
    assert community.open_keys() == [False, False]
    assert community.feed(CIVIL, 200) == [(REMOVALS, True)]


@pytest.mark.parametrize("key", [CIVIL, SPAM])
@pytest.mark.parametrize("live", [True, False])
def test_what_was_proposed_before_a_shutting_is_not_fresh(key, live):
    community = Community(CIVIL, clean=100)
    community.feed(CIVIL, 5, DISSENTING)
    community.verdicts(key, 300, live=live, proposed_at=community.now)
    assert community.standing(REMOVALS).dissent.total == 0
    assert community.standing(Cohort.of(key)).dissent.total == 0


def test_a_changed_decision_counts_without_a_second_case():
    community = Community(CIVIL, clean=100)

    def revise():
        at = community.now
        return moves(community.gate.revise_verdict(CIVIL, live=True, proposed_at=at, at=at))

    assert revise() == []
    measure = community.standing(REMOVALS).dissent
    assert (measure.count, measure.total) == (1, 100)
    assert [revise() for _ in range(3)] == [[], [], [(REMOVALS, False)]]


@pytest.mark.parametrize(("second", "shuts"), [(0, False), (19, True), (20, False)])
def test_two_reversals_within_20_actions_shut_even_when_they_come_late(second, shuts):
    community = Community(CIVIL, SPAM, clean=200)
    ids = community.act(CIVIL, 100)
    community.reload()
    assert community.reverse(CIVIL, ids[0], ids[second]) == [(Cohort.of(CIVIL), False)] * shuts
    assert community.open_keys() == [not shuts, True]


@pytest.mark.parametrize(
    ("other", "still_open"), [(SPAM, [False, False, True]), (APPROVALS, [False, False, False])]
)
def test_reversals_under_different_rules_shut_the_community(other, still_open):
    community = Community(CIVIL, SPAM, APPROVALS, clean=200)
    for key in (CIVIL, other):
        community.reverse(key, *community.act(key))
    assert community.open_keys() == still_open


def test_reversals_from_before_a_shutting_do_not_shut_again():
    community = Community(CIVIL, clean=100)
    ids = community.act(CIVIL, 4)
    community.reverse(CIVIL, *ids[:2])
    community.feed(CIVIL, 200)
    assert community.reverse(CIVIL, *ids[2:]) == []
    assert community.open_keys() == [True]


def test_a_new_version_shuts_and_reopens_on_reaudits_and_25_new_cases():
    community = Community(CIVIL)
    gate, start = community.gate, community.now
    assert gate.rebase("one", reason="", at=start) == []
    community.feed(CIVIL, 100)
    assert gate.rebase("one", reason="", at=community.now) == []
    [change] = gate.rebase("two", reason="The rules changed.", at=community.now)
    assert (change.cohort, change.opened, change.reason) == (REMOVALS, False, "The rules changed.")
    assert (gate.basis, community.standing(REMOVALS).probes.total) == ("two", 0)
    community.verdicts(CIVIL, 30, proposed_at=start)
    assert community.standing(REMOVALS).dissent.total == 0
    community.verdicts(CIVIL, 100, live=False, proposed_at=start)
    assert community.feed(CIVIL, 24) == []
    assert community.feed(CIVIL, 1) == [(REMOVALS, True)]


def test_a_new_version_does_not_clear_a_rule_that_failed():
    community = Community(CIVIL, SPAM, clean=200)
    before = community.now - STEP
    community.reverse(CIVIL, *community.act(CIVIL, 2))
    community.gate.rebase("two", reason="The rules changed.", at=community.now)
    for key in community.keys:
        community.verdicts(key, 200, live=False, proposed_at=before)
        community.feed(key, 30)
    assert community.open_keys() == [False, True]


def test_stricter_settings_shut_at_once_and_keep_the_evidence():
    community = Community(CIVIL, clean=100)
    community.reload(max_dissent=0.02)
    assert community.open_keys() == [False]
    community.reload(max_dissent=0.02)
    assert moves(community.gate.review(at=community.now)) == [(REMOVALS, False)]
    community.reload()
    assert moves(community.gate.review(at=community.now)) == [(REMOVALS, True)]


def test_stricter_settings_leave_open_what_meets_them():
    community = Community(CIVIL, clean=500)
    community.reload(max_dissent=0.02)
    assert community.gate.review(at=community.now) == []
    assert community.open_keys() == [True]


def test_probes_are_the_first_50_and_then_one_in_20():
    gate = Gate(GateSettings())
    taken = [number for number in range(1, 111) if gate.take_probe()]
    assert taken == [*range(1, 51), 70, 90, 110]


def test_a_cohort_that_lacks_only_probes_gets_them():
    community = Community(CIVIL)
    for _ in range(50):
        community.gate.take_probe()  # their answers never came
    assert community.feed(CIVIL, 110) == [(REMOVALS, True)]


def test_an_auditor_that_fails_its_probes_gets_no_extra_ones():
    community = Community(CIVIL)
    assert community.feed(CIVIL, 450, Truth(probe_failure=1)) == []
    standing = community.standing(REMOVALS)
    assert (standing.probes.total, str(standing.wait)) == (70, "not at this rate")


def test_the_blind_sample_is_keyed_and_shrinks_once_open():
    community = Community(CIVIL, clean=100)

    def sample(key, secret):
        return {n for n in range(4000) if community.gate.is_blind(key, f"t1_{n}", secret)}

    while_open, while_shut = sample(CIVIL, b"one"), sample(SPAM, b"one")
    assert len(while_open) == pytest.approx(400, abs=60)
    assert len(while_shut) == pytest.approx(2000, abs=100)
    assert while_open < while_shut
    assert len(while_shut & sample(SPAM, b"two")) == pytest.approx(1000, abs=100)


def test_saving_and_loading_between_events_changes_nothing():
    kept, reloaded = (Community(*MIXES["both actions"]) for _ in range(2))
    told = []
    for truth in [GOOD] * 600 + [Truth(dissent=0.3)] * 150:
        changes = kept.decide(truth)
        assert reloaded.decide(truth) == changes
        reloaded.reload()
        told += changes
    assert {change.opened for change in told} == {True, False}
    assert reloaded.gate.dump() == kept.gate.dump()


def test_the_state_stays_small():
    community = Community(*RULES, clean=1000)
    community.act(CIVIL, 5000)
    assert len(json.dumps(community.gate.dump())) < 10_000


def test_the_wait_follows_the_recent_pace():
    community = Community(CIVIL)
    for _ in range(40):
        community.now += timedelta(days=0.5) - STEP
        community.feed(CIVIL, 1)
    wait = community.standing(REMOVALS).wait
    assert (wait.cases, wait.days) == (48, pytest.approx(24, abs=2))
    community.now += timedelta(days=120)
    assert str(community.standing(REMOVALS).wait) == "not at this rate"


def test_standings_are_json_and_speak_plainly():
    community = Community(CIVIL)
    community.feed(CIVIL, 10, Truth(di=0))
    community.feed(CIVIL, 30)
    standing = community.standing(REMOVALS)
    assert standing.lacks[0] == (
        "10 of 40 proposals did not follow from the rules (25.0%); it must be under 10%."
    )
    shown = json.loads(json.dumps(standing.as_json()))
    assert shown["cohort"] == {"action": "remove", "rule": None, "settled": None}
    assert shown["wait"] == {"cases": None, "days": None, "text": "not at this rate"}
    assert (shown["di"]["count"], shown["di"]["rate"], shown["di"]["passes"]) == (30, 0.75, False)
    assert shown["di"]["bound"] < 0.75
    lacks = " ".join(lack for s in community.gate.standings(community.now) for lack in s.lacks)
    assert not re.search(r"\b(DI|AI|[LC]\d|cohort|dissent|probe)", lacks)


@pytest.mark.parametrize(
    ("cohort", "label"),
    [
        (REMOVALS, "Removals across the community"),
        (Cohort.of(CIVIL), "Removals under “Be civil”, with strong precedent"),
        (Cohort.of(SPAM), "Removals under a rule that is no longer listed, with strong precedent"),
        (Cohort(Action.APPROVE, NO_RULE, False), "Approvals, without strong precedent"),
        (
            Cohort(Action.REMOVE, NO_RULE, True),
            "Removals with no rule named, with strong precedent",
        ),
        (
            Cohort(Action.REMOVE, PRECEDENT, True),
            "Removals that follow earlier ones, with strong precedent",
        ),
    ],
)
def test_labels(cohort, label):
    assert cohort.label(Rulebook(rules=(Rule(id="C1", title="Be civil"),))) == label


def test_a_cohort_that_is_never_clear_is_promised_no_opening():
    gate, key = Gate(GateSettings()), CohortKey(Action.REMOVE, "precedent", True)
    now = datetime(2027, 1, 1, tzinfo=UTC)
    for _ in range(80):
        gate.record_audit(key, defensible=True, ambiguous=False, clear=False, at=now)
    standing = gate.standings(now)[-1]
    assert standing.lacks == ["None of its 80 proposals was clear enough to act on."]
    assert str(standing.wait) == "not at this rate"
