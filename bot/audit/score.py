"""How surely the team would agree with a proposal. A fixed formula: nothing is fitted.

Each signal gives log-odds in favour, over the team's base rate, so that the tiers mean the same in
a strict community and a lenient one. Signals overlap, so each is halved and capped before the sum.
"""

from collections.abc import Iterable, Iterator
from math import exp, log

from bot.items import Action
from bot.judgement import Assessment, Pds, Recall, Signal, TrackRecord, Weighing

# Raise this with any change to the formula, its edges or its inputs. That voids the evidence.
VERSION = 1

# Below the first, the signals favour the proposal by less than 2 to 1. Below the second, they
# speak against it.
EDGES = (log(2), 0.0)

_DAMPING = 0.5
_CAP = 1.5
_PRIOR_CASES = 4  # at the base rate, which a short track record must outweigh
# A model this sure adds nothing either way, like one that gives no probabilities.
_USUAL_CERTAINTY = 0.9
_MOST_CERTAINTY = 0.98  # beyond this, token probabilities tell little apart


def weigh(assessment: Assessment, recall: Recall) -> list[Weighing]:
    """Each signal that has something to say."""
    return list(_weighings(assessment.proposal.action, assessment.audit.pds, recall))


def score_of(weighings: Iterable[Weighing]) -> float:
    return round(sum(each.weight for each in weighings), 3)


def tier_of(score: float) -> int:
    return sum(score < edge for edge in EDGES)


def _weighings(action: Action, pds: Pds | None, recall: Recall) -> Iterator[Weighing]:
    if pds:
        certainty = exp(pds.level_log_confidence) * (1 - pds.inverse_probability)
        log_odds = _log_odds(min(certainty, _MOST_CERTAINTY)) - _log_odds(_USUAL_CERTAINTY)
        yield Weighing(Signal.MODEL, _damped(log_odds))
    base = _backing(action, recall.base_rate)
    if recall.nearest:
        # Decisions that followed the bot's hint can lower the score, but never raise it.
        votes = (p for p in (recall.p_remove, recall.p_remove_unhinted) if p is not None)
        backing = min(_backing(action, p_remove) for p_remove in votes)
        yield Weighing(Signal.PRECEDENTS, _damped(_log_odds(backing) - _log_odds(base)))
    for signal, records in recall.records.items():
        weighings = [_of_record(signal, action, record, base) for record in records]
        worst = min(weighings, key=lambda each: (each.weight, -each.total))
        if worst.total:
            yield worst


def _of_record(signal: Signal, action: Action, record: TrackRecord, base: float) -> Weighing:
    if action is Action.REMOVE:
        agreed, total = record.removed_unhinted, record.removed_unhinted + record.approved
    else:
        agreed, total = record.approved_unhinted, record.approved_unhinted + record.removed
    backing = (agreed + _PRIOR_CASES * base) / (total + _PRIOR_CASES)
    return Weighing(signal, _damped(_log_odds(backing) - _log_odds(base)), agreed, total)


def _backing(action: Action, p_remove: float) -> float:
    return p_remove if action is Action.REMOVE else 1 - p_remove


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return log(chance / (1 - chance))


def _damped(log_odds: float) -> float:
    return round(min(max(_DAMPING * log_odds, -_CAP), _CAP), 3)
