"""The world's own time, which is stored in it. A command moves the clock, and reading never does."""

from datetime import datetime, timedelta

MINUTE = timedelta(minutes=1)
"""How long most commands take, and how long a payer or a fax line takes to answer."""


def end_of_day(now: datetime) -> datetime:
    """Return the last minute of the day.

    Commands move the clock no further, so no deadline passes during an attempt.
    """
    return now.replace(hour=23, minute=59)
