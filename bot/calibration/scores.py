"""How well scores foretell outcomes. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Self

import numpy as np

BINS = 10


def auc(scores: Sequence[float], outcomes: Sequence[bool]) -> float | None:
    """The chance that a true case outscores a false one, ties counting half."""
    values, truth = np.array(scores), np.array(outcomes, dtype=bool)
    true, false = values[truth], np.sort(values[~truth])
    if not len(true) or not len(false):
        return None
    beaten = false.searchsorted(true, "left") + false.searchsorted(true, "right")
    return float(beaten.mean() / (2 * len(false)))


@dataclass(frozen=True, slots=True)
class Bin:
    low: float
    cases: int
    predicted: float
    observed: float


@dataclass(frozen=True, slots=True)
class Scores:
    calibration_error: float  # the mean gap between predicted and observed, by bin
    brier: float  # the mean squared error
    auc: float | None
    bins: tuple[Bin, ...]

    @classmethod
    def of(cls, chances: Sequence[float], outcomes: Sequence[bool]) -> Self:
        pairs = list(zip(chances, outcomes, strict=True))
        groups: dict[int, list[tuple[float, bool]]] = {}
        for pair in sorted(pairs):
            groups.setdefault(min(int(pair[0] * BINS), BINS - 1), []).append(pair)
        bins = tuple(
            Bin(place / BINS, len(group), fmean(p for p, _ in group), fmean(o for _, o in group))
            for place, group in groups.items()
        )
        error = sum(each.cases * abs(each.predicted - each.observed) for each in bins) / len(pairs)
        return cls(error, fmean((p - o) ** 2 for p, o in pairs), auc(chances, outcomes), bins)
