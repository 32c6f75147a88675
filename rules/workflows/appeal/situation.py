"""A denial as the rules see it: its account, its claim, and the line in hand."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from portalsim.world import policy as policies
from portalsim.world.schema import Coverage, Line, Member, Policy
from portalsim.world.workflows.appeal.approvals import units_through
from portalsim.world.workflows.appeal.rows import Account, Claim, ClaimLine
from portalsim.world.workflows.prior_auth.rows import ApprovedLine, AuthRequest, Referral

from ...acts import Act
from ...situation import Situation


@dataclass(frozen=True)
class ClaimSituation(Situation[Account]):
    """An account in the denials queue."""

    line: ClaimLine | None = None
    """The line whose route is sought. By default, the first that is open."""
    called_for: tuple[Act, ...] = ()
    """The acts that the lines' routes call for, once those are known."""

    @cached_property
    def claim(self) -> Claim:
        return self.store.get(Claim, self.item.claim_id)

    @cached_property
    def referral(self) -> Referral:
        return self.store.get(Referral, self.item.referral_id)

    @property
    def open_lines(self) -> list[ClaimLine]:
        """The lines that are still on the insurance balance."""
        return [each for each in self.claim.lines if each.denial or each.unposted]

    @property
    def denied(self) -> ClaimLine:
        """The line in hand."""
        return self.line or next(iter(self.open_lines), self.claim.lines[0])

    @property
    def is_main_line(self) -> bool:
        """Whether the line in hand bills the service that was ordered."""
        return self.denied == self.claim.lines[0]

    @property
    def code(self) -> str:
        return self.denied.code

    @property
    def ordered_code(self) -> str:
        return self.referral.lines[0].code

    @property
    def order_line(self) -> Line | None:
        """The order's line for the line in hand, if that was ordered."""
        first, *others = self.referral.lines
        return first if self.is_main_line else next((each for each in others if each.code == self.code), None)

    @property
    def served(self) -> date:
        """The day on which the line in hand was given, or the first of its days."""
        return self.item.lines[self.denied.account_line - 1].date or self.item.date

    @property
    def last_served(self) -> date:
        return self.denied.through or self.served

    @property
    def counted_from(self) -> date:
        return self.claim.evidence_through(self.denied)

    @cached_property
    def policy(self) -> Policy | None:
        return policies.policy_on(self.store, self.payer.id, self.code, self.served)

    @cached_property
    def active(self) -> list[tuple[Coverage, Member]]:
        known = ((each, self.member_under(each)) for each in self.coverages)
        return [(coverage, member) for coverage, member in known if member and self._is_served_under(member)]

    def _is_served_under(self, member: Member) -> bool:
        return member.covered_on(self.served) and member.covered_on(self.last_served)

    def has_reason(self, *codes: str) -> bool:
        """Whether the line in hand was denied, or left unposted, with one of these codes."""
        line = self.denied
        open_ = [line.denial] if line.denial else [each for each in line.adjustments if each.group == line.unposted]
        return any(each.code in codes for each in open_)

    @property
    def amount(self) -> int:
        """The part of the insurance balance that is on the line in hand."""
        return self.denied.denial.amount if self.denied.denial else self.denied.share(self.denied.unposted)

    @property
    def is_covered(self) -> bool:
        """Whether the payer that was billed shows coverage on the date of service."""
        return self._is_served_under(self.store.get(Member, self.claim.member_id))

    @property
    def other_coverages(self) -> list[Coverage]:
        return [each for each in self.coverages if each.payer_id != self.claim.payer_id]

    @property
    def other_active(self) -> Coverage | None:
        """The first other coverage in the chart that was active on the date of service."""
        return next((each for each, _ in self.active if each.payer_id != self.claim.payer_id), None)

    @cached_property
    def approvals(self) -> list[AuthRequest]:
        """All of the member's approvals."""
        return [each for each in self.store.find(AuthRequest, member_id=self.claim.member_id) if each.granted]

    def granted_by(self, case: AuthRequest) -> ApprovedLine | None:
        """Return what an approval grants for the line in hand, on the side that was ordered, if it covers its days."""
        modifier = (self.order_line or self.denied).modifier
        grant = case.approved_for(self.denied.model_copy(update={"modifier": modifier}), self.served)
        return grant if grant and grant.covers(self.served) and grant.covers(self.last_served) else None

    @property
    def approval(self) -> AuthRequest | None:
        """The approval that fits the line in hand: the one that the claim cites if that does, or else another."""
        fitting = [each for each in self.approvals if self.granted_by(each)]
        return min(fitting, key=lambda each: each.number != self.claim.auth_number, default=None)

    def units_against(self, case: AuthRequest) -> tuple[int, int]:
        """Return the units that a fitting approval grants, and those billed against it through the line in hand."""
        grant = self.granted_by(case)
        assert grant is not None
        return grant.units, units_through(self.claim, self.denied, grant)
