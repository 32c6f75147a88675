"""The routes for a paid line whose contractual adjustment, CO-45, is still to be posted."""

from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.pricing import contract_price

from ...acts import Dispute, Hold, WriteOff
from ...base import Ruling, ruling
from .routes import SECTION, route
from .situation import ClaimSituation


def _shortfall(situation: ClaimSituation) -> tuple[int, str]:
    """Return the cents by which the payer's allowed amount is below the contract's, and a sentence with both."""
    claim, line = situation.claim, situation.denied
    price = contract_price(situation.store, claim, line)
    source = price.amendment.name if price.amendment else "the fee schedule"
    finding = (
        f"For {line.label} on {show_date(claim.date_of(line))}, the contract allows {show_money(price.allowed)}, by "
        f"{source}. The payer allowed {show_money(line.allowed)}."
    )
    return price.allowed - line.allowed, finding


@route(
    SECTION,
    "CO-45",
    'CO-45, above the contract rate. Work out what the contract allows, by the page "Contract rates"',
    "The payer allowed less than that, by {{ small_balance }} or more",
    "Reconsideration, on the grounds that it was paid below the contract rate, with the amount that the contract "
    "allows. It needs no document. Write off none of that line",
)
def below_contract_rate(situation: ClaimSituation) -> Ruling | None:
    short, finding = _shortfall(situation)
    is_worth_it = short > 0 and short >= situation.store.clinic.small_balance
    return ruling(finding, Dispute("reconsideration", underpaid=True)) if is_worth_it else None


@route(
    SECTION,
    "CO-45",
    "",
    "It allowed just that, or is off by less than {{ small_balance }}",
    "Write off the CO-45 amount: Contractual adjustment",
)
def at_contract_rate(situation: ClaimSituation) -> Ruling | None:
    short, finding = _shortfall(situation)
    is_close = short == 0 or abs(short) < situation.store.clinic.small_balance
    return ruling(finding, WriteOff(situation.amount, "contractual")) if is_close else None


@route(SECTION, "CO-45", "", "It allowed more, by {{ small_balance }} or more", "Hold: Paid above the contract")
def above_contract_rate(situation: ClaimSituation) -> Ruling | None:
    return ruling(_shortfall(situation)[1], Hold("paid-above-contract"))
