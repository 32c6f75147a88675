"""Claim edits, which are a payer's automatic checks of each line.

A line must be for a service that was given, billed once and on its day, with fitting units and modifiers.
"""

from collections.abc import Sequence
from datetime import date

from portalsim.world import policy as rules
from portalsim.world import sides
from portalsim.world.schema import Line, Service
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ..rows import WRONG_DATE, Account, Claim, ClaimLine

Fault = list[str]
"""The codes of a denial: a group and reason, such as CO-4, then any remarks. It is empty if nothing is wrong."""
SEPARATE = ("25", "59", "XS", "XU")
"""The modifiers that say a service was separate from the others of its day, and should not be bundled with them."""


class Visit:
    """The care that an account is for: its order, and the lines of the claim that put it in the queue."""

    def __init__(self, store: Store, account_id: str) -> None:
        account = store.get(Account, account_id)
        self.first = store.get(Claim, account.claim_id)
        self.ordered, *self._also_ordered = store.get(Referral, account.referral_id).lines
        self.days = {
            number: (line.date or account.date, line.through or line.date or account.date)
            for number, line in enumerate(account.lines, 1)
        }
        """The first and the last day on which each of the account's lines was given, by its number."""
        main = self.first.lines[0].code
        policy = rules.policy_for(store, self.first.payer_id, self.ordered.code)
        cases = store.find(AuthRequest, member_id=self.first.member_id)
        approved = {case.lines[0].code for case in cases if case.covers(self.days[1][0])}
        alike = {self.ordered.code, *(approved & set(policy.services if policy else ()))}
        self._recoded = {code: main for code in alike if not self.first.lines_of(code)}

    def first_billed_code(self, line: Line) -> str:
        """Return the code under which a line's service was first billed.

        The ordered service may be recoded as it was ordered, or as it was approved.
        """
        return self._recoded.get(line.code, line.code)

    def same_service(self, line: ClaimLine, lines: list[ClaimLine]) -> list[ClaimLine]:
        """List those of `lines` that bill the same service as `line`, with that of its account line first."""
        same = [each for each in lines if self.first_billed_code(each) == self.first_billed_code(line)]
        return sorted(same, key=lambda each: each.account_line != line.account_line)

    def number_lines(self, lines: Sequence[Line], day: date, known: dict[int, ClaimLine]) -> list[int]:
        """Return the account's line that each of a new claim's lines bills. `day` is that of a line with no date.

        Each takes one of the `known` lines for its service: one of its day and modifiers if there is one, or else the
        nearest in place. A line for which none is left gets a new number.
        """
        pairs = sorted(
            (
                number not in self.days,
                number in self.days and self.days[number][0] != (line.date or day),
                old.modifier_key != line.modifier_key,
                abs(number - 1 - n),
                n,
                number,
            )
            for n, line in enumerate(lines)
            for number, old in known.items()
            if self.first_billed_code(old) == self.first_billed_code(line)
        )
        found: dict[int, int] = {}
        for *_, n, number in pairs:
            if n not in found and number not in found.values():
                found[n] = number
        unused = iter(range(max(known) + 1, max(known) + 1 + len(lines)))
        return [found.get(n) or next(unused) for n in range(len(lines))]

    def order_line(self, line: Line) -> Line | None:
        """Return the order's line for a line's service, if it was ordered."""
        return (
            self.ordered
            if self.is_ordered(line)
            else next((e for e in self._also_ordered if e.code == line.code), None)
        )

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
            fault = _units_fault(store, visit, line, performed, passed_before)
            fault = fault or _modifier_fault(store, visit, claim, line, performed) or _date_fault(visit, claim, line)
        faults.append(fault)
        passed += [] if fault else [line]
    return faults


def _is_repeated(line: ClaimLine, performed: list[ClaimLine], passed_before: list[ClaimLine]) -> bool:
    times, allowed = (
        sum(each.modifier_key == line.modifier_key for each in lines) for lines in (passed_before, performed)
    )
    return len(passed_before) >= len(performed) or times >= max(1, allowed)


def _date_fault(visit: Visit, claim: Claim, line: ClaimLine) -> Fault:
    billed = claim.dates_of(line)
    return [] if billed == visit.days.get(line.account_line, billed) else ["CO-16", WRONG_DATE]


def _units_fault(
    store: Store, visit: Visit, line: ClaimLine, performed: list[ClaimLine], passed_before: list[ClaimLine]
) -> Fault:
    """Check a service's units against the most for its days, and against what was ordered or first billed."""
    first, last = days = visit.days[performed[0].account_line]
    same_days, given = (
        [each for each in lines if visit.days.get(each.account_line, days) == days]
        for lines in (passed_before, performed)
    )
    units = line.units + sum(each.units for each in same_days)
    most = (store.get(Service, line.code).max_units or 0) * ((last - first).days + 1)
    # An order may be for a course of several days, which is billed on one line.
    ordered = order.units if (order := visit.order_line(line)) and len(given) == len(performed) else 0
    if most and units > max(most, ordered, sum(each.units for each in given if not each.denial)):
        return ["CO-151", "N362"]
    return ["CO-151", "N206"] if units > max(ordered, sum(each.units for each in given)) else []


def _modifier_fault(store: Store, visit: Visit, claim: Claim, line: ClaimLine, performed: list[ClaimLine]) -> Fault:
    unquestioned = [each for each in performed if not (each.denial and each.denial.reason == "4")]
    order = visit.order_line(line)
    sided = [order] if order and sides.of_line(order) else []
    # The order gives the side of its own line, and the first claim those of the others.
    own = min(each.account_line for each in performed)
    known = sided + [each for each in unquestioned if not (sided and each.account_line == own)]
    repointed = line.pointed_to(claim.diagnoses) != performed[0].pointed_to(visit.first.diagnoses)
    if line.modifier_key not in [each.modifier_key for each in known]:
        fitting = store.get(Service, line.code).modifiers
        accepted = {code for each in known for code in each.modifiers}
        if fitting is not None and not set(line.modifiers) <= {*fitting, *accepted}:
            return ["CO-4", "N519"]
        if known and all(map(sides.of_line, known)) and sides.of_line(line) not in map(sides.of_line, known):
            return ["CO-4"]
        if sides.contradicted_sides(store, line, claim.diagnoses):
            return ["CO-11"]
    elif repointed and sides.contradicted_sides(store, line, claim.diagnoses):
        return ["CO-11"]
    was_separate = bool(unquestioned) and all("25" in each.modifiers for each in performed)
    return ["CO-97", "M15"] if was_separate and not is_separate(line) and len(claim.lines) > 1 else []


def is_separate(line: Line) -> bool:
    """Whether a line has one of the modifiers in `SEPARATE`."""
    return not set(SEPARATE).isdisjoint(line.modifiers)
