from typing import TYPE_CHECKING

import click

from bot.cli.common import with_settings

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@click.option("--once", is_flag=True, help="Handle what is waiting, then exit.")
@with_settings
def run(settings: "Settings", once: bool) -> None:
    """Run the bot.

    \b
    Example:
      modgate run --config config.toml
    """
    from bot.service.runner import run_bot

    run_bot(settings, once=once)
