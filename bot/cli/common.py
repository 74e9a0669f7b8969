"""Options and output that the commands share."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from bot.errors import ModgateError
from bot.escape import for_terminal

if TYPE_CHECKING:
    from bot.settings import Settings
    from bot.store import Store
    from bot.store.tables import Community
    from bot.trials.archive import Archive
    from bot.trials.examiner import Batching, Estimate, Findings, Trial

Result = TypeVar("Result")

TERMINAL = "the command line"  # who a change is recorded as coming from
_BATCH = "modgate.batch"

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON and nothing else.")
community_option = click.option(
    "--community", "-c", metavar="NAME", help="The subreddit, where there are several."
)
store_option = click.option(
    "--store",
    "kept",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A replay kept with `replay --store`.",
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
    stderr = sys.stderr
    with click.progressbar(
        length=total, label=label, file=stderr, hidden=not stderr.isatty(), show_pos=True
    ) as bar:
        yield bar.update


def existing_store(settings: "Settings", kept: Path | None) -> "Store":
    """The kept replay if one is named, else the live store."""
    from bot.store import Store

    if kept is None:
        return Store.open(settings, create=False)
    if not kept.is_file():
        raise ModgateError(
            f"There is no replay at {kept}. Make one with `modgate replay LOG --store`."
        )
    return Store.at(kept, create=False)


@dataclass(frozen=True)
class History:
    """The decisions that a command was pointed at: the live store's, a kept replay's or a log's."""

    log_file: Path | None
    rule_files: tuple[Path, ...]
    columns: tuple[str, ...]
    kept: Path | None
    community: str | None

    def refuse_overwriting(self, out: Path | None, settings: "Settings") -> None:
        live = Path(settings.store.url.get_secret_value().removeprefix("sqlite:///"))
        inputs = (self.log_file, *self.rule_files, self.kept, live)
        if out and out.resolve() in {file.resolve() for file in inputs if file}:
            raise ModgateError(f"--out would overwrite {out}. Choose another name.")

    @contextmanager
    def open(
        self, settings: "Settings", *, audit: bool = True
    ) -> Iterator[tuple["Store", "Community"]]:
        """A log is replayed first, and kept if --store is given too."""
        from bot.cli.replay import replaying
        from bot.store.communities import choose_community

        name = self.community
        if not self.log_file and (self.rule_files or self.columns):
            raise ModgateError("--rules and --column describe a log. Name the LOG file too.")
        with ExitStack() as stack:
            if self.log_file:
                result, _ = stack.enter_context(
                    replaying(
                        settings,
                        self.log_file,
                        self.rule_files,
                        self.columns,
                        name,
                        self.kept,
                        audit=audit,
                    )
                )
                store, name = result.store, result.community
            else:
                store = stack.enter_context(existing_store(settings, self.kept))
            with store.read() as session:
                community = choose_community(session, name)
            yield store, community


def with_history(command: Callable[..., None]) -> Callable[..., None]:
    """Add [LOG], --rules, --column, --store and --community, and pass them as `history`."""
    from bot.cli.replay import FILE, log_options  # here, since that module imports this one

    @click.argument("log_file", metavar="[LOG]", type=FILE, required=False)
    @log_options
    @store_option
    @community_option
    @functools.wraps(command)
    def run(**options: Any) -> None:
        history = History(*(options.pop(field.name) for field in fields(History)))
        command(history=history, **options)

    return run


def trial_options(
    cases: int | None, shown: str | None = None
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """--cases, --batch, --yes and --json, for a command that audits past cases again."""
    limit = click.option(
        "--cases",
        type=click.IntRange(1, 100_000),
        default=cases,
        metavar="N",
        help=f"Use the latest N decisions.  [default: {shown or cases}]",
    )
    yes = click.option("--yes", "-y", is_flag=True, help="Accept the cost without being asked.")
    batch = click.option(
        "--batch",
        is_flag=True,
        expose_value=False,
        callback=lambda context, _, value: context.meta.update({_BATCH: value}),
        help="Use OpenAI's Batch API: half the price, but it can take days.",
    )
    return lambda command: limit(batch(yes(json_option(command))))


def batching() -> "Batching | None":
    """What this command's --batch asks for."""
    context = click.get_current_context()
    if not context.meta.get(_BATCH):
        return None
    from bot.trials.examiner import Batching

    wipe = "\r\033[K" if sys.stderr.isatty() else ""  # a progress bar may hold the line
    return Batching(
        report=lambda text: click.echo(wipe + for_terminal(text), err=True),
        agree=functools.partial(agree, yes=context.params["yes"]),
    )


@contextmanager
def archive_of(
    settings: "Settings", history: History, needs_model: str | None = None
) -> Iterator["Archive"]:
    """The cases to audit again. A log is only stored, so that nothing is paid for yet."""
    from bot.precedents.embedding import Embedder
    from bot.trials.archive import Archive
    from bot.trials.examiner import require_model

    if needs_model:
        require_model(settings, needs_model)
    with history.open(settings, audit=False) as (store, community):
        embedder = Embedder(settings.precedents.embedding_model)
        yield Archive(settings, store, embedder, community.name, batching())


def is_interactive() -> bool:
    return sys.stdin.isatty()


def agree(estimate: "Estimate", yes: bool) -> None:
    """State the cost, and get leave to spend it."""
    if estimate.dollars and not yes and not is_interactive():
        raise ModgateError(f"{estimate} Add --yes to accept that.")
    if estimate.calls or estimate.reused:
        click.echo(estimate, err=True)
    if estimate.dollars and not yes:
        click.confirm("Go on?", abort=True, err=True)


def conduct(trial: "Trial[Result]", yes: bool) -> Result:
    agree(trial.estimate, yes)
    with progress("Auditing", trial.steps) as advance:
        return trial.run(advance)


def show_result(result: "Findings", as_json: bool) -> None:
    if as_json:
        print_json(result.as_json())
    else:
        say("\n".join(result.lines()))
