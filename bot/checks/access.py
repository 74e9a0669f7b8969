"""The scopes and moderator permissions that a community's settings call for."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from bot.reddit.scopes import SCOPES
from bot.settings import CommunitySettings

if TYPE_CHECKING:
    from bot.reddit.client import Reddit

# Reddit's name for each permission: what its settings page calls it, and what the bot does with it.
PERMISSIONS = {
    "posts": ("Manage Posts & Comments", "see the queue"),
    "mail": ("Manage Mod Mail", "send reports and take commands by modmail"),
    "access": ("Manage Users", "leave a trace as a mod note"),
}


def needed_permissions(community: CommunitySettings) -> list[str]:
    if community.mode == "silent":
        return ["posts"]
    return ["posts", "mail", "access"]  # every kind of trace can fall back to a note


def needed_scopes(community: CommunitySettings) -> set[str]:
    scopes = {"identity", "read", "modlog", "structuredstyles", "wikiread"}
    if community.mode == "silent":
        return scopes
    scopes |= {"modmail"} | {
        "report": {"report", "modnote"},
        "note": {"modnote"},
        "comment": {"submit", "modposts", "edit", "history", "report", "modnote"},
    }[community.trace]
    if community.mode == "enforce":
        scopes |= {"modposts", "modcontributors"}
        if community.removal_notice == "comment":
            scopes |= {"edit", "history"}
    return scopes


def missing_access(
    reddit: "Reddit", community: CommunitySettings, moderators: Mapping[str, frozenset[str]]
) -> list[str]:
    """One line for each thing that the account lacks, given that community's `moderators`.

    A merged queue leaves out a community without any error, so this is the only way to know.
    """
    place = f"r/{community.name}"
    lacking = needed_scopes(community) & reddit.missing_scopes()
    lines = [
        f'The login lacks the "{scope}" scope, so the bot cannot {use} in {place}. '
        "Run `modgate init` for a new refresh token."
        for scope, use in SCOPES.items()
        if scope in lacking
    ]
    if "identity" in lacking:
        return lines
    me = reddit.me()
    held = next((held for name, held in moderators.items() if name.lower() == me.lower()), None)
    if held is None:
        return [
            *lines,
            f"u/{me} is not a moderator of {place}, so the bot cannot see its queue. "
            "Invite the account, and accept the invitation while logged in as it.",
        ]
    for permission in needed_permissions(community):
        if held.isdisjoint({"all", permission}):
            label, use = PERMISSIONS[permission]
            lines.append(
                f'u/{me} lacks the "{permission}" permission in {place}, so the bot cannot {use}. '
                f"Give it {label} in the list of moderators."
            )
    return lines
