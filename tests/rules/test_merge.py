import json

import pytest

from rules import Source, build_rulebook, diff

CIVIL = ("Be civil", "Insults and personal attacks are removed.")
MEMES = ("No memes", "Image macros belong elsewhere.")
SALES = ("No selling", "Classified listings go in the weekly market thread.")


def listing(*rules, stamps=None):
    entries = [
        {"short_name": title, "description": text, "created_utc": stamps and stamps[place]}
        for place, (title, text) in enumerate(rules)
    ]
    return Source("list", "rules", json.dumps({"rules": entries}))


def sidebar(*rules):
    return Source("sidebar", "sidebar", "# Rules\n" + "\n".join(f"1. {rule}" for rule in rules))


def ids(rulebook):
    return {rule.title: rule.id for rule in rulebook.community_rules}


def test_reddits_rules_come_first_and_the_list_keeps_its_order():
    rulebook = build_rulebook([sidebar("English only"), listing(CIVIL, MEMES)])
    assert rulebook.rules[0].id == "P1"
    assert ids(rulebook) == {"Be civil": "C1", "No memes": "C2", "English only": "C3"}


def test_one_rule_in_three_places_appears_once_with_its_text_by_tier():
    wiki = Source("wiki", "rules", "## Memes\nMemes are allowed on Fridays.")
    rulebook = build_rulebook([wiki, sidebar("Do not post memes or gifs."), listing(CIVIL, MEMES)])
    _, memes = rulebook.community_rules
    assert memes.sidebar == "Image macros belong elsewhere.\n\nDo not post memes or gifs."
    assert memes.wiki == "Memes\nMemes are allowed on Fridays."
    assert memes.source == "rules list: rules; sidebar; wiki: rules"
    assert rulebook.at_tier("sidebar").by_id["C2"].text == memes.sidebar
    assert rulebook.at_tier("title").by_id["C2"].text == ""
    assert rulebook.at_tier("title").by_id["P1"] == rulebook.by_id["P1"]
    assert rulebook.at_tier("wiki") == rulebook


def test_an_exception_that_only_the_wiki_grants_can_be_cited():
    wiki = Source("wiki", "rules", "## Charity rides\nFundraisers are permitted in May.")
    rulebook = build_rulebook([listing(CIVIL), wiki])
    assert rulebook.applying_to("comment")[-1].id == "C2"
    assert "Fundraisers are permitted" in rulebook.by_id["C2"].wiki
    assert "C2" not in rulebook.at_tier("sidebar").by_id


@pytest.mark.parametrize(
    ("listed", "other"),
    [
        (("No medical advice", ""), "No legal advice"),
        (("No image posts", ""), "No video posts"),
        (("No politics", "Not even as memes."), "No memes"),
        (("No personal attacks", ""), "No personal information"),
        (("Titles must be in English", ""), "Titles must be descriptive"),
        (("Respect intellectual property", ""), "Be respectful"),
    ],
)
def test_distinct_rules_stay_apart(listed, other):
    assert list(ids(build_rulebook([listing(listed, SALES), sidebar(other)]))) == [
        listed[0],
        SALES[0],
        other,
    ]


def test_moving_rules_keeps_ids_and_version():
    before = build_rulebook([listing(CIVIL, MEMES, SALES), sidebar("English only", "No polls")])
    after = build_rulebook(
        [sidebar("No polls", "English only"), listing(SALES, CIVIL, MEMES)], before
    )
    assert (ids(after), after.digest, diff(before, after)) == (ids(before), before.digest, [])
    assert after.find("Rule 1").title == "No selling"
    assert after.find("Rule 2").title == "Be civil"


def test_renumbering_titles_keeps_the_version():
    before = build_rulebook([listing(("Rule 1: Be civil", ""), ("Rule 2: No memes", ""))])
    after = build_rulebook([listing(("Rule 1: No memes", ""), ("Rule 2: Be civil", ""))], before)
    assert after.digest == before.digest


@pytest.mark.parametrize(
    "changed",
    [
        ("Remember the human", CIVIL[1]),
        (CIVIL[0], "Treat everybody well."),
        ("Stay civil and calm", "Insults, slurs and personal attacks are removed."),
    ],
)
def test_an_edited_rule_keeps_its_id(changed):
    before = build_rulebook([listing(CIVIL, MEMES)])
    after = build_rulebook([listing(MEMES, changed)], before)
    assert [(change.kind, change.rule.id) for change in diff(before, after)] == [("edited", "C1")]
    assert after.digest != before.digest
    assert after.find("Be civil").id == "C1"


def test_reddits_timestamp_follows_a_rule_through_a_rewrite():
    before = build_rulebook([listing(CIVIL, MEMES, stamps=[10, 20])])
    after = build_rulebook([listing(CIVIL, ("Effort", "Try harder."), stamps=[10, 20])], before)
    assert ids(after)["Effort"] == "C2"


def test_a_deleted_rules_id_is_never_given_again():
    first = build_rulebook([listing(CIVIL, MEMES)])
    second = build_rulebook([listing(CIVIL)], first)
    stored = type(second).model_validate_json(second.model_dump_json())
    assert ids(build_rulebook([listing(CIVIL, SALES)], stored))["No selling"] == "C3"
    assert ids(build_rulebook([listing(CIVIL, SALES)], first))["No selling"] == "C3"


def test_a_rule_replaced_by_its_neighbour_in_wording_is_a_new_rule():
    before = build_rulebook([sidebar("Be civil", "No medical advice")])
    assert ids(build_rulebook([sidebar("Be civil", "No legal advice")], before)) == {
        "Be civil": "C1",
        "No legal advice": "C3",
    }


def test_a_links_address_is_not_part_of_a_rule():
    first, second = (
        build_rulebook([listing(("No selling", f"Use [the market](https://redd.it/{week})."))])
        for week in ("aaa", "bbb")
    )
    assert first.digest == second.digest
