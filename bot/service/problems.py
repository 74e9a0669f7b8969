"""Saying once that a part has failed, and once that it works again."""

from collections.abc import Sequence

import structlog

from bot.store import Store
from bot.store.communities import ensure_community, lock_community, set_problem
from bot.store.ledger import real_time

log = structlog.get_logger()


class Problems:
    """Faults that touch every community, kept in the store for `status` and the console."""

    def __init__(self, store: Store, communities: Sequence[str]) -> None:
        self._store = store
        self._communities = sorted(communities)
        self.current: dict[str, str | None] = {}

    def note(self, part: str, problem: str | None) -> None:
        if part in self.current and self.current[part] == problem:
            return
        if problem:
            log.warning(problem, part=part)
        elif self.current.get(part):
            log.info("working again", part=part)
        with self._store.write() as session:
            for name in self._communities:
                ensure_community(session, name, real_time())
                set_problem(lock_community(session, name), part, problem)
        self.current[part] = problem
