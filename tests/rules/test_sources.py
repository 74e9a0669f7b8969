import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rules import RulesError, Source, build_rulebook, linked_wiki_pages, parse, to_markdown
from rules.sources import MAX_CHARACTERS

ENTRY = {"short_name": "Q&amp;A only", "description": "Ask **one** thing.", "kind": "link"}
PAGE = "# Rules\n1. No memes"


@pytest.mark.parametrize("name", ["rules.json", "pasted"])
@pytest.mark.parametrize(
    "value", [[ENTRY], {"rules": [ENTRY]}, {"status": 200, "body": {"rules": [ENTRY]}}]
)
def test_each_form_of_a_rules_list(name, value):
    (rule,) = parse(Source.from_text(name, "\ufeff" + json.dumps(value)))
    assert (rule.id, rule.title, rule.text) == ("C1", "Q&A only", "Ask one thing.")
    assert rule.covers == "post"


@pytest.mark.parametrize(
    ("name", "text", "kind"),
    [
        ("wiki/bikes.md", PAGE, "sidebar"),
        ("bikes.wiki.md", PAGE, "wiki"),
        ("bikes.md", f"[](#banner)\n{PAGE}", "sidebar"),
        ("a.json", json.dumps({"kind": "wikipage", "data": {"content_md": PAGE}}), "wiki"),
        ("a.json", json.dumps({"kind": "t5", "data": {"description": PAGE}}), "sidebar"),
    ],
)
def test_the_tier_of_a_file(name, text, kind):
    source = Source.from_text(name, text)
    assert (source.kind, [rule.title for rule in parse(source)]) == (kind, ["No memes"])


BAD = {
    "not valid JSON at line 1": ("a.json", '{"rules": ['),
    "nested too deeply": ("a.json", "[" * 100_000),
    "holds no list of rules": ("a.json", '{"error": 403}'),
    '"short_name" of rule 2': ("a.json", '["Be civil", {"description": "x"}]'),
    '"kind" of rule 1': ("a.json", '[{"short_name": "x", "kind": "video"}]'),
    "over 500 rules": ("a.json", json.dumps(["x"] * 501)),
    "past 500 rules": ("a.md", "# Rules\n" + "".join(f"* No x{n}\n" for n in range(501))),
    "over 600,000 characters": ("a.md", "x" * (MAX_CHARACTERS + 1)),
    "has a line of over": ("a.md", "x" * 50_001),
    "nests lists": ("a.md", "".join(f"{' ' * n}* x\n" for n in range(20))),
    "over 60,000 Markdown marks": ("a.md", "x[[[[[[[[[[\n" * 6_001),
    "over 20,000 lines": ("a.md", "x\n" * 20_001),
    "is empty": ("a.md", " \n"),
    "not plain text": ("a.md", "#\0 \0R\0"),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_gets_one_line(message):
    name, text = BAD[message]
    with pytest.raises(RulesError, match=message) as error:
        parse(Source.from_text(name, text))
    assert str(error.value).startswith(name) and "\n" not in str(error.value)


def test_debris_from_a_terminal_or_web_page_is_dropped():
    (rule,) = parse(Source.from_text("a.md", "# Rules\n* \x1b[32mNo <b>memes</b>\x1b[0m"))
    assert rule.text == "No memes"


PIECES = [
    *(
        "\n",
        "\n\n",
        "\r",
        " ",
        "    ",
        "#",
        "## ",
        "* ",
        "1. ",
        "2) ",
        "> ",
        "**",
        "~~",
        "`",
        "```",
    ),
    *(
        "|",
        "\n-|-\n",
        "---",
        "• ",
        "[",
        "]",
        "(",
        ")",
        "[](/a)",
        "[](/a-end)",
        "[more >>](/b)",
        "\\",
    ),
    *(
        "Rules",
        "Rule 1",
        "Do not:",
        "No memes",
        "must",
        ":",
        ".",
        "Links",
        "12:30",
        "&amp;",
        "&#0;",
    ),
    *("<!--", "-->", "<!-- rule C1, covers all -->", "![x](y)", "\x1b", "\ud800", "\u2028", "规则"),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | TEXTS,
    lambda values: (
        st.lists(values, max_size=3)
        | st.dictionaries(st.sampled_from([*ENTRY, "rules", "data", "created_utc"]), values)
    ),
    max_leaves=8,
)


def check(name, text):
    """Any text is refused in one line, or gives a rulebook that is stable and survives a draft."""
    rulebook = None
    with contextlib.suppress(RulesError):
        source = Source.from_text(name, text)
        rulebook = build_rulebook([source, Source("wiki", "rules", PAGE)])
    if rulebook is None:
        return
    assert all(rule.title.strip() for rule in rulebook.rules)
    assert len(rulebook.by_id) == len(rulebook.rules)
    assert rulebook.model_dump_json()
    assert linked_wiki_pages([source], "bikes") == []
    again = build_rulebook([source, Source("wiki", "rules", PAGE)], rulebook)
    draft = build_rulebook([Source.from_text("draft.md", to_markdown(rulebook))], rulebook)
    assert again.digest == draft.digest == rulebook.digest


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["a.md", "rules.md", "rules.wiki.md"]), TEXTS)
def test_any_markdown(name, text):
    check(name, text)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(VALUES | st.lists(st.fixed_dictionaries({"short_name": TEXTS, "description": TEXTS})))
def test_any_json(value):
    check("a.json", json.dumps(value))
