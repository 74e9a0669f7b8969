import numpy as np
import pytest

from bot.audit.stability import Calibration
from bot.calibration.fit import fit
from bot.calibration.scores import Scores, auc
from bot.judgement import Pds


def test_scores_worked_out_by_hand():
    scores = Scores.of([0.2, 0.2, 0.9, 1.0], [False, True, True, False])
    assert scores.calibration_error == pytest.approx((2 * 0.3 + 2 * 0.45) / 4)
    assert scores.brier == pytest.approx((0.04 + 0.64 + 0.01 + 1) / 4)
    assert scores.auc == 1.5 / 4
    assert auc([0.1, 0.9], [True, True]) is None


def test_the_fit_finds_the_curve_that_made_the_outcomes():
    random, true = np.random.default_rng(1), Calibration(weights=(2, -1, -3), bias=3)
    signals = [Pds(-a, 2 * b, c) for a, b, c in random.random((8000, 3))]
    found = fit(signals, [random.random() < true.stability(pds) for pds in signals])
    assert (*found.weights, found.bias) == pytest.approx((*true.weights, true.bias), abs=0.25)
    assert found.fitted


def test_a_perfect_split_on_a_figure_that_hardly_varies_makes_no_certainty():
    sure, surer = Pds(-1e-6, 0, 0), Pds(-1e-7, 0, 0)
    found = fit([sure] * 20 + [surer] * 60, [False] * 20 + [True] * 60)
    assert [found.stability(pds) for pds in (sure, surer)] == pytest.approx([0.75] * 2, abs=0.01)
