"""Plots of shares from 0 to 1, as inline SVG. Colours come from classes: see PLOT_CSS."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from bot.escape import one_line

# Without this a plot is still legible, in the colour of the text around it.
PLOT_CSS = """
.plot { display: block; width: 100%; max-width: 34rem; height: auto; }
.plot .series-0 { color: light-dark(#1d63b8, #79b3f7); }
.plot .series-1 { color: light-dark(#b3540a, #f2a65e); }
.plot .series-2 { color: light-dark(#1b7a55, #6fd0a6); }
.plot .series-3 { color: light-dark(#8146b5, #c9a0f0); }
"""

_WIDTH, _LEFT, _RIGHT, _TOP = 400, 40, 384, 12
_PLOT_HEIGHT, _BAR_ROW, _KEY_ROW = 160, 40, 18
_DASHED = Markup('stroke-dasharray="5 4"')


@dataclass(frozen=True)
class Line:
    label: str
    values: Sequence[float | None]  # one for each label of the time axis; None leaves a gap
    threshold: float | None = None


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    low: float | None = None
    high: float | None = None
    note: str = ""  # shown in place of the percentage


def line_plot(title: str, labels: Sequence[str], lines: Sequence[Line]) -> Markup:
    """Lines over time, each with its threshold dashed."""
    step = (_RIGHT - _LEFT) / max(len(labels), 1)
    xs = [_LEFT + step * (place + 0.5) for place in range(len(labels))]
    every = max(1, -(-len(labels) // 6))
    base = _TOP + _PLOT_HEIGHT + 16
    parts = _grid()
    parts += [
        _text(xs[at], base, labels[at], "middle") for at in range(len(labels) - 1, -1, -every)
    ]
    for number, line in enumerate(lines):
        points = [
            None if value is None else (x, _y(value), f"{label}: {value:.0%}")
            for x, label, value in zip(xs, labels, line.values, strict=True)
        ]
        marks = []
        for _, run in groupby(points, key=bool):
            marks += _joined([point for point in run if point])
        key = line.label
        if line.threshold is not None:
            marks.append(_rule(_LEFT, _y(line.threshold), _RIGHT, _y(line.threshold), _DASHED))
            key += f" (dashed: the limit, {line.threshold:.0%})"
        marks.append(_text(_LEFT, base + _KEY_ROW * (number + 1), f"● {key}"))
        parts.append(_series(number, marks))
    return _svg(title, base + _KEY_ROW * len(lines) + 6, parts)


def bar_plot(title: str, bars: Sequence[Bar], threshold: float | None = None) -> Markup:
    """A labelled bar a row, with its interval as a whisker and the threshold dashed."""

    def x(value: float) -> float:
        return 1 + value * (_WIDTH - 2)

    parts = []
    for place, bar in enumerate(bars):
        top = place * _BAR_ROW + 19
        note = bar.note or f"{bar.value:.0%}"
        parts += [
            _text(0, top - 5, one_line(bar.label, 58 - len(note))),
            _text(_WIDTH, top - 5, note, "end"),
            _box(top, x(1), 0.1),
            _series(0, [_box(top, x(bar.value), 0.75)]),
        ]
        if bar.low is not None and bar.high is not None:
            parts.append(_rule(x(bar.low), top + 6, x(bar.high), top + 6))
            parts += [_rule(x(end), top + 2, x(end), top + 10) for end in (bar.low, bar.high)]
        if threshold is not None:
            parts.append(
                _series(1, [_rule(x(threshold), top - 2, x(threshold), top + 15, _DASHED)])
            )
    height = len(bars) * _BAR_ROW
    if threshold is not None:
        parts.append(_series(1, [_text(0, height + 10, f"Dashed: the limit, {threshold:.0%}")]))
        height += _KEY_ROW
    return _svg(title, height, parts)


def reliability_plot(
    title: str,
    curves: dict[str, Sequence[tuple[float, float]]],
    x_label: str = "Predicted",
    y_label: str = "Observed",
) -> Markup:
    """Named curves of (predicted, observed) shares. On the dashed diagonal the two agree."""

    def x(value: float) -> float:
        return _LEFT + value * (_RIGHT - _LEFT)

    base = _TOP + _PLOT_HEIGHT + 16
    parts = [*_grid(), _rule(x(0), _y(0), x(1), _y(1), _DASHED)]
    parts += [_text(x(tick / 4), base, f"{tick / 4:.0%}", "middle") for tick in range(5)]
    parts.append(_text(x(0.5), base + _KEY_ROW, f"Across: {x_label}. Up: {y_label}.", "middle"))
    for number, (label, curve) in enumerate(curves.items()):
        marks = _joined([(x(a), _y(b), f"{x_label} {a:.0%}, {y_label} {b:.0%}") for a, b in curve])
        key = _text(_LEFT, base + _KEY_ROW * (number + 2), f"● {label}")
        parts.append(_series(number, [*marks, key]))
    return _svg(title, base + _KEY_ROW * (len(curves) + 1) + 6, parts)


def _y(value: float) -> float:
    return _TOP + (1 - value) * _PLOT_HEIGHT


def _grid() -> list[Markup]:
    faint = Markup('opacity="0.15"')
    ticks = [tick / 4 for tick in range(5)]
    return [_rule(_LEFT, _y(tick), _RIGHT, _y(tick), faint) for tick in ticks] + [
        _text(_LEFT - 6, _y(tick) + 4, f"{tick:.0%}", "end") for tick in ticks
    ]


def _joined(points: Sequence[tuple[float, float, str]]) -> list[Markup]:
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in points)
    line = Markup('<polyline points="{}" fill="none" stroke="currentColor" stroke-width="2"/>')
    dot = Markup('<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}</title></circle>')
    return [line.format(path), *(dot.format(*point) for point in points)] if points else []


def _rule(x1: float, y1: float, x2: float, y2: float, extra: str = "") -> Markup:
    line = Markup(
        '<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" stroke="currentColor" {}/>'
    )
    return line.format(x1, y1, x2, y2, extra)


def _box(top: float, width: float, opacity: float) -> Markup:
    box = Markup('<rect y="{}" width="{:.1f}" height="12" rx="2" opacity="{}"/>')
    return box.format(top, width, opacity)


def _text(x: float, y: float, words: str, anchor: str = "start") -> Markup:
    text = Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>')
    return text.format(x, y, anchor, one_line(words))


def _series(number: int, marks: Iterable[Markup]) -> Markup:
    group = Markup('<g class="series-{}" fill="currentColor">{}</g>')
    return group.format(number % 4, Markup().join(marks))


def _svg(title: str, height: float, parts: Iterable[Markup]) -> Markup:
    return Markup(
        '<svg xmlns="http://www.w3.org/2000/svg" class="plot" role="img" viewBox="0 0 {} {}" '
        'font-size="12" fill="currentColor"><title>{}</title>{}</svg>'
    ).format(_WIDTH, height, one_line(title), Markup().join(parts))
