"""A regularised logistic curve over the three figures of the stability signal. Pure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from bot.audit.stability import Calibration, features
from bot.judgement import Pds

_RIDGE = 1.0  # on weights of standardised figures: a normal prior with deviation 1
# A figure that hardly varies would otherwise be scaled up until its noise decided the score.
_LEAST_SPREAD = 0.02

Floats = NDArray[np.float64]


def fit(signals: Sequence[Pds], upheld: Sequence[bool]) -> Calibration:
    """Both outcomes must occur."""
    figures, outcomes = np.array([features(pds) for pds in signals]), np.array(upheld, dtype=float)
    centre, spread = figures.mean(axis=0), np.maximum(figures.std(axis=0), _LEAST_SPREAD)
    design = np.column_stack([(figures - centre) / spread, np.ones(len(figures))])
    penalty = np.array([_RIDGE, _RIDGE, _RIDGE, 0.0])

    def loss(terms: Floats) -> tuple[float, Floats]:
        log_odds = design @ terms
        misfit = np.logaddexp(0, log_odds).sum() - outcomes @ log_odds
        slope = design.T @ (expit(log_odds) - outcomes)
        return float(misfit + penalty @ terms**2 / 2), slope + penalty * terms

    best = minimize(loss, np.zeros(4), jac=True, method="BFGS").x
    weights = best[:3] / spread
    return Calibration(weights=weights.tolist(), bias=best[3] - weights @ centre, fitted=True)
