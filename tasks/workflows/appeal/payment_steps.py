"""The intents that open a payment or an overpayment notice on a payer's portal, once the office is signed in there."""

from portalsim.tasks.playbooks.intents import Click, Fill, Intents, ScrollPage
from portalsim.world.schema import Payer


def open_payment(payer: Payer, trace: str) -> Intents:
    """Find a payment by its trace number, and read its remittance."""
    if payer.style == "modern":
        yield Click("Payments")
        yield Fill("Search payments", trace, enter=True)
    else:
        yield Click("Remittance Inquiry")
        yield Fill("Trace No., Claim No. or Date", trace, enter=True)
    yield Click(trace)
    yield ScrollPage()


def search_overpayments(payer: Payer, number: str) -> Intents:
    """List the overpayment notices that have a control number, a claim's number or a member ID."""
    if payer.style == "modern":
        yield Click("Payments")
        yield Click("Overpayment notices")
        yield Fill("Search overpayments", number, enter=True)
    else:
        yield Click("Overpayment Inquiry")
        yield Fill("Financial Control No. or Subscriber No.", number, enter=True)


def open_overpayment(payer: Payer, number: str) -> Intents:
    """Find an overpayment notice by its control number, and read it."""
    yield from search_overpayments(payer, number)
    yield Click(number)
    yield ScrollPage()
