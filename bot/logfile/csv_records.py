"""Records from a table, as people and spreadsheets save one."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bot.escape import for_spreadsheet
from bot.logfile.fields import NEEDED, Columns, Record, has_reddits_columns
from bot.logfile.problems import MAX_FIELD_CHARS, MAX_ROW_CHARS, LogError
from bot.logfile.words import DECISIONS, is_known_action, word_of

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_LINES = 30
_TOTAL_OR_COMMENT = re.compile(r"#|(grand |sub-?)?totals?\b|sum\b|count\b", re.IGNORECASE)
_FORCED_TEXT = re.compile(r'="([^"]*)"')


def csv_records(lines: Iterator[str], columns: Columns) -> Iterator[Record | None]:
    """Each row below the header; None for a note, a total or the header again."""
    top = list(islice(lines, _HEADER_WITHIN_LINES))
    header_line, separator, header = _find_header(top, columns)
    columns.require(header)
    columns.refuse_repeats(header, f"line {header_line}")
    positions = columns.locate(header)
    from_reddit = has_reddits_columns(header)
    needed_width = 1 + max(positions[field] for field in NEEDED)
    narrowest = len(header)

    for line, cells, ended in _rows(chain(top[header_line:], lines), separator, header_line + 1):
        filled = [cell for cell in cells if cell]
        if not filled:
            continue
        action = word_of(cells[positions["action"]]) if positions["action"] < len(cells) else ""
        if not is_known_action(action) and (
            len(filled) == 1
            or _TOTAL_OR_COMMENT.match(filled[0])
            or action == word_of(header[positions["action"]])
        ):
            yield None
            continue
        # Empty cells may be left off a row, but a lone short one at the very end was cut off.
        _check_width(line, cells, needed_width if ended else narrowest, len(header), separator)
        narrowest = min(narrowest, len(cells))
        _check_nothing_swallowed(line, cells, positions, separator)
        values = {
            field: _unescaped(cells[position])
            for field, position in positions.items()
            if position < len(cells)
        }
        yield Record(f"line {line}", values, from_reddit)


def _find_header(top: list[str], columns: Columns) -> tuple[int, str, list[str]]:
    """The line and separator that yield the most needed columns, or else the most columns."""
    best, best_score = (1, ",", [""]), (0, 0)
    for number, line in enumerate(top, 1):
        for separator in _SEPARATORS:
            reader = csv.reader(
                [line[:MAX_FIELD_CHARS]], delimiter=separator, skipinitialspace=True
            )
            cells = next(reader, [])
            found = sum(field in NEEDED for field in columns.locate(cells))
            if found == len(NEEDED):
                return number, separator, cells
            score = (found, len(cells) if found or number == 1 else 0)
            if score > best_score:
                best, best_score = (number, separator, cells), score
    return best


def _rows(
    lines: Iterable[str], separator: str, first: int
) -> Iterator[tuple[int, list[str], bool]]:
    """Each row's first line, its stripped cells, and whether a line break ends it."""
    start, size, ended = first, 0, True

    def bounded() -> Iterator[str]:
        nonlocal size, ended
        for line in lines:
            size, ended = size + len(line), line.endswith("\n")
            if size > MAX_ROW_CHARS:
                raise LogError(
                    f"the row on line {start} is over the limit of {MAX_ROW_CHARS:,} characters. "
                    "Put each row on a line of its own."
                )
            yield line.replace("\0", "")

    reader = csv.reader(bounded(), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start, [cell.strip() for cell in cells], ended
            start, size = first + reader.line_num, 0
    except csv.Error as error:
        raise LogError(f"the row on line {start} {_explained(error)}") from None


def _explained(error: csv.Error) -> str:
    if "field limit" in str(error):
        return (
            f"has a value over the limit of {MAX_FIELD_CHARS:,} characters. "
            "Close its quote if that is missing, or shorten it."
        )
    if "end of data" in str(error):
        return "opens a quote that never closes. Close it, or export again if the file was cut off."
    return (
        "has an unbalanced quote, or something after a closing quote. "
        'Put the whole value in quotes, and write each quote inside it as "".'
    )


def _check_width(line: int, cells: list[str], least: int, most: int, separator: str) -> None:
    if len(cells) < least:
        raise LogError(
            f"line {line} has only {len(cells)} of the header's {most} columns. Export again if "
            "the file was cut off, or put quotes around text that has line breaks."
        )
    if any(cells[most:]):
        raise LogError(
            f"line {line} has {len(cells)} columns, but the header has {most}. "
            f"Put quotes around text that contains {separator!r}."
        )


def _check_nothing_swallowed(
    line: int, cells: list[str], positions: dict[str, int], separator: str
) -> None:
    """A stray quote that another happens to close is valid CSV, with whole rows in one cell."""
    text_at, action_at = positions["text"], positions["action"]
    first, newline, rest = cells[text_at].partition("\n")
    if not newline or rest.rpartition("\n")[2].count(separator) < text_at:
        return
    if action_at > text_at:
        pieces, at = first.split(separator)[1:], action_at - len(cells)
    else:
        pieces, at = rest.rpartition("\n")[2].split(separator), action_at
    # Prose has a space after its commas; a row has none.
    if -len(pieces) <= at < len(pieces) and pieces[at].casefold() in DECISIONS:
        raise LogError(
            f"the text on line {line} has an unbalanced quote, and runs on into the rows below. "
            'Put the whole text in quotes, and write each quote inside it as "".'
        )


def _unescaped(cell: str) -> str:
    """Without the marks that make a spreadsheet treat a cell as text."""
    if cell.startswith("'") and for_spreadsheet(cell[1:]) == cell:
        return cell[1:].strip()
    if cell.startswith("=") and (forced := _FORCED_TEXT.fullmatch(cell)):
        return forced[1]
    return cell
