"""How often queues are read while there is work to do, so that reading leaves quota for writing."""

from collections.abc import Callable, Collection

from sqlmodel import col, func, select

from bot.reddit import limits
from bot.store import Store
from bot.store.tables import Case
from bot.store.tables.cases import API_PREFIX

# The work done for each further page that a poll reads. At 100 requests a minute, that keeps
# polling to under a tenth of the quota.
_SECONDS_PER_PAGE = 8
# Even a shallow poll takes a few requests, which a flood makes scarce.
_BESIDE_A_FLOOD = 15


class Pace:
    """A deep queue rests between readings, while the others keep their usual pace."""

    def __init__(self, store: Store, monotonic: Callable[[], float]) -> None:
        self._store = store
        self._monotonic = monotonic
        self._deep: set[str] = set()
        self._rest_until = 0.0
        self.is_busy = False  # the last step left work undone

    def resting(self, communities: set[str]) -> set[str]:
        """Those whose queue this poll leaves out: never all, and none after a step that failed."""
        was_busy, self.is_busy = self.is_busy, False
        if was_busy and self._monotonic() < self._rest_until and communities - self._deep:
            return communities & self._deep
        return set()

    def seconds_of_work(self, communities: Collection[str], rested: Collection[str]) -> float:
        """How long to work, at least, after a poll that left out `rested`."""
        query = select(Case.community, func.count()).where(
            col(Case.community).in_(communities),
            col(Case.waiting).is_(True),
            ~col(Case.item_id).startswith(API_PREFIX),
        )
        with self._store.read() as session:
            waiting = dict(session.exec(query.group_by(col(Case.community))).all())
        self._deep = {name for name, count in waiting.items() if count >= limits.PAGE}
        for_all = _seconds_for(sum(waiting.values()))
        if not rested:
            self._rest_until = self._monotonic() + for_all
        if self._deep.issuperset(communities):
            return for_all
        for_others = _seconds_for(sum(n for name, n in waiting.items() if name not in self._deep))
        return max(for_others, _BESIDE_A_FLOOD) if self._deep else for_others


def _seconds_for(items: int) -> float:
    return _SECONDS_PER_PAGE * (items // limits.PAGE)
