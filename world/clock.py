"""The world's own time. A command moves it one tick; reading never does."""

from datetime import datetime, timedelta

TICK = timedelta(minutes=1)


def time_at(opens: datetime, tick: int) -> datetime:
    """The time shown at a tick. It stops short of midnight, so no deadline passes during an attempt."""
    return min(opens + tick * TICK, opens.replace(hour=23, minute=59))
