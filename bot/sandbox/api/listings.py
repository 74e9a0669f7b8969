"""Queues, the mod log, items and profiles."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import timedelta
from heapq import merge
from itertools import islice
from uuid import UUID

from bot.sandbox.api import shapes
from bot.sandbox.api.calls import Call, Json, refusal
from bot.sandbox.records import BOT, Community, Position, Thing

PAGE = 100
LOG_PAGE = 500
DEPTH = 1000
LOG_RETENTION = timedelta(days=90)
THREAD_COMMENTS = 2048


def page(call: Call, names: Iterable[str]) -> tuple[list[str], str | None]:
    """One page of `names`, which come newest first, and the cursor to the next page."""
    reachable, limit = list(islice(names, DEPTH)), call.limit(PAGE)
    cursor = call.get("after") or call.get("before")
    if cursor and cursor not in reachable:
        return [], None
    if cursor and not call.get("after"):
        end = reachable.index(cursor)
        start = max(end - limit, 0)
    else:
        start = reachable.index(cursor) + 1 if cursor else 0
        end = start + limit
    chosen = reachable[start:end]
    return chosen, chosen[-1] if chosen and end < len(reachable) else None


def queue(call: Call, names: str, which: str) -> Json:
    listings = [reversed(place.listings[which]) for place in _merged(call, names, "posts")]
    prefix = {"links": "t3", "comments": "t1"}.get(call.get("only"), "")
    newest_first = (name for _, _, name in merge(*listings, reverse=True))
    return _item_page(call, (name for name in newest_first if name.startswith(prefix)))


def log(call: Call, names: str) -> Json:
    logs = [place.listings["log"] for place in _merged(call, names, None)]
    entries, oldest = call.world.log_entries, call.world.clock() - LOG_RETENTION
    cursor = call.get("after") or call.get("before")
    position = None
    if cursor:
        if cursor not in entries or entries[cursor].at < oldest:
            return shapes.listing([])
        position = entries[cursor].at.timestamp(), UUID(cursor.partition("_")[2]).int, cursor
    upwards = bool(cursor) and not call.get("after")
    walks = [_walk(one, oldest.timestamp(), position, upwards=upwards) for one in logs]
    action, moderators = call.get("type"), set(call.get("mod").lower().split(",")) - {""}
    matching = (
        entry
        for entry in (entries[id_] for _, _, id_ in merge(*walks, reverse=not upwards))
        if action in ("", entry.action)
        and (not moderators or entry.moderator.lower() in moderators)
    )
    chosen = list(islice(matching, call.limit(LOG_PAGE)))
    more = next(matching, None) is not None
    if not chosen:
        return shapes.listing([])
    if upwards:
        chosen.reverse()
    return shapes.listing(
        [shapes.log_entry(entry) for entry in chosen],
        after=chosen[-1].id if more or upwards else None,
        before=chosen[0].id if (more if upwards else cursor) else None,
    )


def info(call: Call) -> Json:
    names, things = call.get("id").split(","), call.world.things
    if len(names) > PAGE:
        raise refusal(400)
    return shapes.listing([shapes.item(things[n]) for n in dict.fromkeys(names) if n in things])


def thread(call: Call, post_id: str, comment_id: str | None) -> list[Json]:
    things = call.world.things
    post = things.get(f"t3_{post_id}")
    if post is None or (comment_id and f"t1_{comment_id}" not in things):
        raise refusal(404)
    roots = [things[f"t1_{comment_id}"]] if comment_id else post.replies
    budget = iter(range(THREAD_COMMENTS))
    return [shapes.listing([shapes.item(post)]), _tree(roots, budget, depth=10)]


def user_comments(call: Call, name: str) -> Json:
    written = reversed(_written_by(call, name))
    return _item_page(call, (t.name for t in written if t.post and t.state != "deleted"))


def user_about(call: Call, name: str) -> Json:
    _written_by(call, name)
    return {"kind": "t2", "data": shapes.account(name)}


def _written_by(call: Call, name: str) -> list[Thing]:
    if name.lower() in call.world.deleted_accounts:
        raise refusal(404)
    return call.world.things_by_author.get(name.lower(), [])


def _item_page(call: Call, names: Iterable[str]) -> Json:
    chosen, after = page(call, names)
    things = call.world.things
    return shapes.listing([shapes.item(things[name], with_link=True) for name in chosen], after)


def _merged(call: Call, names: str, permission: str | None) -> list[Community]:
    """A lone community refuses; a merged listing silently leaves out what may not be seen."""
    known = call.world.communities
    if names.lower() == "mod":
        asked = list(known)
    elif "+" in names:
        asked = [name for name in dict.fromkeys(names.lower().split("+")) if name in known]
    else:
        return [call.moderated(names, permission)]
    return [known[name] for name in asked if known[name].permits(BOT, permission)]


def _walk(
    log: list[Position], oldest: float, cursor: Position | None, *, upwards: bool
) -> Iterator[Position]:
    if cursor and upwards:
        return map(log.__getitem__, range(bisect_right(log, cursor), len(log)))
    end = bisect_left(log, cursor) if cursor else len(log)
    return map(log.__getitem__, reversed(range(bisect_left(log, (oldest, 0, "")), end)))


def _tree(comments: list[Thing], budget: Iterator[int], depth: int) -> Json:
    children = []
    for comment, _ in zip(comments, budget, strict=False):
        child = shapes.item(comment)
        if comment.replies and depth > 1:
            child["data"]["replies"] = _tree(comment.replies, budget, depth - 1)
        children.append(child)
    return shapes.listing(children)
