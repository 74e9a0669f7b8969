from math import log

import pytest

from bot.audit.links import domains_of
from bot.audit.score import score_of, tier_of, weigh
from bot.items import Action, Content
from bot.judgement import (
    Assessment,
    Audit,
    Pds,
    Precedent,
    Proposal,
    Recall,
    Signal,
    TrackRecord,
)

NEAR = (Precedent(1, Action.REMOVE, None, 0.8),)


def weights(action=Action.REMOVE, pds=None, **recall):
    audit = Audit("", "C1", "words", "low", inverse=False, level=1, pds=pds)
    weighings = weigh(Assessment(Proposal(action), audit, 1, None, ()), Recall(**recall))
    return {each.signal: each.weight for each in weighings}


def record(signal, *counts, **options):
    return weights(records={signal: tuple(TrackRecord(*each) for each in counts)}, **options)


def test_with_nothing_to_go_on_a_decision_is_in_the_middle_tier():
    assert weights() == {}
    assert [tier_of(score) for score in (0.7, score_of([]), -0.01)] == [0, 1, 2]


def test_a_surer_model_weighs_more_up_to_a_point():
    low, usual, high, certain = (
        weights(pds=Pds(log(sure), 0, 0))[Signal.MODEL] for sure in (0.7, 0.9, 0.98, 1)
    )
    assert low < usual == 0 < high == certain
    assert weights(pds=Pds(0, 0, 0.3))[Signal.MODEL] == low


def test_what_only_repeats_the_base_rate_weighs_nothing():
    assert weights(nearest=NEAR, p_remove=0.8, base_rate=0.8) == {Signal.PRECEDENTS: 0}
    assert record(Signal.FILTER, (80, 20, 80, 20), base_rate=0.8) == {Signal.FILTER: 0}


@pytest.mark.parametrize("signal", [Signal.FILTER, Signal.DOMAINS, Signal.AUTHOR])
def test_a_record_weighs_by_its_length_and_for_the_action_that_it_backs(signal):
    short, long, endless = (record(signal, (n, 0, n, 0))[signal] for n in (1, 20, 10_000))
    assert 0 < short < long < endless == 1.5
    assert record(signal, (20, 0, 20, 0), action=Action.APPROVE)[signal] == -long
    assert record(signal, (0, 0, 0, 0)) == {}


def test_decisions_that_followed_a_hint_lower_the_score_but_never_raise_it():
    alone = record(Signal.AUTHOR, (3, 0, 3, 0))[Signal.AUTHOR]
    assert record(Signal.AUTHOR, (90, 0, 3, 0))[Signal.AUTHOR] == alone
    assert record(Signal.AUTHOR, (3, 5, 3, 0))[Signal.AUTHOR] < alone
    plain = weights(nearest=NEAR, p_remove=0.7)
    assert weights(nearest=NEAR, p_remove=0.99, p_remove_unhinted=0.7) == plain
    assert weights(nearest=NEAR, p_remove=0.7, p_remove_unhinted=0.99) == plain


def test_the_worst_domain_speaks_for_an_item():
    kept = (0, 9, 0, 9)
    assert record(Signal.DOMAINS, (50, 0, 50, 0), kept) == record(Signal.DOMAINS, kept)


@pytest.mark.parametrize(
    ("text", "domains"),
    [
        ("See https://WWW.Shop.example/a?b=c and [this](http://m.shop.example)", ["shop.example"]),
        ("www.one.example, two.com. Or bit.ly/x", ["one.example", "two.com", "bit.ly"]),
        ("https://trusted.example@other.example/", ["other.example"]),
        ("It was 3.50/day, e.g. in file.txt.So there", []),
        (" ".join(f"site{n}.com" for n in range(9)), [f"site{n}.com" for n in range(4)]),
    ],
)
def test_domains(text, domains):
    assert domains_of(Content("comment", text)) == domains
