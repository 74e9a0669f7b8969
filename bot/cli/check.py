"""modgate check"""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from bot.cli.common import json_option, print_json, say, with_settings
from bot.errors import ModgateError
from bot.escape import one_line
from bot.plural import counted

if TYPE_CHECKING:
    from bot.settings import Settings


@click.command()
@json_option
@with_settings
def check(settings: "Settings", as_json: bool) -> None:
    """Test the login, permissions, rules, store and model.

    Writes nothing to Reddit, and sends the model one made-up comment. Exits with 1 if anything
    failed.

    \b
    Example:
      modgate check --config config.toml
    """
    from bot.checks.findings import findings

    found = []
    for finding in findings(settings):
        found.append(finding)
        if not as_json:
            say(f"{finding.status:<8} {finding.subject}: {one_line(finding.detail)}")
    failed = sum(finding.status == "failed" for finding in found)
    if as_json:
        print_json({"ok": not failed, "checks": [asdict(finding) for finding in found]})
    if failed:
        raise ModgateError(
            f"{counted(failed, 'check')} failed. Fix what is named, then check again."
        )
    if not as_json:
        say("\nReady for `modgate run`." if settings.reddit else "\nReady for `modgate replay`.")
