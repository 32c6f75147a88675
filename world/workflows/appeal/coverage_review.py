"""A payer's review of a denial that its records of the member settle: another plan first, or a yearly limit."""

from portalsim.world import coordination
from portalsim.world.schema import Member
from portalsim.world.store import Store

from .rows import Claim, ClaimLine


def objections(store: Store, claim: Claim, line: ClaimLine) -> list[str] | None:
    """List why a disputed line stays denied, which is nothing if it is paid. Return None if it takes documents."""
    member, day = store.get(Member, claim.member_id), claim.date_of(line)
    reason = line.denial.reason if line.denial else ""
    if reason == "119" and (limit := member.limit_on(line.code, day)):
        return [] if limit.left else [f"We have paid all {limit.allowed} visits for {limit.year}."]
    if reason != "22":
        return None
    if other := coordination.uncharted_primary(store, member, day):
        return [f"Our records show that {other.name} pays first for this date."]
    if coordination.has_none_primary(member, day):
        return []
    if coordination.has_fixed_place(store, member):
        return ["Another plan pays first for this date."] if coordination.plan_ahead(store, member, day) else []
    return None
