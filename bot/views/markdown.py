"""The bot's own sentences as Reddit Markdown. They may hold a title, so they are escaped."""

from collections.abc import Sequence

from bot.escape import for_markdown


def plain_markdown(words: str) -> str:
    # With square brackets escaped, round ones make no link, and a terminal shows them better bare.
    return for_markdown(words).replace(r"\(", "(").replace(r"\)", ")")


def markdown_entry(lead: str, text: str, details: Sequence[str], ending: str = "") -> str:
    """One item of a list, with a bold lead. `ending` is Markdown already."""
    line = f"- **{plain_markdown(lead)}** {plain_markdown(text)}".rstrip() + ending
    return "\n".join([line, *(f"    - {plain_markdown(detail)}" for detail in details)])
