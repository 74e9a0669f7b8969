"""A report as Reddit Markdown. It has no tables, for phones, and never quotes a user."""

from urllib.parse import quote

from bot.escape import for_markdown
from bot.reports.build import Report
from bot.reports.outline import Point
from bot.reports.scope import Example
from bot.reports.wording import period_of, sections_of, title_of
from bot.views.markdown import markdown_entry, plain_markdown


def to_markdown(report: Report) -> str:
    """Every line is far shorter than a message, so splitting at line ends keeps links whole."""
    title = title_of(report).replace("_", r"\_")
    parts = [f"# {title}", period_of(report)]
    for section in sections_of(report):
        parts.append(f"## {section.title}")
        parts += [
            plain_markdown(block) if isinstance(block, str) else "\n".join(map(_point, block))
            for block in section.blocks
        ]
    return "\n\n".join(parts) + "\n"


def _point(point: Point) -> str:
    examples = f" See {', '.join(map(_example, point.examples))}." if point.examples else ""
    return markdown_entry(point.lead, point.text, point.details, examples)


def _example(example: Example) -> str:
    label = for_markdown(example.label)
    return f"[{label}]({quote(example.link, safe=':/%[]')})" if example.link else label
