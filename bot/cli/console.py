from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import json_option, print_json, say, with_settings

if TYPE_CHECKING:
    from bot.settings import Settings

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), metavar="N", help="In place of console.port."
)


@click.group(invoke_without_command=True)
@port_option
@click.option(
    "--config", type=click.Path(path_type=Path), help="The settings file.  [default: config.toml]"
)
@click.pass_context
def console(ctx: click.Context, port: int | None, config: Path | None) -> None:
    """Serve the web console and the HTTP API, or say who may sign in.

    \b
    Example:
      modgate console invite alice --community books
      modgate console --port 8765
    """
    ctx.obj = config or ctx.obj
    if ctx.invoked_subcommand is None:
        with_settings(_serve)(config=None, port=port)


def _serve(settings: "Settings", port: int | None) -> None:
    import signal
    from threading import Event

    from bot.console.server import serving
    from bot.store import Store

    stop = Event()
    with Store.open(settings) as store, serving(settings, store, port=port) as address:
        for each in (signal.SIGINT, signal.SIGTERM):
            signal.signal(each, lambda *_: stop.set())
        say(f"The console is at {address}. Press Ctrl+C to stop.")
        moved = "" if port is None else f" --port {address.rpartition(':')[2]}"
        hint = "" if settings.console.public_url else moved
        say(f"For a sign-in link, run: modgate console invite YOUR_NAME{hint}")
        stop.wait()


@console.command()
@click.argument("name")
@click.option(
    "--community",
    "-c",
    "communities",
    multiple=True,
    metavar="NAME",
    help="A subreddit that they may see; repeat it for more. Needed where there are several.",
)
@click.option(
    "--hours",
    type=click.IntRange(1, 24 * 30),
    default=48,
    show_default=True,
    help="How long the link lasts.",
)
@port_option
@json_option
@with_settings
def invite(
    settings: "Settings",
    name: str,
    communities: tuple[str, ...],
    hours: int,
    port: int | None,
    as_json: bool,
) -> None:
    """Print a link that signs one moderator in, once.

    \b
    Example:
      modgate console invite alice --community books --community poetry
    """
    from bot.console import access
    from bot.store import Store
    from bot.store.communities import choose_community, ensure_community
    from bot.store.ledger import real_time

    now, lasts = real_time(), timedelta(hours=hours)
    with Store.open(settings, create=bool(settings.community)) as store, store.write() as session:
        for configured in settings.community:
            ensure_community(session, configured.name, now)
        chosen = sorted({choose_community(session, each).name for each in communities or [None]})
        token = access.invite(session, name, chosen, now, lasts=lasts)
    link = access.sign_in_link(access.address_of(settings.console, port), token)
    if as_json:
        print_json({"link": link, "communities": chosen, "expires_at": (now + lasts).isoformat()})
        return
    say(f"Send this link to {name} in private. It works once, within {hours} h.")
    say(f"They will see {_listed(chosen)}.\n\n  {link}")


@console.command()
@click.argument("name")
@with_settings
def revoke(settings: "Settings", name: str) -> None:
    """Sign a moderator out everywhere, and void their invitations.

    \b
    Example:
      modgate console revoke alice
    """
    from bot.console import access
    from bot.store import Store
    from bot.store.ledger import real_time

    with Store.open(settings, create=False) as store, store.write() as session:
        access.revoke(session, name, real_time())
    say(f"{name} can no longer use the console.")


@console.command("list")
@json_option
@with_settings
def list_(settings: "Settings", as_json: bool) -> None:
    """List who is signed in or invited.

    \b
    Example:
      modgate console list
    """
    from bot.console.access import valid_passes
    from bot.store import Store
    from bot.store.ledger import real_time

    with Store.open(settings, create=False) as store, store.read() as session:
        passes = valid_passes(session, real_time())
    if as_json:
        print_json([each.model_dump(mode="json", exclude={"digest"}) for each in passes])
        return
    for each in passes:
        state = "invited" if each.is_invitation else "signed in"
        until = f"{each.expires_at:%Y-%m-%d %H:%M} UTC"
        say(f"{each.moderator}: {state} until {until}, for {_listed(each.communities)}")
    if not passes:
        say("Nobody can sign in yet. Run `modgate console invite NAME`.")


def _listed(communities: list[str]) -> str:
    return ", ".join(f"r/{name}" for name in communities)
