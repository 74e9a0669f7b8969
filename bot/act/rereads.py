"""Items as they were a moment ago. One request serves the writes of the next five seconds."""

from collections.abc import Callable, Iterable
from itertools import islice

from bot.errors import RedditRejectedError, RedditUnavailableError
from bot.items import Item
from bot.reddit import limits
from bot.reddit.client import Reddit

# A little under five, for the write's own way to Reddit.
FRESH_SECONDS = 4.9
_FIRST_BATCH = 10
_TRIES = 3
# At the quota's own pace only four writes fit into five seconds. With these in hand, nine do.
_SAVED_REQUESTS = 6


class Rereads:
    def __init__(self, reddit: Reddit, monotonic: Callable[[], float]) -> None:
        self._reddit = reddit
        self._monotonic = monotonic
        self._size = _FIRST_BATCH
        self._asked_at = 0.0
        self.clear()

    def clear(self) -> None:
        self._items: dict[str, Item | None] = {}
        self._used: set[str] = set()

    def forget(self, item_id: str) -> None:
        """After a write, what was read of the item no longer holds."""
        self._items.pop(item_id, None)

    @property
    def is_fresh(self) -> bool:
        return self._monotonic() - self._asked_at <= FRESH_SECONDS

    def get(self, item_id: str, upcoming: Iterable[str], *, can_wait: bool = False) -> Item | None:
        """The item, with the quota ready for a write. None if Reddit does not know it."""
        self._reddit.wait_for_quota()
        if item_id not in self._items or not self.is_fresh:
            self._resize()
            ids = [item_id, *islice(upcoming, self._size - 1)]
            if can_wait and len(ids) > _SAVED_REQUESTS // 2:
                self._reddit.save_up_quota(_SAVED_REQUESTS)
            self._read(ids)
        self._used.add(item_id)
        return self._items[item_id]

    def _resize(self) -> None:
        """Ask for about as many as can be written before the answer is stale."""
        if self._used and not self.is_fresh:
            self._size = len(self._used) + 2
        elif len(self._used) >= self._size:
            self._size *= 2
        self._size = min(self._size, limits.PAGE)

    def _read(self, ids: list[str]) -> None:
        self.clear()
        # The read may be slow, or use up the quota so that the write would have to wait.
        for _ in range(_TRIES):
            self._asked_at = self._monotonic()
            try:
                found = self._reddit.items(ids)
            except RedditRejectedError as error:
                self._size = 1
                raise RedditUnavailableError(str(error)) from None  # it says nothing of the write
            except RedditUnavailableError:
                self._size = max(1, self._size // 2)  # one unreadable item spoils a whole batch
                raise
            self._reddit.wait_for_quota()
            if self.is_fresh:
                self._items = {item_id: found.get(item_id) for item_id in ids}
                return
        raise RedditUnavailableError(
            "Reddit answers too slowly for the bot to check an item just before writing. "
            "It will try again."
        )
