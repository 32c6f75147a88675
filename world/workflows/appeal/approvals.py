"""The approval that covers a claim's line, and how much of it the claim uses."""

from portalsim.world import sides
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest

from .rows import Claim, ClaimLine


def approval_for(store: Store, claim: Claim, line: ClaimLine) -> AuthRequest | None:
    """Return an approval that covers a line's service and side on its days: the one that is cited, or another."""
    first, last = claim.dates_of(line)
    cases = sorted(
        store.find(AuthRequest, member_id=claim.member_id), key=lambda each: each.number != claim.auth_number
    )
    for case in cases:
        grant = case.approved_for(line, first)
        if grant and grant.covers(first) and grant.covers(last):
            return case
    return None


def units_through(claim: Claim, line: ClaimLine, grant: ApprovedLine) -> int:
    """Add up the units of a line and of the claim's lines of earlier days that use the same grant."""
    alike = [each for each in claim.lines if (each.code, sides.of_line(each)) == (line.code, sides.of_line(line))]
    earlier = [each for each in alike if claim.date_of(each) < claim.date_of(line)]
    return line.units + sum(each.units for each in earlier if grant.covers(claim.date_of(each)))


def exceeds_approval(case: AuthRequest, claim: Claim, line: ClaimLine) -> bool:
    """Whether a line takes its service past the units that an approval grants."""
    grant = case.approved_for(line, claim.date_of(line))
    return grant is None or units_through(claim, line, grant) > grant.units
