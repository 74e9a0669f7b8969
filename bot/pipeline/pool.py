"""Running model calls side by side, with their results in order."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def in_order(
    work: Callable[[Task], Result], tasks: Sequence[Task], workers: int, stop: Event | None = None
) -> Generator[Result, None, None]:
    """Yield results up to the first failure, which is raised, or until `stop` is set.

    Calls under way are left to finish, so that what was paid for reaches the ledger.
    """
    if workers == 1:
        for task in tasks:
            if stop and stop.is_set():
                return
            yield work(task)
        return
    with ThreadPoolExecutor(workers, thread_name_prefix="model") as pool:
        futures = [pool.submit(work, task) for task in tasks]
        try:
            for future in futures:
                if stop and stop.is_set():
                    return
                yield future.result()
        finally:
            pool.shutdown(cancel_futures=True)
