"""A report's words, before they are set as Markdown or as a page. All of it is plain text."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.escape import one_line
from bot.reports.scope import Example
from bot.views.figures import Rate

_LONGEST_TITLE = 100


@dataclass(frozen=True)
class Point:
    lead: str  # set in bold
    text: str = ""
    examples: Sequence[Example] = ()
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[str | list[Point]]  # paragraphs and lists


def quoted(title: str) -> str:
    return f"“{one_line(title, _LONGEST_TITLE)}”"


def whole_percent(value: float | None) -> str:
    """Never rounded to all or to none."""
    if value is None:
        return "n/a"
    if 0 < value < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < value < 1 else f"{value:.0%}"


def likely(rate: Rate) -> str:
    low, high = rate.interval
    return f"likely {min(low, 0.99) * 100:.0f}–{max(high, 0.01):.0%}"
