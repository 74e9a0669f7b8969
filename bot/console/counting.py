"""Figures that read much of a community's history, kept off the path of the request.

A small community's are counted afresh each time. A large one's are counted in a thread, while the
page shows the last count or says that it is counting.
"""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlmodel import Session, select

from bot.store import Store
from bot.store.tables import Case

LARGE = 3000  # cases
FRESH_SECONDS = 120
KEPT_SECONDS = 3600  # a report holds users' words, so none is kept for long

Result = TypeVar("Result")


@dataclass
class _Count:
    started: float
    future: Future[Any]
    earlier: Any  # shown until `future` is done


class Counter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._counts: dict[Hashable, _Count] = {}
        self._lock = threading.Lock()
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="counting")

    def result(
        self, session: Session, community: str, key: Hashable, work: Callable[[Session], Result]
    ) -> Result | None:
        """What `work` gives, or gave a short while ago. None until it has first finished."""
        beyond = select(Case.id).where(Case.community == community).offset(LARGE).limit(1)
        if session.exec(beyond).first() is None:
            return work(session)
        key = community, key
        with self._lock:
            count = self._counts.get(key)
            if count and count.future.done() and (failure := count.future.exception()):
                del self._counts[key]
                raise failure
            if count is None or _is_stale(count):
                future = self._worker.submit(self._count, work)
                count = _Count(time.monotonic(), future, count and count.future.result())
                self._counts[key] = count
                after(KEPT_SECONDS, lambda: self._forget(key))
        result: Result | None = count.future.result() if count.future.done() else count.earlier
        return result

    def close(self) -> None:
        self._worker.shutdown(cancel_futures=True)

    def _count(self, work: Callable[[Session], Result]) -> Result:
        with self._store.read() as session:
            return work(session)

    def _forget(self, key: Hashable) -> None:
        with self._lock:
            if key in self._counts and _age(self._counts[key]) >= KEPT_SECONDS:
                del self._counts[key]


def after(seconds: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    timer.start()


def _age(count: _Count) -> float:
    return time.monotonic() - count.started


def _is_stale(count: _Count) -> bool:
    return count.future.done() and _age(count) >= FRESH_SECONDS
