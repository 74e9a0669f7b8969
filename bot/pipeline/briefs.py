"""Gathering what an auditor may know of a case: its text, its context and its precedents."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from sqlmodel import Session, col, select

from bot.automod import fixed_part
from bot.items import AUTOMODERATOR, Action
from bot.judgement import Brief, Recall
from bot.pipeline.intake import storable
from bot.precedents.embedding import Embedder
from bot.precedents.index import MARGIN, Known, PrecedentIndex, Query, Traits
from bot.store import Store
from bot.store.tables import Case, CaseText, Community
from bot.store.tables.cases import NOT_OF_THE_TEXT
from rules import Rulebook

_BATCH = 500
# Columns rather than whole cases, since a fleet loads hundreds of thousands when it starts.
_AS_PRECEDENT: tuple[Any, ...] = (
    *(Case.id, Case.item_id, Case.blind, CaseText.fingerprint),
    *(
        Case.verdict,
        Case.verdict_at,
        Case.verdict_rule,
        Case.verdict_discount,
        Case.verdict_changed,
    ),
    *(Case.automod_reason, CaseText.queued_by, CaseText.author, CaseText.domains),
    *(Case.review, Case.review_at, Case.review_rule),
)


class Briefer:
    """Keeps each community's precedents in memory, in step with the store. For one thread."""

    def __init__(self, store: Store, embedder: Embedder, window: int) -> None:
        self._store = store
        self._embedder = embedder
        self._window = window
        self._indexes: dict[str, tuple[PrecedentIndex, int]] = {}

    def briefs(
        self, community: str, case_ids: Sequence[int], rulebook: Rulebook
    ) -> dict[int, Brief]:
        """A brief for each case that still has its text."""
        with self._store.read() as session:
            index = self._index(session, community)
            query = select(Case, CaseText).join(CaseText).where(col(Case.id).in_(case_ids))
            rows = session.exec(query).all()
            recalls = index.recall(
                [
                    Query(c.item_id, text.fingerprint, c.arrived_at.timestamp(), _traits(c, text))
                    for c, text in rows
                ]
            )
            recalls = _with_texts(session, recalls)
        return {
            case.id: Brief(text.content(case), text.context, rulebook, recall, case.id)
            for (case, text), recall in zip(rows, recalls, strict=True)
        }

    def fingerprints(self, texts: Sequence[str]) -> list[bytes]:
        return self._embedder.embed([storable(text) for text in texts]) if texts else []

    def embed_again(self, community: str) -> None:
        """Replace fingerprints made by another embedding model, which cannot be compared."""
        self._indexes.pop(community, None)
        stale = select(Case, CaseText).join(CaseText).limit(_BATCH)
        stale = stale.where(Case.community == community, CaseText.embedder != self._embedder.name)
        while True:
            with self._store.read() as session:
                texts = {case.id: text.content(case).text for case, text in session.exec(stale)}
            if not texts:
                return
            fresh = dict(zip(texts, self.fingerprints(list(texts.values())), strict=True))
            with self._store.write() as session:
                for text in session.exec(select(CaseText).where(col(CaseText.case_id).in_(fresh))):
                    text.embedder, text.fingerprint = self._embedder.name, fresh[text.case_id]

    def _index(self, session: Session, community: str) -> PrecedentIndex:
        index, seen = self._indexes.get(community) or (PrecedentIndex(self._window), 0)
        revision = session.get_one(Community, community).precedent_revision
        if revision != seen:
            query = (
                sa.select(*_AS_PRECEDENT)
                .outerjoin_from(Case, CaseText)
                .where(col(Case.community) == community, col(Case.precedent_revision) > seen)
            )
            if not seen:
                query = query.where(col(Case.erased_at).is_(None))
                query = query.order_by(col(Case.precedent_revision).desc())
                query = query.limit(self._window + MARGIN)
            changed = {case.id: _known(case) for case in session.execute(query)}
            index.discard(case_id for case_id, known in changed.items() if known is None)
            index.upsert(known for known in changed.values() if known is not None)
        self._indexes[community] = index, revision
        return index


def _known(case: sa.Row[Any]) -> Known | None:
    """The case as a precedent. A review outranks the log, and "either" makes it none."""
    if case.fingerprint is None or case.review == "either":
        return None
    action, at, rule = case.verdict, case.verdict_at, case.review_rule or case.verdict_rule
    # Whoever overrules a decision may have seen the bot's view, which that decision revealed.
    unhinted = case.blind is not False and not case.verdict_changed
    if case.verdict_discount in NOT_OF_THE_TEXT:
        action = None
    if case.review is not None and case.review != action:
        action, at, unhinted = Action(case.review), case.review_at, False
    if action is None or at is None:
        return None
    rule = rule if action is Action.REMOVE else None
    traits = _traits(case, case)
    return Known(
        case.id, case.item_id, case.fingerprint, action, rule, at.timestamp(), unhinted, traits
    )


def _traits(case: Case | sa.Row[Any], text: CaseText | sa.Row[Any]) -> Traits:
    queued_by = text.queued_by
    if case.automod_reason is not None:
        queued_by = f"{AUTOMODERATOR}: {fixed_part(case.automod_reason)}"
    return Traits(queued_by, (text.author or "").casefold(), tuple(text.domains.split()))


def _with_texts(session: Session, recalls: list[Recall]) -> list[Recall]:
    wanted = {precedent.case_id for recall in recalls for precedent in recall.nearest}
    query = select(Case, CaseText).join(CaseText).where(col(Case.id).in_(wanted))
    texts = {case.id: text.content(case).text for case, text in session.exec(query)}
    return [
        replace(
            recall,
            nearest=tuple(
                replace(each, text=texts[each.case_id])
                for each in recall.nearest
                if each.case_id in texts
            ),
        )
        for recall in recalls
    ]
