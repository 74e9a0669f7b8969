"""What an item's nearest precedents say, and how far that may be trusted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bot.items import Action
from bot.judgement import Precedent, Recall
from bot.precedents.fingerprint import Floats

NEIGHBOURS = 48
SHOWN = 5

# These figures were chosen on the first 70% of each public log; see docs/precedents.md.
_NOISE = 0.3  # how much of one decision is put down to chance
_GAIN = 1.4
_SOFTNESS = 0.15

# For each verdict: the least probability, and the least odds ratio over the team's base rate.
# The second keeps a queue that is nearly all one action from vouching for any text at all.
_DECISIVE = (0.75, 1.5)
_OPPOSED = (0.75, 2.0)
_SETTLED = (0.9, 3.0)

_FEWEST = 3  # precedents behind any verdict
_POLLED = 10  # the most that are asked whether they agree
_CLOSE = 0.6  # cosine
_RELATED = 0.4
# Close precedents that also share this much wording are copies, which speak for themselves.
_COPIED = 0.25
_COPIES_CONFIDENCE = 0.75

_RULE_FEWEST = 2
_RULE_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Neighbours:
    """An item's nearest precedents, closest first."""

    precedents: Sequence[Precedent]
    wording: Sequence[float]  # the share of its wording that each has in common with the item
    to_item: Floats  # distance of each from the item
    between: Floats  # distances among themselves
    removals: int  # among all the precedents that the item may see
    approvals: int

    @property
    def base_rate(self) -> float:
        return (self.removals + 2) / (self.removals + self.approvals + 4)


def vote(neighbours: Neighbours) -> Recall:
    precedents = neighbours.precedents
    p_remove = _p_remove(neighbours)
    if p_remove > 0.5:
        lean, confidence = Action.REMOVE, p_remove
        same, other = neighbours.removals, neighbours.approvals
    else:
        lean, confidence = Action.APPROVE, 1 - p_remove
        same, other = neighbours.approvals, neighbours.removals

    polled = [
        (precedent, wording)
        for precedent, wording in zip(precedents, neighbours.wording, strict=True)
        if precedent.similarity >= _CLOSE
    ][:_POLLED]
    close = [precedent for precedent, _ in polled]
    agreed = len(close) >= _FEWEST and all(precedent.action is lean for precedent in close)
    copies = sum(wording >= _COPIED for _, wording in polled)
    repeated = agreed and copies >= _FEWEST and confidence >= _COPIES_CONFIDENCE

    def reaches(least: float, lift: float) -> bool:
        beats_base_rate = confidence * other >= lift * (1 - confidence) * same
        return repeated or (same >= _FEWEST and confidence >= least and beats_base_rate)

    settled = reaches(*_SETTLED)
    related = [precedent for precedent in precedents[:_POLLED] if precedent.similarity >= _RELATED]
    return Recall(
        p_remove=p_remove,
        base_rate=neighbours.base_rate,
        nearest=tuple(precedents[:SHOWN]),
        decisive=lean if reaches(*_DECISIVE) else None,
        settled=lean if settled else None,
        opposed=lean.opposite if reaches(*_OPPOSED) else None,
        unanimous=lean if agreed and settled else None,
        # A unanimous removal rests on its close precedents, so only they may name its rule.
        rule=_named_rule(close if agreed else related),
    )


def _named_rule(precedents: Sequence[Precedent]) -> str | None:
    named = Counter(each.rule for each in precedents if each.rule and each.action is Action.REMOVE)
    needed = max(_RULE_FEWEST, _RULE_SHARE * named.total())
    return next((rule for rule, count in named.items() if count >= needed), None)


def _p_remove(neighbours: Neighbours) -> float:
    """A kernel-ridge vote, solved for this item alone and then thrown away.

    Unlike a plain vote, it counts precedents that resemble each other as little more than one,
    and falls back to the base rate as they grow distant.
    """
    base = neighbours.base_rate
    removed = np.array([p.action is Action.REMOVE for p in neighbours.precedents])
    kernel = np.exp(-neighbours.between) + _NOISE * np.eye(len(removed))
    weights = np.linalg.solve(kernel, np.exp(-neighbours.to_item))
    estimate = base + _GAIN * float(weights @ (removed - base))
    # The estimate can leave 0..1. Bend it back softly, which keeps the order of the extremes.
    width = max(_SOFTNESS * 4 * base * (1 - base), 0.01)
    bent = width * (np.logaddexp(0, estimate / width) - np.logaddexp(0, (estimate - 1) / width))
    return min(max(float(bent), 1e-4), 1 - 1e-4)
