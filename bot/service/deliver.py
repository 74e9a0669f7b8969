"""Sending what a command has queued, when no bot is running to do it."""

from bot.act.actor import Actor
from bot.act.log_check import check_verdicts
from bot.audit.precedent_auditor import PrecedentAuditor
from bot.errors import ModgateError
from bot.pipeline.adopted import with_adopted_limits
from bot.pipeline.core import Pipeline
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.lease import lease_on
from bot.settings import Settings
from bot.store import Store
from bot.store.communities import all_communities
from bot.store.ledger import real_time
from bot.watch.modlog import LogFollower


def deliver(settings: Settings, store: Store) -> bool:
    """Send the outbox and return True, or return False if a running bot will.

    If Reddit fails, its error is raised and the rows stay queued.
    """
    with lease_on(store) as lease:
        if not lease.acquire():
            return False
        if settings.reddit is None:
            raise ModgateError(
                "It is queued, but the config has no [reddit] section to send it with. "
                "Run `modgate init`, then `modgate run`."
            )
        reddit = Reddit(settings.reddit)
        with store.read() as session:
            settings = with_adopted_limits(settings, all_communities(session))
        _read_log(settings, store, reddit)  # a moderator may have acted since the bot last looked
        check_verdicts(store, settings, real_time())  # an undo waits until its action is checked
        # Automatic actions are left to the bot, which first listens for a pause.
        actor = Actor(settings, store, reddit, before_write=lease.check, may_act=lambda *_: False)
        actor.send(real_time())
        return True


def _read_log(settings: Settings, store: Store, reddit: Reddit) -> None:
    with store.read() as session:
        followed = {each.name for each in all_communities(session) if each.log_read_until}
    if names := [each.name for each in settings.community if each.name in followed]:
        embedder = Embedder(settings.precedents.embedding_model)
        auditor = PrecedentAuditor()  # reading the log audits nothing
        LogFollower(reddit, Pipeline(settings, store, embedder, auditor)).follow(names)
