"""The console's plain words for what the store keeps as codes."""

from datetime import datetime, timedelta, tzinfo

from bot.audit.words import LEVEL_WORDS as LEVELS
from bot.views.terminal import DONE, WHOSE

__all__ = ["DONE", "LEVELS", "WHOSE"]

COVERS = {"all": "posts and comments", "post": "posts only", "comment": "comments only"}
MODES = {
    "silent": "It watches and writes nothing at all.",
    "shadow": "It leaves notes for moderators, and takes no action.",
    "enforce": "It acts where it has earned the right to.",
    "replay": "This is a replayed log, not a live community.",
}
STAGES = {
    "pricing": "being priced",
    "priced": "waiting for a yes",
    "running": "running",
    "done": "done",
    "failed": "did not finish",
}
# Shown after a redirect. The address carries only the key, so no link can put words in our mouth.
NOTICES = {
    "paused": "Paused. The bot takes no automatic action until someone resumes it.",
    "resumed": "Resumed.",
    "undo": "Undo requested. The running bot carries it out on its next round.",
}
_EVENTS = {
    "caller_acted": "Carried out by a caller of the API",
    "caller_decided": "Moderator's decision sent to the API",
    "caller_proposed": "Action proposed through the API",
    "caller_submitted": "Sent to the API",
    "console_invited": "Invited to the console",
    "console_revoked": "Console access ended",
    "console_signed_in": "Signed in to the console",
    "needs_review": "Needs a look",
    "reviewed": "Reviewed in the console",
}


def event(kind: str) -> str:
    return _EVENTS.get(kind) or kind.replace("_", " ").capitalize()


def percent(value: float | None) -> str:
    return "–" if value is None else f"{value:.1%}".replace(".0%", "%")


def moment(time: datetime, zone: tzinfo) -> str:
    local = time.astimezone(zone)
    return f"{local.day} {local:%b %Y, %H:%M %Z}"


def ago(time: datetime, now: datetime, zone: tzinfo) -> str:
    age = now - time
    if abs(age) < timedelta(minutes=1):
        return "just now"
    if timedelta() < age < timedelta(hours=1):
        return f"{age.seconds // 60} min ago"
    if timedelta() < age < timedelta(days=1):
        return f"{age.seconds // 3600} h ago"
    return moment(time, zone).partition(",")[0]
