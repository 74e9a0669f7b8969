"""Whether the bot is at work on a community."""

from datetime import timedelta

from bot.console.visit import Visit
from bot.store.tables import Community


def is_running(visit: Visit, community: Community) -> bool:
    """The console may be its own process, so it goes by when the queue was last read."""
    patience = timedelta(seconds=max(600, 5 * visit.settings.watch.poll_seconds))
    return community.last_poll_at is not None and visit.now - community.last_poll_at < patience


def problems_of(visit: Visit, community: Community) -> list[str]:
    problems = list(community.problems.values())
    is_watched = visit.settings.reddit is not None and community.origin == "live"
    if is_watched and not is_running(visit, community):
        problems.append("The bot has not read the queue lately. Check that `modgate run` is going.")
    return problems
