"""The limits on a log, and how its faults are told."""

from bot.errors import ModgateError
from bot.escape import one_line

MAX_FILE_BYTES = 256 * 2**20
MAX_ROWS = 500_000
MAX_FIELD_CHARS = 131_072  # the csv module's own limit; Reddit's longest post has 40,000
MAX_ROW_CHARS = 1_000_000  # in CSV
MAX_JSON_DEPTH = 20
MAX_JSON_VALUES = 10_000_000  # in one document, which is parsed whole


class LogError(ModgateError):
    """A fault in a log. `read_log` puts the file's name in front."""


def quoted(value: str) -> str:
    """Short, since a value in the wrong column may be a whole comment."""
    return f'"{one_line(value, 40)}"'
