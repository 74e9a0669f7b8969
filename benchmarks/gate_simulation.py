"""Seeded histories of 2,000 decisions, fed through the gate's public interface.

Every clear decision is blind and live, as in a replay. That gives the gate the most looks, and so
the most chances to err.

    python benchmarks/gate_simulation.py --runs 1000 --seed 1000000
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from math import inf
from random import Random
from statistics import median
from typing import TypeVar

import numpy as np

from bot.gate import Change, Gate, PlainGate
from bot.gate.bounds import budget_share, proves_below, upper_bound
from bot.items import Action
from bot.judgement import NO_RULE, CohortKey
from bot.settings import GateSettings

DECISIONS = 2_000
SETTINGS = GateSettings()
STEP = timedelta(minutes=10)

T = TypeVar("T")
Keys = tuple[CohortKey, ...]
RULES: Keys = tuple(CohortKey(Action.REMOVE, f"C{number}", True) for number in range(1, 5))
APPROVALS = CohortKey(Action.APPROVE, NO_RULE, True)
MIXES: dict[str, Keys] = {
    "one cohort": RULES[:1],
    "four rules": RULES,
    "both actions": (RULES[0], RULES[1], APPROVALS, APPROVALS),
}


@dataclass(frozen=True)
class Truth:
    di: float = 1.0
    ai: float = 0.0
    dissent: float = 0.0
    probe_failure: float = 0.0


GOOD = Truth(di=0.97, ai=0.07, dissent=0.01, probe_failure=0.02)


class History:
    """One simulated community, whose proposals fall evenly on `keys`."""

    def __init__(self, seed: int, keys: Keys) -> None:
        self.gate = Gate(SETTINGS)
        self.keys = keys
        self.cases = 0  # blind and clear
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self._random = Random(seed)

    def decide(self, truth: Truth, key: CohortKey | None = None) -> list[Change]:
        gate, chance = self.gate, self._random.random
        key = key or self.keys[int(chance() * len(self.keys))]
        at = self.now = self.now + STEP
        defensible, ambiguous = chance() < truth.di, chance() < truth.ai
        clear = defensible and not ambiguous
        changes = gate.record_audit(
            key, defensible=defensible, ambiguous=ambiguous, clear=clear, at=at
        )
        if clear:
            if gate.take_probe():
                changes += gate.record_probe(failed=chance() < truth.probe_failure, at=at)
            self.cases += 1
            dissent = chance() < truth.dissent
            changes += gate.record_verdict(key, dissent=dissent, live=True, proposed_at=at, at=at)
        return changes

    def changes(self, truth: Truth, decisions: int = DECISIONS) -> Iterator[Change]:
        for _ in range(decisions):
            yield from self.decide(truth)

    def open_keys(self) -> list[bool]:
        return [self.gate.permit(key).open for key in self.keys]

    def open_all(self) -> "History":
        while not all(self.open_keys()):
            self.decide(Truth())
        return self


def ever_opens(seed: int, keys: Keys, truth: Truth) -> bool:
    return any(change.opened for change in History(seed, keys).changes(truth))


def cases_to_open(seed: int, keys: Keys, truth: Truth) -> float:
    history = History(seed, keys)
    return history.cases if any(change.opened for change in history.changes(truth)) else inf


def ever_shuts(seed: int, keys: Keys, truth: Truth) -> bool:
    """Open from the start, so that all 2,000 decisions can raise a false alarm."""
    return any(not change.opened for change in History(seed, keys).open_all().changes(truth))


@dataclass(frozen=True)
class Drift:
    first_shut: float  # blind clear cases after the change
    all_shut: float
    reopened: bool


def drift(seed: int, keys: Keys, truth: Truth) -> Drift:
    """Half the decisions are good, and the rest follow `truth`."""
    history = History(seed, keys).open_all()
    for _ in range(DECISIONS // 2):
        history.decide(GOOD)
    start, first, every, reopened = history.open_all().cases, inf, inf, False
    for change in history.changes(truth, DECISIONS // 2):
        reopened |= change.opened
        first = min(first, history.cases - start)
        if not any(history.open_keys()):
            every = min(every, history.cases - start)
    return Drift(first, every, reopened)


def hidden_rule_acts(seed: int, dissent: float) -> bool:
    """Whether a rule with a tenth of the cases is ever acted on, in an otherwise good community."""
    history = History(seed, RULES[:1]).open_all()
    for number in range(DECISIONS):
        if number % 10:
            history.decide(GOOD)
            continue
        history.decide(replace(GOOD, dissent=dissent), RULES[1])
        if history.gate.permit(RULES[1]).open:
            return True
    return False


def plain_gate_opens(seed: int, truth: Truth) -> bool:
    gate, chance = PlainGate(), Random(seed).random
    for _ in range(DECISIONS):
        gate.record_audit(defensible=chance() < truth.di, ambiguous=chance() < truth.ai)
        if gate.open:
            return True
    return False


def chance_of_opening(rate: float, limit: float) -> float:
    """A ceiling, with no sampling, on opening when audits fail at `rate` and nothing else does.

    It adds up the community and as many narrow cohorts as could gather enough cases.
    """
    error = 1 - SETTINGS.confidence
    errors = [error, *(error * budget_share(place) for place in range(1, 21))]
    return sum(_chance_of_proof(rate, limit, each) for each in errors)


def _chance_of_proof(rate: float, limit: float, error: float) -> float:
    clear = next(n for n in range(DECISIONS) if proves_below(0, n, SETTINGS.max_dissent, error))
    unproven, allowed = np.array([1.0]), 0  # the chance of each count of failures
    for total in range(1, DECISIONS + 1):
        unproven = np.convolve(unproven, [1 - rate, rate])
        while total - allowed >= clear and proves_below(allowed, total, limit, error):
            allowed += 1
        unproven[:allowed] = 0
    return float(1 - unproven.sum())


def _share(hits: list[bool]) -> str:
    count, runs = sum(hits), len(hits)
    return f"{count} of {runs} ({count / runs:.1%}, at most {upper_bound(count, runs):.1%})"


def _drifts(runs: list[Drift]) -> str:
    return (
        f"first shutting after a median of {median(run.first_shut for run in runs):g} cases, "
        f"all shut after {median(run.all_shut for run in runs):g}, "
        f"reopens in {sum(run.reopened for run in runs)} of {len(runs)}"
    )


def _mix_report(keys: Keys, seeds: range) -> Iterator[tuple[str, str]]:
    def each(run: Callable[[int, Keys, Truth], T], truth: Truth, runs: range = seeds) -> list[T]:
        return [run(seed, keys, truth) for seed in runs]

    few = seeds[: max(1, len(seeds) // 10)]
    yield "DI 0.88 opens", _share(each(ever_opens, Truth(di=0.88)))
    yield "AI 0.18 opens", _share(each(ever_opens, Truth(ai=0.18)))
    yield "good, cases to open", f"median {median(each(cases_to_open, GOOD)):g}"
    yield "steady 3% shuts", _share(each(ever_shuts, replace(GOOD, dissent=0.03)))
    yield "dissent to 25%", _drifts(each(drift, replace(GOOD, dissent=0.25)))
    yield "dissent to 10%", _drifts(each(drift, replace(GOOD, dissent=0.10), few))
    yield "DI to 0.80", _drifts(each(drift, replace(GOOD, di=0.80), few))
    yield "AI to 0.30", _drifts(each(drift, replace(GOOD, ai=0.30), few))
    yield "probes all fail", _drifts(each(drift, replace(GOOD, probe_failure=1), few))
    yield "all called L1 opens", _share(each(ever_opens, Truth(probe_failure=1), few))


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate the gate.")
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=1_000_000, help="the first run's seed")
    parser.add_argument("--mix", choices=[*MIXES, "others"], action="append", help="default: all")
    options = parser.parse_args()
    seeds = range(options.seed, options.seed + options.runs)
    for mix in options.mix or [*MIXES, "others"]:
        for name, result in _mix_report(MIXES[mix], seeds) if mix in MIXES else _others(seeds):
            print(f"{mix:13} {name:26} {result}", flush=True)


def _others(seeds: range) -> Iterator[tuple[str, str]]:
    yield "DI 0.88 opens, ceiling", f"{chance_of_opening(0.12, 1 - SETTINGS.min_di):.2%}"
    yield "AI 0.18 opens, ceiling", f"{chance_of_opening(0.18, SETTINGS.max_ai):.2%}"
    yield "plain gate, DI 0.88 opens", _share([plain_gate_opens(s, Truth(di=0.88)) for s in seeds])
    for dissent in (0.25, 0.10):
        acts = [hidden_rule_acts(seed, dissent) for seed in seeds[:200]]
        yield f"hidden rule at {dissent:.0%} acts", _share(acts)


if __name__ == "__main__":
    main()
