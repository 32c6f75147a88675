"""A referral as the rules see it: the coverage that it is worked with, and the payer's cases for its patient."""

from dataclasses import dataclass
from functools import cached_property

from portalsim.world import policy as policies
from portalsim.world import sides
from portalsim.world.schema import Facility, Line, Member, Payer, Plan, Policy, RequiredDocument
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ...situation import Situation


def _service_of(lines: list[Line]) -> tuple[str, set[str]]:
    """Return the first line's code, and the sides that the lines with that code name."""
    return lines[0].code, {side for line in lines if line.code == lines[0].code for side in sides.of_line(line)}


@dataclass(frozen=True)
class ReferralSituation(Situation[Referral]):
    """A referral, as it is worked with one of the coverages that are active on its date."""

    rank: int = 0
    """Which of the active coverages, from 0."""
    side: str = ""
    """If given, the one side of an order for both whose records are looked at."""

    @cached_property
    def ordered_sides(self) -> set[str]:
        return {self.side} if self.side else _service_of(self.item.lines)[1]

    @cached_property
    def payer(self) -> Payer:
        coverage = self.active[self.rank][0] if self.active else self.coverages[0]
        return self.store.get(Payer, coverage.payer_id)

    @property
    def member(self) -> Member:
        return self.active[self.rank][1]

    @cached_property
    def policy(self) -> Policy | None:
        """The payer's policy. For a request that the payer has pended, it is as published when that was sent."""
        policy = policies.policy_for(self.store, self.payer.id, self.code)
        if policy and self.active and policy.amendments and (case := self.own_case("pended")):
            policy = policy.as_published(case.submitted.date())
        return policy.on(self.item.date) if policy else None

    @cached_property
    def facility(self) -> Facility:
        return self.store.get(Facility, self.item.facility_id)

    @cached_property
    def cases(self) -> list[AuthRequest]:
        """The member's requests that the payer has, newest first."""
        found = self.store.find(AuthRequest, "submitted DESC", member_id=self.member.id)
        return [each for each in found if each.submitted.date() <= self.today]

    def is_for(self, case: AuthRequest, referral: Referral) -> bool:
        """Whether a payer's case names a referral's code, side and facility."""
        npi = self.store.get(Facility, referral.facility_id).npi
        return (_service_of(case.lines), case.facility_npi) == (_service_of(referral.lines), npi)

    def own_case(self, *statuses: str) -> AuthRequest | None:
        """Return the newest case for this referral's service that has one of these statuses."""
        return next((each for each in self.cases if each.status in statuses and self.is_for(each, self.item)), None)

    @cached_property
    def approvals(self) -> list[AuthRequest]:
        """The approvals for this referral's code, side and facility."""
        return [each for each in self.cases if each.granted and self.is_for(each, self.item)]

    @property
    def required(self) -> list[RequiredDocument]:
        """The documents that the policy and the plan list."""
        return [*(self.policy.listed if self.policy else ()), *self.store.get(Plan, self.member.plan_id).documents]

    @property
    def further(self) -> list[RequiredDocument]:
        """The documents that the reviewer will ask for, once those are in."""
        return [each for each in (self.policy.documents if self.policy else ()) if each.asked_of == self.member.id]


def has_look_up(store: Store, referral: Referral) -> bool:
    """Whether the payer that a referral is worked with has a portal, whose look-up gives a reference."""
    return ReferralSituation(store, referral, store.today).payer.has_portal
