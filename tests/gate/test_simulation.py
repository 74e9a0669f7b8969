"""Short runs of benchmarks.gate_simulation, which has the runs to measure the rates."""

from dataclasses import replace
from statistics import median

import pytest

from benchmarks.gate_simulation.history import GOOD, MIXES, Truth
from benchmarks.gate_simulation.runs import (
    BAD_PARTS,
    PAPER_ONLY,
    bad_part_opens,
    cases_to_open,
    chance_of_opening,
    drift,
    ever_opens,
    ever_shuts,
)
from benchmarks.gate_simulation.traffic import TRAFFIC

every_mix = pytest.mark.parametrize("cells", MIXES.values(), ids=MIXES)


@pytest.mark.parametrize("traffic", TRAFFIC.values(), ids=TRAFFIC)
def test_no_traffic_opens_it_over_the_limit_or_keeps_a_good_record_out(traffic):
    cells = MIXES["four rules"]
    assert not any(ever_opens(seed, cells, Truth(dissent=0.075), traffic) for seed in range(3))
    assert ever_opens(0, cells, GOOD, traffic)


@every_mix
@pytest.mark.parametrize("truth", [Truth(di=0.88), Truth(ai=0.18), Truth(probe_failure=1)])
def test_a_community_just_short_of_the_papers_mark_stays_shut(cells, truth):
    assert not any(ever_opens(seed, cells, truth, settings=PAPER_ONLY) for seed in range(2))


@pytest.mark.parametrize(("rate", "limit"), [(0.12, 0.10), (0.18, 0.15)])
def test_its_chance_of_ever_opening_is_under_one_percent(rate, limit):
    assert 0 < chance_of_opening(rate, limit) < 0.01


@every_mix
def test_a_good_band_opens_within_250_cases_in_an_ambiguous_queue(cells):
    truth = replace(GOOD, ai=0.5)
    assert median(cases_to_open(seed, cells, truth) for seed in range(40)) <= 250


@every_mix
@pytest.mark.parametrize(
    "change", [{"dissent": 0.25}, {"di": 0.8}, {"ai": 0.3}, {"probe_failure": 0.8}], ids=str
)
def test_a_drift_after_a_long_good_history_shuts_the_papers_gate_for_good(cells, change):
    run = drift(0, cells, replace(GOOD, **change), PAPER_ONLY)
    assert run.all_shut < 500
    assert not run.reopened


@pytest.mark.parametrize("part", BAD_PARTS)
def test_a_bad_part_cannot_hide_in_a_good_band(part):
    assert not any(bad_part_opens(seed, part, 0.25) for seed in range(3))
    assert bad_part_opens(0, part, 0.0)


@pytest.mark.slow
def test_a_jump_in_dissent_shuts_within_25_cases_and_stays_shut():
    truth = replace(GOOD, dissent=0.25)
    runs = [drift(seed, cells, truth) for seed, cells in enumerate([*MIXES.values()] * 40)]
    assert median(run.first_shut for run in runs) <= 25
    assert not any(run.reopened for run in runs)


@pytest.mark.slow
def test_steady_dissent_of_three_percent_seldom_shuts():
    truth = replace(GOOD, dissent=0.03)
    runs = [ever_shuts(seed, cells, truth) for seed, cells in enumerate([*MIXES.values()] * 50)]
    assert sum(runs) <= 0.05 * len(runs)
