"""Deciding a line that is paid: the contract's allowed amount, and the member's share of that."""

from collections.abc import Mapping, Sequence

from portalsim.world.coordination import is_medicaid
from portalsim.world.schema import Member, Service
from portalsim.world.store import Store

from .benefits import COINSURANCE, COPAY, DEDUCTIBLE, benefits_on, counted_claims, visit_kind
from .contracts import Price, contract_of, percent_of
from .rows import Adjustment, Claim, ClaimLine


def contract_price(store: Store, claim: Claim, line: ClaimLine) -> Price:
    """Work out what the contract with the claim's payer allows for a line, on its date of service."""
    service = store.get(Service, line.code)
    return contract_of(store, claim.payer_id).price(service, line, line.charge, claim.date_of(line))


def pay(
    store: Store, claim: Claim, line: ClaimLine, allowed: int | None = None, beside: Sequence[ClaimLine] = ()
) -> ClaimLine:
    """Return a line as its first payer pays it: the allowed amount, less the copay, deductible and coinsurance.

    `allowed` replaces the contract's amount, as when a payer errs. `beside` has the claim's other decided lines, whose
    shares count first. The claim need not be stored, and neither its stored lines nor those of `claim.original` count.
    """
    allowed = contract_price(store, claim, line).allowed if allowed is None else allowed
    member, day, without = store.get(Member, claim.member_id), claim.date_of(line), (claim.id, claim.original)
    same_year = [each for each in beside if claim.date_of(each).year == day.year]
    benefits, kind = benefits_on(store, member, day, without).after(same_year), visit_kind(line.code)
    decided = [(other, each) for other in counted_claims(store, member, without) for each in other.lines]
    taken = sum(
        adjustment.amount
        for other, each in (*decided, *((claim, each) for each in beside))
        for adjustment in each.adjustments
        if adjustment.reason == COPAY and (other.date_of(each), visit_kind(each.code)) == (day, kind)
    )
    most = allowed if benefits.out_of_pocket_left is None else min(allowed, benefits.out_of_pocket_left)
    copay = min(most, max(0, benefits.copays.get(kind, 0) - taken))
    deductible = min(most - copay, benefits.deductible_left)
    coinsurance = min(most - copay - deductible, percent_of(allowed - copay - deductible, benefits.coinsurance))
    shares = {COPAY: copay, DEDUCTIBLE: deductible, COINSURANCE: coinsurance}
    adjustments = [Adjustment(group="CO", reason="45", amount=line.charge - allowed)]
    adjustments += [Adjustment(group="PR", reason=reason, amount=amount) for reason, amount in shares.items()]
    paid = allowed - sum(shares.values())
    return line.as_billed().model_copy(update={"paid": paid, "adjustments": [a for a in adjustments if a.amount]})


def pay_lines(
    store: Store, claim: Claim, lines: Sequence[ClaimLine], allowed: Mapping[int, int | None] | None = None
) -> list[ClaimLine]:
    """Pay some of a claim's lines in turn, so that no copay or deductible is taken twice, and return all the lines.

    `allowed` has the index of each line to pay, with an amount as for `pay`, or None. By default all are paid. The
    other lines keep their decisions.
    """
    allowed = dict.fromkeys(range(len(lines))) if allowed is None else allowed
    decided = [line.as_billed() if n in allowed else line for n, line in enumerate(lines)]
    for n in sorted(allowed):
        decided[n] = pay(store, claim, decided[n], allowed[n], decided)
    return decided


def pay_as_secondary(store: Store, claim: Claim, line: ClaimLine, first: ClaimLine) -> ClaimLine:
    """Return a line as a second payer pays it, given the line as the `first` decided it.

    It pays the member's share, up to what its own contract allows. Medicaid counts the first payment toward that
    limit. The office has a contract with both, so any of the share that is left is a contractual adjustment.
    """
    share, limit = min(first.share("PR"), line.charge), contract_price(store, claim, line).allowed
    paid = min(share, max(0, limit - first.paid) if is_medicaid(store, claim.payer_id) else limit)
    adjustments = [Adjustment(group="OA", reason="23", amount=line.charge - share)]
    adjustments += [Adjustment(group="CO", reason="45", amount=share - paid)] * (paid < share)
    return line.as_billed().model_copy(update={"paid": paid, "adjustments": adjustments, "unposted": ""})
