"""Rows of figures as plain text."""

from collections.abc import Iterable, Iterator, Sequence

from bot.escape import one_line

_WIDEST_CELL = 44


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """The first column is set to the left, and the rest to the right."""
    cells = [[one_line(str(cell), _WIDEST_CELL) for cell in row] for row in (heading, *rows)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for label, *figures in cells:
        yield "  ".join(["", label.ljust(first), *map(str.rjust, figures, widths)]).rstrip()


def decimal(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"
