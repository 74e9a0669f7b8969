"""Which cases are copies of earlier ones, or share an author or a thread with too many.

A case is placed when it is audited, from what came before it, so its outcome has no say.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import sqlalchemy as sa
from sqlmodel import Session, col

from bot.items import Action
from bot.judgement import Cell, Relation
from bot.precedents.fingerprint import COPIED, WORDING
from bot.store.tables import Case, CaseText, Community, Decision, Source

REMEMBERED = 2_000  # the latest cases that were no copies
# What one author, and one thread, may add to each action's evidence. A thread's share comes again
# each day, so a subreddit that lives in one thread can still earn trust.
PER_AUTHOR = 3, timedelta(days=30)
PER_THREAD = 25, timedelta(days=1)
# With more copies than this, one wrong audit would be many wrong actions.
LARGEST_UNSEEN_WAVE = 3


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
        self._sketches = np.zeros((REMEMBERED, WORDING.stop), np.uint8)
        self._leads: list[tuple[int, bool]] = []  # case id, and whether it can be evidence
        self._times: dict[tuple[Action, str, str], list[datetime]] = defaultdict(list)

    def place(
        self, case_id: int, origin: Origin, action: Action, *, can_count: bool
    ) -> tuple[Relation, int | None]:
        """Its relation, and the case that it repeats, if any. `can_count` if it is blind and clear.

        The first copy that can count does so, or a wave that began with a hint would add nothing.
        """
        known = len(self._leads)
        shared = self._sketches[: min(known, REMEMBERED)] == np.frombuffer(origin.sketch, np.uint8)
        rows = np.flatnonzero(shared.sum(axis=1) >= COPIED).tolist()
        # The sketches are a ring, in which the latest overwrites the oldest.
        like = sorted(self._leads[known - 1 - (known - 1 - row) % REMEMBERED] for row in rows)
        like = [lead for lead in like if lead[0] != case_id]
        original = like[0][0] if like else None
        if like and (not can_count or any(counted for _, counted in like)):
            return Relation.COPY, original
        is_related = can_count and any(
            sum(abs(origin.at - at) < span for at in self._times[key][-most:]) >= most
            for key, (most, span) in _clusters(origin, action)
        )
        relation = Relation.RELATED if is_related else Relation.INDEPENDENT
        self.remember(case_id, origin, action, relation, can_count=can_count)
        return relation, original

    def remember(
        self, case_id: int, origin: Origin, action: Action, relation: Relation, *, can_count: bool
    ) -> None:
        self._sketches[len(self._leads) % REMEMBERED] = np.frombuffer(origin.sketch, np.uint8)
        self._leads.append((case_id, can_count))
        if can_count and relation is Relation.INDEPENDENT:
            for key, _ in _clusters(origin, action):
                self._times[key].append(origin.at)


def _clusters(
    origin: Origin, action: Action
) -> list[tuple[tuple[Action, str, str], tuple[int, timedelta]]]:
    named = (("author", origin.author, PER_AUTHOR), ("thread", origin.thread, PER_THREAD))
    return [((action, what, name), share) for what, name, share in named if name]


def can_count(case: Case, decision: Decision) -> bool:
    """Whether a moderator's decision on it would be evidence."""
    return bool(case.live and case.blind and decision.clear and not decision.holds)


def stored_relations(session: Session, community: Community) -> Relations:
    """From the audits that still count. An erased case has no text, so it is forgotten."""
    audits = sa.inspect(Decision, raiseerr=True).local_table.c  # the bare table hides nothing
    cell = audits.proposed, audits.proposed_rule, audits.tier, audits.kind, audits.has_link
    query = (
        sa.select(*cell, audits.epoch, audits.relation, audits.clear, audits.holds, audits.case_id)
        .add_columns(col(Case.live), col(Case.blind), col(Case.post_id), audits.arrived_at)
        .add_columns(col(CaseText.author), col(CaseText.fingerprint))
        .join(Case, col(Case.id) == audits.case_id)
        .join(CaseText, col(CaseText.case_id) == audits.case_id)
        .where(audits.community == community.name, audits.source == Source.BOT, audits.current)
        .where(audits.relation != Relation.COPY)
        .order_by(audits.arrived_at.desc())
        .limit(REMEMBERED)
    )
    relations = Relations()
    for row in reversed(session.connection().execute(query).all()):
        if community.counts(row.epoch, Cell(*row[: len(cell)])):
            origin = Origin.of(row.author, row.post_id, row.fingerprint, row.arrived_at)
            counts = bool(row.live and row.blind and row.clear and not row.holds)
            relations.remember(row.case_id, origin, row.proposed, row.relation, can_count=counts)
    return relations


class Waves:
    """The copies of each text, and how moderators have decided them."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._members: dict[int, dict[int, tuple[Action | None, datetime | None]]] = {}

    def holds(self, case: Case, original: int, action: Action, at: datetime) -> bool:
        """Add a copy, and say whether it must wait for a person."""
        members = self._wave(original)
        members.pop(case.id, None)
        decided = {verdict for verdict, when in members.values() if when and when <= at}
        is_held = action.opposite in decided or (
            len(members) >= LARGEST_UNSEEN_WAVE and action not in decided
        )
        members[case.id] = case.verdict, case.verdict_at
        return is_held

    def _wave(self, original: int) -> dict[int, tuple[Action | None, datetime | None]]:
        if original not in self._members:
            audits = sa.inspect(Decision, raiseerr=True).local_table.c
            copies = sa.select(audits.case_id).where(audits.copy_of == original)
            latest = copies.order_by(audits.id.desc()).limit(REMEMBERED)
            query = sa.select(col(Case.id), col(Case.verdict), col(Case.verdict_at))
            query = query.where(col(Case.id).in_(latest) | (col(Case.id) == original))
            rows = self._session.connection().execute(query)
            self._members[original] = {id_: (verdict, when) for id_, verdict, when in rows}
        return self._members[original]
