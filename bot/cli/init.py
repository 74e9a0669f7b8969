"""modgate init"""

from pathlib import Path

import click


@click.command()
@click.option(
    "--config", type=click.Path(path_type=Path), help="The file to write.  [default: config.toml]"
)
@click.option("--oauth-url", metavar="URL", help="In place of https://oauth.reddit.com.")
@click.option("--reddit-url", metavar="URL", help="In place of https://www.reddit.com.")
@click.pass_obj
def init(group_config: Path | None, /, config: Path | None, **addresses: str | None) -> None:
    """Write a settings file, and log the bot in to Reddit.

    Works on a server with no browser. Run it again to renew only the login. To try it out, give
    both URLs the address of `modgate sandbox`.

    \b
    Example:
      modgate init
    """
    from bot.settings import DEFAULT_CONFIG
    from bot.setup.questions import set_up

    given = {name: address for name, address in addresses.items() if address}
    if len(given) == 1:
        # Or a practice login's token would go to the real Reddit, or the reverse.
        raise click.UsageError("Give both --oauth-url and --reddit-url, or neither.")
    set_up(config or group_config or DEFAULT_CONFIG, given)
