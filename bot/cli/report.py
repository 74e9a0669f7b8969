import json
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import History, json_option, say, with_history, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.reports.build import Report
    from bot.settings import Settings
    from bot.store import Store

_SUFFIXES = {".html": "html", ".htm": "html", ".json": "json"}


@click.command()
@with_history
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "json", "html"]),
    help="[default: by the name of --out, or else markdown]",
)
@click.option("--out", type=click.Path(path_type=Path), help="Write the report to this file.")
@click.option("--days", type=click.IntRange(1, 3650), help="How far back to look.  [default: 7]")
@click.option("--all", "everything", is_flag=True, help="Cover all that the store holds.")
@click.option("--send", is_flag=True, help="Send it to the subreddit's modmail too.")
@json_option
@with_settings
def report(
    settings: "Settings",
    history: History,
    form: str | None,
    out: Path | None,
    days: int | None,
    everything: bool,
    send: bool,
    as_json: bool,
) -> None:
    """Show what the bot did, and which rules to make clearer.

    It covers the live store's last week, or the whole of a kept replay or of LOG.

    \b
    Examples:
      modgate report --send
      modgate report modlog.csv --rules rules.json --out report.html
    """
    from bot.files import replacing
    from bot.reports.build import build_report
    from bot.store.ledger import real_time

    if as_json and form not in (None, "json"):
        raise ModgateError(f"--json and --format {form} ask for different things. Keep one.")
    if days and everything:
        raise ModgateError("--days and --all ask for different periods. Keep one.")
    if send and (history.log_file or history.kept):
        raise ModgateError("Only the live store's report can be sent. Leave out --send.")
    history.refuse_overwriting(out, settings)
    form = "json" if as_json else form or _SUFFIXES.get(out.suffix.lower() if out else "")
    with history.open(settings) as (store, community):
        with replacing(out) if out else nullcontext() as file, store.read() as session:
            period = None if everything else days or 7
            built = build_report(session, settings, community, until=real_time(), days=period)
            if file:
                file.write(_rendered(built, form))
        if days and built.replay:
            click.echo("A replay's report covers its whole log, so --days was not used.", err=True)
        if out:
            click.echo(f"Wrote {out}.", err=True)
        else:
            say(_rendered(built, form).rstrip())
        if send:
            click.echo(_send(store, settings, built), err=True)


def _rendered(built: "Report", form: str | None) -> str:
    if form == "json":
        return json.dumps(built.as_json(), indent=2, allow_nan=False) + "\n"
    if form == "html":
        from bot.reports.page import to_html

        return to_html(built)
    from bot.reports.markdown import to_markdown

    return to_markdown(built)


def _send(store: "Store", settings: "Settings", built: "Report") -> str:
    from bot.reports.weekly import confirm_sent, queue_report
    from bot.service.deliver import deliver
    from bot.store.ledger import real_time

    key = queue_report(store, settings, built, real_time())
    if not deliver(settings, store):
        return f"Queued. The running bot will send it to the modmail of r/{built.community}."
    confirm_sent(store, built.community, key)
    return f"Sent to the modmail of r/{built.community}."
