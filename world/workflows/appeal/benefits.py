"""A member's benefits: the copays, deductible, coinsurance and out-of-pocket limit, and how much is met. In cents."""

import datetime as dt
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from portalsim.world.schema import Member, Plan
from portalsim.world.schema.base import Row
from portalsim.world.schema.directories import VisitKind

from .rows import Claim, ClaimLine

if TYPE_CHECKING:  # The store imports this module, for its table.
    from portalsim.world.store import Store

DEDUCTIBLE, COINSURANCE, COPAY = "1", "2", "3"
"""The reason codes of the member's share."""
VISIT_NAMES: dict[VisitKind, str] = {
    "office": "Office visit",
    "emergency": "Emergency room",
    "therapy": "Therapy visit",
    "other": "Other services",
}
_VISIT_CODES: dict[VisitKind, tuple[str, str]] = {
    "office": ("99202", "99215"),
    "emergency": ("99281", "99285"),
    "therapy": ("97010", "97546"),
}


def visit_kind(code: str) -> VisitKind:
    """Return the kind of visit whose copay a service takes."""
    return next((kind for kind, (first, last) in _VISIT_CODES.items() if first <= code <= last), "other")


class MemberTerms(Row):
    """Where one member's cost sharing differs from the plan's, as an employer's group may. The id is the member ID."""

    table = "member_terms"
    deductible: int | None = None
    """In dollars, as on `Plan`."""
    coinsurance: int | None = None
    copays: dict[VisitKind, int] = {}
    out_of_pocket: int | None = None


@dataclass(frozen=True)
class Benefits:
    """A member's cost sharing for one calendar year."""

    deductible: int
    deductible_met: int
    coinsurance: int
    """In percent."""
    copays: dict[VisitKind, int]
    out_of_pocket: int | None
    """The most that the member pays in the year. With None there is no limit."""
    out_of_pocket_met: int

    @property
    def deductible_left(self) -> int:
        return self.deductible - self.deductible_met

    @property
    def out_of_pocket_left(self) -> int | None:
        return None if self.out_of_pocket is None else self.out_of_pocket - self.out_of_pocket_met

    def after(self, lines: Iterable[ClaimLine]) -> "Benefits":
        """Return the benefits once the member's share of these decided lines is counted."""
        shares = [each for line in lines if not line.secondary for each in line.adjustments]
        shares = [each for each in shares if each.group == "PR" and not each.denies]
        deducted = self.deductible_met + sum(each.amount for each in shares if each.reason == DEDUCTIBLE)
        spent = self.out_of_pocket_met + sum(each.amount for each in shares)
        limit = spent if self.out_of_pocket is None else self.out_of_pocket
        return replace(self, deductible_met=min(self.deductible, deducted), out_of_pocket_met=min(limit, spent))


def counted_claims(store: "Store", member: Member, without: Collection[str] = ()) -> list[Claim]:
    """List the member's decided claims. One that was voided or replaced no longer counts toward anything."""
    claims = store.find(Claim, patient_id=member.patient_id, member_id=member.id, payer_id=member.payer_id)
    return [each for each in claims if each.current and each.decided and each.id not in without]


def benefits_on(store: "Store", member: Member, day: dt.date, without: Collection[str] = ()) -> Benefits:
    """Return a member's benefits for the year of a date of service, leaving out the claims whose ids are `without`.

    What is met is what other providers' claims used, which is `Member.deductible_met`, plus what the office's did.
    """
    plan = store.get(Plan, member.plan_id)
    own = store.get_or_none(MemberTerms, member.id) or MemberTerms(id=member.id)
    deductible = plan.deductible if own.deductible is None else own.deductible
    limit = plan.out_of_pocket if own.out_of_pocket is None else own.out_of_pocket
    met = min(deductible, member.deductible_met) * 100
    return Benefits(
        deductible=deductible * 100,
        deductible_met=met,
        coinsurance=plan.coinsurance if own.coinsurance is None else own.coinsurance,
        copays={kind: dollars * 100 for kind, dollars in (plan.copays | own.copays).items() if dollars},
        out_of_pocket=None if limit is None else limit * 100,
        out_of_pocket_met=met,
    ).after(
        line
        for claim in counted_claims(store, member, without)
        for line in claim.lines
        if claim.date_of(line).year == day.year
    )
