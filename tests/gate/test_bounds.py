import numpy as np
import pytest
from scipy import integrate

from bot.gate.bounds import budget_share, cases_needed, proves_below, upper_bound


def integrated_evidence(failures, total, limit):
    def ratio(rate):
        return (rate / limit) ** failures * ((1 - rate) / (1 - limit)) ** (total - failures)

    return integrate.quad(ratio, 0, limit)[0] / limit


def test_five_percent_takes_88_clean_cases():
    assert not proves_below(0, 87, 0.05)
    assert proves_below(0, 88, 0.05)


@pytest.mark.parametrize("error", [0.5, 0.05, 0.001])
@pytest.mark.parametrize(("failures", "total"), [(0, 1), (0, 30), (1, 122), (9, 10), (70, 1000)])
def test_the_bound_is_where_the_integrated_evidence_reaches_one_over_the_error(
    failures, total, error
):
    bound = upper_bound(failures, total, error)
    assert integrated_evidence(failures, total, bound) == pytest.approx(1 / error, rel=1e-3)


@pytest.mark.parametrize("limit", [0.05, 0.15])
def test_a_rate_at_the_limit_is_proven_in_under_five_percent_of_all_histories(limit):
    unproven, allowed = np.array([1.0]), 0
    for total in range(1, 3001):
        unproven = np.convolve(unproven, [1 - limit, limit])
        while proves_below(allowed, total, limit):
            allowed += 1
        unproven[:allowed] = 0
    assert 0.02 < 1 - unproven.sum() <= 0.05


def test_no_evidence_proves_nothing():
    assert (upper_bound(0, 0), upper_bound(5, 5)) == (1, 1)


def test_large_counts_give_a_tight_bound():
    assert 0.04 < upper_bound(40_000, 1_000_000) < 0.041


def test_cases_needed():
    assert cases_needed(0, 40, 0.05, 0.05, rate=0) == 48
    assert cases_needed(0, 88, 0.05, 0.05, rate=0) == 0
    assert cases_needed(6, 100, 0.05, 0.05, rate=0.06) is None


def test_budget_shares_never_exceed_the_whole():
    assert 0.99 < sum(budget_share(place) for place in range(1, 1000)) < 1
