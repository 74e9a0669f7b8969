import pytest

from bot.items import Action
from bot.reports.automod import fixed_part
from bot.reports.markdown import to_markdown
from bot.store.tables import Source
from bot.views.figures import Rate


@pytest.mark.parametrize(
    ("reason", "fixed"),
    [
        ("Not question", "Not question"),
        ("Don't ask for karma", "Don't ask for karma"),
        ("Low-effort reply", "Low-effort reply"),
        ("Slur [sec]ret] found", "Slur"),
        ("Banned word: secret", "Banned word"),
        ("Profanity - secret", "Profanity"),
        ("Matched 'secret'", "Matched"),
        ("Rule 3: Slurs (secret)", "Rule 3: Slurs"),
        ("[Spam] Link to secret.example/page", "[Spam] Link to"),
        ("New account /u/secret", "New account"),
        ("Email secret@example.org", "Email"),
        ("Phone 555-0100", "Phone"),
        ("[secret]", ""),
    ],
)
def test_what_automoderator_fills_in_is_cut(reason, fixed):
    assert fixed_part(reason) == fixed


def removals(records, number, reason, *, verdict=None, **audit):
    case = {"automod_reason": reason, "verdict": verdict}
    records.add(number, source=Source.AUTOMOD, case=case, **audit)


def test_rules_are_ranked_by_unsupported_removals(records):
    for word in ("one", "two", "three"):
        removals(records, 2, f"Slur [{word}]", level=3, verdict=Action.APPROVE)
    removals(records, 1, "Slur [four]", verdict=Action.REMOVE)
    removals(records, 1, "Short", level=3)
    removals(records, 5, "Short")
    removals(records, 5, "Sound")
    removals(records, 4, "Rare", level=3)
    report = records.report()
    assert [(rule.reason, rule.unsupported, rule.approved) for rule in report.automod.rules] == [
        ("Slur", Rate(6, 7), Rate(6, 7)),
        ("Short", Rate(1, 6), Rate(0, 0)),
    ]
    assert (report.automod.unsupported, report.automod.too_few) == (Rate(11, 22), 1)
    assert "AutoModerator rule to check: “Slur”" in to_markdown(report)


@pytest.mark.parametrize(
    ("reason", "shown"), [("Found PRIVATE words here", "Found … here"), ("private words", "")]
)
def test_a_match_with_no_marks_around_it_is_not_shown(records, reason, shown):
    removals(records, 5, reason, level=3)
    assert [rule.reason for rule in records.report().automod.rules] == [shown]


def test_without_a_model_only_moderators_approvals_speak_against_a_rule(records):
    estimate = {"auditor": "precedents", "level": 3}
    records.add(auditor="precedents")
    removals(records, 9, "New", **estimate)
    removals(records, 5, "Upheld", verdict=Action.REMOVE, **estimate)
    removals(records, 5, "Old", verdict=Action.APPROVE, **estimate)
    found = records.report().automod
    assert (found.removals, found.unsupported) == (19, None)
    assert [(rule.reason, rule.unsupported, rule.approved) for rule in found.rules] == [
        ("Old", None, Rate(5, 5))
    ]
