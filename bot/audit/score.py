"""How surely the team would agree with a proposal. A fixed formula: nothing is fitted.

Each signal gives log-odds in favour. They overlap, so each is halved and capped before the sum.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import exp, log

from bot.items import Action
from bot.judgement import Assessment, Pds, Recall, Signal, TrackRecord, Weighing

# Raise this with any change to the formula, its edges or its inputs. That voids the evidence.
VERSION = 1

# Below the first, the signals favour the proposal by less than 4 to 1. Below the second, they
# speak against it.
EDGES = (log(4), 0.0)

_DAMPING = 0.5
_CAP = 1.5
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
    if recall.nearest:
        # Decisions that followed the bot's hint can lower the score, but never raise it.
        votes = (p for p in (recall.p_remove, recall.p_remove_unhinted) if p is not None)
        backing = min(p if action is Action.REMOVE else 1 - p for p in votes)
        yield Weighing(Signal.PRECEDENTS, _damped(_log_odds(backing)))
    for signal, records in recall.records.items():
        if worst := _worst(signal, action, records):
            yield worst


def _worst(signal: Signal, action: Action, records: Sequence[TrackRecord]) -> Weighing | None:
    weighings = []
    for record in records:
        if action is Action.REMOVE:
            agreed, differed = record.removed_unhinted, record.approved
        else:
            agreed, differed = record.approved_unhinted, record.removed
        weight = _damped(log((agreed + 1) / (differed + 1)))
        weighings.append(Weighing(signal, weight, agreed, agreed + differed))
    worst = min(weighings, key=lambda each: (each.weight, -each.total), default=None)
    return worst if worst and worst.total else None


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return log(chance / (1 - chance))


def _damped(log_odds: float) -> float:
    return round(min(max(_DAMPING * log_odds, -_CAP), _CAP), 3)
