from pathlib import Path
from typing import TYPE_CHECKING

import click

from bot.cli.common import existing_store, json_option, print_json, say, store_option, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@click.argument("reference", metavar="ID-OR-URL")
@store_option
@json_option
@with_settings
def explain(settings: "Settings", reference: str, kept: Path | None, as_json: bool) -> None:
    """Show one item's full trace.

    Give the code from its trace (without the #, which a shell drops), its id or its address.

    \b
    Example:
      modgate explain k3f9
    """
    from bot.store.references import find_case
    from bot.views.terminal import trace_lines
    from bot.views.trace import trace_of

    with existing_store(settings, kept) as store, store.read() as session:
        case = find_case(session, reference)
        if case is None:
            raise ModgateError(
                f"The bot has not met {reference}. Give a trace's code, an id or a full address."
            )
        trace = trace_of(session, case)
    if as_json:
        print_json(trace.as_json())
    else:
        say("\n".join(trace_lines(trace)))
