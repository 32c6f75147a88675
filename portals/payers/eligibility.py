"""What both styles of portal show of a member's eligibility, beyond whether the coverage is active."""

from datetime import date, timedelta
from typing import NamedTuple

from portalsim.world.coordination import is_medicaid
from portalsim.world.schema import Member, VisitLimit
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.benefits import VISIT_NAMES, Benefits, benefits_on

_MONTHS_SHOWN = 6


class Details(NamedTuple):
    """A member's benefits in the year of a date of service."""

    benefits: Benefits
    copays: list[tuple[str, int]]
    """Each kind of visit that has a copay, and the cents."""
    limits: list[VisitLimit]
    months: list[tuple[date, bool]]
    """Under Medicaid, the month of the date and those before it, each with whether the member is eligible."""


def details(store: Store, member: Member, day: date) -> Details:
    benefits, months = benefits_on(store, member, day), [day.replace(day=1)]
    while len(months) < _MONTHS_SHOWN and months[0] > member.start:
        months.insert(0, (months[0] - timedelta(1)).replace(day=1))
    # A newborn's eligibility starts on the day of birth, and so after the first of its month.
    days = [member.start if each == member.start.replace(day=1) else each for each in months]
    return Details(
        benefits,
        [(name, benefits.copays[kind]) for kind, name in VISIT_NAMES.items() if kind in benefits.copays],
        [each for each in member.visit_limits if each.year == day.year],
        [(each, member.covered_on(each)) for each in days] if is_medicaid(store, member.payer_id) else [],
    )
