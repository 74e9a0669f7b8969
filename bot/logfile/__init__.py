"""Read an exported moderation log, as CSV, JSON or JSON Lines, into one row for each item."""

from bot.logfile.decisions import Log, Row, read_log
from bot.logfile.fields import FIELDS

__all__ = ["FIELDS", "Log", "Row", "read_log"]
