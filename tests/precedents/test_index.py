import tracemalloc
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from bot.items import Action
from bot.judgement import Recall, Signal, TrackRecord
from bot.precedents.fingerprint import TONES, fingerprint
from bot.precedents.index import MARGIN, Known, PrecedentIndex, Query, Traits

REMOVE, APPROVE = Action.REMOVE, Action.APPROVE
LATER = 1e9


def direction(seed):
    return np.random.default_rng(seed).normal(size=384).astype(np.float32) / 384**0.5


NO_TONES = np.zeros((len(TONES), 384), np.float32)


def made_up(seed, topic=None, spread=0.3, text=None):
    """A fingerprint near `topic`'s direction, or unrelated to all others."""
    vector = direction(seed)
    if topic is not None:
        vector = direction([topic, 1]) + spread * vector
    text = text or "".join(Random(seed).choices("abcdefghijklmnopqrstuvwxyz", k=30))
    return fingerprint(text, vector / np.linalg.norm(vector), NO_TONES)


def advert(n):
    return made_up(n, topic=0, text=f"cheap watches at my shop, code {n}")


def known(n, mark, action, rule=None, independent=True):
    return Known(n, f"t1_{n}", mark, action, rule, float(n), independent)


def background(count, removals=0.5):
    every = round(1 / min(removals, 1 - removals)) if 0 < removals < 1 else count + 1
    usual = REMOVE if removals > 0.5 else APPROVE
    return [
        known(n, made_up(n), usual if (n + 1) % every else usual.opposite) for n in range(count)
    ]


def wave(count, action=REMOVE, rule="C2", start=1000, independent=True):
    return [known(n, advert(n), action, rule, independent) for n in range(start, start + count)]


def history(count):
    random = Random(1)
    return [
        known(
            n,
            made_up(n, topic=n % 7, spread=random.choice([0.3, 1.0])),
            REMOVE if random.random() < (n % 7) / 6 else APPROVE,
            f"C{n % 7}",
            independent=random.random() < 0.7,
        )
        for n in range(count)
    ]


def index_of(knowns, window=10_000):
    index = PrecedentIndex(window)
    index.upsert(knowns)
    return index


def ask(knowns, mark, window=10_000):
    return index_of(knowns, window).recall([Query("t1_new", mark, LATER)])[0]


def queries(knowns):
    return [Query(each.item_id, each.fingerprint, each.decided_at) for each in knowns]


def verdicts(recall):
    return recall.decisive, recall.settled, recall.opposed, recall.unanimous, recall.rule


NOTHING = verdicts(Recall())


def test_nothing_is_known_at_first():
    index = PrecedentIndex(10)
    index.upsert([])
    index.discard([1])
    assert index.recall([Query("t1_a", advert(1), LATER)]) == [Recall()]
    assert index_of(wave(3)).recall([]) == []


def test_only_other_items_decided_before_arrival_are_seen():
    index = index_of(wave(4))
    first, third = index.recall([Query("t1_x", advert(1), 1000), Query("t1_1000", advert(1), 1002)])
    assert first == Recall()
    assert [each.case_id for each in third.nearest] == [1001]


@pytest.mark.parametrize("window", [30, 10_000])
@pytest.mark.parametrize("chunk", [7, 200])
def test_later_rows_and_chunking_change_nothing(window, chunk):
    rows = history(200)
    live, expected = PrecedentIndex(window), []
    for row in rows:
        expected += live.recall(queries([row]))
        live.upsert([row])
    replayed, found = PrecedentIndex(window), []
    for start in range(0, len(rows), chunk):
        replayed.upsert(rows[start : start + chunk])
        found += replayed.recall(queries(rows[start : start + chunk]))
    assert found == expected


