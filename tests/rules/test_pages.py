"""The pages here are model-written, in the layouts that communities use."""

import pytest

from rules import Source, build_rulebook, parse

THREE = ["Be kind", "No memes", "Stay on topic"]


def read(text, kind="sidebar", name="sidebar"):
    return parse(Source(kind, name, text))


def titles(text, kind="sidebar", name="sidebar"):
    return [rule.title for rule in read(text, kind, name)]


LAYOUTS = {
    "numbered": "#Rules\n1. Be kind\n2. No memes\n3. Stay on topic",
    "copied from the site": "r/bikes Rules\n1\nBe kind\nTo all.\n2\nNo memes\n3\nStay on topic",
    "numbers above headings": "## Rules\n\n1\n\n## Be kind\n\nTo all.\n\n2\n\n## No memes\n\n3\n\n"
    "## Stay on topic\n\nBikes.",
    "no heading": "1. Be kind\n2. No memes\n3. Stay on topic",
    "bullets": "**Rules**\n* Be kind\n* No memes\n* Stay on topic",
    "typed bullets": "RULES:\n\n• Be kind\n\n• No memes\n\n• Stay on topic",
    "bare lines": "Rules\nBe kind\nNo memes\nStay on topic",
    "paragraphs": "## Rules\n\nBe kind.\n\nNo memes.\n\nStay on topic.",
    "quoted": "> ###Rules\n> 1. Be kind\n> 1. No memes\n> 1. Stay on topic",
    "escaped": "&gt; #Rules\n\n&amp;#x200B;\n\n&gt; * Be&amp;nbsp;kind\n* No memes\n"
    "* Stay on topic",
    "headings": "# Rules\n## Be kind\nNo insults.\n## No memes\nAt all.\n## Stay on topic\nBikes.",
    "flat headings": "## Rules\n## Be kind\nWe mean it.\n## No memes\n## Stay on topic\n"
    "## Links\nx",
    "headings alone": "## Be kind\nNo insults.\n## No memes\nAt all.\n## Stay on topic\nBikes.",
    "numbered headings": "##1. Be kind\n\nx\n\n---\n##2. No memes\n\n---\n##3. Stay on topic\n",
    "rule headings": "### Rule 1\nBe kind\n### Rule 2\nNo memes\n### Rule 3\nStay on topic",
    "bold numbers": "**Rule 1:** Be kind\n\n**Rule 2:** No memes\n\n**Rule 3:** Stay on topic",
    "hash numbers": "# Rules\n\n#1 - Be kind\n\n#2 - No memes\n\n#3 - Stay on topic",
    "brackets": "# Rules\n(1) Be kind  \n(2) No memes  \n(3) Stay on topic",
    "escaped numbers": "# Rules\n1\\. Be kind\n\n2\\. No memes\n\n3\\. Stay on topic",
    "bold lines": "# Rules\n**Be kind**\n\nx y.\n\n---\n\n**No memes**\n\nz.\n\n---\n\n"
    "**Stay on topic**",
    "bold openings": "# Rules\n**Be kind.** We mean it.\n\n**No memes** - None.\n\n"
    "**Stay on topic**: Bikes",
    "loose text": "# Rules\n1. Be kind\n\nNo insults.\n\n2. No memes\n\nNo macros.\n\n"
    "3. Stay on topic\n\nNo cars.",
    "hover boxes": "# Rules\n1. Be kind\n> No insults.\n\n2. No memes\n> No macros.\n\n"
    "3. Stay on topic",
    "table": "#|Rule|Why\n-|-|-\n1|Be kind|x\n2|No memes|y\n3|Stay on topic|z",
    "narrow header": "# Rules\n ||\n:-:|:-:\nBe kind|x\nNo memes|y\nStay on topic|z",
    "links": "# Rules\n1. [Be kind](/r/a/w/r#1)\n2. [No memes](/r/a/w/r#2)\n3. [Stay on topic](#3)",
    "icons": "#[](#icon)Rules\n* [](#a b)Be kind [more >>](/x)\n"
    "* No memes ([Details](/y))\n* Stay on topic",
    "underlined": "Rules\n=====\n\n---\n\n- Be kind\n- No memes\n- Stay on topic\n- ~~No cats~~",
    "nested": "* Rules\n  * Be kind\n  * No memes\n  * Stay on topic\n* Links\n  * [Shop](/s)",
    "indented": "    Rules:\n\n    1. Be kind\n    2. No memes\n    3. Stay on topic",
    "groups": "# Rules\n## General\n* Be kind\n## Content\n* No memes\n* Stay on topic",
    "contents": "# Rules\n1. [Be kind](#a)\n2. [No memes](#b)\n3. [Stay on topic](#c)\n\n"
    "## 1. Be kind\nNo insults.\n## 2. No memes\nNone.\n## 3. Stay on topic\nBikes.",
}


