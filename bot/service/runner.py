"""Starting the bot."""

from bot.errors import ModgateError
from bot.precedents.embedding import Embedder
from bot.reddit.client import Reddit
from bot.service.bot import Bot
from bot.settings import Settings
from bot.store import Store
from bot.store.ledger import real_time


def run_bot(settings: Settings, *, once: bool) -> None:
    if settings.reddit is None or not settings.community:
        raise ModgateError(
            "The config needs a [reddit] section and a [[community]]. Run `modgate init`, "
            "or use `modgate replay`, which needs no Reddit key."
        )
    with Store.open(settings) as store:
        embedder = Embedder(settings.precedents.embedding_model)
        bot = Bot(settings, store, Reddit(settings.reddit), embedder)
        bot.step(real_time())
        while not once and not bot.stop.wait(settings.watch.poll_seconds):
            bot.step(real_time(), settings.watch.poll_seconds)
