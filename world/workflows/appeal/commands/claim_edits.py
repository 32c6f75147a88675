"""Claim edits, which are a payer's automatic checks of each line.

A line must be for a service that was given, billed once, with fitting units and modifier.
"""

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.schema import Line, Service
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ..rows import Account, Claim, ClaimLine

Fault = list[str]
"""The codes of a denial: a group and reason, such as CO-4, then any remarks. It is empty if nothing is wrong."""
SEPARATE = ("25", "59")
"""The modifiers that say a service was separate from the others of its day, and should not be bundled with them."""


class Visit:
    """The care that an account is for: its order, and the lines of the claim that put it in the queue."""

    def __init__(self, store: Store, account_id: str) -> None:
        account = store.get(Account, account_id)
        self.first = store.get(Claim, account.claim_id)
        self.ordered = store.get(Referral, account.referral_id).lines[0]
        main = self.first.lines[0].code
        policy = rules.policy_for(store, self.first.payer_id, self.ordered.code)
        cases = store.find(AuthRequest, member_id=self.first.member_id)
        approved = {case.lines[0].code for case in cases if case.covers(self.first.date)}
        alike = {self.ordered.code, *(approved & set(policy.services if policy else ()))}
        self._recoded = {code: main for code in alike if not self.first.lines_of(code)}

    def first_billed_code(self, line: Line) -> str:
        """Return the code under which a line's service was first billed.

        The ordered service may be recoded as it was ordered, or as it was approved.
        """
        return self._recoded.get(line.code, line.code)

    def same_service(self, line: Line, lines: list[ClaimLine]) -> list[ClaimLine]:
        """List those of `lines` that bill the same service as `line`, with any of the same modifier first."""
        same = [each for each in lines if self.first_billed_code(each) == self.first_billed_code(line)]
        return sorted(same, key=lambda each: each.modifier != line.modifier)

    def is_ordered(self, line: Line) -> bool:
        """Whether a line bills the service that was ordered."""
        return self.first_billed_code(line) == self.first.lines[0].code


def line_edits(store: Store, visit: Visit, claim: Claim) -> list[Fault]:
    """Return each line's fault. A line that fails an edit uses up no units, so it costs a later line no payment."""
    faults, passed = [], list[ClaimLine]()
    for line in claim.lines:
        performed, passed_before = visit.same_service(line, visit.first.lines), visit.same_service(line, passed)
        if not performed:
            fault = ["CO-B12", "N206"]
        elif _is_repeated(line, performed, passed_before):
            fault = ["OA-18"]
        else:
            fault = _units_fault(store, visit, line, performed, passed_before) or _modifier_fault(
                store, visit, claim, line, performed
            )
        faults.append(fault)
        passed += [] if fault else [line]
    return faults


def _is_repeated(line: ClaimLine, performed: list[ClaimLine], passed_before: list[ClaimLine]) -> bool:
    times, allowed = (sum(each.modifier == line.modifier for each in lines) for lines in (passed_before, performed))
    return len(passed_before) >= len(performed) or times >= max(1, allowed)


def _units_fault(
    store: Store, visit: Visit, line: ClaimLine, performed: list[ClaimLine], passed_before: list[ClaimLine]
) -> Fault:
    units, most = line.units + sum(each.units for each in passed_before), store.get(Service, line.code).max_units
    # An order may be for a course of several days, which is billed on one line.
    ordered = visit.ordered.units if visit.is_ordered(line) else 0
    if most and units > max(most, ordered, sum(each.units for each in performed if not each.denial)):
        return ["CO-151", "N362"]
    return ["CO-151", "N206"] if units > max(ordered, sum(each.units for each in performed)) else []


def _modifier_fault(store: Store, visit: Visit, claim: Claim, line: ClaimLine, performed: list[ClaimLine]) -> Fault:
    unquestioned = [each for each in performed if not (each.denial and each.denial.reason == "4")]
    ordered_side = visit.is_ordered(line) and bool(sides.of_line(visit.ordered))
    # The order gives the side of its own line, and the first claim those of the others.
    others = [each for each in unquestioned if not (ordered_side and each is visit.first.lines[0])]
    known = [visit.ordered] * ordered_side + others
    if line.modifier not in [each.modifier for each in known]:
        fitting = store.get(Service, line.code).modifiers
        if line.modifier and fitting is not None and line.modifier not in fitting:
            return ["CO-4", "N519"]
        if known and all(map(sides.of_line, known)):
            return ["CO-4"]
        if sides.contradicted_sides(store, line, claim.diagnoses):
            return ["CO-11"]
    elif claim.diagnoses != visit.first.diagnoses and sides.contradicted_sides(store, line, claim.diagnoses):
        return ["CO-11"]
    was_separate = all(each.modifier == "25" for each in performed) and bool(unquestioned)
    return ["CO-97", "M15"] if was_separate and line.modifier not in SEPARATE and len(claim.lines) > 1 else []