@pytest.mark.parametrize("page", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_rules(page):
    assert titles(page) == THREE
    assert titles(page.replace("\n", "\r\n")) == THREE


CLUTTER = {
    "links": "## Useful links\n* [Shop](/a)\n* [No Man's Land](/b)\n* [Post office](/c)",
    "neighbours": "**You may also like**\n\n* /r/unicycles - no handlebars\n* /r/tandem - for two",
    "filters": "[Hide memes](/a) | [Only news](/b)",
    "schedule": "**Every week**\n\nDay|Thread\n-|-\nMonday|Post your bike\n"
    "Friday|No stupid questions",
    "scores": "Team|W|L\n-|-|-\nOtters|3|1\nHerons|1|3",
    "contact": "Questions about the rules? [Message the mods](/m).",
    "ranking": "### Top riders\n1. Ada (40)\n2. Bo (31)\n3. Cy (12)",
    "flairs": "### Flairs\n* Beginner\n* Racer",
}


@pytest.mark.parametrize("clutter", CLUTTER.values(), ids=CLUTTER)
def test_clutter_is_left_out_before_after_and_alone(clutter):
    page = LAYOUTS["numbered"]
    assert titles(clutter) == []
    assert [rule.text for rule in read(f"{page}\n\n{clutter}")] == THREE
    assert [rule.text for rule in read(f"{clutter}\n\n{page}")] == THREE


LIVE = [
    "Last updated: {n} March 2031 14:0{n} UTC",
    "*^(Rules last updated {n} minutes ago)*",
    "Posts removed today: {n}",
    "Days since the last ban: {n}",
    "**{n}2,345 members** and counting",
    "Next game: Otters at Herons, Sunday {n}pm",
    "Otters {n} - 1 Herons",
    "## 16:0{n}",
    "Team|Pts\n-|-\nOtters|{n}\nHerons|1",
    "||\n-|-\nOtters|{n}\nHerons|1",
    "**Standings**\n\n1. Otters ({n} pts)\n2. Herons (1 pts)",
    "[](/feed)\n\n* Do not miss stream number {n}\n\n[](/feed-end)",
    "Stand: 0{n}.03.2031",
]


@pytest.mark.parametrize("live", LIVE)
@pytest.mark.parametrize(
    "page",
    [
        "# Rules\n\nLIVE\n\n1. Be kind\n2. No memes\n3. Stay on topic",
        "# Rules\n1. Be kind\n2. No memes\n\nLIVE\n\n3. Stay on topic",
        "# Rules\n1. Be kind\n2. No memes\n3. Stay on topic\nLIVE",
        "# Rules\n* Be kind\n* No memes\n* Stay on topic\n\nLIVE",
        "# Rules\n## Be kind\nNo insults.\n## No memes\nNone.\n\nLIVE",
        "**1. Be kind**\n\nNo insults.\n\n**2. No memes**\n\nNone.\n\nLIVE",
    ],
)
def test_live_figures_do_not_change_the_version(page, live):
    first, second = (
        build_rulebook([Source("sidebar", "sidebar", page.replace("LIVE", live.format(n=n)))])
        for n in (2, 7)
    )
    assert first.digest == second.digest
    assert [rule.title for rule in first.community_rules][:2] == THREE[:2]


@pytest.mark.parametrize(
    "rule",
    [
        "Minimum karma: {n}0",
        "Account age: {n} days",
        "Limit of {n} posts this week",
        "{n} posts per day",
        "Memes only after {n}pm",
        "Self-promotion follows the {n}:1 ratio",
        "Reposts from the last {n} days will be removed",
        "Spoiler tags until March {n}",
        "Discussion of the {n}0-80 era goes elsewhere",
    ],
)
def test_a_figure_that_is_part_of_a_rule_is_kept(rule):
    assert titles(f"# Rules\n1. Be kind\n2. {rule.format(n=3)}") == ["Be kind", rule.format(n=3)]


@pytest.mark.parametrize(
    "lead",
    ["## Do not:", "**Please don't**", "Do not:", "### Not allowed", "These will be removed:"],
)
def test_a_lead_stays_in_title_and_text(lead):
    rules = read(f"# Rules\n\n{lead}\n\n* Spam\n* Sell bikes\n\n## Please do\n* Share routes")
    sense = lead.strip("#*: ")
    expected = [f"{sense}: Spam", f"{sense}: Sell bikes", "Please do: Share routes"]
    assert [rule.title for rule in rules] == [rule.text for rule in rules] == expected


def test_a_lead_ends_with_its_list():
    page = "# Rules\n**Don't:**\n\n* Spam\n* Troll\n\n**Flair**\n\nEvery post needs a flair."
    assert titles(page) == ["Don't: Spam", "Don't: Troll", "Flair"]


def test_columns_of_dos_and_donts():
    page = "Do|Don't\n-|-\nPost routes|Post memes\nBe civil|Spam"
    assert titles(page) == ["Do: Post routes", "Do: Be civil", "Don't: Post memes", "Don't: Spam"]


def test_headings_say_what_a_rule_covers():
    page = "# Post rules\n* No memes\n* No spam, in comments too\n# Comment rules\n* No jokes"
    assert [rule.covers for rule in read(page)] == ["post", "all", "comment"]
    assert [rule.covers for rule in read("# Posting rules\n* Be kind")] == ["all"]


def test_sub_bullets_and_explanations_stay_with_their_rule():
    page = "# Rules\n1. No sales\n * Swaps are fine\n2. No memes\n\nThey bore us."
    assert read(page)[0].text == "No sales\n- Swaps are fine"
    assert [rule.text for rule in read(LAYOUTS["loose text"])] == [
        "Be kind\nNo insults.",
        "No memes\nNo macros.",
        "Stay on topic\nNo cars.",
    ]


@pytest.mark.parametrize(
    "page",
    [
        "# Forumregeln\n* Freundlich bleiben\n* Werbung gehört nicht hierher",
        "# Правила\n* Уважайте других\n* Реклама под запретом",
        "# 版规\n* 友善交流\n* 不发广告",
        "# Sheria\n1. Heshimu wengine.\n2. Usitume matangazo.\n3. Baki kwenye mada.",
    ],
)
def test_other_languages(page):
    assert [rule.text for rule in read(page)] == [
        line.split(" ", 1)[1] for line in page.splitlines()[1:]
    ]


def test_advice_on_a_wiki_is_not_a_rule():
    page = "# Touring\n## Packing\n* Never skip the pump\n* You must carry water\n## Avoid\n* Sand"
    assert titles(page, "wiki", "touring") == []


def test_a_page_or_widget_named_for_rules_needs_no_heading():
    assert titles("* Bikes\n* English", "widget", "House rules") == ["Bikes", "English"]
    page = "## Photos\nOne a day is plenty.\n## Surveys\nAsk us first.\n## Related\n* /r/tandem"
    assert titles(page, "wiki", "rules") == ["Photos", "Surveys"]


@pytest.mark.parametrize(
    "page",
    [
        "# Rules\n1. No ads\n2. No memes\n\nException: charity rides may be advertised.",
        "# Rules\n## No ads\nNone.\n### Exceptions\n* charity rides may be advertised",
        "# Rules\n## No ads\nNone.\n## Exceptions\n* charity rides",
        "As an exception to rule 1, charity rides may be advertised.",
        "# FAQ\n## Can I advertise?\nPosts about charity rides are allowed.",
        "# Charity\nAds for charity rides are fine on Sundays.",
    ],
)
@pytest.mark.parametrize("name", ["rules", "index"])
def test_an_exception_on_the_wiki_is_kept_wherever_it_stands(page, name):
    assert any("charity rides" in rule.wiki for rule in read(page, "wiki", name))


@pytest.mark.parametrize(
    "page",
    [
        "# Rules\nThese are against the rules:\n* Memes\n* Polls",
        "# Rules\n## Prohibited content and conduct\n### Memes\nAny.\n### Polls\nAll.",
    ],
)
def test_fragments_keep_a_lead_that_is_worded_freely(page):
    assert [title.split(": ")[1] for title in titles(page)] == ["Memes", "Polls"]


def test_a_warning_over_whole_rules_is_no_lead():
    page = "Posts that break these rules will be removed:\n* Be kind\n* No memes\n* Stay on topic"
    assert titles(page) == THREE


@pytest.mark.parametrize("heading", ["Rules (updated 3 May 2031)", "Rules updated 3 May 2031"])
def test_a_date_or_counter_inside_a_line_is_left_out(heading):
    assert titles(f"# {heading}\n* Bikes (12 removed today)\n* English") == ["Bikes", "English"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("# Welcome\n1. Be kind\n2. No memes\n3. Stay on topic", THREE),
        ("Be kind.\n\nNo memes.\n\nStay on topic.", THREE),
        ("# Rules\n1️⃣ Be kind\n\n2️⃣ No memes\n\n3️⃣ Stay on topic", THREE),
        ("# Rules\n1. **Be kind.**\n\n* **No memes.**\n* **Stay on topic.**", THREE),
        ("1. Civility\n2. Relevance", ["Civility", "Relevance"]),
        ("# Rules\n✅ Routes\n❌ Selfies", ["✅ Routes", "❌ Selfies"]),
        ("## Banned comments\n* Slurs", ["Banned comments: Slurs"]),
        (
            "**What doesn't belong here**\n* Cars\n\nIn general\n* Be kind",
            ["What doesn't belong here: Cars", "Be kind"],
        ),
        (
            "## Avoid\n* Photos of a bike leaning on a wall. [Click for one.](/x)",
            ["Avoid: Photos of a bike leaning on a wall"],
        ),
    ],
)
def test_informal_sidebars(page, expected):
    assert titles(page) == expected


def test_a_long_wiki_page():
    page = (
        "# Introduction\nWe wrote these over many years of riding.\n"
        "# Rules\n## Manners\nTreat people well.\n### Examples\n* Name-calling\n"
        "## Links\nShortened ones hide where they lead to.\n"
        "# FAQ\n**Can I post my survey?**\n\nOnly with approval.\n\n**Who are you?**\n\nRiders."
    )
    assert titles(page, "wiki", "rules") == ["Manners", "Links", "Can I post my survey?"]
