"""One community's gate, fed by hand."""

import json
from itertools import count

from benchmarks.gate_simulation.history import RULES, STEP, History, Truth
from bot.gate import Cohort, Gate
from bot.items import Action
from bot.settings import GateSettings

CIVIL, SPAM, TOPIC = RULES[:3]
REMOVALS = Cohort(Action.REMOVE)
PERFECT, DISSENTING, VAGUE = Truth(), Truth(dissent=1), Truth(ai=1)


class Community(History):
    def __init__(self, *cells, clean=0, **settings):
        super().__init__(0, cells, GateSettings(**settings))
        self.ids = count()
        for _ in range(clean):
            for cell in cells:
                self.decide(PERFECT, cell)

    def feed(self, cell, times, truth=PERFECT, **item):
        return moves(change for _ in range(times) for change in self.decide(truth, cell, **item))

    def until_open(self, cell):
        """The clean cases that it takes."""
        for cases in range(1000):
            if self.gate.permit(cell).open:
                return cases
            self.decide(PERFECT, cell)
        raise AssertionError("it never opened")

    def verdicts(self, cell, times, *, dissent=False, proposed_at=None, **options):
        for _ in range(times):
            at = self.now = self.now + STEP
            self.gate.record_audit(cell, defensible=True, ambiguous=False, clear=True, at=at)
            if self.gate.take_probe():
                self.gate.record_probe(failed=False, at=at)
            self.gate.record_verdict(
                cell, dissent=dissent, proposed_at=proposed_at or at, at=at, **options
            )

    def act(self, cell, times=1):
        ids = [next(self.ids) for _ in range(times)]
        for decision in ids:
            self.gate.record_action(cell, decision_id=decision)
        return ids

    def reverse(self, *ids):
        return moves(
            change
            for decision in ids
            for change in self.gate.record_reversal(decision_id=decision, at=self.now)
        )

    def reload(self, **settings):
        self.gate = Gate(GateSettings(**settings), json.loads(json.dumps(self.gate.dump())))

    def standing(self, cohort):
        return next(s for s in self.gate.standings(self.now) if s.cohort == cohort)


def moves(changes):
    return [(change.cohort, change.opened) for change in changes]


def of(cell):
    return Cohort.around([cell])
