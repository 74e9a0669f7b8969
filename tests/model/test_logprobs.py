import json
import math
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.model.logprobs import Token, label_probabilities

fuzz = settings(max_examples=100, derandomize=True, deadline=None, database=None)
YES_NO = ("yes", "no")


def token(text, probability=1.0, others=None):
    def entry(piece, share):
        raw = piece if isinstance(piece, bytes) else piece.encode()
        return {"token": raw.decode(errors="replace"), "bytes": [*raw], "logprob": math.log(share)}

    top = [entry(piece, share) for piece, share in (others or {}).items()]
    return Token.model_validate(entry(text, probability) | {"top_logprobs": top})


def read(*tokens, written="no", labels=YES_NO):
    pieces = [each if isinstance(each, Token) else token(each) for each in tokens]
    return label_probabilities(pieces, "x", written, labels)


def test_forbidden_alternatives_are_renormalised_away():
    found = read('{"x":"', token("no", 0.3, {"maybe": 0.5, "no": 0.3, "yes": 0.1, "No": 0.1}), '"}')
    assert found == pytest.approx({"yes": 0.25, "no": 0.75})


def test_labels_with_a_shared_first_token_are_followed_to_their_end():
    found = read(
        '{"x":"',
        token("C", 0.8, {"none": 0.1, "P": 0.1}),
        token("1", 0.75, {"2": 0.25}),
        token('"}', 0.5, {"2": 0.5}),
        written="C1",
        labels=("P1", "P2", "C1", "C2", "C12", "none"),
    )
    assert found == pytest.approx(
        {"P1": 0.05, "P2": 0.05, "C1": 0.3, "C2": 0.2, "C12": 0.3, "none": 0.1}
    )


def test_a_token_may_hold_the_quote_as_well_as_the_label():
    found = read('{"x":', token('"no', 0.6, {'"y': 0.2, '"': 0.1, "yes": 0.1}), '"}')
    assert found == pytest.approx({"yes": 0.25, "no": 0.75})


def test_a_bare_number_is_read():
    level = token(" 2", 0.5, {" 1": 0.3, " 3": 0.2})
    found = read('{"x":', level, "}", written="2", labels=("1", "2", "3"))
    assert found == pytest.approx({"1": 0.3, "2": 0.5, "3": 0.2})


def test_an_unlisted_label_gets_the_most_it_could_have_had():
    found = read('{"x":"', token("no", 0.45, {"maybe": 0.4, "?": 0.05}), '"}')
    assert found == pytest.approx({"yes": 0.1, "no": 0.9})


def test_a_label_forced_by_the_grammar_is_no_certainty():
    found = read('{"x":"', token("no", 1e-9, {"maybe": 0.9, "?": 0.05}), '"}')
    assert found == pytest.approx({"yes": 0.5, "no": 0.5})


def test_fences_drafts_split_characters_and_quoted_keys_do_not_shift_the_label():
    found = read(
        '<think>"x": "yes"</think>```json\n{"why":"',
        b"\xf0\x9f",
        b"\x8c\xb9",
        '","x":"',
        token("no", 0.9, {"yes": 0.1}),
        '","quote":"\\"x\\": \\"yes\\""}\n```',
        "",
    )
    assert found == pytest.approx({"yes": 0.1, "no": 0.9})


@pytest.mark.parametrize("logprob", [-9999, None, math.nan, math.inf, -math.inf, 3.0])
def test_an_unreadable_probability_is_unknown(logprob):
    assert read('{"x":"', Token(token="no", logprob=logprob), '"}') is None


@pytest.mark.parametrize("pieces", [(), ('{"y":"no"}',), ('{"x":"yes"}',), ('{"x":"no',)])
def test_tokens_that_disagree_with_the_reply_are_unknown(pieces):
    assert read(*pieces) is None


LABELS = ("C1", "C12", "C2", "P1", "none")
logprobs = st.one_of(st.none(), st.floats(), st.floats(-30, 0))
alternatives = st.fixed_dictionaries(
    {"token": st.text('CP12no",: ', max_size=4), "logprob": logprobs}
)


def split(data, noise, written):
    raw = json.dumps({"why": noise, "x": written, "z": noise}, ensure_ascii=False).encode()
    cuts = data.draw(st.lists(st.integers(0, len(raw)), max_size=25))
    return [raw[start:end] for start, end in pairwise([0, *sorted(cuts), len(raw)])]


@fuzz
@given(st.data(), st.text('"x:\\ C1é🌹'), st.sampled_from(LABELS))
def test_a_certain_label_is_found_however_the_reply_is_split(data, noise, written):
    assert read(*split(data, noise, written), written=written, labels=LABELS)[written] == 1


@fuzz
@given(st.data(), st.sampled_from(LABELS))
def test_any_figures_give_a_distribution_or_nothing(data, written):
    tokens = [
        Token(
            bytes=list(piece),
            logprob=data.draw(logprobs),
            top_logprobs=data.draw(st.lists(alternatives, max_size=3)),
        )
        for piece in split(data, "", written)
    ]
    found = read(*tokens, written=written, labels=LABELS)
    assert found is None or (min(found.values()) >= 0 and sum(found.values()) == pytest.approx(1))
