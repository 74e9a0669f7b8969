"""Checking stored text against Reddit, and erasing what its authors have deleted."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

import structlog
from sqlmodel import col, func, select, update

from bot.erasure.erase import Erased, erase_items
from bot.erasure.retention import erase_old_text, tidy_up
from bot.errors import RedditBusyError
from bot.items import Action, Item
from bot.reddit import limits
from bot.reddit.client import Reddit
from bot.reddit.failures import ForbiddenError
from bot.settings import Settings
from bot.store import Store
from bot.store.tables import Case, Community

log = structlog.get_logger()

CHECK_EVERY = timedelta(hours=20)
MOST_REQUESTS = 40
# Checked even if none is due, so that a small store learns of a deletion within minutes.
_LEAST_CASES = 100
_MOST_EXPIRED = 3000
_REDDIT_ID = re.compile(r"t[13]_[a-z0-9]{1,13}")


class Sweeper:
    """For the thread that owns `reddit`. Its progress is each case's `checked_at`."""

    def __init__(self, settings: Settings, store: Store, reddit: Reddit) -> None:
        self._settings, self._store, self._reddit = settings, store, reddit

    def sweep(self, now: datetime) -> Erased:
        """Apply the retention period, then check the cases that have waited longest.

        Costs up to MOST_REQUESTS, and a few to confirm deletions. If Reddit fails, its error is
        raised after what was learned until then has been acted on.
        """
        erased = erase_old_text(self._store, self._settings, now, most=_MOST_EXPIRED)
        checked: list[Case] = []
        gone: set[str] = set()
        try:
            self._check(self._due(now), checked, gone)
        except RedditBusyError:
            # No request may follow, so suspects stay due until they can be confirmed.
            checked, gone = [case for case in checked if gone.isdisjoint(_ids_of(case))], set()
            raise
        finally:
            try:
                erased += self._settle(checked, gone, now)
            finally:
                tidy_up(self._store, self._settings, now)
        return erased

    def _due(self, now: datetime) -> list[Case]:
        last_seen = func.coalesce(Case.checked_at, Case.arrived_at)
        stored = select(Case).join(Community).where(Community.origin == "live")
        stored = stored.where(col(Case.erased_at).is_(None)).order_by(last_seen, col(Case.id))
        with self._store.read() as session:
            due = stored.where(last_seen <= now - CHECK_EVERY).limit(MOST_REQUESTS * limits.PAGE)
            cases = session.exec(due).all()
            if len(cases) < _LEAST_CASES:
                cases = session.exec(stored.limit(_LEAST_CASES)).all()
        return list(cases)

    def _check(self, cases: Sequence[Case], checked: list[Case], gone: set[str]) -> None:
        """Adds to `checked` and `gone` request by request, so that a failure loses nothing."""
        place_of: dict[str, int] = {}
        ends: list[int] = []  # for each case, how many ids must be read to have all of its own
        for case in cases:
            for item_id in _ids_of(case):
                place_of.setdefault(item_id, len(place_of))
            ends.append(len(place_of))
        ids = list(place_of)[: MOST_REQUESTS * limits.PAGE]
        for start in range(0, len(ids) or 1, limits.PAGE):
            batch = ids[start : start + limits.PAGE]
            gone |= _gone(self._reddit.items(batch).values())
            while len(checked) < len(cases) and ends[len(checked)] <= start + len(batch):
                checked.append(cases[len(checked)])

    def _settle(self, checked: list[Case], gone: set[str], now: datetime) -> Erased:
        # Erasing cannot be taken back, so one odd reply is not enough.
        gone = _gone(self._reddit.items(sorted(gone)).values())
        erased = erase_items(self._store, gone - self._only_hidden(gone), now)
        if erased:
            log.info("erased deleted text", cases=erased.cases, copies=erased.copies)
        with self._store.write() as session:
            done = update(Case).where(col(Case.id).in_([case.id for case in checked]))
            session.exec(done.values(checked_at=now))
        return erased

    def _only_hidden(self, gone: set[str]) -> set[str]:
        """To an account that has lost its seat on the team, a removed item looks deleted."""
        with self._store.read() as session:
            cases = session.exec(select(Case).where(col(Case.item_id).in_(gone))).all()
        doubtful = [c for c in cases if c.verdict is not Action.APPROVE and not c.erased_at]
        watched = {each.name for each in self._settings.community}
        lost = {n for n in watched & {c.community for c in doubtful} if not self._moderates(n)}
        return {case.item_id for case in doubtful if case.community in lost}

    def _moderates(self, community: str) -> bool:
        try:
            team = self._reddit.moderators(community)
        except ForbiddenError:
            return False
        return self._reddit.me().lower() in map(str.lower, team)


def _ids_of(case: Case) -> list[str]:
    ids = (case.item_id, case.post_id or "", case.parent_id or "")
    return [each for each in ids if _REDDIT_ID.fullmatch(each)]


def _gone(items: Iterable[Item]) -> set[str]:
    """Only what Reddit shows as deleted, or as a deleted account's. An omission proves nothing."""
    return {item.id for item in items if item.deleted or item.author is None}
