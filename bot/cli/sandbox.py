import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

import click

from bot.cli.common import say

_HISTORY_DAYS = 14
_TICKS_PER_ITEM = 5


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1.  [default: any free one]",
)
@click.option(
    "--write-config",
    "config",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Write the bot's settings to this file, instead of printing them.",
)
def sandbox(port: int, config: Path | None) -> None:
    """Serve a practice subreddit to run the bot against, until Ctrl+C.

    \b
    Example:
      modgate sandbox --write-config practice.toml
      modgate run --config practice.toml     (in a second terminal)
    """
    from bot.demo import configs
    from bot.demo.live import TICK_SECONDS, WAITING, Traffic, stopping_on_sigterm, ticks
    from bot.demo.subreddit import NAME, Subreddit
    from bot.sandbox import PracticeReddit
    from bot.views.terminal import wrapped

    # Each start has a new world, which an earlier one's store would not match.
    with (
        stopping_on_sigterm(),
        tempfile.TemporaryDirectory(prefix="modgate-") as folder,
        PracticeReddit(port=port) as site,
    ):
        subreddit = Subreddit(site, seed=1)
        subreddit.make_history(_HISTORY_DAYS)
        for _ in range(WAITING):
            subreddit.arrive()
        text = configs.sandbox_config(site, Path(folder, "sandbox.db"))
        if config:
            configs.write(config, text)
        with suppress(KeyboardInterrupt):
            say(
                wrapped(
                    f"r/{NAME} is at {site.url}, with {_HISTORY_DAYS} days of mod log and a new "
                    f"item every {_TICKS_PER_ITEM * TICK_SECONDS} seconds. The content is "
                    "model-written and the moderators are simulated."
                )
            )
            if config is None:
                say(f"\nSave this as practice.toml:\n\n{text}".rstrip())
            name = shlex.quote(str(config or "practice.toml"))
            say("\nIn a second terminal, run:\n")
            say(f"  modgate check --config {name}\n  modgate run --config {name}\n")
            say("What happens appears below. Ctrl+C stops it, and deletes the practice store.\n")
            traffic = Traffic(site, subreddit, _TICKS_PER_ITEM)
            for number in ticks():
                for line in traffic.tick(number):
                    say(line)
