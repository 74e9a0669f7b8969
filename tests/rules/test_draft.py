import pytest

from rules import Rule, Rulebook, RulesError, Source, build_rulebook, diff, to_markdown

RULEBOOK = Rulebook(
    rules=(
        *build_rulebook([]).rules,
        Rule(id="C4", title="Be civil", sidebar="No insults.\n## Ever\n\\# <!-- x -->"),
        Rule(id="C1", title="No memes", wiki="Fridays are exempt.", covers="post"),
    ),
    last_number=6,
)
DRAFT = to_markdown(RULEBOOK)


def rebuilt(draft):
    return build_rulebook([Source.from_text("draft.md", draft)], previous=RULEBOOK)


def changes(draft):
    return [(change.kind, change.rule.id) for change in diff(RULEBOOK, rebuilt(draft))]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "  \n"])
def test_an_unedited_draft_is_the_same_rulebook(newline):
    assert rebuilt(DRAFT.replace("\n", newline)).digest == RULEBOOK.digest
    assert rebuilt(DRAFT) == RULEBOOK


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("No insults.", "Banter is fine.", [("edited", "C4")]),
        ("## Be civil", "##Manners", [("edited", "C4")]),
        ("covers posts", "covers all", [("edited", "C1")]),
        ("## No memes", "## No polls\n\nAt all.\n\n## No memes", [("added", "C7")]),
        ("<!-- rule C4, covers all -->", "", []),
        ("rule C4", "rule C5", []),
    ],
)
def test_an_edit_changes_that_rule_alone(old, new, expected):
    assert changes(DRAFT.replace(old, new)) == expected


def test_deleting_and_copying_rules():
    kept, heading, rest = DRAFT.partition("## No memes")
    assert changes(kept) == [("removed", "C1")]
    assert changes(f"{DRAFT}\n{heading} or gifs{rest}") == [("added", "C7")]


def test_the_text_diff_shows_the_lines_that_changed():
    (change,) = diff(RULEBOOK, rebuilt(DRAFT.replace("Fridays", "Sundays")))
    assert change.text_diff.splitlines() == [
        " No memes",
        " Covers posts only.",
        "-Fridays are exempt.",
        "+Sundays are exempt.",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("## No memes", "##", "no title"),
        ("## No memes", "", "title above the note of rule C1"),
        ("## Be civil", "Be civil", "title above the note of rule C4"),
        ("covers posts", "covers videos", "write all, posts or comments"),
    ],
)
def test_a_broken_draft_says_what_to_fix(old, new, message):
    with pytest.raises(RulesError, match=message):
        rebuilt(DRAFT.replace(old, new))


def test_half_an_emoji_does_not_stop_a_draft_being_stored():
    assert "Fridays? are" in rebuilt(DRAFT.replace("Fridays", "Fridays\ud83d")).model_dump_json()
