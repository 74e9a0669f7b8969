from typing import TYPE_CHECKING

import click

from bot.cli.common import TERMINAL, community_option, json_option, print_json, say, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@community_option
@json_option
@with_settings
def resume(settings: "Settings", community: str | None, as_json: bool) -> None:
    """End a pause.

    Without --community, it ends those made with `modgate pause`. Where there are several
    communities, name one to end a pause that its own moderators made.

    \b
    Examples:
      modgate resume
      modgate resume --community gardening
    """
    from bot.control import pausing
    from bot.store import Store
    from bot.store.communities import choose_communities
    from bot.store.ledger import real_time

    with Store.open(settings, create=False) as store, store.write() as session:
        chosen = choose_communities(session, community)
        kept = {
            each.name: each.paused_by
            for each in chosen
            if len(chosen) > 1 and each.paused_by not in (None, TERMINAL)
        }
        changed = {
            each.name: each.name not in kept
            and pausing.resume(session, each.name, by=TERMINAL, now=real_time())
            for each in chosen
        }
    if kept and not any(changed.values()):
        name, by = next(iter(kept.items()))
        raise ModgateError(f"r/{name} was paused by {by}. To end that, add --community {name}.")
    if as_json:
        print_json(
            [{"community": n, "paused": n in kept, "changed": c} for n, c in changed.items()]
        )
        return
    for name, is_news in changed.items():
        mode = settings.of(name).mode
        if name in kept:
            say(f"r/{name} stays paused by {kept[name]}. To end that, add --community {name}.")
        elif not is_news:
            say(f"r/{name} was not paused.")
        elif mode == "enforce":
            say(f"r/{name} is resumed. The bot acts again where its gate is open.")
        else:
            say(f"r/{name} is resumed. It is in {mode} mode, so the bot still takes no action.")
