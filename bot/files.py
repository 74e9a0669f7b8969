"""Reading a user's rules file, and writing results without losing what was there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from bot.errors import ModgateError
from rules import Source
from rules.sources import MAX_CHARACTERS


def read_rules(path: Path) -> Source:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return Source.from_text(path.name, file.read(MAX_CHARACTERS + 1))
    except OSError as error:
        raise ModgateError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise ModgateError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file that appears whole or not at all, readable by its owner alone."""
    in_place = path.exists() and not path.is_file()  # such as /dev/stdout
    draft = path if in_place else path.with_name(f".{path.name}.partial")
    try:
        descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    except OSError as error:
        raise ModgateError(f"Cannot write {path}: {error.strerror}. Check the path.") from None
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
            yield file
        if not in_place:
            draft.replace(path)
    except OSError as error:
        raise ModgateError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not in_place:
            draft.unlink(missing_ok=True)
