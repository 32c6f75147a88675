"""A denial as the rules see it: its account, its claim, and the line in hand."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from portalsim.world.schema import Coverage, Member
from portalsim.world.workflows.appeal.rows import Account, Claim, ClaimLine
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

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
    def counted_from(self) -> date:
        return self.item.date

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
        return self.store.get(Member, self.claim.member_id).covered_on(self.claim.date)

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

    def approval_of(self, code: str) -> AuthRequest | None:
        """Return the approval for this code, on the side that was ordered, whose dates include the date of service."""
        side = self.referral.lines[0].modifier if self.is_main_line else self.denied.modifier
        fitting = (each for each in self.approvals if each.covers(self.claim.date))
        return next(
            (each for each in fitting if any((line.code, line.modifier) == (code, side) for line in each.lines)), None
        )
