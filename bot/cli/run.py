from typing import TYPE_CHECKING

import click

from bot.cli.common import with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@click.option("--once", is_flag=True, help="Handle what is waiting, then exit.")
@click.option("--console", is_flag=True, help="Serve the web console and the HTTP API as well.")
@with_settings
def run(settings: "Settings", once: bool, console: bool) -> None:
    """Run the bot, until Ctrl+C or SIGTERM.

    \b
    Example:
      modgate run --config config.toml
      modgate run --console
    """
    if once and console:
        raise click.UsageError("--once exits when it is done, so it cannot serve --console.")
    if settings.reddit is None:
        raise ModgateError(
            "The config has no [reddit] section. Run `modgate init` to make one, or use "
            "`modgate replay` or `modgate console`, which need no Reddit key."
        )
    if not settings.community:
        raise ModgateError('The config names no subreddit. Add [[community]] and name = "yours".')
    from bot.service.runner import run_bot

    with_console = console or (settings.console.with_run and not once)
    run_bot(settings, settings.reddit, once=once, with_console=with_console)
