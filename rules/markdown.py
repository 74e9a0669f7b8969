"""Read Reddit's Markdown."""

from rules.sources import Source


def plain_text(markdown: str, source: Source) -> str:
    return markdown.strip()
