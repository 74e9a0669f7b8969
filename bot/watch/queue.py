"""Reading whole queues, and comparing them with what the store holds."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from sqlmodel import col, select

from bot.items import Item
from bot.pipeline.core import Pipeline
from bot.pipeline.inputs import Arrival
from bot.pipeline.intake import is_new, mark_departed
from bot.pipeline.people import follow_account_settings
from bot.reddit.client import Reddit
from bot.reddit.values import Queue
from bot.store.communities import lock_community, set_problem
from bot.store.tables import Case, Community
from bot.watch.context import arrival_of, fetch_context, with_context
from bot.watch.holds import item_holds, reports_by_others

_TRUNCATED = (
    "Over 1,000 items wait, and Reddit lists only the newest. Clear some to reach the rest."
)


def poll_queue(
    reddit: Reddit, pipeline: Pipeline, communities: Collection[str], now: datetime
) -> list[str]:
    """Returns the communities that Reddit did not refuse.

    A listing that fails raises before anything is stored, so no item seems to have left.
    """
    me = reddit.me()
    for name in communities:
        follow_account_settings(pipeline.store, pipeline.settings, name, now, me)
    queue = reddit.queue(communities)
    waiting: dict[str, dict[str, Item]] = {name: {} for name in communities}
    for item in queue.items:
        if item.community in waiting and _awaits_a_person(item, me):
            waiting[item.community][item.id] = item
    arrivals = {name: _arrivals(pipeline, name, items, me, now) for name, items in waiting.items()}
    listed = {item.id: item for item in queue.items}
    fetched = fetch_context(reddit, (a for each in arrivals.values() for a in each), listed)
    for name, fresh in arrivals.items():
        if fresh:
            pipeline.admit(name, [with_context(arrival, fetched) for arrival in fresh])
    with pipeline.store.write() as session:
        for name in sorted(communities):
            community = lock_community(session, name)
            _note_poll(community, queue, bool(arrivals[name]), now)
            if name not in queue.refused and name not in queue.truncated:
                mark_departed(session, name, waiting[name])
    return [name for name in communities if name not in queue.refused]


def _awaits_a_person(item: Item, me: str) -> bool:
    """False for the bot's own comments, and for what only its own report keeps in the queue."""
    only_ours = item.mod_reports and not reports_by_others(item, me) and not item.held_by
    return not (only_ours or item.deleted or (item.author or "").lower() == me.lower())


def _arrivals(
    pipeline: Pipeline, name: str, items: dict[str, Item], me: str, now: datetime
) -> list[Arrival]:
    """What has entered the queue, or been edited in it, oldest first."""
    if not items:
        return []
    with pipeline.store.read() as session:
        moderators = session.get_one(Community, name).moderators
        query = select(Case).where(Case.community == name, col(Case.waiting))
        known = {case.item_id: case for case in session.exec(query)}
    settings = pipeline.settings.of(name)
    return [
        replace(arrival, waiting=True, live=True, holds=item_holds(item, settings, moderators, me))
        for item in reversed(items.values())
        if is_new(arrival := arrival_of(item, now), known.get(item.id))
    ]


def _note_poll(community: Community, queue: Queue, gave_items: bool, now: datetime) -> None:
    truncated = _TRUNCATED if community.name in queue.truncated else None
    set_problem(community, "queue", queue.refused.get(community.name, truncated))
    if community.name not in queue.refused:
        community.last_poll_at = now
    if gave_items:
        community.last_item_at = now
