"""The console's plain words for what the store keeps as codes."""

from bot.audit.words import LEVEL_WORDS as LEVELS

__all__ = ["LEVELS"]

DONE = {"remove": "removed", "approve": "approved"}
MODES = {
    "silent": "It watches and writes nothing at all.",
    "shadow": "It leaves notes for moderators, and takes no action.",
    "enforce": "It acts where it has earned the right to.",
    "replay": "This is a replayed log, not a live community.",
}
# Shown after a redirect. The address carries only the key, so no link can put words in our mouth.
NOTICES = {
    "paused": "Paused. The bot takes no automatic action until someone resumes it.",
    "resumed": "Resumed.",
    "undo": "Undo requested. The running bot carries it out on its next round.",
}
_EVENTS = {
    "console_invited": "Invited to the console",
    "console_revoked": "Console access ended",
    "console_signed_in": "Signed in to the console",
    "gate_opened": "Gate opened",
    "gate_shut": "Gate shut",
}


def event(kind: str) -> str:
    return _EVENTS.get(kind) or kind.replace("_", " ").capitalize()


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}".replace(".0%", "%")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
