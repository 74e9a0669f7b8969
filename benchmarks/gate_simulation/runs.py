"""What is asked of one history."""

from dataclasses import dataclass, replace
from math import inf
from random import Random

import numpy as np

from benchmarks.gate_simulation.history import (
    DECISIONS,
    GOOD,
    MIXES,
    RULES,
    SETTINGS,
    Cells,
    History,
    Truth,
    in_every_tier,
)
from benchmarks.gate_simulation.traffic import Traffic, steady
from bot.gate import PlainGate
from bot.gate.bounds import proves_below
from bot.gate.groups import Group
from bot.items import Action
from bot.settings import GateSettings

PAPER_ONLY = GateSettings(bands=False)

# Each holds a tenth of the cases, so the whole stays well within the limit.
BAD_PARTS: dict[str, tuple[Group, Cells]] = {
    "rule": (Group(Action.REMOVE, "C2"), MIXES["one rule"] * 9 + in_every_tier(RULES[1])),
    "tier": (
        Group(Action.REMOVE, first=2, last=2),
        tuple(rule._replace(tier=tier) for rule in RULES for tier in [0] * 5 + [1] * 4 + [2]),
    ),
    "links": (
        Group(Action.REMOVE, kind="comment", has_link=True),
        MIXES["one rule"] * 9 + in_every_tier(RULES[0]._replace(has_link=True)),
    ),
}


def ever_opens(
    seed: int,
    cells: Cells,
    truth: Truth,
    traffic: Traffic = steady,
    settings: GateSettings = SETTINGS,
) -> bool:
    return any(change.opened for change in traffic(History(seed, cells, settings), truth))


def cases_to_open(seed: int, cells: Cells, truth: Truth) -> float:
    """Blind clear cases of the action that opens first."""
    history = History(seed, cells)
    opened = (change for change in history.changes(truth, 5 * DECISIONS) if change.opened)
    return next((history.cases[change.cohort.action] for change in opened), inf)


def ever_shuts(seed: int, cells: Cells, truth: Truth) -> bool:
    """Open from the start, so that all 2,000 decisions can raise a false alarm."""
    return any(not change.opened for change in History(seed, cells).open_all().changes(truth))


def bad_part_opens(seed: int, part: str, dissent: float) -> bool:
    """Whether it is ever acted on, in a community that is otherwise good."""
    bad, cells = BAD_PARTS[part]
    changes = History(seed, cells).changes(replace(GOOD, bad=bad, bad_dissent=dissent))
    return any(change.opened and any(map(bad.holds, change.cells)) for change in changes)


@dataclass(frozen=True)
class Drift:
    first_shut: float  # blind clear cases after the change
    all_shut: float
    reopened: bool


def drift(seed: int, cells: Cells, truth: Truth, settings: GateSettings = SETTINGS) -> Drift:
    """Half the decisions are good, and the rest follow `truth`."""
    history = History(seed, cells, settings).open_all()
    for _ in range(DECISIONS // 2):
        history.decide(GOOD)
    start, first, every, reopened = history.open_all().cases.total(), inf, inf, False
    for change in history.changes(truth, DECISIONS // 2):
        reopened |= change.opened
        first = min(first, history.cases.total() - start)
        if not any(history.open_cells()):
            every = min(every, history.cases.total() - start)
    return Drift(first, every, reopened)


def plain_gate_opens(seed: int, truth: Truth) -> bool:
    gate, chance = PlainGate(), Random(seed).random
    for _ in range(DECISIONS):
        gate.record_audit(defensible=chance() < truth.di, ambiguous=chance() < truth.ai)
        if gate.open:
            return True
    return False


def chance_of_opening(rate: float, limit: float) -> float:
    """A ceiling, with no sampling, on the community gate opening when audits fail at `rate`."""
    error = 1 - SETTINGS.confidence
    clear = next(n for n in range(DECISIONS) if proves_below(0, n, SETTINGS.max_dissent, error))
    unproven, allowed = np.array([1.0]), 0  # the chance of each count of failures
    for total in range(1, DECISIONS + 1):
        unproven = np.convolve(unproven, [1 - rate, rate])
        while total - allowed >= clear and proves_below(allowed, total, limit, error):
            allowed += 1
        unproven[:allowed] = 0
    return float(1 - unproven.sum())
