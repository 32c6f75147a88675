"""The rows of a backlog: several working days at one desk, with work that arrives each morning.

Only a backlog's world has a `Desk`. Without one, reading takes no time and payers answer at once.
"""

import datetime as dt

from .base import Part, Row

OPENS = dt.time(8, 30)


class Prices(Part):
    """The seconds of a clerk's day that each thing takes."""

    page: int = 60
    """Any page of any portal, each time that it is opened."""
    reading: int = 120
    """A page of a document, the first time in a day that it is shown. This is on top of `page`."""
    form: int = 120
    """A form that is accepted and saves, sends or asks something."""
    call: int = 300
    """Dialing, and waiting for someone to answer."""
    question: int = 60
    """Each thing that the caller says or asks."""


class Desk(Row):
    """The one row that makes a world a backlog."""

    table = "desk"
    days: list[dt.date]
    """The working days, in order."""
    holidays: dict[dt.date, str] = {}
    """The weekdays on which the office and the payers are closed, with their names."""
    minutes: int = 480
    prices: Prices = Prices()
    day: int = 1
    """The number of the day in hand, from 1."""
    closed: bool = False
    """Whether that day has been ended. It stays so after the last."""

    @property
    def today(self) -> dt.date:
        return self.days[self.day - 1]

    @property
    def closes(self) -> dt.datetime:
        """When the day in hand ends."""
        return dt.datetime.combine(self.today, OPENS) + dt.timedelta(minutes=self.minutes)

    def minutes_left(self, now: dt.datetime) -> float:
        return 0 if self.closed else (self.closes - now).total_seconds() / 60

    def working_day_after(self, day: dt.date, count: int) -> dt.date:
        """Return the day that is `count` working days after another. It may lie past the backlog's last."""
        while count:
            day += dt.timedelta(1)
            count -= day.weekday() < 5 and day not in self.holidays
        return day


class Assignment(Row):
    """A work item's place on the user's worklist. The id is the item's."""

    table = "assignments"
    indexes = ("patient_id",)
    patient_id: str
    """Blank for a payment's batch."""
    arrived: dt.date
    due: dt.date | None
    """The last day on which it can be worked in time, if that was still ahead when it arrived."""
    value: int
    """The cents that are at stake."""


class Arrival(Row):
    """What appears on one morning: a new work item with its records, or news. Never shown."""

    table = "arrivals"
    indexes = ("day",)
    day: int
    ids: str
    """The ids of the rows that it adds, between spaces, so that nothing else is given one of them first."""
    changes: str
    """Its row changes, as compressed JSON in base85."""


class DeskNote(Row):
    """A note that the user leaves on the worklist, for the days to come."""

    table = "desk_notes"
    written: dt.datetime
    text: str
