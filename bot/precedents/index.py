"""One community's precedents, searched as they stood when an item arrived."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from bot.items import Action
from bot.judgement import Precedent, Recall, Signal, TrackRecord
from bot.precedents.fingerprint import (
    MANNER,
    MANNER_UNIT,
    MEANING,
    WORDING,
    Floats,
    Rows,
    as_rows,
)
from bot.precedents.vote import NEIGHBOURS, Neighbours, vote

# Precedents kept beyond the window, so that an item which arrived before the latest were decided
# still sees a full one.
MARGIN = 2_000

_MEANING_WEIGHT = 2.0
_MANNER_WEIGHT = 0.6 / MANNER_UNIT**2
_PAIRS_AT_ONCE = 1_000_000  # bounds the memory of a search

_DOMAINS = 4
_DECISION = np.dtype(
    [
        ("case_id", np.int64),
        ("item", np.int64),  # a hash, as comparing strings would cost more than the search
        ("decided_at", np.float64),
        ("replaced_at", np.float64),  # when the item's next version was decided
        ("filter", np.int64),  # hashes too, or 0 for none
        ("author", np.int64),
        ("domains", np.int64, _DOMAINS),
        ("removed", np.bool_),
        ("independent", np.bool_),
        ("rule", object),
    ],
    align=True,
)

_THREADS = ThreadpoolController()

Places = NDArray[np.intp]


@dataclass(frozen=True, slots=True)
class Traits:
    """What an item shares with others besides its words. Empty where it is not known."""

    filter: str = ""  # or the AutoModerator rule that queued it
    author: str = ""
    domains: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Known:
    """A moderator's decision on a text."""

    case_id: int
    item_id: str
    fingerprint: bytes
    action: Action
    rule: str | None
    decided_at: float
    independent: bool  # False where the moderator had seen the bot's trace
    traits: Traits = Traits()


@dataclass(frozen=True, slots=True)
class Query:
    item_id: str
    fingerprint: bytes
    arrived_at: float
    traits: Traits = Traits()


@dataclass(frozen=True, slots=True)
class _Points:
    """Fingerprints, unpacked for arithmetic."""

    meaning: Floats
    manner: Floats
    meaning_scale: Floats
    manner_square: Floats

    @classmethod
    def of(cls, rows: Rows) -> Self:
        meaning, manner = rows[:, MEANING].astype(np.float32), rows[:, MANNER].astype(np.float32)
        scale = 1 / np.sqrt(np.vecdot(meaning, meaning))
        return cls(meaning, manner, scale, np.vecdot(manner, manner))

    def compare(self, others: Self) -> tuple[Floats, Floats]:
        """For every pair: the cosine of their meanings, and their distance, manner included."""
        # Scaling comes after the products, which are then exact.
        cosine = self.meaning @ others.meaning.T
        cosine *= self.meaning_scale[:, None]
        cosine *= others.meaning_scale
        distance = (-2 * self.manner) @ others.manner.T
        distance += self.manner_square[:, None]
        distance += others.manner_square
        distance *= _MANNER_WEIGHT
        distance += _MEANING_WEIGHT * (1 - cosine)
        return cosine, distance


