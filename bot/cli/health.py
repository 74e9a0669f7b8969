import time
from typing import TYPE_CHECKING

import click

from bot.cli.common import json_option, print_json, say, with_settings
from bot.errors import ModgateError

if TYPE_CHECKING:
    from bot.settings import Settings

_MEANINGS = {
    "starting": "The bot is starting.",
    "active": "The bot is running.",
    "standby": "The bot is standing by, and takes over if the active one stops.",
    "stuck": "The bot has made no progress for a long time. Restart it.",
    "failing": "The bot keeps failing. See its log.",
    "refused": "The bot has stopped, and only its console is running.",
    "absent": "No bot is running on this machine for this store. Start `modgate run`, "
    "or check --config.",
}


@click.command()
@json_option
@with_settings
def health(settings: "Settings", as_json: bool) -> None:
    """Exit with 0 if the bot on this machine is running or standing by.

    \b
    Example:
      modgate health --config config.toml
    """
    from bot.service.heartbeat import live_beats

    beats = live_beats(settings, time.time())
    worst = min(beats, key=lambda beat: (beat.is_healthy, beat.state), default=None)
    state, problems = (worst.state.value, worst.problems) if worst else ("absent", [])
    is_healthy = worst is not None and worst.is_healthy
    line = " ".join([_MEANINGS[state], *problems])
    if as_json:
        print_json({"healthy": is_healthy, "state": state, "problems": problems})
    if not is_healthy:
        raise ModgateError(line)
    if not as_json:
        say(line)
