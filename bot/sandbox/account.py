"""The bot's account: its credentials, and what it has written."""

from collections import defaultdict
from dataclasses import dataclass, field

from bot.sandbox.records import Note, Write

# Published constants, not secrets: they open nothing but a practice Reddit.
CLIENT_ID = "practice-client"
CLIENT_SECRET = "practice-secret"
PASSWORD = "practice-password"
REFRESH_TOKEN = "practice-refresh-token"

Scopes = frozenset[str]
ALL_SCOPES: Scopes = frozenset(
    {"edit", "history", "identity", "modcontributors", "modlog", "modmail", "modnote", "modposts"}
    | {"modwiki", "mysubreddits", "read", "report", "structuredstyles", "submit", "wikiread"}
)


@dataclass
class Account:
    revoked: bool = False
    revoked_scopes: set[str] = field(default_factory=set)
    access_tokens: dict[str, Scopes] = field(default_factory=dict)
    refresh_tokens: dict[str, Scopes] = field(default_factory=lambda: {REFRESH_TOKEN: ALL_SCOPES})
    # A code's scopes, its redirect address, and whether it earns a refresh token.
    codes: dict[str, tuple[Scopes, str, bool]] = field(default_factory=dict)
    writes: list[Write] = field(default_factory=list)
    # By community and user, both in lower case; oldest first.
    notes: dict[tuple[str, str], list[Note]] = field(default_factory=lambda: defaultdict(list))
