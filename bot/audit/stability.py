"""The three figures of the stability signal, joined into one score."""

import hashlib
import math

from pydantic import BaseModel, ConfigDict

from bot.judgement import Pds


def features(pds: Pds) -> tuple[float, float, float]:
    """In the order of a calibration's weights."""
    return pds.level_log_confidence, pds.citation_entropy, pds.inverse_probability


class Calibration(BaseModel):
    """A logistic curve over `features`."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    weights: tuple[float, float, float]
    bias: float
    fitted: bool = False

    def stability(self, pds: Pds) -> float:
        terms = zip(self.weights, features(pds), strict=True)
        log_odds = self.bias + sum(weight * figure for weight, figure in terms)
        return (1 + math.tanh(log_odds / 2)) / 2  # the sigmoid, in a form that cannot overflow

    @property
    def digest(self) -> str:
        return hashlib.sha256(repr((self.weights, self.bias)).encode()).hexdigest()[:8]


# Chosen, not fitted. A certain audit scores 0.95, and each of these alone brings it down to 0.5:
# a level 61% sure, a citation split between four rules, an inverse check 43% likely to fire.
DEFAULT_CALIBRATION = Calibration(weights=(6.0, -1.5, -7.0), bias=3.0)
