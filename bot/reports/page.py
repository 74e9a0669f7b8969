"""A report as one HTML page that loads nothing else."""

from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from bot.reports.build import Report
from bot.reports.findings import RULES_SHOWN
from bot.reports.plots import PLOT_CSS, Bar, Line, bar_plot, line_plot
from bot.reports.wording import period_of, sections_of, title_of
from bot.views.figures import Rate

# A share of fewer cases would draw a swing that means nothing.
_MIN_PLOTTED = 10


def to_html(report: Report) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("page.html").render(
        title=title_of(report),
        period=period_of(report),
        sections=sections_of(report, every_cohort=True),
        plots=plots_of(report),
        plot_css=Markup(PLOT_CSS),
    )


def plots_of(report: Report) -> dict[str, tuple[str, Markup]]:
    """A caption and a plot, by the key of the section that they belong to."""
    plots = {
        key: (caption, bar_plot(caption, bars)) for key, caption, bars in _bars(report) if bars
    }
    enough = [each.figures if each.figures.total >= _MIN_PLOTTED else None for each in report.trend]
    if sum(figures is not None for figures in enough) > 1:
        caption = "Over time, each point ending on its date" if report.since else "Through the log"
        min_di, max_ai = report.limits.audit_goals
        lines = [
            Line("Defensible", [each.di if each else None for each in enough], min_di),
            Line("Ambiguous", [each.ai if each else None for each in enough], max_ai),
        ]
        lines = lines[1:] if report.estimate else lines
        labels = [each.label for each in report.trend]
        plots["figures"] = caption, line_plot(caption, labels, lines)
    return plots


def _bars(report: Report) -> Iterator[tuple[str, str, list[Bar]]]:
    ranked = [rule for rule in report.rules if rule.ranked][:RULES_SHOWN]
    ambiguous = report.figures.ambiguous.count
    yield (
        "rules",
        "Each rule's share of the cases that could go either way, with its likely range",
        [_bar(rule.title, Rate(rule.ambiguous.count, ambiguous)) for rule in ranked],
    )
    yield (
        "automod",
        f"{'Overruled' if report.estimate else 'Unsupported'} removals, with the likely range",
        [
            _bar(rule.reason or "No reason shown", rule.unsupported or rule.approved)
            for rule in report.automod.rules
        ],
    )
    figures = report.figures
    if figures.f1 is not None and figures.di is not None:
        bars = [
            Bar("Agreement on removals, F1", figures.f1),
            Bar("Defensible", figures.di, *figures.defensible.interval),
        ]
        yield "disagreements", "Agreeing with moderators, and being defensible", bars


def _bar(label: str, rate: Rate) -> Bar:
    return Bar(label, rate.value or 0, *rate.interval, note=f"{rate.count:,} of {rate.total:,}")
