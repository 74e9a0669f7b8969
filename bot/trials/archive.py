"""Choosing the stored cases to audit again."""

from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import col, select, update

from bot.errors import ModgateError
from bot.escape import one_line
from bot.items import Action
from bot.judgement import Brief
from bot.pipeline.briefs import Briefer
from bot.precedents.embedding import Embedder
from bot.settings import ModelSettings, Settings
from bot.store import Store
from bot.store.communities import lock_community
from bot.store.rulebooks import edition
from bot.store.tables import Case, CaseText
from bot.store.tables.cases import is_of_the_text
from bot.trials.examiner import Batching, Examiner
from rules import Rulebook

EXCERPT = 160
_BRIEFS_AT_ONCE = 1000  # each brings five precedents, and a query's parameters are limited


@dataclass(frozen=True, slots=True)
class PastCase:
    case: Case
    brief: Brief  # under today's rules, with the precedents that it had when it arrived

    def under(self, rulebook: Rulebook) -> Brief:
        return replace(self.brief, rulebook=rulebook)

    @property
    def verdict(self) -> Action:
        """The team's decision."""
        assert self.case.verdict is not None
        return self.case.verdict

    @property
    def excerpt(self) -> str:
        return one_line(self.brief.content.text, EXCERPT)

    def as_json(self) -> dict[str, Any]:
        case = self.case
        return {"case_id": case.id, "id": case.item_id, "text": self.excerpt, "human": case.verdict}


@dataclass(frozen=True)
class Archive:
    """One community's stored cases."""

    settings: Settings
    store: Store
    embedder: Embedder
    community: str
    batching: Batching | None = None

    def examiner(self, model: ModelSettings | None = None) -> Examiner:
        return Examiner(self.settings, self.store, model, self.batching)

    def rulebook(self) -> Rulebook:
        with self.store.read() as session:
            return edition(session, self.community).rulebook

    def recent(self, limit: int, *conditions: ColumnElement[bool]) -> list[PastCase]:
        """The latest cases that moderators have decided, oldest first.

        An undecided case is never among them: showing an audit of it would spoil a blind one.
        They are marked as tried, since what is chosen on them must be proven on others.
        """
        query = (
            select(Case)
            .join(CaseText)
            .where(
                Case.community == self.community, is_of_the_text(), col(Case.erased_at).is_(None)
            )
            .where(*conditions)
            .order_by(col(Case.arrived_at).desc(), col(Case.id).desc())
        )
        with self.store.read() as session:
            cases = session.exec(query.limit(limit)).all()
        briefer = Briefer(self.store, self.embedder, self.settings.precedents.window)
        rulebook = self.rulebook()
        briefs: dict[int, Brief] = {}
        for start in range(0, len(cases), _BRIEFS_AT_ONCE):
            ids = [case.id for case in cases[start : start + _BRIEFS_AT_ONCE]]
            briefs |= briefer.briefs(self.community, ids, rulebook)
        if not briefs:
            raise ModgateError(
                f"r/{self.community} has no decisions by moderators to use for this. "
                "Let the bot run for a while, or give an exported log."
            )
        self._mark_tried([case.id for case in cases if not case.tried])
        return [PastCase(case, briefs[case.id]) for case in reversed(cases) if case.id in briefs]

    def _mark_tried(self, case_ids: list[int]) -> None:
        with self.store.write() as session:
            lock_community(session, self.community)
            for start in range(0, len(case_ids), _BRIEFS_AT_ONCE):
                some = col(Case.id).in_(case_ids[start : start + _BRIEFS_AT_ONCE])
                session.exec(update(Case).where(some).values(tried=True))
