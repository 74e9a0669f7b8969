import pytest

from bot.erasure.quotes import Words

WORDS = Words(
    ["My neighbour's dog dug up the dahlias again", "我的邻居把花园弄坏了", "Nitwit"], ["Ann-b"]
)


@pytest.mark.parametrize(
    ("writing", "quotes"),
    [
        ("The parent says that a Dog dug up the dahlias.", True),
        ("It answers the word 'dahlias'.", True),
        ("帖子说邻居把花园弄坏", True),
        ("A precedent, nitwit, was removed.", True),
        ("It replies to u/ann-B.", True),
        ("It is about a neighbour, and breaks no rule.", False),
        ("Joann-b is someone else.", False),
    ],
)
def test_a_quotation_is_told_from_a_shared_word(writing, quotes):
    assert WORDS.are_in(writing) is quotes


def test_an_items_own_words_are_not_anothers():
    assert not WORDS.are_in("It says “nitwit”.", own_text="You nitwit")
