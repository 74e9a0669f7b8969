"""Running `modgate` as a moderator does."""

import json

from click.testing import CliRunner

from bot.cli import main


def modgate(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def json_of(*arguments, **options):
    result = modgate(*arguments, "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def error_of(*arguments, **options):
    """The one line that a mistake gives."""
    result = modgate(*arguments, **options)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    [line] = result.stderr.strip().splitlines()
    return line
