"""Talking to the bot in its mod discussion."""

from bot.sandbox import BOT
from bot.store.references import code_of
from tests.support.world import NAME


def reply(world, body, *, community=NAME, **options):
    world.site.reply_modmail(world.site.modmail(community)[0].id, body, **options)


def bots_mail(world, community=NAME):
    return [m.body for m in world.site.modmail(community)[0].messages if m.author == BOT]


def ask(world, body, *, community=NAME, **options):
    """The bot's answers to one reply."""
    before = len(bots_mail(world, community))
    reply(world, body, community=community, **options)
    world.step()
    return bots_mail(world, community)[before:]


def code(world, item):
    return code_of(world.cases(item)[-1].id)


def filtered_insult(world):
    item = world.comment("What an idiot, said nobody yet")
    world.site.automod_filter(item, "new account")
    return item
