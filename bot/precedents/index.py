"""One community's precedents, searched as they stood when an item arrived."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from bot.items import Action
from bot.judgement import Precedent, Recall
from bot.precedents.embedding import vectors


@dataclass(frozen=True, slots=True)
class Known:
    case_id: int
    item_id: str
    fingerprint: bytes
    action: Action
    rule: str | None
    decided_at: float
    independent: bool  # False where the moderator had seen the bot's trace


@dataclass(frozen=True, slots=True)
class Query:
    item_id: str
    fingerprint: bytes
    arrived_at: float


class PrecedentIndex:
    def __init__(self, window: int) -> None:
        self._window = window
        self._known: dict[int, Known] = {}

    def __len__(self) -> int:
        return len(self._known)

    def upsert(self, knowns: Iterable[Known]) -> None:
        self._known.update((known.case_id, known) for known in knowns)

    def discard(self, case_ids: Iterable[int]) -> None:
        for case_id in case_ids:
            self._known.pop(case_id, None)

    def recall(self, queries: Sequence[Query]) -> list[Recall]:
        rows = sorted(self._known.values(), key=lambda known: known.decided_at)
        if not rows or not queries:
            return [Recall() for _ in queries]
        table = vectors([q.fingerprint for q in queries]) @ vectors([k.fingerprint for k in rows]).T
        found = []
        for query, alike in zip(queries, table, strict=True):
            seen = [
                i
                for i, known in enumerate(rows)
                if known.decided_at < query.arrived_at and known.item_id != query.item_id
            ][-self._window :]
            near = [seen[i] for i in np.argsort(-alike[seen])[:25]]
            nearest = [
                Precedent(rows[i].case_id, rows[i].action, rows[i].rule, float(alike[i]))
                for i in near
            ]
            weights = [(p.action is Action.REMOVE, max(p.similarity, 0) ** 4) for p in nearest]
            p = (sum(w for y, w in weights if y) + 0.05) / (sum(w for _, w in weights) + 0.1)
            strong = Action.REMOVE if p > 0.85 else Action.APPROVE if p < 0.15 else None
            close = [n for n in nearest if n.similarity > 0.6]
            agreed = strong if len(close) >= 3 and all(n.action is strong for n in close) else None
            free = sum(rows[i].independent for i in near) >= min(len(near), 3)
            rules = {n.rule for n in close if n.rule}
            found.append(
                Recall(
                    p,
                    tuple(nearest[:5]),
                    decisive=strong,
                    settled=strong if free else None,
                    opposed=strong.opposite if strong else None,
                    unanimous=agreed,
                    rule=rules.pop() if len(rules) == 1 else None,
                )
            )
        return found
