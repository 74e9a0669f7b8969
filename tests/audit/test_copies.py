import pytest

from bot.audit.copies import is_plain_copy

SPAM = "Cheap bulbs & seeds, don't wait: write to me today for offer 41 of 50"


@pytest.mark.parametrize(
    "text",
    [
        SPAM.upper(),
        f"  **{SPAM}**!!!\n",
        SPAM.replace("Cheap", "C h e a p").replace(",", ""),
        SPAM.replace("&", "&amp;").replace("'", "’"),
        SPAM.replace("41", "1234"),
    ],
)
def test_case_spacing_punctuation_and_one_number_do_not_matter(text):
    assert is_plain_copy(text, SPAM, may_renumber=True)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{mark} {SPAM}" for mark in (">", "&gt;", "Scam:", "🚩")),
        *(f"{start}{SPAM}{end}" for start, end in ('""', "''", "“”", "«»", "``", ("~~", "~~"))),
        f"{SPAM} /s",
        SPAM.replace("write", "never write"),
        SPAM.replace("don't ", ""),
        SPAM.replace("41 of 50", "1 of 2"),
        "",
    ],
)
def test_quoting_or_other_words_make_it_different(text):
    assert not is_plain_copy(text, SPAM, may_renumber=True)


@pytest.mark.parametrize(("text", "other"), [("I am 25", "I am 12"), (":)", ":("), ("कम", "काम")])
def test_in_a_short_text_every_sign_matters(text, other):
    assert not is_plain_copy(text, other, may_renumber=True)
    assert is_plain_copy(text, text, may_renumber=True)


def test_a_number_may_differ_only_where_that_is_allowed():
    assert not is_plain_copy(SPAM.replace("41", "42"), SPAM, may_renumber=False)
