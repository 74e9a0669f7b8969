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
        self._stored: dict[str, str | None] = {}
        self.current: dict[str, str] = {}  # replaced, never changed: other threads read it
        self.is_quiet = False  # for a caller that reports failures itself

    def note(self, part: str, problem: str | None, *, quietly: bool = False) -> None:
        """Log it and store it."""
        self.say(part, problem, quietly=quietly)
        if part in self._stored and self._stored[part] == problem:
            return
        with self._store.write() as session:
            for name in self._communities:
                ensure_community(session, name, real_time())
                set_problem(lock_community(session, name), part, problem)
        self._stored[part] = problem

    def say(self, part: str, problem: str | None, *, quietly: bool = False) -> None:
        """Log it, without the store. One outage is one line, however its symptoms change."""
        is_news = bool(problem) != (part in self.current)
        others = {key: text for key, text in self.current.items() if key != part}
        self.current = others | ({part: problem} if problem else {})
        if is_news and not (quietly or self.is_quiet):
            if problem:
                log.warning(problem, part=part)
            else:
                log.info("working again", part=part)

    def forget_stored(self) -> None:
        """Another bot may have written its own."""
        self._stored.clear()
