import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import History, json_option, print_json, say, with_history, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.export.for_replay import Written
    from bot.settings import Settings

_BYTE_ORDER_MARK = "\ufeff"  # Excel reads UTF-8 only after it


@click.command()
@with_history
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl"]),
    help="[default: by the name of --out, or else csv]",
)
@click.option("--out", type=click.Path(path_type=Path), help="Write to this file.")
@click.option("--no-text", is_flag=True, help="Leave out users' words, and all that quotes them.")
@click.option(
    "--for-replay",
    "folder",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Write the team's log and rules there instead, for `modgate replay`.",
)
@json_option
@with_settings
def export(
    settings: "Settings",
    history: History,
    form: str | None,
    out: Path | None,
    no_text: bool,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Save decisions and traces, or a log that can be replayed.

    It needs no access to Reddit.

    \b
    Examples:
      modgate export --out decisions.csv
      modgate export --for-replay history
    """
    from bot.export.decisions import column_names, decision_rows, write_csv, write_jsonl
    from bot.export.for_replay import write_for_replay
    from bot.files import replacing

    if folder and (form or out or no_text):
        raise ModgateError("--for-replay writes its own files. Drop --format, --out and --no-text.")
    if as_json and form == "csv":
        raise ModgateError("--json and --format csv ask for different things. Keep one.")
    history.refuse_overwriting(out, settings)
    named_json = out is not None and out.suffix.lower() in (".jsonl", ".ndjson", ".json")
    as_lines = as_json or form == "jsonl" or (form is None and named_json)
    with history.open(settings) as (store, community), store.read() as session:
        if folder:
            _tell(write_for_replay(session, community, folder), as_json)
            return
        rows = decision_rows(session, community, with_text=not no_text)
        with replacing(out) if out else nullcontext(sys.stdout) as file:
            if as_lines:
                count = write_jsonl(rows, file)
            else:
                file.write(_BYTE_ORDER_MARK if out else "")
                count = write_csv(rows, column_names(with_text=not no_text), file)
    if out:
        click.echo(f"Wrote {count:,} audited decisions to {out}.", err=True)


def _tell(written: "Written", as_json: bool) -> None:
    if as_json:
        print_json(vars(written))
        return
    say(f"Wrote {written.items:,} decided items to {written.log}.")
    if written.erased:
        say(f"Left out {written.erased:,} whose text has been erased.")
    rules = ["--rules", str(written.rules)] if written.rules else []
    say(f"Replay them with: {shlex.join(['modgate', 'replay', str(written.log), *rules])}")
