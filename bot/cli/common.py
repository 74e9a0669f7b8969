"""Options and output that the commands share."""

import functools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from bot.escape import for_terminal

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
community_option = click.option(
    "--community", "-c", metavar="NAME", help="The subreddit, where there are several."
)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Add --config, and call the command with `settings` loaded and logging set up."""

    @click.option(
        "--config",
        type=click.Path(path_type=Path),
        help="The settings file.  [default: config.toml]",
    )
    @functools.wraps(command)
    def run(config: Path | None, **options: Any) -> None:
        from bot.logs import configure_logging
        from bot.settings import load_settings

        settings = load_settings(config or click.get_current_context().obj)
        configure_logging(settings.service)
        command(settings=settings, **options)

    return run


def say(text: str = "") -> None:
    """Print text, which may be other people's, with no control characters."""
    click.echo(for_terminal(text))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2, default=str, allow_nan=False))


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error, if that is a terminal. Yields a function to advance it."""
    stderr = click.get_text_stream("stderr")
    with click.progressbar(
        length=total, label=label, file=stderr, hidden=not stderr.isatty(), show_pos=True
    ) as bar:
        yield bar.update
