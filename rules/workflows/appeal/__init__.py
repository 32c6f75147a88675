"""The rules for a denial: a route for each line of its claim, and then the limits on those routes together."""

from dataclasses import replace
from datetime import date

from portalsim.world.store import Store
from portalsim.world.workflows.appeal.rows import Account

from ...acts import BillPatient, CorrectClaim, Dispute, Hold, Rebill, WriteOff
from ...base import RULES, Disposition, Ruling, first_ruling, rulings, settled_by
from ...office import office_ruling
from . import authorization, coverage, limits, routes
from .disputes import dispute_answered, reviewer_asks
from .situation import ClaimSituation

_ROUTES = [each for each in RULES.values() if each.section == coverage.SECTION]
_ROUTES += [each for each in RULES.values() if each.section in (routes.SECTION, authorization.SECTION)]


def _routes(situation: ClaimSituation) -> list[Ruling] | None:
    """List the route of each line that is still on the insurance balance, or return None if one has no route."""
    found = []
    for line in situation.open_lines:
        if (route := first_ruling(replace(situation, line=line), *_ROUTES)) is None:
            return None
        found.append(route)
    return found


def _without(found: list[Ruling], *kinds: type) -> list[Ruling]:
    """Return the same rulings, less their acts of these kinds."""
    return [replace(each, acts=tuple(act for act in each.acts if not isinstance(act, kinds))) for each in found]


def _with_totals(found: list[Ruling]) -> list[Ruling]:
    """Return the same rulings, with the lines' postings added up into one of each kind."""
    called_for = [act for each in found for act in each.acts]
    moved = sum(act.amount for act in called_for if isinstance(act, BillPatient))
    write_offs = [act for act in called_for if isinstance(act, WriteOff)]
    totals = (
        [BillPatient(moved)] * bool(moved),
        [WriteOff(sum(act.amount for act in write_offs), each.reason) for each in write_offs[:1]],
    )
    return [*_without(found, BillPatient, WriteOff), Ruling("", (*totals[0], *totals[1]))]


def _within_limits(situation: ClaimSituation, found: list[Ruling]) -> list[Disposition]:
    """Apply the deadlines and the write-off limit to the lines' routes."""
    called_for = Disposition(tuple(found))
    sends = [act for act in called_for.acts if isinstance(act, CorrectClaim | Rebill | Dispute | Hold)]
    reasons = {act.reason for act in called_for.all_of(WriteOff)}
    posts = bool(reasons) or bool(called_for.all_of(BillPatient))
    if len(sends) > 1 or len(reasons) > 1 or (posts and bool(called_for.all_of(Rebill))) or (sends and reasons):
        return []  # The handbook does not say how such routes combine.
    situation = replace(situation, called_for=tuple(act for each in found for act in each.acts))
    if late := limits.past_deadline(situation):
        unsent = [
            replace(each, acts=(), otherwise=None) if each.acts and not isinstance(each.acts[-1], BillPatient) else each
            for each in found
        ]
        held = settled_by(*_with_totals(found)) if called_for.one_of(Hold) else []
        return [*held, *settled_by(*_with_totals(unsent), late)]
    if over := limits.over_the_limit(situation):
        return settled_by(*_with_totals(_without(found, WriteOff)), over)
    if called_for.one_of(CorrectClaim) or called_for.one_of(Rebill):
        again = limits.denied_again(situation)
        if again is not None and not again.acts:
            return []  # What follows a further denial that no correction mends is worked when it comes.
        found = [*_without(found, CorrectClaim), again] if again else found
    return settled_by(*_with_totals([*found, *rulings(situation, reviewer_asks)]))


def decide(store: Store, item: Account, today: date) -> list[Disposition]:
    """List the acceptable dispositions of a denial's account."""
    situation = ClaimSituation(store, item, today)
    if item.status == "disputed":
        found = dispute_answered(situation)
    elif item.status != "new":
        return []
    elif settled := first_ruling(situation, routes.reprocessed):
        return settled_by(settled)
    elif own := office_ruling(situation):
        found = [own]
    else:
        found = rulings(situation, limits.call_first) or _routes(situation) or []
    return _within_limits(situation, found) if found else []
