import re
from xml.etree import ElementTree

import pytest

from bot.reports.markdown import to_markdown
from bot.reports.page import to_html
from bot.reports.plots import Bar, Line, bar_plot, line_plot, reliability_plot
from bot.store.references import code_of
from tests.support.records import Records

HOSTILE = '<script>alert(1)</script> [x](https://evil.example) u/someone **"'


def test_links_go_to_the_console_where_it_has_an_address(records):
    records.add(29)
    [item] = records.add(level=3, moderators={"level": 1})
    assert f"(https://www.reddit.com/comments/p/_/{item[3:]})" in to_markdown(records.report())
    report = records.report(sections={"console": {"public_url": "https://mod.example/a (b)/"}})
    assert f"(https://mod.example/a%20%28b%29/c/{code_of(30)[1:]})" in to_markdown(report)


def test_titles_and_excerpts_stay_text(store, embedder):
    records = Records(store, embedder, [HOSTILE])
    records.add(30, text=HOSTILE, inverse=True)
    report = records.report()
    text, page = to_markdown(report), to_html(report)
    assert "evil.example" in text
    assert not re.search(r"https://evil|u/someone|(?<!\\)<|\[x\]", text)
    assert "&lt;script&gt;" in page and "<script" not in page
    assert not re.search(r"src=|url\(|<link|@import| style=", page)
    assert not re.search(r"\b(L[123]|C\d|AI|DI)\b|\|", text)


@pytest.mark.parametrize(
    "plot",
    [
        line_plot(HOSTILE, ["a", HOSTILE, "c"], [Line(HOSTILE, [0.0, None, 1.0], 0.9)]),
        bar_plot(HOSTILE, [Bar(HOSTILE, 0.2, 0.1, 0.3)], 0.15),
        reliability_plot(HOSTILE, {HOSTILE: [(0.1, 0.2)], "none": []}, HOSTILE),
        line_plot(HOSTILE, [], []),
    ],
    ids=["lines", "bars", "reliability", "empty"],
)
def test_plots_are_well_formed_and_unstyled(plot):
    svg = ElementTree.fromstring(plot)
    assert svg.find("{*}title").text == HOSTILE
    assert not [part for part in svg.iter() if "style" in part.attrib or "script" in part.tag]


def test_a_line_breaks_at_a_gap_and_rises_with_its_value():
    svg = ElementTree.fromstring(line_plot("t", list("abcd"), [Line("l", [0, 0.5, None, 1])]))
    heights = [float(dot.get("cy")) for dot in svg.iterfind(".//{*}circle")]
    assert heights[0] - heights[1] == heights[1] - heights[2] > 0
    assert [len(line.get("points").split()) for line in svg.iterfind(".//{*}polyline")] == [2, 1]
