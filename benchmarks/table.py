"""What a benchmark is given, and the table that it fills."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Sizes:
    """The defaults are those that the targets speak of."""

    model_seconds: float = 1.0
    backlog: int = 1_000
    quiet_seconds: float = 360
    quiet_gap: float = 10  # seconds between items, on average
    model_rows: int = 900
    baseline_rows: int = 30
    cost_logs: int = 6
    cost_rows: int | None = None  # of each log; None is all
    small_model_calls: int = 12
    real_rows: int = 5_000
    decisions: int = 200_000
    communities: int = 50
    long_run_seconds: float = 240
    flood: int = 1_000
    command_rounds: int = 5


FULL = Sizes()
QUICK = Sizes(
    model_seconds=0.1,
    backlog=20,
    quiet_seconds=4,
    quiet_gap=1,
    model_rows=60,
    baseline_rows=5,
    cost_logs=1,
    cost_rows=60,
    small_model_calls=2,
    real_rows=300,
    decisions=1_000,
    communities=4,
    long_run_seconds=6,
    flood=200,
    command_rounds=1,
)


@dataclass(frozen=True)
class Row:
    work: str
    target: str
    result: str
    met: bool | None  # None if it could not be measured
    method: str


def markdown(rows: Iterable[Row], *, judged: bool) -> str:
    lines = ["| Work | Target | Result | Verdict | How it was measured |", "|---|---|---|---|---|"]
    for row in rows:
        verdict = {True: "met", False: "**missed**", None: "not measured"}[row.met]
        cells = (row.work, row.target, row.result, verdict if judged else "not judged", row.method)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
