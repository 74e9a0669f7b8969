import pytest

from bot.errors import ModgateError
from bot.trials.draft_rules import read_draft_rules
from rules import Rule, Rulebook, Source, build_rulebook, to_markdown

TODAY = Rulebook(
    rules=(
        *build_rulebook([]).rules,
        Rule(id="C1", title="Be civil", sidebar="No insults."),
        Rule(id="C2", title="No advertising", sidebar="Sell nothing."),
        Rule(id="C3", title="Stay on topic", sidebar="Be relevant.", wiki="Or not.", covers="post"),
    ),
    last_number=3,
)
WHOLE = to_markdown(TODAY)


def read(text, missing=None):
    return read_draft_rules(Source.from_text("draft.md", text), TODAY, missing)


def changes(draft):
    return [(change.kind, change.rule.id) for change in draft.changes]


@pytest.mark.parametrize(
    "text",
    [
        "## Stay on topic\n\nPlants and weather count.",
        "# Stay on topic\r\nPlants and weather count.",
        "Stay on topic\n\nPlants and weather count.",
        "**Stay on topic**\nPlants and weather count.",
        '[{"short_name": "Stay on topic", "kind": "link", "description": "Plants and weather count."}]',  # noqa: E501
    ],
)
def test_one_rewritten_rule_leaves_the_others_and_says_so(text):
    draft = read(text)
    assert changes(draft) == [("edited", "C3")]
    rule = draft.rulebook.by_id["C3"]
    assert (rule.sidebar, rule.wiki, rule.covers) == (
        "Plants and weather count.",
        "Or not.",
        "post",
    )
    assert draft.understood == (
        "The draft rewrites “Stay on topic”. "
        "It does not mention 2 other rules, taken to stay the same."
    )


def test_one_new_rule_is_added():
    assert changes(read("## No sport\nNever.")) == [("added", "C4")]


def test_a_rule_cut_from_a_whole_draft_is_deleted_and_named():
    draft = read(WHOLE.partition("## Stay on topic")[0])
    assert changes(draft) == [("removed", "C3")]
    assert draft.understood == "The draft deletes “Stay on topic”."


def test_the_moderator_can_overrule_either_reading():
    assert changes(read(WHOLE.partition("## Stay on topic")[0], "keep")) == []
    only_first = WHOLE.partition("## No advertising")[0]
    assert changes(read(only_first, "delete")) == [("removed", "C2"), ("removed", "C3")]


def test_text_without_rules_is_refused():
    with pytest.raises(ModgateError, match="No rules were found"):
        read("Hello there.")
