"""The OAuth scopes that the bot asks for, and what it does with each."""

SCOPES = {
    "identity": "learn its own name",
    "read": "read the queue and the rules",
    "modlog": "read the mod log",
    "structuredstyles": "read sidebar widgets",
    "wikiread": "read wiki pages",
    "modwiki": "tell public wiki pages from private ones",
    "report": "leave a trace as a report",
    "modnote": "leave a trace as a mod note",
    "modmail": "send reports and take commands by modmail",
    "modposts": "remove and approve",
    "modcontributors": "read the team's removal reasons",
    "submit": "leave a trace as a comment",
    "edit": "delete its own comments",
    "history": "find its own comments after an unclear reply",
}
