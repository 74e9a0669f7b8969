"""Records from JSON or JSON Lines, in or out of Reddit's wrappers."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from bot.logfile.fields import Columns, Record, has_reddits_columns
from bot.logfile.problems import (
    MAX_FIELD_CHARS,
    MAX_JSON_DEPTH,
    MAX_JSON_VALUES,
    LogError,
    quoted,
)

# Numbers stay as written, so that JSON and CSV are read alike and a long id keeps its digits.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)
_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"the JSON is nested over {MAX_JSON_DEPTH} levels deep. Save a plain list of entries."


def json_records(pieces: Iterable[tuple[int, str]], columns: Columns) -> Iterator[Record]:
    """Each entry of some pieces of JSON, which come with the line that they start on."""
    seen: dict[str, None] = {}

    @lru_cache(maxsize=256)
    def layout(keys: tuple[str, ...]) -> tuple[dict[str, str], bool]:
        seen.update(dict.fromkeys(keys))
        columns.refuse_repeats(keys, "an entry")
        names = {field: keys[position] for field, position in columns.locate(keys).items()}
        return names, has_reddits_columns(keys)

    def is_entry(value: dict[str, Any]) -> bool:
        return "action" in layout(tuple(value))[0]

    count = 0
    for line, piece in pieces:
        for document in _documents(piece, line):
            for entry in _entries(document, is_entry):
                count += 1
                place = f"line {line}" if entry is document and line > 1 else f"entry {count}"
                if not isinstance(entry, dict):
                    raise LogError(f"{place} is not an object. Give each an id, text and action.")
                names, from_reddit = layout(tuple(entry))
                yield Record(place, _values(entry, names, place), from_reddit)
    if count:
        columns.require(list(seen))


def _documents(text: str, line: int) -> Iterator[object]:
    if len(text) > MAX_JSON_VALUES and sum(map(text.count, ",[{")) > MAX_JSON_VALUES:
        raise LogError(
            f"the JSON is over the limit of {MAX_JSON_VALUES:,} values. Save it as JSON Lines."
        )
    end = 0
    while start := _NOT_SPACE.search(text, end):
        try:
            document, end = _DECODER.raw_decode(text, start.start())
        except RecursionError:
            raise LogError(_TOO_DEEP) from None
        except json.JSONDecodeError as error:
            if error.msg.startswith("Unterminated") or not _NOT_SPACE.search(text, error.pos):
                last = line + text.rstrip().count("\n")
                raise LogError(f"the JSON is cut off on line {last}. Export it again.") from None
            raise LogError(
                f"line {line + error.lineno - 1}, column {error.colno} is not valid JSON "
                f"({error.msg.removesuffix(' at')}). Correct it, or export again."
            ) from None
        yield document


def _entries(
    value: object, is_entry: Callable[[dict[str, Any]], bool], depth: int = 0
) -> Iterator[object]:
    if depth > MAX_JSON_DEPTH:
        raise LogError(_TOO_DEEP)
    if isinstance(value, dict) and not is_entry(value):
        value = _wrapped(value)
    if isinstance(value, list):
        for child in value:
            yield from _entries(child, is_entry, depth + 1)
    elif value is not None:
        yield value


def _wrapped(value: dict[str, Any]) -> object:
    """What a Listing, a kind/data pair or {"entries": [...]} holds; otherwise the object itself."""
    for key in ("data", "children"):
        if isinstance(value.get(key), dict | list):
            return [value[key]]
    lists = [v for v in value.values() if v and isinstance(v, list) and isinstance(v[0], dict)]
    return lists[0] if len(lists) == 1 else value


def _values(entry: dict[str, Any], names: dict[str, str], place: str) -> dict[str, str]:
    values = {}
    for field, name in names.items():
        value = "" if entry[name] is None else entry[name]
        if not isinstance(value, str):
            raise LogError(f"{quoted(name)} in {place} is not text or a number. Write it as text.")
        if len(value) > MAX_FIELD_CHARS:
            raise LogError(
                f"{quoted(name)} in {place} is over the limit of {MAX_FIELD_CHARS:,} characters. "
                "Shorten it."
            )
        if not value.isascii():
            value = _HALF_A_CHARACTER.sub("\ufffd", value)
        values[field] = value.replace("\r\n", "\n").replace("\0", "").strip()
    return values
