"""How much a policy grants of a request that meets it: each line's units and dates, a stay's days, and later more.

The payer decides by this, and the office's rules use it to know what the payer will say.
"""

from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from portalsim.world import sides
from portalsim.world.policy import policy_for
from portalsim.world.schema import Line, LineLimit, Member, Payer, Policy, Service
from portalsim.world.store import Store
from portalsim.world.values import show_date

from .rows import PER_DAY, ApprovedLine, AuthRequest, ContinuedReview


class Grant(NamedTuple):
    """What is granted of a request."""

    lines: list[ApprovedLine]
    end: date
    days: int
    """For a stay, the days that are certified. For anything else, 0."""


def is_per_day(store: Store, code: str) -> bool:
    """Whether a service is counted in days."""
    return store.get(Service, code).unit == PER_DAY


def count_days(days: int) -> str:
    return f"{days} day{'s' * (days != 1)}"


def most_days(store: Store, policy: Policy, code: str) -> int | None:
    """Return the most days of a stay for this service that a policy certifies at first, if it has a limit."""
    return policy.max_days or (policy.max_units if is_per_day(store, code) else None)


def describe_limit(store: Store, limit: LineLimit) -> str:
    """Word a limit on a further line, for a policy's page."""
    service = f"{limit.code} ({store.get(Service, limit.code).name})"
    if not limit.max_units:
        return f"{service} is not covered. Its line is denied, and the rest of the request is decided as usual."
    span = f", within {count_days(limit.days)}" if limit.days else ""
    return f"Most units of {service} in one request: {limit.max_units}{span}."


def _further_line(policy: Policy, line: Line, limit: LineLimit, taken: int, start: date, end: date) -> ApprovedLine:
    """Decide a line after the first, when earlier lines for its service and side have `taken` units."""
    first, units = line.date or start, max(0, min(line.units, limit.max_units - taken))
    if first > end:
        return ApprovedLine(units=0, reason=f"{line.code} is for {show_date(first)}, after the approval ends.")
    allows = f"allows at most {limit.max_units} of" if limit.max_units else "does not cover"
    reason = f"Policy {policy.id} {allows} {line.code}." if units < line.units else ""
    last = first + timedelta(limit.days - 1) if limit.days else end
    if not units:
        return ApprovedLine(units=0, reason=reason)
    return ApprovedLine(units=units, start=line.date, end=last if last < end else None, reason=reason)


def grant(
    store: Store, policy: Policy, member: Member, lines: list[Line], start: date, end: date, days: int | None
) -> Grant:
    """Decide how much is granted of a request for these lines and dates. `days` are those of a stay."""
    first, last_covered = lines[0], member.end or date.max
    units, certified = min(first.units, policy.max_units), 0
    reason = f"Policy {policy.id} allows at most {policy.max_units} in one request." if units < first.units else ""
    if days:
        allowed = min(days, most_days(store, policy, first.code) or days)
        certified = min(allowed, (last_covered - start).days + 1)
        end = start + timedelta(certified - 1)
        if is_per_day(store, first.code):
            units, reason = min(first.units, certified), ""
        if certified < allowed:
            reason += f" The member's coverage ends on {show_date(member.end)}."
        elif certified < days:
            reason += f" Policy {policy.id} certifies at most {count_days(certified)} at first."
    end, granted = min(end, last_covered), [ApprovedLine(units=units, reason=reason.strip())]
    limits = {first.code: LineLimit(code=first.code, max_units=policy.max_units)}
    limits |= {each.code: each for each in policy.line_limits}
    taken = Counter({(first.code, side): units for side in sides.of_line(first) or {""}})
    for line in lines[1:]:
        keys = [(line.code, side) for side in sides.of_line(line) or {""}]
        so_far = max(taken[key] for key in keys)
        limit = limits.get(line.code) or LineLimit(code=line.code, max_units=so_far + line.units)
        granted.append(_further_line(policy, line, limit, so_far, start, end))
        taken.update(dict.fromkeys(keys, granted[-1].units))
    return Grant(granted, end, certified)


def continued_policy(store: Store, case: AuthRequest) -> Policy | None:
    """Return the policy by which more days or units are decided on a case, if there is one."""
    policy = policy_for(store, case.payer_id, case.lines[0].code)
    return policy.for_continued_care if policy else None


def latest_review(store: Store, case: AuthRequest) -> ContinuedReview | None:
    """Return a case's newest request for more, apart from those that were withdrawn or closed as duplicates."""
    reviews = store.find(ContinuedReview, "rowid DESC", request_id=case.id)
    return next((each for each in reviews if each.status not in ("withdrawn", "duplicate")), None)


def last_day_to_ask(store: Store, case: AuthRequest) -> date:
    """Return the last day on which more can be asked for on a case.

    For a stay, the first day that is not certified counts as a date of service, for which the payer has its window.
    """
    end = case.approved_end or case.end
    return end + timedelta(1 + store.get(Payer, case.payer_id).retro_days) if case.days else end


def addition(policy: Policy, member: Member, case: AuthRequest, asked: int) -> tuple[int, str]:
    """Return how many more days or units are granted on a case that meets its continued policy, and why no more."""
    limits = [(asked, ""), (policy.max_units, f"Policy {policy.id} adds at most {policy.max_units} in one review.")]
    if case.days and (end := case.approved_end):
        if member.end:
            limits.append(((member.end - end).days, f"The member's coverage ends on {show_date(member.end)}."))
        if left := case.discharged:
            limits.append(((left - end).days - 1, f"The member was discharged on {show_date(left)}."))
    added, reason = min(limits, key=lambda each: each[0])
    return max(0, added), reason
