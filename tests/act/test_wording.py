import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.act.steps.removals import matching_reason
from bot.act.wording import comment_text, note_text, report_text
from bot.items import Action
from bot.reddit.values import RemovalReason
from bot.store.references import case_id_of, code_of
from bot.store.tables import Case
from rules import Rule, Rulebook
from tests.support.desk import decision_on
from tests.support.reddit import NOW

CODE = code_of(7)
UNCLEAR = {"clear": False, "doubts": ["borderline"], "level": 2}


def book(title="Be civil"):
    return Rulebook(rules=(Rule(id="C1", title=title), Rule(id="C2", title="No memes")))


def decision(case_id=7, **fields):
    return decision_on(Case(id=case_id, community="books", arrived_at=NOW), **fields)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (UNCLEAR, "Would remove: Be civil (borderline)"),
        ({"proposed": Action.APPROVE}, "Would approve: no rule broken (clearly supported)"),
        (UNCLEAR | {"proposed": Action.APPROVE, "level": 3}, "Unsure: may break Be civil"),
        (UNCLEAR | {"level": 3, "citation": "none"}, "Unsure: no grounds to remove"),
        ({"level": 3, "doubts": ["no_answer"]}, "No view: the model gave no usable answer"),
        ({"auditor": "precedents"}, "Would remove: Be civil (estimate from precedent)"),
        (
            UNCLEAR | {"auditor": "precedents", "citation": "precedent"},
            "Would remove: like earlier items (weak estimate from precedent)",
        ),
    ],
)
def test_a_trace_is_in_plain_words(fields, words):
    assert report_text(decision(**fields), book(), None) == f"{words} {CODE}"


def test_the_link_is_given_only_where_it_fits():
    assert report_text(decision(), book(), "https://m.example").endswith(f"example/c/{CODE[1:]}")
    assert report_text(decision(), book(), "https://" + "m" * 60).endswith(CODE)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["SPAM", "spamming", "{}", "*_[", "\n", "rule " * 20]), min_size=1),
    st.sampled_from([None, "https://m.example", "https://nospam.example"]),
)
def test_any_title_fits_and_a_report_never_says_spam(parts, console):
    rulebook = book("".join(parts))
    report, note = (text(decision(), rulebook, console) for text in (report_text, note_text))
    assert len(report) <= 100 and CODE in report and "spam" not in report.lower()
    assert len(note) <= 250 and CODE in note and "\n" not in note


def test_not_even_a_code_says_spam():
    assert "spam" not in report_text(decision(case_id_of("spam")), book(), None)


def test_a_comment_leaves_out_other_peoples_words():
    text = comment_text(
        decision(),
        book(),
        None,
        reasoning='It says "utter walnut" to "my secret", and said I lost my job today.',
        evidence="I lost my job",
        own_text="You utter walnut",
        others_texts=["Well, I lost my job today, sadly"],
    )
    assert 'It says "utter walnut" to …, and said …\n' in text
    assert "job" not in text


@pytest.mark.parametrize(
    ("titles", "chosen"),
    [
        (["No memes", "R1 - Be civil"], "R1 - Be civil"),
        (["Rule 1 (post)", "Rule 1 (comment)"], "Rule 1 (comment)"),
        (["Rule 1: slurs", "Be civil"], "Be civil"),
        (["Rule 1: slurs", "Rule 1: threats"], None),
        (["Other"], None),
    ],
)
def test_a_removal_reason_is_used_only_if_it_is_the_one(titles, chosen):
    reasons = [RemovalReason(title, title, "") for title in titles]
    found = matching_reason(reasons, book(), "C1", "comment")
    assert (found and found.title) == chosen
