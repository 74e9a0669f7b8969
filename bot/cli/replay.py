import json
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bot.cli.common import (
    History,
    archive_of,
    batching,
    community_option,
    conduct,
    print_json,
    progress,
    say,
    show_result,
    trial_options,
    with_settings,
)
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.logfile import Log
    from bot.replay.run import Replayed
    from bot.settings import Settings

FILE = click.Path(path_type=Path)
TRIAL_KEY = "MODGATE_TRIAL_API_KEY"
_TRIAL_CASES = 200


def log_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """--rules and --column, for any command that replays a log."""
    rules = click.option(
        "--rules",
        "rule_files",
        type=FILE,
        multiple=True,
        help="Reddit's rules JSON, or Markdown. Repeat it for a sidebar or a wiki page.",
    )
    columns = click.option(
        "--column",
        "columns",
        metavar="FIELD=NAME",
        multiple=True,
        help="The column that holds a field, as in text=Body.",
    )
    return rules(columns(command))


@contextmanager
def replaying(
    settings: "Settings",
    path: Path,
    rule_files: Sequence[Path],
    columns: Sequence[str],
    community: str | None,
    keep: Path | None = None,
    *,
    audit: bool = True,
) -> Iterator[tuple["Replayed", "Log"]]:
    """Read a log and its rules, and replay it with a progress bar."""
    from bot.files import read_rules
    from bot.logfile import read_log
    from bot.replay.run import community_for, replayed
    from rules import build_rulebook

    if bad := [column for column in columns if "=" not in column]:
        raise ModgateError(f"--column {bad[0]} must be FIELD=NAME, as in --column text=Body.")
    sources = [read_rules(file) for file in rule_files]
    if sources and not build_rulebook(sources).community_rules:
        raise ModgateError(
            f"No rules were found in {rule_files[0]}. See `modgate rules show FILE`."
        )
    bots = [bot for each in settings.community for bot in each.other_bots]
    people = [name for each in settings.community for name in each.people]
    mapping = dict(column.split("=", 1) for column in columns)
    log = read_log(path, mapping, bots, community, people)
    if not sources:
        click.echo("No --rules were given, so only Reddit's site-wide rules apply.", err=True)
    with (
        progress("Replaying" if audit else "Reading", len(log.rows)) as advance,
        replayed(
            settings,
            log,
            sources,
            community_for(log, path),
            keep=keep,
            advance=advance,
            audit=audit,
            batching=batching(),
        ) as result,
    ):
        yield result, log


@click.command()
@click.argument("log_file", metavar="[LOG]", type=FILE, required=False)
@log_options
@click.option("--out", type=FILE, help="Write a JSON line for each decision to this file.")
@click.option("--store", "keep", type=FILE, help="Keep the results in this new SQLite file.")
@click.option("--from-store", is_flag=True, help="Try --model on the stored decisions, not a LOG.")
@click.option("--model", metavar="NAME", help="Another model, to compare with today's.")
@click.option("--base-url", help=f"Its server, if not today's. Put its key in {TRIAL_KEY}.")
@community_option
@trial_options(None, f"{_TRIAL_CASES}; only with --model")
@with_settings
def replay(
    settings: "Settings",
    log_file: Path | None,
    rule_files: tuple[Path, ...],
    columns: tuple[str, ...],
    out: Path | None,
    keep: Path | None,
    from_store: bool,
    model: str | None,
    base_url: str | None,
    community: str | None,
    cases: int | None,
    yes: bool,
    as_json: bool,
) -> None:
    """See what the bot would have done with past decisions.

    LOG is CSV, JSON or JSON Lines. It needs no Reddit key, and leaves the live store alone.

    \b
    Example:
      modgate replay modlog.csv --rules rules.json --out results.jsonl
      modgate replay modlog.csv --rules rules.json --batch
      modgate replay --from-store --model gpt-4o-mini
    """
    from bot.files import replacing
    from bot.replay.results import result_rows, summary_of

    if bool(log_file) == from_store:
        raise ModgateError("Give either a LOG, or --from-store --model NAME.")
    if model is not None:
        history = History(log_file, rule_files, columns, keep, community)
        _try_model(settings, history, model, base_url, out, cases or _TRIAL_CASES, yes, as_json)
        return
    if not log_file or base_url or cases:
        raise ModgateError(
            "--from-store, --base-url and --cases try another model. Add --model NAME."
        )
    inputs = {file.resolve() for file in (log_file, *rule_files, keep) if file}
    if out and out.resolve() in inputs:
        raise ModgateError(f"--out would overwrite {out}. Choose another name.")
    with (
        replacing(out) if out else nullcontext() as file,
        replaying(settings, log_file, rule_files, columns, community, keep) as (result, log),
        result.store.read() as session,
    ):
        if file:
            file.writelines(
                f"{json.dumps(row)}\n" for row in result_rows(session, settings, result.community)
            )
        summary = summary_of(session, settings, result.community, log)
    if as_json:
        print_json(summary.as_json())
    else:
        say("\n".join(summary.lines()))


def _try_model(
    settings: "Settings",
    history: History,
    name: str,
    base_url: str | None,
    out: Path | None,
    cases: int,
    yes: bool,
    as_json: bool,
) -> None:
    from bot.files import replacing
    from bot.trials.other_model import ModelTrial, other_model

    model = other_model(settings.model, name, base_url, os.environ.get(TRIAL_KEY))
    history.refuse_overwriting(out, settings)
    with replacing(out) if out else nullcontext() as file, archive_of(settings, history) as archive:
        result = conduct(ModelTrial(archive, model, cases), yes)
        if file:
            file.writelines(f"{json.dumps(pair.as_json())}\n" for pair in result.comparison.pairs)
    show_result(result, as_json)
