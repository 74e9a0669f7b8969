from typing import TYPE_CHECKING

import click

from bot.cli.common import TERMINAL, community_option, json_option, print_json, say, with_settings

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@community_option
@json_option
@with_settings
def pause(settings: "Settings", community: str | None, as_json: bool) -> None:
    """Stop automatic actions, everywhere or in one community.

    A running bot obeys before its next action, and goes on leaving traces. The pause lasts
    through restarts, until `modgate resume`.

    \b
    Examples:
      modgate pause
      modgate pause --community gardening
    """
    from bot.control import pausing
    from bot.store import Store
    from bot.store.communities import choose_communities
    from bot.store.ledger import real_time

    with Store.open(settings, create=False) as store, store.write() as session:
        changed = {
            each.name: pausing.pause(session, each.name, by=TERMINAL, now=real_time())
            for each in choose_communities(session, community)
        }
    if as_json:
        print_json([{"community": n, "paused": True, "changed": c} for n, c in changed.items()])
        return
    for name, is_news in changed.items():
        say(f"r/{name} is paused." if is_news else f"r/{name} was paused already.")
    say("The bot takes no automatic action there until `modgate resume`. It still leaves traces.")
