import json
import re
from datetime import timedelta

import pytest

from benchmarks.gate_simulation.history import STEP, Truth
from bot.gate import Cohort, Wait
from bot.items import Action
from bot.judgement import NO_RULE, PRECEDENT
from rules import Rule, Rulebook
from tests.support.gate import CIVIL, DISSENTING, REMOVALS, SPAM, VAGUE, Community, of


@pytest.mark.parametrize("so_far", [1, 40, 109])
def test_the_wait_is_what_it_then_takes(so_far):
    community = Community(CIVIL, clean=so_far)
    waits = {community.standing(cohort).wait.cases for cohort in (REMOVALS, of(CIVIL))}
    assert waits == {community.until_open(CIVIL)}


def test_a_new_rule_in_an_open_community_waits_only_for_its_own_record():
    community = Community(CIVIL, clean=500)
    community.feed(SPAM, 30)
    assert community.standing(of(SPAM)).wait.cases == community.until_open(SPAM)


def test_cases_audited_again_leave_a_wait_for_fresh_ones():
    community = Community(CIVIL)
    community.verdicts(CIVIL, 300, fresh=False)
    assert community.standing(REMOVALS).wait == Wait(25, None)


def test_the_wait_follows_the_recent_pace():
    community = Community(CIVIL)
    for _ in range(40):
        community.now += timedelta(days=0.5) - STEP
        community.feed(CIVIL, 1)
    wait = community.standing(REMOVALS).wait
    assert (wait.cases, wait.days) == (70, pytest.approx(35, abs=2))
    community.now += timedelta(days=120)
    assert str(community.standing(REMOVALS).wait) == "not at this rate"


def test_a_few_sure_cases_promise_nothing_where_the_rest_go_badly():
    community = Community(CIVIL)
    community.feed(CIVIL, 4)
    community.feed(CIVIL._replace(tier=2), 300, Truth(dissent=0.6))
    standing = community.standing(REMOVALS)
    assert str(standing.wait) == "not at this rate"
    assert re.match(r"1\d\d of 304 clear cases were decided the other way", standing.lacks[0])


def test_an_open_cohort_says_what_it_covers():
    community = Community(CIVIL, CIVIL._replace(has_link=True), clean=60)
    covers = community.standing(of(CIVIL)).covers
    assert covers == "comments with or without links, where the bot is very sure"


def test_standings_are_json_and_speak_plainly():
    community = Community(CIVIL, bands=False)
    community.feed(CIVIL, 10, Truth(di=0))
    community.feed(CIVIL, 30)
    standing = community.standing(REMOVALS)
    assert standing.lacks[0] == (
        "10 of 40 proposals were not supported (25.0%); it must be under 10%."
    )
    shown = json.loads(json.dumps(standing.as_json()))
    assert shown["cohort"] == {"action": "remove", "rule": None}
    assert shown["wait"] == {"cases": None, "days": None, "text": "not at this rate"}
    assert (shown["di"]["count"], shown["di"]["rate"], shown["di"]["passes"]) == (30, 0.75, False)
    assert shown["di"]["bound"] < 0.75
    community.feed(SPAM, 3, DISSENTING)
    lacks = " ".join(lack for s in community.gate.standings(community.now) for lack in s.lacks)
    assert not re.search(r"\b(DI|AI|[LC]\d|cohort|dissent|probe|tier|band)", lacks)


@pytest.mark.parametrize(
    ("cohort", "label"),
    [
        (REMOVALS, "Removals across the community"),
        (of(CIVIL), "Removals under “Be civil”"),
        (of(SPAM), "Removals under a rule that is no longer listed"),
        (Cohort(Action.APPROVE), "Approvals across the community"),
        (Cohort(Action.REMOVE, NO_RULE), "Removals with no rule named"),
        (Cohort(Action.REMOVE, PRECEDENT), "Removals that follow earlier ones"),
    ],
)
def test_labels(cohort, label):
    assert cohort.label(Rulebook(rules=(Rule(id="C1", title="Be civil"),))) == label


def test_a_cohort_that_is_never_clear_is_promised_no_opening():
    community = Community(CIVIL)
    community.feed(CIVIL, 80, VAGUE)
    standing = community.standing(of(CIVIL))
    assert standing.lacks == ["None of its 80 proposals was clear enough to act on."]
    assert str(standing.wait) == "not at this rate"
