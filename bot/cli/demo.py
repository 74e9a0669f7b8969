import shlex
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import json_option, print_json, say
from bot.errors import ModgateError
from bot.escape import for_terminal

if TYPE_CHECKING:
    from bot.demo.stage import Stage

_TICKS_PER_ITEM = 15
_VISITOR = "visitor"


@click.command()
@click.option("--console", is_flag=True, help="Then serve the web console, until Ctrl+C.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The console's port.  [default: any free one]",
)
@click.option(
    "--store",
    "kept",
    type=click.Path(path_type=Path, dir_okay=False),
    help="Keep the history in this new file, for status, explain and report.",
)
@click.option("--seed", default=1, metavar="N", help="Draw other items and another blind sample.")
@json_option
def demo(console: bool, port: int | None, kept: Path | None, seed: int, as_json: bool) -> None:
    """Watch the bot earn trust in a practice subreddit. Needs no key.

    Your own settings and store are left alone.

    \b
    Example:
      modgate demo
      modgate demo --console
    """
    if port is not None and not console:
        raise click.UsageError("--port is the console's. Add --console.")
    if kept and kept.exists():
        raise ModgateError(f"{kept} exists already. Give --store the name of a new file.")
    from bot.demo import configs
    from bot.demo.live import stopping_on_sigterm
    from bot.demo.stage import staging
    from bot.logs import configure_logging
    from bot.settings import ServiceSettings
    from bot.store import Store

    configure_logging(ServiceSettings(log_level="warning"))
    config = kept and Path(f"{kept}.toml")
    with ExitStack() as stack:
        stack.enter_context(stopping_on_sigterm())
        unfinished = stack.enter_context(ExitStack())
        if kept and config:
            configs.refuse_foreign(config)
            path = kept
        else:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="modgate-"))
            path = Path(folder, "demo.db")
        store = stack.enter_context(Store.at(path))
        unfinished.callback(path.unlink, missing_ok=True)
        stage = stack.enter_context(staging(store, seed))
        # Before the story, so that a port in use is known at once.
        address = stack.enter_context(_serving(stage, port or 0)) if console else None
        facts = _tell(stage, quietly=as_json)
        if config:
            configs.write(config, configs.kept_config(path))
        unfinished.pop_all()
        link = address and _sign_in_link(stage, address)
        if as_json:
            print_json(facts | {"config": config, "sign_in_link": link})
        else:
            _show(_closing(facts, config, link))
        if link:
            _keep_running(stage, quietly=as_json)


def _tell(stage: "Stage", *, quietly: bool) -> dict[str, Any]:
    from bot.demo import narration, story
    from bot.demo.stage import DAYS

    def on_day(day: int) -> None:
        _status_line(f"  Day {day} of {DAYS}…" if day else "  Reading the rules and the mod log…")

    chapters = []
    if not quietly:
        _show(narration.opening())
    try:
        for chapter in story.play(stage, on_day):
            chapters.append(chapter)
            _status_line("")
            if not quietly:
                _show(narration.lines_of(chapter))
    finally:
        _status_line("")
    return story.facts_of(chapters)


def _status_line(text: str) -> None:
    """Progress that the next line writes over, on standard error if that is a terminal."""
    if sys.stderr.isatty():
        click.echo(f"\r{text:<40}\r", nl=False, err=True)


def _show(lines: Iterable[str]) -> None:
    from bot.demo.narration import Heading

    for line in lines:
        click.secho(for_terminal(line), bold=isinstance(line, Heading) or None)


def _closing(facts: dict[str, Any], config: Path | None, link: str | None) -> Iterator[str]:
    from bot.demo.narration import heading, paragraph

    yield from heading("What next")
    if config:
        option = f"--config {shlex.quote(str(config))}"
        yield from (paragraph("The history is kept. Look into it with:"), "")
        yield f"    modgate status {option}"
        if example := facts["queue"]["example"]:
            yield f"    modgate explain {example['code'][1:]} {option}"
        yield from (f"    modgate report {option}", "")
    if link:
        yield from (paragraph("Open the console with this link. It signs you in once:"), "")
        yield from (f"    {link}", "")
        yield paragraph(
            "The bot is still running, so pause and undo work, and what it does appears below. "
            "Press Ctrl+C to stop."
        )
        yield ""
        return
    yield "  modgate demo --console     Browse this history in the web console"
    yield "  modgate replay --help      Try it on your own mod log, with no Reddit key"
    yield "  modgate init               Set it up for your subreddit, in shadow"


@contextmanager
def _serving(stage: "Stage", port: int) -> Iterator[str]:
    from bot.console.server import serving

    with serving(stage.settings("enforce"), stage.store, port=port) as address:
        yield address


def _sign_in_link(stage: "Stage", address: str) -> str:
    from bot.console import access
    from bot.demo.subreddit import NAME

    with stage.store.write() as session:
        return access.sign_in_link(address, access.invite(session, _VISITOR, [NAME], stage.clock()))


def _keep_running(stage: "Stage", *, quietly: bool) -> None:
    from bot.demo.live import Traffic, ticks

    traffic = Traffic(stage.site, stage.subreddit, _TICKS_PER_ITEM)
    with suppress(KeyboardInterrupt):
        for number in ticks():
            for line in traffic.tick(number, stage.step):
                if not quietly:
                    say(line)
