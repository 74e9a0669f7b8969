"""One simulated community, with the product's own rules on what counts as evidence.

Every clear decision is blind, as in a replay. That gives the gate the most looks, and so the most
chances to err.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from random import Random
from types import SimpleNamespace

from bot.gate import Change, Gate
from bot.gate.groups import Group
from bot.items import Action
from bot.judgement import NO_RULE, TIERS, Cell, Relation
from bot.pipeline.relations import Origin, Relations, can_count
from bot.precedents.fingerprint import WORDING
from bot.settings import GateSettings

DECISIONS = 2_000
SETTINGS = GateSettings()
STEP = timedelta(minutes=10)

Cells = tuple[Cell, ...]


def in_every_tier(*cells: Cell) -> Cells:
    return tuple(cell._replace(tier=tier) for cell in cells for tier in range(TIERS))


RULES: Cells = tuple(Cell(Action.REMOVE, f"C{number}") for number in range(1, 5))
APPROVALS = Cell(Action.APPROVE, NO_RULE)
MIXES: dict[str, Cells] = {
    "one rule": in_every_tier(RULES[0]),
    "four rules": in_every_tier(*RULES),
    "both actions": in_every_tier(RULES[0], RULES[1], APPROVALS, APPROVALS),
}


@dataclass(frozen=True)
class Truth:
    di: float = 1.0
    ai: float = 0.0
    dissent: float = 0.0
    probe_failure: float = 0.0
    bad: Group | None = None  # a part with another rate of dissent
    bad_dissent: float = 0.0


GOOD = Truth(di=0.97, ai=0.07, dissent=0.01, probe_failure=0.02)


class History:
    """Its proposals fall evenly on `cells`."""

    def __init__(self, seed: int, cells: Cells, settings: GateSettings = SETTINGS) -> None:
        self.gate = Gate(settings)
        self.cells = cells
        self.cases: Counter[Action] = Counter()  # blind and clear
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self.random = Random(seed)
        self._relations = Relations()
        self._decided = 0

    def text(self) -> bytes:
        return self.random.randbytes(WORDING.stop)

    def decide(
        self,
        truth: Truth,
        cell: Cell | None = None,
        *,
        text: bytes | None = None,
        author: str | None = None,
        live: bool = True,
        discounted: bool = False,
    ) -> list[Change]:
        """Without a `text` or an `author`, the item has nothing in common with any other."""
        gate, chance = self.gate, self.random.random
        cell = cell or self.cells[int(chance() * len(self.cells))]
        at = self.now = self.now + STEP
        self._decided += 1
        defensible, ambiguous = chance() < truth.di, chance() < truth.ai
        clear = defensible and not ambiguous
        item = SimpleNamespace(live=live, blind=True, clear=clear, holds=())
        counts, relation = can_count(item, item), Relation.INDEPENDENT
        if text or author:
            origin = Origin(author, None, text or self.text(), at)
            relation, _ = self._relations.place(
                self._decided, origin, cell.action, can_count=counts
            )
        changes = []
        if relation is not Relation.COPY:
            changes += gate.record_audit(
                cell, defensible=defensible, ambiguous=ambiguous, clear=clear, at=at
            )
            if clear and gate.take_probe():
                changes += gate.record_probe(failed=chance() < truth.probe_failure, at=at)
        if counts and not discounted:
            self.cases[cell.action] += 1
            rate = truth.bad_dissent if truth.bad and truth.bad.holds(cell) else truth.dissent
            changes += gate.record_verdict(
                cell, dissent=chance() < rate, relation=relation, proposed_at=at, at=at
            )
        return changes

    def changes(self, truth: Truth, decisions: int = DECISIONS) -> Iterator[Change]:
        for _ in range(decisions):
            yield from self.decide(truth)

    def open_cells(self) -> list[bool]:
        return [self.gate.permit(cell).open for cell in self.cells]

    def open_all(self) -> "History":
        while not all(self.open_cells()):
            for _ in range(10):
                self.decide(Truth())
        return self
