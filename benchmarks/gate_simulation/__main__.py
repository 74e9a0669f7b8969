"""Print each simulated figure: python -m benchmarks.gate_simulation [--runs N] [--only PART]."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from benchmarks.gate_simulation import runs
from benchmarks.gate_simulation.history import GOOD, MIXES, SETTINGS, Truth
from benchmarks.gate_simulation.traffic import TRAFFIC

Rows = Iterator[tuple[str, str]]
LIMIT = SETTINGS.max_dissent


def _share(hits: list[bool]) -> str:
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})"


def _drifts(drifts: list[runs.Drift]) -> str:
    return (
        f"first shutting after a median of {median(run.first_shut for run in drifts):g} cases, "
        f"all shut after {median(run.all_shut for run in drifts):g}, "
        f"reopens in {sum(run.reopened for run in drifts)} of {len(drifts)}"
    )


def unsound(seeds: range) -> Rows:
    for multiple in (1.5, 1):
        truth, rate = Truth(dissent=multiple * LIMIT), f"{multiple * LIMIT:.1%}"
        for name, traffic in TRAFFIC.items():
            hits = [runs.ever_opens(s, MIXES["four rules"], truth, traffic) for s in seeds]
            yield f"dissent {rate}, {name}: opens", _share(hits)
        hits = [runs.ever_opens(seed, MIXES["both actions"], truth) for seed in seeds]
        yield f"dissent {rate}, both actions: opens", _share(hits)
    for part in runs.BAD_PARTS:
        hits = [runs.bad_part_opens(seed, part, 2 * LIMIT) for seed in seeds]
        yield f"{part} at {2 * LIMIT:.0%} in a good band: opens", _share(hits)
    hits = [runs.ever_opens(s, MIXES["one rule"], Truth(probe_failure=1)) for s in _few(seeds)]
    yield "everything called level 1: opens", _share(hits)


def opening(seeds: range) -> Rows:
    for mix, cells in MIXES.items():
        for ai in (GOOD.ai, 0.6):
            cases = [runs.cases_to_open(seed, cells, replace(GOOD, ai=ai)) for seed in seeds]
            yield f"{mix}, dissent 1%, AI {ai}: cases to open", f"median {median(cases):g}"


def shutting(seeds: range) -> Rows:
    for mix, cells in MIXES.items():
        hits = [runs.ever_shuts(seed, cells, replace(GOOD, dissent=0.03)) for seed in seeds]
        yield f"{mix}, steady 3%: shuts", _share(hits)
        for name, truth, settings, some in (
            ("dissent to 25%", replace(GOOD, dissent=0.25), SETTINGS, seeds),
            ("dissent to 10%", replace(GOOD, dissent=0.10), SETTINGS, seeds),
            ("probes all fail", replace(GOOD, probe_failure=1), SETTINGS, _few(seeds)),
            ("no bands, DI to 0.80", replace(GOOD, di=0.80), runs.PAPER_ONLY, _few(seeds)),
            ("no bands, AI to 0.30", replace(GOOD, ai=0.30), runs.PAPER_ONLY, _few(seeds)),
        ):
            yield f"{mix}, {name}", _drifts([runs.drift(s, cells, truth, settings) for s in some])


def paper(seeds: range) -> Rows:
    for name, rate, limit in (("DI 0.88", 0.12, 1 - SETTINGS.min_di), ("AI 0.18", 0.18, 0.15)):
        yield (
            f"no bands, {name}: opens, exact ceiling",
            f"{runs.chance_of_opening(rate, limit):.2%}",
        )
    hits = [runs.plain_gate_opens(seed, Truth(di=0.88)) for seed in seeds]
    yield "plain rates, DI 0.88: opens", _share(hits)


def _few(seeds: range) -> range:
    return seeds[: max(1, len(seeds) // 10)]


def main() -> None:
    parts = {part.__name__: part for part in (unsound, opening, shutting, paper)}
    parser = argparse.ArgumentParser(description="Simulate the gate.")
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=1_000_000, help="the first run's seed")
    parser.add_argument("--only", choices=list(parts), action="append", help="default: all")
    options = parser.parse_args()
    for name in options.only or parts:
        for row, result in parts[name](range(options.seed, options.seed + options.runs)):
            print(f"{row:52} {result}", flush=True)


if __name__ == "__main__":
    main()
