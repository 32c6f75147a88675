"""The rules for a denial: a route for each line of its claim, and then the limits on those routes together."""

from dataclasses import replace
from datetime import date

from portalsim.world.store import Store
from portalsim.world.workflows.appeal.disputed_lines import disputes_of
from portalsim.world.workflows.appeal.rows import Account

from ...acts import Dispute, NoAction, WriteOff
from ...base import RULES, Disposition, Ruling, first_ruling, rulings, settled_by
from ...office import office_ruling
from . import authorization, coding, coverage, limits, routes, underpayments  # noqa: F401  They declare their rules.
from .disputes import DisputeSituation, dispute_route
from .situation import ClaimSituation
from .together import combined, without

_ROUTES = [each for each in RULES.values() if each.section == coverage.SECTION]
_ROUTES += [each for each in RULES.values() if each.section in (routes.SECTION, authorization.SECTION)]


def _route(situation: ClaimSituation, number: int) -> Ruling | None:
    """Return the route of the line with this number. If the line is in dispute, the payer's answer decides it."""
    line = situation.claim.lines[number - 1]
    found = first_ruling(replace(situation, line=line), *_ROUTES) if line in situation.open_lines else None
    for dispute in disputes_of(situation.store, situation.claim, [number])[-1:] * (situation.item.status != "new"):
        about = situation.store, situation.item, situation.today, line
        found = dispute_route(DisputeSituation(*about, dispute=dispute, number=number, afresh=found))
    if found is None:
        return None
    acts = (replace(act, lines=(number,)) if isinstance(act, Dispute | WriteOff) else act for act in found.acts)
    return replace(found, acts=tuple(acts))


def _routes(situation: ClaimSituation) -> list[Ruling]:
    """List the route of each line that is on the insurance balance or in dispute, or none if one has no route."""
    store, claim, found = situation.store, situation.claim, []
    for number, line in enumerate(claim.lines, 1):
        is_disputed = situation.item.status == "disputed" and disputes_of(store, claim, [number])
        if is_disputed or line in situation.open_lines:
            if (route := _route(situation, number)) is None:
                return []
            found.append(route)
    if situation.item.status == "new":
        return found
    closing = [each for each in found if NoAction() in each.acts]
    if not claim.current:  # The payer has paid under a new number, whose remittance is worked when it comes.
        return closing
    return found if closing == found else without(found, NoAction)


def decide(store: Store, item: Account, today: date) -> list[Disposition]:
    """List the acceptable dispositions of a denial's account."""
    situation = ClaimSituation(store, item, today)
    if item.status == "disputed":
        found = _routes(situation)
    elif item.status != "new":
        return []
    elif settled := first_ruling(situation, routes.reprocessed):
        return settled_by(settled)
    elif own := office_ruling(situation):
        found = [own]
    else:
        found = rulings(situation, limits.call_first) or _routes(situation)
    return combined(situation, found) if found else []
