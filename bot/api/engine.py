"""The bot's pipeline, shared by the threads that answer requests."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from fastapi import HTTPException
from sqlmodel import Session, col, select

from bot.judgement import Brief
from bot.pipeline.adopted import with_adopted_limits
from bot.pipeline.auditors import auditor_for
from bot.pipeline.briefs import Briefer
from bot.pipeline.core import Pipeline
from bot.pipeline.terms import Terms
from bot.precedents.embedding import Embedder
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import StoreLedger
from bot.store.rulebooks import find_edition
from bot.store.tables import Case, Community, Event
from bot.store.tables.cases import api_item_id
from rules import Rule, Rulebook

NO_RULES = "This community has no rules yet. PUT them to /api/rulebook first."
_CLOCK_SKEW = timedelta(minutes=5)
_POLLED_LATELY = timedelta(hours=1)


class _SharedBriefer(Briefer):
    """The one part of a pipeline with state of its own. No model call is made under its locks."""

    def __init__(self, store: Store, embedder: Embedder, window: int) -> None:
        super().__init__(store, embedder, window)
        self._embedding = threading.Lock()
        self._recalling = defaultdict[str, threading.Lock](threading.Lock)

    def briefs(
        self, community: str, case_ids: Sequence[int], rulebook: Rulebook
    ) -> dict[int, Brief]:
        with self._recalling[community]:
            return super().briefs(community, case_ids, rulebook)

    def fingerprints(self, texts: Sequence[str]) -> list[bytes]:
        with self._embedding:
            return super().fingerprints(texts)

    def embed_again(self, community: str) -> None:
        with self._recalling[community]:
            super().embed_again(community)


class Engine:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        clock: Callable[[], datetime],
        embedder: Embedder | None = None,
    ) -> None:
        self.settings, self.store, self.clock = settings, store, clock
        self.ledger = StoreLedger(store, clock)
        self.has_work = threading.Event()  # set after a change that may have queued audits
        self._embedder = embedder or Embedder(settings.precedents.embedding_model)
        self._pipeline: Pipeline | None = None
        self._starting = threading.Lock()

    @property
    def pipeline(self) -> Pipeline:
        """Made at first use, so that a console whose API is unused loads no model client."""
        with self._starting:
            if self._pipeline is None:
                settings, store, embedder = self.settings, self.store, self._embedder
                auditor = auditor_for(settings.model, self.ledger)
                self._pipeline = Pipeline(
                    settings, store, embedder, auditor, lambda each: not self.is_watched(each)
                )
                self._pipeline.briefer = _SharedBriefer(store, embedder, settings.precedents.window)
            return self._pipeline

    def is_watched(self, community: Community) -> bool:
        """Whether a bot reads this community on Reddit, under these settings or others."""
        listed = any(each.name == community.name for each in self.settings.community)
        polled = community.last_poll_at and self.clock() - community.last_poll_at < _POLLED_LATELY
        return bool(polled or (listed and self.settings.reddit))


@dataclass(frozen=True)
class Call:
    """One request: whose token it bore, and when it came."""

    engine: Engine
    community: str
    by: str
    now: datetime
    settings: Settings

    @property
    def store(self) -> Store:
        return self.engine.store

    def terms(self) -> Terms:
        """If the rules or the model have changed, the gate shuts before this returns."""
        with self.store.read() as session:
            if find_edition(session, self.community) is None:
                raise HTTPException(409, NO_RULES)
        return self.engine.pipeline.terms(self.community, self.now)

    def under_adopted_limits(self) -> "Call":
        """For recording what happened, which must not retune the gate."""
        with self.store.read() as session:
            community = session.get_one(Community, self.community)
        return replace(self, settings=with_adopted_limits(self.settings, [community]))

    def stored_id(self, item_id: str) -> str:
        return api_item_id(self.community, item_id)

    def versions(self, session: Session, item_id: str) -> list[Case]:
        """The item's cases, oldest first."""
        query = select(Case).where(Case.item_id == self.stored_id(item_id))
        return list(session.exec(query.order_by(col(Case.id))))

    def known_versions(self, session: Session, item_id: str) -> list[Case]:
        if versions := self.versions(session, item_id):
            return versions
        raise HTTPException(404, "No item with that id was submitted for this community.")

    def refuse_future(self, field: str, time: datetime | None) -> None:
        if time and time > self.now + _CLOCK_SKEW:
            raise HTTPException(422, f"{field}: is in the future. Check the caller's clock.")

    def event(self, kind: str, case: Case | None = None, reason: str = "") -> Event:
        """The record of a change that this token made."""
        return Event(
            community=self.community,
            at=self.now,
            kind=kind,
            by=self.by,
            reason=reason,
            case_id=case.id if case else None,
        )


def named_rule(rulebook: Rulebook, name: str | None) -> Rule | None:
    rule = rulebook.find(name) if name else None
    if name and rule is None:
        raise HTTPException(422, "rule: matches no one rule. Use an id from GET /api/rulebook.")
    return rule
