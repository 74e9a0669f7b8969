"""Whole queues and logs, through as few merged listings as will show everything."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from bot.errors import RedditAccessError, RedditUnavailableError
from bot.items import Item, LogEntry
from bot.reddit import limits, parse
from bot.reddit.failures import ForbiddenError, Purpose, TurnedDownError
from bot.reddit.transport import Transport
from bot.reddit.values import Queue

_MOST_MERGED = 50  # keeps the address short
_FIRST_LOG_PAGE = 50
_MOST_QUEUE_PAGES = 40
# Reddit drops hidden entries after it cuts a listing, so a cut one can look a little short.
_NEARLY_FULL = limits.LISTING_DEPTH - 50
_CROWDED = limits.LISTING_DEPTH // 2


def in_batches(names: Iterable[str], size: int) -> Iterator[list[str]]:
    distinct = list(dict.fromkeys(names))
    return (distinct[start : start + size] for start in range(0, len(distinct), size))


def about(
    transport: Transport, community: str, path: str, purpose: Purpose, **params: str | int | None
) -> object:
    """Read something that every community has, so that its absence is the community's."""
    try:
        return transport.get(f"/r/{community}/{path}", purpose, **params)
    except TurnedDownError as error:
        if not error.missing:
            raise RedditUnavailableError(str(error)) from None
        raise ForbiddenError(
            f"r/{community} does not exist, or is banned or closed to the bot. Check its name.",
            error.code,
        ) from None


class QueueReader:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        # Crowded or refused when last read: merging these would only be undone again.
        self._apart: set[str] = set()

    def read(self, communities: Iterable[str]) -> Queue:
        names = list(dict.fromkeys(name.lower() for name in communities))
        groups = list(in_batches((name for name in names if name not in self._apart), _MOST_MERGED))
        groups += [[name] for name in names if name in self._apart]
        items: list[Item] = []
        refused: dict[str, str] = {}
        while groups:
            group = groups.pop(0)
            try:
                found = self._listing(group)
            except ForbiddenError as error:
                if len(group) == 1:
                    refused[group[0]] = str(error)
                else:
                    groups += _split(group, [])
                continue
            if len(found) >= _NEARLY_FULL and len(group) > 1:
                groups += _split(group, found)
            else:
                items += found
        if names and len(refused) == len(names):
            raise RedditAccessError(refused[names[0]])
        sizes = Counter(item.community for item in items)
        crowded = {name for name in names if sizes[name] >= _CROWDED}
        self._apart = self._apart.difference(names).union(refused, crowded)
        truncated = frozenset(name for name in names if sizes[name] >= limits.LISTING_DEPTH)
        items.sort(key=lambda item: item.created_at, reverse=True)
        return Queue(items, truncated, refused)

    def _listing(self, group: list[str]) -> list[Item]:
        merged = "+".join(group)
        purpose = Purpose(f"read the queue of r/{merged}", "read", "posts")
        found: dict[str, Item] = {}
        cursor: str | None = None
        steps_back = 1
        for _ in range(_MOST_QUEUE_PAGES):
            entries, after = parse.listing(
                about(
                    self._transport,
                    merged,
                    "about/modqueue/",
                    purpose,
                    limit=limits.PAGE,
                    after=cursor,
                )
            )
            if cursor and not entries and not after:
                # The end, or the cursor's item has left the queue. An earlier cursor tells which.
                steps_back *= 2
                cursor = list(found)[-steps_back] if steps_back <= len(found) else None
                continue
            known = len(found)
            found.update((item.id, item) for item in map(parse.item, entries))
            if len(found) > known:
                steps_back = 1
            elif entries and len(entries) < limits.PAGE:
                after = None  # a short page of known items: the empty one was the end
            if not after:
                return list(found.values())
            cursor = after
        raise RedditUnavailableError(f"The queue of r/{merged} kept changing while it was read.")


def _split(group: list[str], found: list[Item]) -> list[list[str]]:
    """The community that fills the listing apart from the rest, or else two halves."""
    sizes = Counter(item.community for item in found)
    ranked = sorted(group, key=lambda name: -sizes[name])
    if sizes[ranked[0]] >= _CROWDED:
        return [ranked[:1], ranked[1:]]
    return [ranked[::2], ranked[1::2]]


def read_log(transport: Transport, communities: Iterable[str], since: datetime) -> list[LogEntry]:
    since = since.replace(microsecond=0)  # the log counts whole seconds
    entries = [
        entry
        for group in in_batches((name.lower() for name in communities), _MOST_MERGED)
        for entry in _log_listing(transport, "+".join(group), since)
    ]
    entries.reverse()  # so that entries of one second keep the order in which they were made
    return sorted(entries, key=lambda entry: entry.at)


def _log_listing(transport: Transport, merged: str, since: datetime) -> list[LogEntry]:
    purpose = Purpose(f"read the mod log of r/{merged}", "modlog")
    found: dict[str, LogEntry] = {}
    cursors: set[str] = set()
    cursor: str | None = None
    while True:
        size = limits.LOG_PAGE if cursor else _FIRST_LOG_PAGE
        rows, cursor = parse.listing(
            about(transport, merged, "about/log/", purpose, limit=size, after=cursor)
        )
        page = [parse.log_entry(row) for row in rows]
        found.update((entry.id, entry) for entry in page if entry.at >= since)
        if not cursor or (page and page[-1].at < since):
            return list(found.values())
        if cursor in cursors:
            raise RedditUnavailableError(parse.GARBLED)
        cursors.add(cursor)
