"""A report as Reddit Markdown. It has no tables, for phones, and never quotes a user."""

from urllib.parse import quote

from bot.escape import for_markdown
from bot.reports.build import Report
from bot.reports.outline import Point
from bot.reports.scope import Example
from bot.reports.wording import period_of, sections_of, title_of


def to_markdown(report: Report) -> str:
    """Every line is far shorter than a message, so splitting at line ends keeps links whole."""
    title = title_of(report).replace("_", r"\_")
    parts = [f"# {title}", period_of(report)]
    for section in sections_of(report):
        parts.append(f"## {section.title}")
        parts += [
            _text(block) if isinstance(block, str) else "\n".join(map(_point, block))
            for block in section.blocks
        ]
    return "\n\n".join(parts) + "\n"


def _text(words: str) -> str:
    # With square brackets escaped, round ones make no link, and a terminal shows them better bare.
    return for_markdown(words).replace(r"\(", "(").replace(r"\)", ")")


def _point(point: Point) -> str:
    line = f"- **{_text(point.lead)}** {_text(point.text)}".rstrip()
    if point.examples:
        line += f" See {', '.join(map(_example, point.examples))}."
    return "\n".join([line, *(f"    - {_text(detail)}" for detail in point.details)])


def _example(example: Example) -> str:
    label = for_markdown(example.label)
    return f"[{label}]({quote(example.link, safe=':/%[]')})" if example.link else label
