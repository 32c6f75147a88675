"""FHIR's dates and times: reading and writing them in the clinic's time zone, and the ranges that they stand for."""

import re
from calendar import monthrange
from datetime import date, datetime, time, timedelta, timezone
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

_ZONE = ZoneInfo("America/New_York")
_DAY = 86_400
_DATE_TIME = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d{1,9})?)?(Z|[+ -](?:0\d|1[0-4]):?[0-5]\d)?)?)?)?",
    re.ASCII,
)


def offset_at(local: datetime) -> int:
    """Return the clinic's offset from UTC, in minutes, at a local time.

    The hour that a change of the clocks skips or repeats counts as daylight saving time.
    """
    offsets = (_ZONE.utcoffset(local.replace(fold=fold)) or timedelta() for fold in (0, 1))
    return round(max(offsets).total_seconds() / 60)


def instant(local: datetime) -> str:
    """Format a time at the clinic with its offset, as `2026-09-15T08:30:00-04:00`."""
    return local.replace(tzinfo=timezone(timedelta(minutes=offset_at(local)))).isoformat(timespec="seconds")


def day_or_instant(day: date, time_of_day: str) -> str:
    """Format a day alone, or as an instant if it has a time of day."""
    return instant(datetime.combine(day, time.fromisoformat(time_of_day))) if time_of_day else day.isoformat()


class ParsedTime(NamedTuple):
    """A date or a time, as it was written."""

    written: datetime
    offset: int | None
    """The offset from UTC that was written, in minutes. With none, the time is the clinic's."""
    precision: str
    """One of year, month, day and time."""
    seconds: float
    """How long the year, month, day, minute or second lasts, apart from a change of the clocks."""

    @property
    def local(self) -> datetime:
        """The same moment on the clinic's clock."""
        if self.offset is None:
            return self.written
        aware = self.written.replace(tzinfo=timezone(timedelta(minutes=self.offset)))
        return aware.astimezone(_ZONE).replace(tzinfo=None, fold=0)


def parse(text: str) -> ParsedTime:
    """Parse a FHIR date or dateTime. Raises ValueError.

    An offset may start with a space, which is what an unescaped `+` in a query becomes.
    """
    if not (match := _DATE_TIME.fullmatch(text)):
        raise ValueError
    year, month, day, hour, minute, second, fraction, zone = match.groups()
    parts = int(hour or 0), int(minute or 0), int(second or 0), min(round(float(fraction or 0) * 1e6), 999_999)
    written = datetime(int(year), int(month or 1), int(day or 1), *parts)
    if hour:
        offset = (int(zone[1:3]) * 60 + int(zone[-2:])) * (-1 if zone[0] == "-" else 1) if zone and zone != "Z" else 0
        length = max(10.0 ** (1 - len(fraction)), 1e-3) if fraction else 1 if second else 60
        return ParsedTime(written, offset if zone else None, "time", length)
    days = 1 if day else monthrange(written.year, written.month)[1] if month else 337 + monthrange(written.year, 2)[1]
    return ParsedTime(written, None, "day" if day else "month" if month else "year", days * _DAY)


class Span(NamedTuple):
    """A range of time, in seconds since 2000 began in UTC. It includes `start` and not `end`."""

    start: float
    end: float


@lru_cache(maxsize=4096)
def span(text: str) -> Span:
    """Return the range that a date or a time stands for: `2026-09` is the whole month. Raises ValueError."""
    at = parse(text)
    seconds = (at.written - datetime(2000, 1, 1)).total_seconds()
    start = seconds - (offset_at(at.written) if at.offset is None else at.offset) * 60
    if at.precision == "time":
        return Span(start, start + at.seconds)
    last = at.written + timedelta(seconds=at.seconds - 1)
    return Span(start, seconds + at.seconds - offset_at(last) * 60)
