"""Arrivals from Reddit's items, with the post and the parent fetched in batches."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from bot.automod import fixed_part
from bot.items import AUTOMODERATOR, Context, Item
from bot.judgement import Hold
from bot.pipeline.inputs import Arrival
from bot.reddit.client import Reddit

# More than an auditor is shown, and enough for a moderator to follow the thread.
CONTEXT_LIMIT = 2000


def arrival_of(item: Item, at: datetime) -> Arrival:
    return Arrival(
        item_id=item.id,
        content=item.content,
        at=at,
        queued_by=_queued_by(item),
        edited_at=item.edited_at,
        author=item.author,
        post_id=item.post_id if item.content.kind == "comment" else None,
        parent_id=item.parent_id,
    )


def fetch_context(
    reddit: Reddit, arrivals: Iterable[Arrival], known: Mapping[str, Item]
) -> dict[str, Item]:
    """The posts and parents of these arrivals. Costs 1 request for each 100 not in `known`."""
    wanted = {name for each in arrivals for name in (each.post_id, each.parent_id) if name}
    return {**known, **reddit.items(sorted(wanted - known.keys()))}


def with_context(arrival: Arrival, fetched: Mapping[str, Item]) -> Arrival:
    post, parent = (_living(fetched.get(id or "")) for id in (arrival.post_id, arrival.parent_id))
    unread = (arrival.post_id and not post) or (arrival.parent_id and not parent)
    return replace(
        arrival,
        context=Context(_text(post), _text(parent)),
        post_author=post.author if post else None,
        parent_author=parent.author if parent else None,
        holds=(*arrival.holds, Hold.NO_CONTEXT) if unread else arrival.holds,
    )


def _queued_by(item: Item) -> str:
    reasons = [reason for reason, name in item.mod_reports if name == AUTOMODERATOR]
    return item.held_by or (f"{AUTOMODERATOR} report: {fixed_part(reasons[0])}" if reasons else "")


def _living(item: Item | None) -> Item | None:
    return None if item is None or item.deleted else item


def _text(item: Item | None) -> str:
    return item.content.text[:CONTEXT_LIMIT] if item else ""