def test_the_order_of_upserts_changes_nothing():
    rows = [replace(row, decided_at=row.case_id // 3) for row in history(90)]
    index = PrecedentIndex(20)
    for row in Random(2).sample(rows, len(rows)):
        index.upsert([row])
    assert index.recall(queries(rows)) == index_of(rows, 20).recall(queries(rows))


def test_discarding_leaves_no_influence():
    rows = history(120)
    index = index_of(rows)
    before = index.recall(queries(rows))
    index.discard(row.case_id for row in rows[::2])
    assert len(index) == 60
    assert index.recall(queries(rows)) == index_of(rows[1::2]).recall(queries(rows)) != before


def test_a_changed_decision_replaces_the_old_one():
    index = index_of(wave(1))
    index.upsert(wave(1) + wave(1, APPROVE, None))
    (recall,) = index.recall([Query("t1_x", advert(1), LATER)])
    assert [(each.case_id, each.action) for each in recall.nearest] == [(1000, APPROVE)]


def test_the_window_hides_older_decisions():
    recent = background(20)
    assert ask(wave(9), advert(99), window=20).unanimous is REMOVE
    old = [replace(row, decided_at=-1.0) for row in wave(9)]
    assert ask(old + recent, advert(99), window=20) == ask(recent, advert(99))


def test_memory_is_bounded_and_an_early_arrival_still_sees_a_full_window():
    marks = [made_up(n) for n in range(50)]
    rows = [known(n, marks[n % 50], REMOVE if n % 3 else APPROVE) for n in range(3 * MARGIN)]
    tracemalloc.start()
    index = index_of(rows, 100)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(index) == 100 + MARGIN
    assert held < 700 * len(index)
    early = queries([rows[-MARGIN]])
    assert index.recall(early) == index_of(rows[-MARGIN - 100 : -MARGIN]).recall(early)


def test_the_five_closest_are_shown_in_order():
    rows = [known(n, made_up(n, topic=0, spread=(9 - n) / 5), REMOVE) for n in range(9)]
    nearest = ask(rows, made_up(99, topic=0, spread=0)).nearest
    assert [each.case_id for each in nearest] == [8, 7, 6, 5, 4]
    assert nearest[0].similarity == pytest.approx(1 / 1.04**0.5, abs=0.01)


@pytest.mark.parametrize("count", [1, 2])
def test_one_or_two_copies_lean_but_decide_nothing(count):
    recall = ask(wave(count, rule=None), advert(1))
    assert 0.6 < recall.p_remove < 0.97
    assert verdicts(recall) == NOTHING


@pytest.mark.parametrize("others", [(0, 0.5), (200, 0.5), (200, 0.05), (200, 0.95), (200, 0)])
@pytest.mark.parametrize("count", [3, 300])
def test_a_spam_wave_is_recognised_in_any_queue(others, count):
    recall = ask(background(*others) + wave(count), advert(1))
    assert verdicts(recall) == (REMOVE, REMOVE, APPROVE, REMOVE, "C2")


@pytest.mark.parametrize("removals", [0, 0.05, 0.95, 1])
@pytest.mark.parametrize("count", [20, 400])
def test_a_base_rate_vouches_for_nothing(removals, count):
    asked = [Query("t1_new", made_up(n), LATER) for n in range(5000, 5020)]
    recalls = index_of(background(count, removals)).recall(asked)
    assert np.mean([each.p_remove for each in recalls]) == pytest.approx(removals, abs=0.1)
    assert {each.unanimous for each in recalls} == {None}
    if removals in (0, 1):
        assert {verdicts(each) for each in recalls} == {NOTHING}


def test_a_flood_of_copies_says_nothing_of_other_text():
    recall = ask(background(20) + wave(500), made_up(5000))
    assert verdicts(recall) == NOTHING


def test_texts_that_only_the_model_confuses_are_not_copies():
    rows = [known(n, made_up(n, topic=0, spread=0), REMOVE) for n in range(20)]
    assert verdicts(ask(rows, made_up(99, topic=0, spread=0))) == NOTHING


def test_one_close_approval_breaks_unanimity():
    recall = ask(background(50) + wave(8) + wave(1, APPROVE, None, start=2000), advert(1))
    assert (recall.lean, recall.unanimous) == (REMOVE, None)


def test_exact_copies_decided_both_ways_are_a_toss_up():
    rows = [known(n, advert(1), REMOVE if n % 2 else APPROVE) for n in range(500)]
    recall = ask(rows, advert(1))
    assert recall.p_remove == pytest.approx(0.5, abs=0.01)
    assert verdicts(recall) == NOTHING


def test_among_exact_copies_the_latest_decisions_count():
    rows = [known(n, advert(1), REMOVE if n < 300 else APPROVE) for n in range(350)]
    assert ask(rows, advert(1)).unanimous is APPROVE


def test_moderators_who_saw_a_trace_settle_nothing():
    followed = background(50) + wave(100, independent=False)
    assert verdicts(ask(followed, advert(1))) == (REMOVE, None, APPROVE, REMOVE, "C2")
    assert ask(followed + wave(3, start=500), advert(1)).settled is REMOVE


def test_moderators_who_saw_a_trace_can_unsettle():
    overruled = wave(5) + wave(5, APPROVE, None, start=2000, independent=False)
    assert ask(background(50) + overruled, advert(1)).settled is None


@pytest.mark.parametrize(
    ("named", "rule"),
    [
        ([None] * 5, None),
        (["C1", None, None, None, None], None),
        (["C1", "C1", None, None, None], "C1"),
        (["C1", "C1", "C1", "C2", "C2"], None),
    ],
)
def test_a_rule_needs_two_namings_and_agreement(named, rule):
    rows = [replace(row, rule=each) for row, each in zip(wave(5), named, strict=True)]
    assert ask(rows, advert(1)).rule == rule


def test_an_item_decided_in_several_versions_is_one_precedent():
    index = PrecedentIndex(100)
    index.upsert(replace(known(n, advert(n), REMOVE), item_id="t1_edited") for n in (1, 2, 3))
    asked = [Query("t1_new", advert(9), at) for at in (2.5, LATER)]
    assert [[p.case_id for p in recall.nearest] for recall in index.recall(asked)] == [[2], [3]]


def test_track_records_hold_what_was_decided_earlier_and_not_erased():
    traits = Traits("word list", "ann", ("shop.example", "new.example"))
    knowns = [
        replace(known(1, made_up(1), REMOVE), traits=Traits("word list", "ann")),
        replace(known(2, made_up(2), REMOVE, independent=False), traits=Traits("word list")),
        replace(
            known(3, made_up(3), APPROVE), traits=Traits(domains=("a.example", "shop.example"))
        ),
        replace(known(9, made_up(9), APPROVE), traits=traits),
        known(4, made_up(4), APPROVE),
    ]
    index = PrecedentIndex(100)
    index.upsert(knowns)

    def recall(traits):
        return index.recall([Query("t1_new", made_up(0), 5.0, traits)])[0]

    assert recall(traits).records == {
        Signal.FILTER: (TrackRecord(2, 0, 1, 0),),
        Signal.DOMAINS: (TrackRecord(0, 1, 0, 1), TrackRecord()),
        Signal.AUTHOR: (TrackRecord(1, 0, 1, 0),),
    }
    assert recall(traits).base_rate == 3 / 7
    assert recall(traits).p_remove_unhinted < recall(traits).p_remove
    assert recall(Traits()).records == {}
    index.discard([1])
    assert recall(traits).records[Signal.AUTHOR] == (TrackRecord(),)
