"""Relating new audits to those in the store, and holding back waves of copies."""

from collections.abc import Collection, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any

import numpy as np
import sqlalchemy as sa
from sqlalchemy.orm import aliased
from sqlmodel import Session, col

from bot.items import Action
from bot.judgement import Cell, Hold, Relation
from bot.pipeline.relations import REMEMBERED, Origin, Relations, are_copies, can_count
from bot.precedents.fingerprint import WORDING, as_rows
from bot.store.tables import Case, CaseText, Community, Decision, Source
from bot.store.tables.cases import is_of_the_text
from bot.store.tables.decisions import ALL_AUDITS, CELL_COLUMNS

# With more copies than this, one wrong audit would be many wrong actions.
LARGEST_UNSEEN_WAVE = 3

_SKETCH = sa.func.substr(CaseText.fingerprint, 1, WORDING.stop, type_=sa.LargeBinary)
_ORIGIN = col(CaseText.author), col(Case.post_id), _SKETCH.label("sketch")


Verdicts = dict[int, tuple[Action | None, datetime | None]]  # by case id


class Kin:
    """For one batch of cases, inside one transaction."""

    def __init__(self, session: Session, community: Community, cases: Mapping[int, Case]) -> None:
        self._session = session
        self._community = community
        self._cases = cases
        self._waves: dict[int, Verdicts] = {}

    def relate(self, case: Case, decision: Decision) -> None:
        """Set the decision's relation, and hold it if it is part of a wave."""
        decision.relation, decision.copy_of = self._earlier.place(
            case.id, self._origins[case.id], decision.proposed, can_count=can_count(case, decision)
        )
        if decision.copy_of is None:
            return
        wave = self._wave(decision.copy_of)
        wave.pop(case.id, None)
        # The one copy that counts is blind, so it goes to a person anyway.
        if decision.relation is Relation.COPY and _must_wait(wave, decision):
            decision.holds = sorted({*decision.holds, Hold.WAVE})
        wave[case.id] = case.verdict, case.verdict_at

    @cached_property
    def _origins(self) -> dict[int, Origin]:
        query = (
            sa.select(col(Case.id), *_ORIGIN).join(CaseText).where(col(Case.id).in_(self._cases))
        )
        return {
            id_: Origin.of(author, thread, sketch, self._cases[id_].arrived_at)
            for id_, author, thread, sketch in self._session.connection().execute(query)
        }

    @cached_property
    def _earlier(self) -> Relations:
        return _relations(self._session, self._community, self._origins.values())

    def _wave(self, original: int) -> Verdicts:
        if original not in self._waves:
            copies = sa.select(ALL_AUDITS.case_id).where(ALL_AUDITS.copy_of == original)
            latest = copies.order_by(ALL_AUDITS.id.desc()).limit(REMEMBERED)
            is_kept = col(Case.verdict) == Action.APPROVE
            # An app's or a sweep's removal does not show that anyone has read the text.
            read_at = sa.case((is_of_the_text() | is_kept, col(Case.verdict_at)))
            query = sa.select(col(Case.id), col(Case.verdict), read_at)
            query = query.where(col(Case.id).in_(latest) | (col(Case.id) == original))
            rows = self._session.connection().execute(query)
            self._waves[original] = {id_: (verdict, when) for id_, verdict, when in rows}
        return self._waves[original]


def _must_wait(wave: Verdicts, decision: Decision) -> bool:
    decided = {verdict for verdict, when in wave.values() if when and when <= decision.at}
    is_unseen = len(wave) >= LARGEST_UNSEEN_WAVE and decision.proposed not in decided
    return is_unseen or decision.proposed.opposite in decided


def _relations(session: Session, community: Community, origins: Collection[Origin]) -> Relations:
    """What may bear on these origins, among the audits that still count."""
    query = _audited(
        *CELL_COLUMNS, ALL_AUDITS.epoch, ALL_AUDITS.relation, ALL_AUDITS.clear, ALL_AUDITS.holds
    )
    query = query.add_columns(
        ALL_AUDITS.case_id, ALL_AUDITS.arrived_at, col(Case.live), col(Case.blind)
    )
    query = query.add_columns(ALL_AUDITS.copy_of, *_ORIGIN).where(
        ALL_AUDITS.id.in_(_akin(session, community, origins))
    )
    relations = Relations()
    for row in session.connection().execute(query.order_by(ALL_AUDITS.arrived_at)):
        if community.counts(row.epoch, Cell(*row[: len(CELL_COLUMNS)])):
            origin = Origin.of(row.author, row.post_id, row.sketch, row.arrived_at)
            is_copy = row.relation is Relation.COPY
            first, counts = (row.copy_of, True) if is_copy else (row.case_id, can_count(row, row))
            relations.remember(first, origin, row.proposed, row.relation, can_count=counts)
    return relations


def _akin(session: Session, community: Community, origins: Collection[Origin]) -> list[int]:
    """The ids of the latest audits that share wording, an author or a thread with any origin."""
    text, later = aliased(CaseText), ALL_AUDITS.id.table.alias().c
    has_original = sa.exists().where(col(text.case_id) == ALL_AUDITS.copy_of)
    has_later_copy = sa.exists().where(
        later.copy_of == ALL_AUDITS.copy_of,
        later.id > ALL_AUDITS.id,
        col(text.case_id) == later.case_id,
    )
    query = _audited(ALL_AUDITS.id, *_ORIGIN).where(
        ALL_AUDITS.community == community.name,
        ALL_AUDITS.source == Source.BOT,
        ALL_AUDITS.current,
        # The latest copy stands in for an original that has been erased.
        (ALL_AUDITS.relation != Relation.COPY) | ~(has_original | has_later_copy),
    )
    query = query.order_by(ALL_AUDITS.arrived_at.desc()).limit(REMEMBERED)
    rows = session.connection().execute(query).all()
    if not rows:
        return []
    sketches = as_rows([sketch for *_, sketch in rows])
    is_like = np.zeros(len(rows), np.bool_)
    for origin in origins:
        is_like |= are_copies(sketches, origin)
    authors = {origin.author for origin in origins} - {None}
    threads = {origin.thread for origin in origins} - {None}
    return [
        id_
        for (id_, author, thread, _), like in zip(rows, is_like.tolist(), strict=True)
        if like or thread in threads or (author and author.casefold() in authors)
    ]


def _audited(*columns: Any) -> sa.Select[*tuple[Any, ...]]:
    """An erased case has no text, so it is forgotten."""
    query = sa.select(*columns).select_from(ALL_AUDITS.id.table)
    query = query.join(Case, col(Case.id) == ALL_AUDITS.case_id)
    return query.join(CaseText, col(CaseText.case_id) == ALL_AUDITS.case_id)
