"""Which cases are copies of earlier ones, or share an author or a thread with too many.

A case is placed when it is audited, from what came before it, so its outcome has no say.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from bot.items import Action
from bot.judgement import Relation
from bot.precedents.fingerprint import COPIED, WORDING, Rows, as_rows
from bot.store.tables import Case, Decision

REMEMBERED = 2_000  # the latest cases that were no copies
# What one author, and one thread, may add to each action's evidence. A thread's share comes again
# each day, so a subreddit that lives in one thread can still earn trust.
PER_AUTHOR = 3, timedelta(days=30)
PER_THREAD = 25, timedelta(days=1)


@dataclass(frozen=True, slots=True)
class Origin:
    """What can relate a case to another."""

    author: str | None
    thread: str | None
    sketch: bytes
    at: datetime

    @classmethod
    def of(cls, author: str | None, thread: str | None, print_: bytes, at: datetime) -> "Origin":
        return cls(author and author.casefold(), thread, bytes(print_[WORDING]), at)


class Relations:
    """The latest cases of one community, in the order of their audits. Needs no store."""

    def __init__(self) -> None:
        self._sketches = np.zeros((REMEMBERED, WORDING.stop), np.int8)
        self._leads: list[tuple[int, bool]] = []  # case id, and whether it can be evidence
        self._times: dict[tuple[Action, str, str], list[datetime]] = defaultdict(list)

    def place(
        self, case_id: int, origin: Origin, action: Action, *, can_count: bool
    ) -> tuple[Relation, int | None]:
        """Its relation, and the case that it repeats, if any. `can_count` if it is blind and clear.

        The first copy that can count does so, or a wave that began with a hint would add nothing.
        """
        known = len(self._leads)
        rows = np.flatnonzero(are_copies(self._sketches[:known], origin)).tolist()
        # The sketches are a ring, in which the latest overwrites the oldest.
        like = sorted(self._leads[known - 1 - (known - 1 - row) % REMEMBERED] for row in rows)
        like = [lead for lead in like if lead[0] != case_id]
        original = like[0][0] if like else None
        if like and (not can_count or any(counted for _, counted in like)):
            return Relation.COPY, original
        is_related = can_count and any(
            sum(abs(origin.at - at) < span for at in self._times[key]) >= most
            for key, (most, span) in _clusters(origin, action)
        )
        relation = Relation.RELATED if is_related else Relation.INDEPENDENT
        self.remember(case_id, origin, action, relation, can_count=can_count)
        return relation, original

    def remember(
        self, case_id: int, origin: Origin, action: Action, relation: Relation, *, can_count: bool
    ) -> None:
        self._sketches[len(self._leads) % REMEMBERED] = as_rows([origin.sketch])
        self._leads.append((case_id, can_count))
        if can_count and relation is Relation.INDEPENDENT:
            for key, _ in _clusters(origin, action):
                self._times[key].append(origin.at)


def are_copies(sketches: Rows, origin: Origin) -> NDArray[np.bool_]:
    shared: NDArray[np.uint8] = (sketches == as_rows([origin.sketch])).sum(axis=1, dtype=np.uint8)
    return shared >= COPIED


def _clusters(
    origin: Origin, action: Action
) -> list[tuple[tuple[Action, str, str], tuple[int, timedelta]]]:
    named = (("author", origin.author, PER_AUTHOR), ("thread", origin.thread, PER_THREAD))
    return [((action, what, name), share) for what, name, share in named if name]


def can_count(case: Case | sa.Row[Any], decision: Decision | sa.Row[Any]) -> bool:
    """Whether a moderator's decision on it would be evidence."""
    return bool(case.live and case.blind and decision.clear and not decision.holds)
