"""The change in a share, where the same cases were judged twice. Pure."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any, Self

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, slots=True)
class PairedShare:
    cases: int
    kept: int  # true both times
    gained: int  # true only the second time
    lost: int  # true only the first time

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> Self:
        seen = list(pairs)
        counts = (seen.count(pair) for pair in ((True, True), (False, True), (True, False)))
        return cls(len(seen), *counts)

    @property
    def before(self) -> float | None:
        return (self.kept + self.lost) / self.cases if self.cases else None

    @property
    def after(self) -> float | None:
        return (self.kept + self.gained) / self.cases if self.cases else None

    @property
    def change(self) -> float:
        return (self.gained - self.lost) / self.cases if self.cases else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """95%, by Bonett and Price's adjusted Wald method, which holds up when few cases change."""
        total = self.cases + 2
        gained, lost = (self.gained + 1) / total, (self.lost + 1) / total
        margin = _Z * math.sqrt((gained + lost - (gained - lost) ** 2) / total)
        return max(-1.0, gained - lost - margin), min(1.0, gained - lost + margin)

    @property
    def direction(self) -> int:
        """1 for a rise, -1 for a fall, and 0 where chance could explain the change."""
        low, high = self.interval
        # With a handful of cases the interval is too narrow; five alike occur 1 time in 16.
        return (low > 0) - (high < 0) if self.gained + self.lost > 5 else 0

    def as_json(self) -> dict[str, Any]:
        shares = {"before": self.before, "after": self.after, "change": self.change}
        return shares | {"interval": list(self.interval)} | asdict(self)
