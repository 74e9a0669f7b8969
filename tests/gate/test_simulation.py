"""Short runs of benchmarks/gate_simulation.py, which has the runs to measure the rates."""

from dataclasses import replace
from statistics import median

import pytest

from benchmarks.gate_simulation import (
    GOOD,
    MIXES,
    Truth,
    cases_to_open,
    chance_of_opening,
    drift,
    ever_opens,
    ever_shuts,
    hidden_rule_acts,
)

every_mix = pytest.mark.parametrize("keys", MIXES.values(), ids=MIXES)


@every_mix
@pytest.mark.parametrize("truth", [Truth(di=0.88), Truth(ai=0.18), Truth(probe_failure=1)])
def test_a_cohort_just_short_of_the_mark_stays_shut(keys, truth):
    assert not any(ever_opens(seed, keys, truth) for seed in range(3))


@pytest.mark.parametrize(("rate", "limit"), [(0.12, 0.10), (0.18, 0.15)])
def test_its_chance_of_ever_opening_is_under_one_percent(rate, limit):
    assert 0 < chance_of_opening(rate, limit) < 0.01


@every_mix
def test_a_good_cohort_opens_within_250_cases(keys):
    assert median(cases_to_open(seed, keys, GOOD) for seed in range(40)) <= 250


@every_mix
@pytest.mark.parametrize(
    "change", [{"dissent": 0.25}, {"di": 0.8}, {"ai": 0.3}, {"probe_failure": 0.8}], ids=str
)
def test_a_drift_after_a_long_good_history_shuts_everything_for_good(keys, change):
    run = drift(0, keys, replace(GOOD, **change))
    assert run.all_shut < 500
    assert not run.reopened


def test_a_bad_rule_cannot_hide_in_an_open_community():
    assert not any(hidden_rule_acts(seed, 0.25) for seed in range(10))
    assert hidden_rule_acts(0, 0.0)


@pytest.mark.slow
def test_a_jump_in_dissent_shuts_within_25_cases_and_stays_shut():
    truth = replace(GOOD, dissent=0.25)
    runs = [drift(seed, keys, truth) for seed, keys in enumerate([*MIXES.values()] * 130)]
    assert median(run.first_shut for run in runs) <= 25
    assert not any(run.reopened for run in runs)


@pytest.mark.slow
def test_steady_dissent_of_three_percent_seldom_shuts():
    truth = replace(GOOD, dissent=0.03)
    runs = [ever_shuts(seed, keys, truth) for seed, keys in enumerate([*MIXES.values()] * 100)]
    assert sum(runs) <= 0.05 * len(runs)
