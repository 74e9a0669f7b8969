"""A part of the benchmark: its runs, and the table that they fill."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill

_VERDICTS = {True: "met", False: "MISSED", None: "-"}


@dataclass(frozen=True)
class Result:
    cells: dict[str, str]  # by column
    met: bool | None  # None where there is no target


@dataclass(frozen=True)
class Part:
    title: str
    method: str
    runs: list[Callable[[], Result]]  # each is sent to another process


def share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else "-"


def table(part: Part, results: Sequence[Result]) -> str:
    rows = [[*results[0].cells, "Verdict"]]
    rows += [[*result.cells.values(), _VERDICTS[result.met]] for result in results]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([part.title, "", *lines, "", fill(part.method, 100), ""])
