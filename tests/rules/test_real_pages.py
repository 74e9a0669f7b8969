"""The expected counts are model-labelled, from reading each page."""

import json
import re

import pytest

from rules import Source, build_rulebook, diff, linked_wiki_pages, parse, to_markdown
from tests.support.data import DATA, needs_data

pytestmark = needs_data

PAGES = DATA / "rule-pages"
COUNTS = {
    **dict.fromkeys(("boardgames", "de", "europe", "nfl", "personalfinance"), 0),
    **{"ADHD": 21, "AskReddit": 9, "AskReddit-2021": 9, "DIY": 6, "Economics": 6, "Futurology": 13},
    **{"IAmA": 5, "anime": 21, "argentina": 12, "askscience": 5, "books": 9, "gadgets": 12},
    **{"explainlikeimfive": 6, "gaming": 10, "history": 15, "movies": 1, "news": 12, "quebec": 9},
    **{"politics": 12, "runescape": 11, "science": 11},
    **{"ADHD.wiki": 19, "Brno.wiki": 8, "runescape.wiki": 33},
}


def source(path):
    return Source.from_text(path.name, path.read_text("utf-8-sig"))


def page(name):
    return source(PAGES / (f"{name}.md" if "." in name else f"{name}.sidebar.md"))


def community(name):
    return [source(path) for path in sorted(PAGES.glob(f"{name}.*"))]


@pytest.mark.parametrize("name", COUNTS)
def test_each_page_gives_its_rules_and_no_markup(name):
    rules = parse(page(name))
    assert len(rules) == COUNTS[name]
    assert not [rule.id for rule in rules if re.search(r"\]\(http|\*\*\w|&\w+;|>>", rule.text)]


def test_each_list_is_read_whole_and_in_order():
    paths = sorted(DATA.glob("*/*.rules.json"))
    assert len(paths) > 25
    for path in paths:
        names = [rule["short_name"].split() for rule in json.loads(path.read_bytes())["rules"]]
        rules = build_rulebook([source(path)]).community_rules
        assert [rule.title.split() for rule in rules] == names
        assert [rule.id for rule in rules] == [f"C{n}" for n in range(1, len(names) + 1)]


@pytest.mark.parametrize(("name", "first"), [("ADHD", 6), ("ADHD.wiki", 4)])
def test_do_not_keeps_its_sense(name, first):
    negated = [
        rule.title.lower().startswith("do not: ") and rule.text.lower().startswith("do not: ")
        for rule in parse(page(name))
    ]
    assert negated == [False] * first + [True] * (COUNTS[name] - first)


@pytest.mark.parametrize(
    ("name", "twins"),
    [
        ("gadgets", [1, 2, 7, 5, 6, 4, 9, 8, None, None, 3, 10]),
        ("quebec", [1, 2, 3, 4, 5, None, None, None, None]),
        ("argentina", [1, 2, 3, 4, 6, 9, None, 9, 10, 11, 12, 13]),
    ],
)
def test_a_sidebars_rules_join_those_of_the_list(name, twins):
    listed = parse(source(PAGES / f"{name}.rules.json"))
    rulebook = build_rulebook(community(name))
    assert len(rulebook.community_rules) == len(listed) + twins.count(None)
    for rule, twin in zip(parse(page(name)), twins, strict=True):
        assert twin is None or "sidebar" in rulebook.by_id[f"C{twin}"].source, rule.title


def test_a_wiki_explains_the_sidebars_rules():
    rules = build_rulebook(community("ADHD")).community_rules
    assert (len(rules), sum(bool(rule.wiki) for rule in rules)) == (21, 19)


@pytest.mark.parametrize("name", sorted({name.split(".")[0] for name in COUNTS}))
def test_a_draft_and_a_second_reading_change_nothing(name):
    rulebook = build_rulebook(community(name))
    draft = Source.from_text("draft.md", to_markdown(rulebook))
    assert diff(rulebook, build_rulebook([draft], rulebook)) == []
    assert build_rulebook(community(name)[::-1], rulebook) == rulebook


@pytest.mark.parametrize("name", ["nfl", "runescape", "IAmA", "science", "books", "askscience"])
def test_new_scores_and_dates_keep_the_version(name):
    before = page(name)
    later = re.sub(
        r"\|0\||\d+:\d\d|\d+ Ju[ln]|Jul \d+", lambda m: re.sub(r"\d", "2", m[0]), before.text
    )
    assert later != before.text
    assert build_rulebook([Source("sidebar", "", later)]).digest == build_rulebook([before]).digest


@pytest.mark.parametrize(
    ("name", "first"),
    [("anime", "rules"), ("nfl", "postingguidelines"), ("politics", "rulesandregs")],
)
def test_the_rules_page_is_the_first_link(name, first):
    assert linked_wiki_pages(community(name), name)[0] == first
