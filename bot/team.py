"""Whose decisions count as the team's view."""

import re
from collections.abc import Collection

# Reddit's own accounts, and moderation apps whose names do not say that they are bots.
_NOT_THE_TEAM = frozenset(
    {
        "",
        "[ redacted ]",
        "[redacted]",
        "a",
        "anti-evil operations",
        "automoderator",
        "bot-bouncer",
        "botdefense",
        "comment-nuke",
        "evasion-guard",
        "flair_helper",
        "flairassistant",
        "floodassistant",
        "hive-protect",
        "magic_eye_bot",
        "modcodeofconduct",
        "reddit",
        "reddit legal",
        "safestbot",
        "spam-buster",
        "trust & safety",
    }
)
# "RepostSleuthBot" and "mod-bot2", but not "Talbot".
_BOT_NAME = re.compile(r"(Bot|BOT|[-_]bot|(?i:modbot))[-_]?\d*$")


def is_human_moderator(name: str, bots: Collection[str] = ()) -> bool:
    """False for admins, Reddit's filters, known bots, and the accounts named in `bots`."""
    lowered = name.strip().casefold()
    return not (
        lowered in _NOT_THE_TEAM
        or _BOT_NAME.search(name)
        or any(lowered == bot.casefold() for bot in bots)
    )
