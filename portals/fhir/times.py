"""The clinic's time zone, and dates as the ranges that they stand for."""

import re
from calendar import monthrange
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

_DAY = 86_400
_FORM = re.compile(
    r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(\.\d{1,9})?)?(Z|[+ -](?:0\d|1[0-4]):?[0-5]\d)?)?)?)?",
    re.ASCII,
)


def _sunday_from(year: int, month: int, day: int) -> datetime:
    first = datetime(year, month, day, 2)
    return first + timedelta(6 - first.weekday())


def offset_at(local: datetime) -> int:
    """Hours from UTC in New York, by the rules since 1976. They are here since Windows has no table of zones."""
    year = local.year
    begins, ends = ((3, 8), (11, 1)) if year > 2006 else ((4, 1 if year > 1986 else 24), (10, 25))
    return -4 if _sunday_from(year, *begins) <= local < _sunday_from(year, *ends) else -5


def instant(local: datetime) -> str:
    return f"{local.isoformat(timespec='seconds')}-0{-offset_at(local)}:00"


def day_or_instant(day: date, clock: str) -> str:
    return instant(datetime.combine(day, time.fromisoformat(clock))) if clock else day.isoformat()


class ParsedTime(NamedTuple):
    """A date or a time, as it was written."""

    written: datetime
    offset: int | None
    """In minutes. Without one, it is the clinic's time."""
    precision: str
    """One of year, month, day and time."""
    seconds: float
    """How long it lasts, apart from a change of the clocks."""

    @property
    def local(self) -> datetime:
        if self.offset is None:
            return self.written
        winter = self.written - timedelta(minutes=self.offset, hours=5)
        summer = winter + timedelta(hours=1)
        return summer if offset_at(winter) == offset_at(summer) == -4 else winter


def parse(text: str) -> ParsedTime:
    """Raises ValueError. An offset may start with a space, which is what an unescaped `+` in a query becomes."""
    if not (match := _FORM.fullmatch(text)):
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
    """In seconds of UTC. It includes `start` and not `end`."""

    start: float
    end: float


@lru_cache(maxsize=4096)
def span(text: str) -> Span:
    """Raises ValueError."""
    at = parse(text)
    written = (at.written - datetime(2000, 1, 1)).total_seconds()
    start = written - (offset_at(at.written) * 3600 if at.offset is None else at.offset * 60)
    if at.precision == "time":
        return Span(start, start + at.seconds)
    last = at.written + timedelta(seconds=at.seconds - 1)
    return Span(start, written + at.seconds - offset_at(last) * 3600)
