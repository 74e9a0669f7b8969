"""Open a log, tell its format, and read its records."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

from bot.logfile.csv_records import csv_records
from bot.logfile.fields import Columns, Record
from bot.logfile.json_records import json_records
from bot.logfile.problems import MAX_FILE_BYTES, MAX_ROW_CHARS, MAX_ROWS, LogError

_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*[\[{\]])')
_SAVE_AS_UTF8 = 'Save it again as UTF-8 (in a spreadsheet, "CSV UTF-8").'


def read_records(path: Path, columns: Columns) -> Iterator[Record | None]:
    """Each row of the file; None for one that is not an entry, such as a total."""
    try:
        if path.is_dir():
            raise LogError("this is a folder. Name one log file inside it.")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise LogError(f"the file is over the limit of {MAX_FILE_BYTES >> 20} MB. Split it.")
        with path.open("rb") as raw:
            start = raw.peek()
            _refuse_binary(start)
            is_json = path.suffix.lower() in (".json", ".jsonl") or _JSON_START.match(start)
            with io.TextIOWrapper(raw, encoding="utf-8-sig") as file:
                records = (
                    json_records(_json_pieces(file), columns)
                    if is_json
                    else csv_records(iter(partial(file.readline, MAX_ROW_CHARS + 1), ""), columns)
                )
                for count, record in enumerate(records):
                    if count == MAX_ROWS:
                        raise LogError(f"the log is over the limit of {MAX_ROWS:,} rows. Split it.")
                    yield record
    except OSError as error:
        raise LogError(f"cannot read it ({error.strerror}). Check the path.") from None
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        raise LogError(f"this is not UTF-8 text (byte 0x{byte:02X}). {_SAVE_AS_UTF8}") from None


def _refuse_binary(start: bytes) -> None:
    if not start.removeprefix(b"\xef\xbb\xbf").strip():
        raise LogError("the file is empty. Export the log again.")
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LogError(
            'this is a spreadsheet or a zip archive. Save the sheet as "CSV UTF-8", or unpack it.'
        )
    if b"\0" in start[:16]:
        raise LogError(f"this is a binary, compressed or UTF-16 file, not UTF-8. {_SAVE_AS_UTF8}")


def _json_pieces(file: TextIO) -> Iterator[tuple[int, str]]:
    """JSON Lines a line at a time, to save memory; any other JSON whole."""
    first = file.readline()
    if first.startswith("{") and first.rstrip().endswith("}"):
        return enumerate(chain([first], file), 1)
    return iter([(1, first + file.read())])
