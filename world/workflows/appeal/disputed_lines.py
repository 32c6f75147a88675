"""The lines of a claim that a dispute is about. A line is known by its number on the claim, counted from 1."""

from collections.abc import Sequence
from datetime import date

from portalsim.world.store import Store

from .dispute_rows import GROUNDS, Appeal
from .pricing import contract_price
from .rows import Claim, ClaimLine

Numbers = Sequence[int]
"""The numbers of some of a claim's lines. Where there are none, the claim's `usual_lines` are meant."""


def can_dispute(claim: Claim) -> bool:
    """Whether a claim is current and has been decided."""
    return claim.current and claim.decided is not None


def is_simply_owed(line: ClaimLine) -> bool:
    """Whether a line was denied as the patient's to pay, for a reason that no grounds answer, such as PR-204."""
    denial = line.denial
    return denial is not None and denial.group == "PR" and all(denial.reason not in g.reasons for g in GROUNDS.values())


def usual_lines(claim: Claim) -> list[int]:
    """List the lines that a dispute is about if it names none: every denied line.

    Beside another denial, a line that the patient simply owes is left out. On a claim with no denial, they are the
    lines whose contractual adjustment is still to be posted.
    """
    lines = list(enumerate(claim.lines, 1))
    denied = [(number, line) for number, line in lines if line.denial]
    found = [number for number, line in denied if not is_simply_owed(line)] or [number for number, _ in denied]
    return found or [number for number, line in lines if line.unposted == "CO"]


def lines_named(claim: Claim, numbers: Numbers = ()) -> dict[int, ClaimLine]:
    """Return those of the claim's lines that have these numbers, by number."""
    wanted = numbers or usual_lines(claim)
    return {number: line for number, line in enumerate(claim.lines, 1) if number in wanted}


def disputes_of(store: Store, claim: Claim, numbers: Numbers) -> list[Appeal]:
    """List the claim's disputes that are about any of these lines, oldest first."""
    disputes = store.find(Appeal, "submitted, rowid", claim_id=claim.id)
    return [each for each in disputes if not set(numbers).isdisjoint(each.lines or usual_lines(claim))]


def lines_at_issue(store: Store, claim: Claim) -> list[int]:
    """List the lines that a step or a check means if it names none.

    They are those that the claim's latest dispute has not won, or else its `usual_lines`.
    """
    for dispute in store.find(Appeal, "submitted DESC, rowid DESC", claim_id=claim.id)[:1]:
        if numbers := dispute.upheld if dispute.status == "overturned" else dispute.lines:
            return numbers
    return usual_lines(claim)


def evidence_day(claim: Claim, line: ClaimLine) -> date:
    """Return the last day on which a record may be dated to support a line."""
    return claim.evidence_through(line)


def contract_amounts(store: Store, claim: Claim, numbers: Numbers = ()) -> dict[int, int]:
    """Return what the contract allows for each of these lines that was paid, in cents, by number."""
    lines = lines_named(claim, numbers).items()
    return {number: contract_price(store, claim, line).allowed for number, line in lines if not line.denial}


def is_underpaid(store: Store, claim: Claim, line: ClaimLine) -> bool:
    """Whether the first payer of a line allowed less for it than the contract does."""
    return not (line.denial or line.secondary) and line.allowed < contract_price(store, claim, line).allowed


def show_lines(numbers: Numbers) -> str:
    """Name some lines, as in "line 2" or "lines 1, 3 and 4"."""
    *others, last = map(str, numbers)
    return f"lines {', '.join(others)} and {last}" if others else f"line {last}"
