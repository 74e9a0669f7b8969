import json

import pytest

from rules import Rule, Rulebook, Source, build_rulebook

RULES = [
    {"short_name": "No spam", "violation_reason": "Advertising"},
    {"short_name": "No image links"},
    {"short_name": "Be civil", "violation_reason": "Rudeness"},
    {"short_name": "No video links"},
    {"short_name": "No hate"},
]
RULEBOOK = build_rulebook([Source("list", "rules", json.dumps(RULES))])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *[(name, "C3") for name in ("C3", " c3 ", "be CIVIL!", "Rudeness", "Rule 3", "rule #3")],
        *[(name, "C3") for name in ("R3", "3", "R3 - Be civil", "3. Be civil", "[R3] Manners")],
        ("R1 - Be civil", "C3"),
        ("Spam", "C1"),
        ("R4: links", "C4"),
        ("No hate", "C5"),
        ("No impersonation", "P7"),
        *[(name, None) for name in ("", "links", "Rule 9", "Generic", "Rule 1, Rule 3", "R3 spam")],
    ],
)
def test_find(name, expected):
    rule = RULEBOOK.find(name)
    assert (rule and rule.id) == expected


def test_a_number_in_a_title_outranks_its_place():
    titles = ["Read this first", "Rule 1 - No spam", "Rule 2 - Be civil"]
    rulebook = build_rulebook([Source("list", "rules", json.dumps(titles))])
    assert rulebook.find("Rule 2").id == "C3"


def test_two_numbered_lists_make_a_number_ambiguous():
    page = "# Post rules\n1. No memes\n2. No ads\n# Comment rules\n1. Be civil"
    rulebook = build_rulebook([Source("sidebar", "sidebar", page)])
    assert rulebook.find("Rule 1") is None
    assert rulebook.find("Rule 2").title == "No ads"


def test_rules_without_numbers_are_counted():
    rulebook = Rulebook(rules=(Rule(id="C7", title="Be civil"), Rule(id="C2", title="No ads")))
    assert rulebook.find("Rule 2").id == "C2"


def test_with_rule_replaces_one_and_leaves_the_original():
    digest = RULEBOOK.digest
    changed = RULEBOOK.with_rule(Rule(id="C2", title="No pictures"))
    assert [rule.title for rule in changed.community_rules][:3] == [
        "No spam",
        "No pictures",
        "Be civil",
    ]
    assert changed.digest != digest == RULEBOOK.digest
    with pytest.raises(KeyError):
        RULEBOOK.with_rule(Rule(id="C99", title="No cats"))


@pytest.mark.parametrize(
    ("text", "detail"),
    [
        ("No weeds.", ""),
        ("No weeds. Clover is fine.", "Clover is fine."),
        ("No weeds\n- Clover is fine.\n\nNo weeds:\nNor moss.", "- Clover is fine.\n\nNor moss."),
        ("No weeds except clover.", "No weeds except clover."),
        ("No weeds: clover, moss.", "No weeds: clover, moss."),
    ],
)
def test_the_detail_leaves_out_the_title_but_cuts_no_sentence(text, detail):
    assert Rule(id="C1", title="No weeds", sidebar=text).detail == detail