class PrecedentIndex:
    """Holds decisions and fingerprints, and nothing derived from them."""

    def __init__(self, window: int) -> None:
        self._window = window
        self._decisions = np.zeros(0, _DECISION)  # oldest first
        self._rows = as_rows([])

    def __len__(self) -> int:
        return len(self._decisions)

    def upsert(self, knowns: Iterable[Known]) -> None:
        """Add decisions, in any order. Each replaces any earlier one with its case id."""
        fresh = {known.case_id: known for known in knowns}
        if not fresh:
            return
        self.discard(fresh)
        added = np.array([_decision(known) for known in fresh.values()], _DECISION)
        rows = as_rows([known.fingerprint for known in fresh.values()])
        self._rows = np.concatenate([self._rows, rows]) if len(self) else rows
        self._decisions = np.concatenate([self._decisions, added])
        order = np.lexsort((self._decisions["case_id"], self._decisions["decided_at"]))
        self._keep(order[-(self._window + MARGIN) :])

    def discard(self, case_ids: Iterable[int]) -> None:
        gone = np.isin(self._decisions["case_id"], list(case_ids))
        if gone.any():
            self._keep(np.flatnonzero(~gone))

    def recall(self, queries: Sequence[Query]) -> list[Recall]:
        """For each query, the latest decision on each other item before it arrived."""
        if not len(self) or not queries:
            return [Recall() for _ in queries]
        points = _Points.of(self._rows)
        step = _PAIRS_AT_ONCE // len(self)
        found: list[Recall] = []
        # On products this small, BLAS's threads cost several times what they save.
        with _THREADS.limit(limits=1, user_api="blas"):
            for start in range(0, len(queries), step):
                batch = queries[start : start + step]
                asked = _Points.of(as_rows([query.fingerprint for query in batch]))
                found += map(self._recall_one, batch, *asked.compare(points))
        return found

    def _keep(self, places: Places) -> None:
        self._decisions, self._rows = self._decisions[places], self._rows[places]
        items, decided_at = self._decisions["item"], self._decisions["decided_at"]
        by_item = np.argsort(items, kind="stable")
        again = np.flatnonzero(items[by_item[:-1]] == items[by_item[1:]])
        self._decisions["replaced_at"] = np.inf
        self._decisions["replaced_at"][by_item[again]] = decided_at[by_item[again + 1]]

    def _recall_one(self, query: Query, cosine: Floats, distance: Floats) -> Recall:
        earlier = self._decisions[: self._decisions["decided_at"].searchsorted(query.arrived_at)]
        standing = earlier["replaced_at"] >= query.arrived_at
        seen = np.flatnonzero(standing & (earlier["item"] != hash(query.item_id)))[-self._window :]
        recall = self._consult(query, seen, cosine, distance)
        records = self._records(query.traits, seen)
        unhinted = seen[earlier["independent"][seen]]
        if len(unhinted) == len(seen):
            return replace(recall, records=records) if records else recall
        # Moderators who saw a trace can unsettle a proposal, but never settle one.
        alone = self._consult(query, unhinted, cosine, distance)
        settled = recall.settled if alone.settled is recall.settled else None
        recall = replace(recall, base_rate=alone.base_rate, p_remove_unhinted=alone.p_remove)
        return replace(recall, settled=settled, records=records)

    def _records(self, traits: Traits, seen: Places) -> dict[Signal, tuple[TrackRecord, ...]]:
        records = {}
        for signal, names in (
            (Signal.FILTER, [traits.filter]),
            (Signal.DOMAINS, traits.domains),
            (Signal.AUTHOR, [traits.author]),
        ):
            if any(names):
                column = self._decisions[signal.value].reshape(len(self), -1)[seen]
                sharing = (seen[(column == _hash(name)).any(axis=1)] for name in names)
                records[signal] = tuple(map(self._record, sharing))
        return records

    def _record(self, places: Places) -> TrackRecord:
        removed, unhinted = (self._decisions[name][places] for name in ("removed", "independent"))
        counted = removed, ~removed, removed & unhinted, ~removed & unhinted
        return TrackRecord(*(int(np.count_nonzero(each)) for each in counted))

    def _consult(self, query: Query, seen: Places, cosine: Floats, distance: Floats) -> Recall:
        if not len(seen):
            return Recall()
        near = seen[_nearest(distance[seen])]
        rows = self._rows[near]
        points = _Points.of(rows)
        wording = rows[:, WORDING] == as_rows([query.fingerprint])[:, WORDING]
        precedents = [
            Precedent(case_id, Action.REMOVE if removed else Action.APPROVE, rule, min(alike, 1.0))
            for (case_id, *_, removed, _, rule), alike in zip(
                self._decisions[near].tolist(), cosine[near].tolist(), strict=True
            )
        ]
        removals = int(np.count_nonzero(self._decisions["removed"][seen]))
        neighbours = Neighbours(
            precedents,
            wording=wording.mean(axis=1).tolist(),
            to_item=distance[near],
            between=points.compare(points)[1],
            removals=removals,
            approvals=len(seen) - removals,
        )
        return vote(neighbours)


def _decision(known: Known) -> tuple[object, ...]:
    traits = known.traits
    domains = [*map(_hash, traits.domains), *[0] * _DOMAINS][:_DOMAINS]
    return (
        *(known.case_id, hash(known.item_id), known.decided_at, np.inf),
        *(_hash(traits.filter), _hash(traits.author), domains),
        *(known.action is Action.REMOVE, known.independent, known.rule),
    )


def _hash(name: str) -> int:
    return hash(name) if name else 0


def _nearest(distance: Floats) -> Places:
    """The places of the least distances, least first. Among equals, the latest decision leads."""
    last = min(NEIGHBOURS, len(distance)) - 1
    within = np.flatnonzero(distance <= np.partition(distance, last)[last])[::-1]
    return within[np.argsort(distance[within], kind="stable")[:NEIGHBOURS]]
