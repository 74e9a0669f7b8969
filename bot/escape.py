"""Keep other people's text as text, wherever it is shown."""

import re

# Control characters but for tab and newline, and the marks that reorder or hide text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]()<>#|~^!&]|^[-+=])")
_LIST_NUMBER = re.compile(r"^(\d+)\.(?= |$)")
# Reddit links u/name, r/name and bare addresses even when the punctuation is escaped.
_AUTOLINK = re.compile(r"((?<![a-z0-9])[ur](?=/)|www(?=\.)|\w(?=://|@\w))", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def for_terminal(text: str) -> str:
    """Without escape sequences or other control characters."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    """On one line, cut with an ellipsis to at most `limit` characters."""
    line = for_terminal(" ".join(text.split()))
    if limit is not None and len(line) > limit:
        return line[: limit - 1].rstrip() + "…"
    return line


def for_markdown(text: str, limit: int | None = None) -> str:
    """One line of Reddit Markdown that makes no link, mention, heading or table cell."""
    unlinked = _AUTOLINK.sub(rf"\1{_WORD_JOINER}", one_line(text, limit))
    return _LIST_NUMBER.sub(r"\1\\.", _MARKDOWN_SYNTAX.sub(r"\\\1", unlinked))


def for_spreadsheet(text: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "'")) else text
