from typing import TYPE_CHECKING

import click

from bot.cli.common import json_option, print_json, say, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings


@click.group()
def token() -> None:
    """Say which programs may use the HTTP API.

    \b
    Example:
      modgate token create forum-bridge --community books
    """


@token.command()
@click.argument("name")
@click.option(
    "--community",
    "-c",
    metavar="NAME",
    help="The one that it is for, which may be new. Needed unless there is just one.",
)
@json_option
@with_settings
def create(settings: "Settings", name: str, community: str | None, as_json: bool) -> None:
    """Print a new token, once. Its changes are recorded under NAME.

    \b
    Example:
      modgate token create forum-bridge --community books
    """
    from bot.api.tokens import create_token
    from bot.console.access import address_of
    from bot.store import Store
    from bot.store.communities import all_communities, choose_community, ensure_community
    from bot.store.ledger import real_time

    now, wanted = real_time(), _checked(community) if community is not None else None
    with Store.open(settings) as store, store.write() as session:
        for configured in settings.community:
            ensure_community(session, configured.name, now)
        known = [each.name for each in all_communities(session)]
        if wanted:
            ensure_community(session, wanted, now)
        elif not known:
            raise ModgateError("Name the token's community with --community.")
        chosen = choose_community(session, wanted)
        secret = create_token(session, name, chosen, now)
    if as_json:
        print_json({"name": name, "community": chosen.name, "token": secret})
        return
    if chosen.name not in known:
        say(f"r/{chosen.name} is new to this store. It starts in shadow mode, with no rules.")
    say(f"This is {name}'s token for r/{chosen.name}. Keep it secret; it is not shown again.")
    say(f"\n  {secret}\n")
    say(f"`modgate console` serves the API at {address_of(settings.console)}/api.")


@token.command("list")
@json_option
@with_settings
def list_(settings: "Settings", as_json: bool) -> None:
    """List the tokens by name.

    \b
    Example:
      modgate token list
    """
    from bot.api.tokens import all_tokens
    from bot.store import Store

    with Store.open(settings, create=False) as store, store.read() as session:
        tokens = all_tokens(session)
    if as_json:
        print_json([each.model_dump(mode="json", exclude={"digest"}) for each in tokens])
        return
    for each in tokens:
        say(f"{each.name}: for r/{each.community}, made {each.created_at:%Y-%m-%d %H:%M} UTC")
    if not tokens:
        say("There are no tokens. Run `modgate token create NAME`.")


@token.command()
@click.argument("name")
@with_settings
def revoke(settings: "Settings", name: str) -> None:
    """Stop a token from working, at once.

    \b
    Example:
      modgate token revoke forum-bridge
    """
    from bot.api.tokens import revoke_token
    from bot.store import Store
    from bot.store.ledger import real_time

    with Store.open(settings, create=False) as store, store.write() as session:
        revoke_token(session, name, real_time())
    say(f"{name} can no longer use the API.")


def _checked(community: str) -> str:
    from pydantic import ValidationError

    from bot.settings import CommunitySettings

    try:
        return CommunitySettings(name=community).name
    except ValidationError:
        raise ModgateError("--community takes 2 to 41 letters, digits, _ and -.") from None
