import re
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.escape import for_markdown, for_spreadsheet, for_terminal, one_line

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# What Reddit links by itself, whatever the Markdown says.
AUTOLINK = re.compile(r"(?<![a-z0-9])([ur]/\w|www\.)|(https?|ftp)://|\w@\w", re.IGNORECASE)
PIECES = [
    *"\\`*_[]()<>#|~^!&-+=.:/@ \n\r\t\x1b\x00\x9b\u202e\u2028",
    *("a", "1", "123", "u/ann", "/r/books", "www.", "http://a.example", "ftp://a.example"),
    *("[a](b)", "<b>", "&#35;", "```", "---", ">!", "    "),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text()
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)


def shown(inline):
    assert {token.type for token in inline.children} <= {"text"}
    return "".join(token.content for token in inline.children)


@seeded
@given(hostile.filter(one_line))
@example("2024. A year")
@example("_u/ann _www.a.example")
@example("1http://a.example ftp://a.example ann@a.example")
def test_markdown_renders_as_the_same_plain_words(text):
    tokens = MARKDOWN.parse(for_markdown(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert shown(tokens[1]).replace("\u2060", "") == one_line(text).replace("\u2060", "")
    assert not AUTOLINK.search(shown(tokens[1]))


@seeded
@given(hostile, st.none() | st.integers(1, 20))
def test_markdown_stays_in_its_table_cell(text, limit):
    tokens = MARKDOWN.parse(f"| a | b |\n|-|-|\n| {for_markdown(text, limit)} | end |")
    cells = [shown(token).replace("\u2060", "") for token in tokens if token.type == "inline"]
    assert cells == ["a", "b", one_line(text, limit).replace("\u2060", ""), "end"]


@seeded
@given(hostile)
def test_no_control_character_reaches_a_terminal(text):
    safe = for_terminal(text)
    assert {char for char in safe if unicodedata.category(char) == "Cc"} <= {"\n", "\t"}
    assert not {"RLO", "LRO", "RLI", "LRI"} & set(map(unicodedata.bidirectional, safe))


@seeded
@given(hostile, st.integers(1, 20))
def test_one_line_keeps_to_its_limit(text, limit):
    line = one_line(text, limit)
    assert len(line) <= limit
    assert len(line.splitlines()) <= 1


def test_ordinary_text_is_untouched():
    text = "Café, 你好 and/or 👩‍🔧: it's 3.5"
    assert for_terminal(text) == for_markdown(text) == for_spreadsheet(text) == text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", "'quoted"])
def test_a_formula_becomes_text(text):
    assert for_spreadsheet(text) == f"'{text}"
