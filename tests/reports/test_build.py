import json
import re

import pytest
from scipy.stats import binomtest

from bot.audit.precedent_auditor import PrecedentAuditor
from bot.items import Action
from bot.reports.markdown import to_markdown
from bot.reports.page import to_html
from bot.store.communities import lock_community
from bot.store.tables import Outcome, Source
from bot.views.figures import Rate
from tests.support.records import NOW
from tests.support.world import NAME

REMOVED = {"verdict": Action.REMOVE}
KEEP = {"proposed": Action.APPROVE, "rule": "none"}


@pytest.mark.parametrize(("count", "total"), [(0, 7), (7, 7), (28, 150), (1, 200_000)])
def test_intervals_are_wilsons(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert Rate(count, total).interval == pytest.approx(tuple(expected), abs=1e-7)


def test_each_case_belongs_to_one_week(records):
    records.add(2, days_ago=0)
    records.add(3, days_ago=7, inverse=True)
    records.add(4, days_ago=7.001, level=3)
    records.add(5, days_ago=100)
    report = records.report()
    assert (report.figures.total, report.figures.ai) == (3, 1)
    assert (report.previous.total, report.previous.di) == (4, 0)
    assert records.report(days=None).figures.total == 12


def test_rules_are_ranked_by_ambiguous_cases_and_split_by_whose_they_are(records):
    records.add(10, rule="C1")
    records.add(4, rule="C1", inverse=True)
    records.add(6, rule="C3", inverse=True)
    records.add(8, rule="P1", inverse=True)
    records.add(2, **KEEP, inverse=True)
    report = records.report()
    assert [(rule.id, rule.ambiguous, rule.ranked) for rule in report.rules] == [
        ("P1", Rate(8, 8), True),
        ("C3", Rate(6, 6), True),
        ("C1", Rate(4, 14), False),
    ]
    assert [part.count for part in vars(report.split).values()] == [8, 10, 2]
    assert "Rule to look at first: “Stay on topic”" in to_markdown(report)


def test_too_little_data_is_said_and_not_ranked(records):
    records.add(29, rule="C3", inverse=True)
    text = to_markdown(records.report())
    assert "Too little data to rank rules: 29 items" in text
    assert "Stay on topic" not in text


def test_an_empty_week_says_so_in_every_form(records):
    report = records.report(days=None)
    assert "Nothing to report" in to_markdown(report)
    assert "Nothing to report" in to_html(report)
    assert json.loads(json.dumps(report.as_json(), allow_nan=False))["di"] is None


def test_a_human_only_rule_stays_out_even_for_audits_made_before_it_was_marked(records):
    records.add(30)
    records.add(6, rule="C3", inverse=True, moderators={"level": 2})
    records.add(1, level=3, case=REMOVED | {"verdict_rule": "C3"})
    report = records.report(human_only_rules=["Stay on topic"])
    assert (report.activity.looked_at, report.figures.total, report.figures.ai) == (37, 31, 0)
    assert [rule.id for rule in report.rules] == ["C1"]
    assert (report.disagreements.both_defensible.count, report.unwritten.removals) == (0, 0)


def test_estimates_rank_no_rule_and_are_not_mixed_with_a_models_audits(records):
    records.add(5, days_ago=2)
    records.add(30, auditor="precedents", inverse=True)
    records.add(3, auditor="precedents", level=3, case=REMOVED)
    report = records.report()
    assert (report.estimate, report.figures.total) == (True, 33)
    assert (report.rules, report.split, report.unwritten.removals) == ([], None, 0)
    assert "Ambiguous, estimated: 91%" in to_markdown(report)
    records.add(1, days_ago=0.5)
    assert (records.report().estimate, records.report().figures.total) == (False, 6)


def test_without_a_model_no_form_of_the_report_has_a_defensibility_figure(records):
    for days_ago in (1, 8):
        records.add(30, auditor="precedents", days_ago=days_ago, case=REMOVED)
    records.add(3, auditor="precedents", moderators={"level": 3, "auditor": "precedents"})
    with records.store.write() as session:
        lock_community(session, NAME).basis = {"auditor": PrecedentAuditor.basis}
    filtered = {"automod_reason": "Slur", "verdict": Action.APPROVE}
    records.add(6, auditor="precedents", source=Source.AUTOMOD, level=3, case=filtered)
    report = records.report()
    found = report.as_json()
    assert {each["di"] for each in (found, found["previous"], *found["trend"])} == {None}
    assert {each["di"] for each in found["cohorts"]} == {None}
    assert (found["di_interval"], found["disagreements"]) == (None, None)
    assert not re.search("(?i)defensible|unsupported", to_markdown(report) + to_html(report))


def test_blind_proposals_count_nowhere(records):
    records.add(1)
    before = records.report().as_json()
    records.add(30, hidden=True, inverse=True, would_act=True)
    assert records.report().as_json() == before


def test_each_disagreement_is_in_one_class(records):
    errors = records.add(1, level=3, moderators={"level": 3})
    both = records.add(2, level=2, moderators={"level": 2})
    outside = records.add(3, **KEEP, moderators={"level": 3})
    records.add(1, case={"verdict": Action.APPROVE})
    records.add(1, moderators={"level": 3, "doubts": ["no_answer"]})
    records.add(1, moderators={"level": 3}, case=REMOVED)  # the moderator changed their mind
    found = records.report().disagreements
    kinds = (found.bot_error, found.both_defensible, found.outside_rules)
    assert [kind.count for kind in kinds] == [1, 2, 3]
    assert [sorted(e.item_id for e in kind.examples) for kind in kinds] == [errors, both, outside]
    assert (found.total, found.not_audited) == (8, 2)


def test_actions_still_count_once_their_cases_are_audited_again(records):
    records.add(2, outcome=Outcome.ACTED, would_act=True, current=False)
    records.add(1, outcome=Outcome.ACTED, would_act=True, reversed_at=NOW)
    records.add(3, **KEEP, would_act=True, outcome=Outcome.TRACED)
    records.add(1, would_act=True, case={"verdict": Action.APPROVE})
    records.add(1, would_act=True, live=False)
    text = to_markdown(records.report())
    assert "1 more,** removing 1 and approving 0." in text
    text = to_markdown(records.report(allow_approvals=True))
    assert "it removed 3 and approved 0. Moderators reversed 1." in text
    assert "4 more,** removing 1 and approving 3. Moderators did the opposite on 1 " in text


def test_similar_unsupported_removals_form_an_unwritten_rule(records):
    named = REMOVED | {"verdict_rule": "C3", "verdict_by": "strict_mod"}
    alike = [
        *records.add(text="Happy cake day!", **KEEP, moderators={"level": 3}, case=named),
        *records.add(text="Happy cake day, friend", **KEEP, moderators={"level": 3}, case=named),
        *records.add(text="Hey, happy cake day to you", level=3, case=REMOVED),
    ]
    lone = records.add(text="My tractor needs a new gearbox", level=3, case=REMOVED)
    records.add(text="Happy cake day", **KEEP, moderators={"level": 2})
    records.add(text="Happy cake day", level=3, case=REMOVED, doubts=["no_answer"])
    records.add(text="Happy cake day", level=3)
    report = records.report()
    [group] = report.unwritten.groups
    assert (sorted(each.item_id for each in group.examples), group.count) == (alike, 3)
    assert group.named_rule == "Stay on topic"
    assert [each.item_id for each in report.unwritten.examples] == lone
    mail, page = to_markdown(report) + json.dumps(report.as_json()), to_html(report)
    assert "cake" not in mail and "cake" in page
    assert "strict_mod" not in mail + page
