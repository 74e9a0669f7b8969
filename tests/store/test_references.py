import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.store.references import case_id_of, code_of, find_case, link_of


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 2**31 - 1))
def test_a_code_leads_back_to_its_case_in_either_case_of_letter(case_id):
    assert case_id_of(code_of(case_id)) == case_id_of(code_of(case_id)[1:].upper()) == case_id


def test_the_first_million_codes_are_short():
    assert {len(code_of(case_id)) for case_id in (1, 31, 2**20 - 1)} == {5}


@pytest.mark.parametrize(
    "reference", ["", "#", "#zzzzzzz", "%", "t1_%", "a\0b", "\ud800", "9" * 999]
)
def test_nonsense_finds_nothing(store, add_case, reference):
    add_case("t1_abc")
    with store.read() as session:
        assert find_case(session, reference) is None


@pytest.mark.parametrize(
    ("reference", "item_id"),
    [
        ("t1_abc", "t1_abc"),
        (" abc\n", "t1_abc"),
        ("https://old.reddit.com/r/books/comments/xyz/a_title/abc/?context=3", "t1_abc"),
        ("https://www.reddit.com/r/books/comments/xyz/comment/abc/", "t1_abc"),
        ("https://www.reddit.com/r/books/comments/xyz/a_title/", "t3_xyz"),
        ("https://redd.it/xyz", "t3_xyz"),
    ],
)
def test_ids_and_addresses(store, add_case, reference, item_id):
    add_case("t1_abc"), add_case("t3_xyz")
    with store.read() as session:
        assert find_case(session, reference).item_id == item_id


def test_a_link_finds_the_latest_case_and_a_code_its_own(store, add_case):
    first, edited = (add_case("t1_abc", post_id="t3_xyz") for _ in range(2))
    with store.read() as session:
        assert find_case(session, link_of(first)).id == edited.id
        assert find_case(session, code_of(first.id)).id == first.id
        assert find_case(session, code_of(first.id), community="poetry") is None


def test_an_id_from_a_file_makes_no_link(add_case):
    assert link_of(add_case("t3_x) [click](https://example.org")) is None
