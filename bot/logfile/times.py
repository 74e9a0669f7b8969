"""Times, however a log spells them."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from bot.logfile.problems import LogError, quoted

_NUMBER = re.compile(r"(\d+|\d{1,3}(?:[,. '’\xa0\u202f]\d{3}){3,4})(?:[.,](\d+))?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_MINUTES_AND_SECONDS = re.compile(r"(?<=\d):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
# People mean two hours ahead by GMT+2; dateutil follows POSIX, and reads two behind.
_BEFORE_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-])")
_ZONE_HOURS = {
    **{"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
_SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_YEARS = range(2005, 2100)  # from Reddit's first
_LONGEST = 80
_USE_ISO = "Write times as 2024-01-31 14:30, or choose another column with --column time=NAME."


def read_times(column: Sequence[tuple[str, str]]) -> list[datetime]:
    """A column of (place, value) in UTC. A time without a zone is taken to be in UTC."""
    day_first = _is_day_first(column)
    times = []
    for place, value in column:
        try:
            times.append(_parse(value, day_first))
        except (ValueError, ArithmeticError, OSError):
            raise LogError(f"{quoted(value)} in {place} is not a full date. {_USE_ISO}") from None
    return times


def _is_day_first(column: Sequence[tuple[str, str]]) -> bool:
    """Whether 01/02/2024 is in February, as the rest of the column shows."""
    day_first = month_first = doubtful = None
    for place, value in column:
        if not (date := _DAY_AND_MONTH.search(value)):
            continue
        first, second = int(date[1]), int(date[3])
        if date[2] == "-" and len(date[4]) == 2:
            raise LogError(f"the year of {quoted(value)} in {place} is unclear. {_USE_ISO}")
        if first > 12:
            day_first = day_first or f"{quoted(value)} in {place}"
        elif second > 12:
            month_first = month_first or f"{quoted(value)} in {place}"
        elif first != second:
            doubtful = doubtful or f"{quoted(value)} in {place}"
    if day_first and month_first:
        raise LogError(f"{day_first} has the day first, but {month_first} the month. {_USE_ISO}")
    if doubtful and not (day_first or month_first):
        raise LogError(f"{doubtful} could have the day or the month first. {_USE_ISO}")
    return day_first is not None


def _parse(value: str, day_first: bool) -> datetime:
    if len(value) > _LONGEST:
        raise ValueError
    # Eight digits are 20240131.
    if (number := _NUMBER.fullmatch(value)) and len(number[1]) != 8:
        at = _from_number(float(f"{''.join(filter(str.isdigit, number[1]))}.{number[2] or 0}"))
    else:
        try:
            at = datetime.fromisoformat(value)
        except ValueError:
            at = _from_words(value, day_first)
    if at.year not in _YEARS:
        raise ValueError
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def _from_number(number: float) -> datetime:
    """A spreadsheet's day count, or Unix seconds or milliseconds: their ranges do not overlap."""
    if number < 1e5:
        return _SPREADSHEET_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    return datetime.fromtimestamp(number / 1000 if number > 1e11 else number, UTC)


def _from_words(value: str, day_first: bool) -> datetime:
    # dateutil is slow, so it is asked once for each hour of the log, not for each row.
    clock = _MINUTES_AND_SECONDS.search(value)
    if not clock:
        return _whole_hour(value, day_first)
    hour = _whole_hour(f"{value[: clock.start()]}:00:00{value[clock.end() :]}", day_first)
    return hour + timedelta(minutes=int(clock[1]), seconds=float(clock[2] or 0))


@lru_cache(maxsize=4096)
def _whole_hour(value: str, day_first: bool) -> datetime:
    return parser.parse(
        _BEFORE_OFFSET.sub(" ", value),
        default=datetime.min,  # noqa: DTZ901 - a missing year must not become this year
        dayfirst=day_first and bool(_DAY_AND_MONTH.search(value)),
        tzinfos=_zone_offset,
    )


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or not name:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
