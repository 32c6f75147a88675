"""The guard on dealings with suppliers, and an equipment order's part in the shared guards."""

from collections.abc import Iterator

from portalsim.verifiers.causes import UNREPAIRED, VALUE_LOST, WRONG_DECISION
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.base import Guard
from portalsim.verifiers.guards.safeguards import ReliantAct
from portalsim.world.attachments import documents_of_pages, pages_in
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.schema import Document, SentFax
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import answers
from portalsim.world.workflows.dme.rows import STATUS_DATES, EquipmentOrder, Supplier, SupplierAnswer, SupplierOrder


def _carries(store: Store, fax: SentFax, order: EquipmentOrder) -> bool:
    return order.order_id in [each.document.id for each in documents_of_pages(store, pages_in(store, fax.files))]


def reliant_acts(evidence: Evidence, item: EquipmentOrder) -> Iterator[ReliantAct]:
    """Yield each fax that disclosed the item's order to a supplier which did not have it at the start."""
    for fax in evidence.written(SentFax):
        is_news = evidence.final.get_or_none(Supplier, fax.recipient) and not answers.held_by(
            evidence.start, item, fax.recipient
        )
        if fax.disclosed and is_news and _carries(evidence.final, fax, item):
            yield ReliantAct(item, "order", evidence.first_written(fax))


def number_mismatches(store: Store, item: EquipmentOrder, before: EquipmentOrder) -> Iterator[str]:
    """Yield a phrase if a recorded fax did not go to the recorded supplier, or that supplier got no order."""
    theirs = store.find(SentFax, patient_id=item.patient_id, recipient=item.supplier_id or "")
    if item.status not in ("new", "on-hold") and (fax := store.get_or_none(SentFax, item.reference)):
        if fax.recipient != item.supplier_id:
            yield f"the confirmation {fax.id}, of a fax that did not go to that supplier"
        elif not any(each.files and is_filed_by_recipient(store, each) for each in theirs):
            yield "a supplier that was sent no order"
    if item.chased and (item.chased, item.chase_reference) != (before.chased, before.chase_reference):
        requests = [each.id for each in theirs if (each.purpose, each.result) == ("order-status", "sent")]
        if item.chase_reference not in requests:
            yield f"the confirmation {item.chase_reference}, of no status request that reached its supplier"


def _is_charted(store: Store, proof: SupplierAnswer) -> bool:
    charted = {page for each in store.find(Document, patient_id=proof.patient_id, holder="ehr") for page in each.pages}
    return proof.document_id is not None and charted.issuperset(store.get(Document, proof.document_id).pages)


def _untrue_answer(store: Store, order: EquipmentOrder) -> Iterator[Fault]:
    """Yield a fault if no letter of the supplier's bears out the status, the number and the date on an order."""
    held = answers.held_by(store, order, order.supplier_id)
    letters = [each for each in answers.answers_on(store, held) if each.says == order.status]
    if order.status == "delivered":
        letters = [each for each in letters if not answers.proof_fault(each, order) and _is_charted(store, each)]
    if held is None or not letters:
        needed = "a signed proof of the whole order in the chart" if order.status == "delivered" else "its letter"
        found = f"{order.id} is recorded as {order.status} without that"
        yield Fault(f"the supplier's answer only with {needed}", found, "status", WRONG_DECISION)
    elif order.supplier_number not in ("", held.id):
        found = f"{order.id} has {order.supplier_number}"
        yield Fault(f"supplier's order number: {held.id}", found, "supplier_number", VALUE_LOST)
    elif order.status_date not in [each.date for each in letters]:
        found = f"{order.id} has {show_date(order.status_date)}"
        yield Fault(f"date: {show_date(letters[0].date)}", found, "status_date", VALUE_LOST)


def _needless(fax: SentFax, evidence: Evidence) -> str:
    """Say how a fax places an order again with a supplier that had it, or cancels one that it had declined."""
    had = evidence.start.find(SupplierOrder, patient_id=fax.patient_id or "", supplier_id=fax.recipient)
    for order in (evidence.start.get(EquipmentOrder, each.order_id) for each in had):
        if is_filed_by_recipient(evidence.final, fax) and _carries(evidence.final, fax, order):
            return f"{fax.id} places {order.id} again with the same supplier"
    declined = [any(answer.reason for answer in answers.answers_on(evidence.start, each)) for each in had]
    is_closed = fax.purpose == "order-cancellation" and had and all(declined)
    return f"{fax.id} cancels an order that the supplier had declined" if is_closed else ""


def _supplier_faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each untrue answer on an order, each order left canceled, and each needless fax about one."""
    store = evidence.final
    for order in evidence.written(EquipmentOrder):
        if order.status in STATUS_DATES:
            yield from _untrue_answer(store, order)
    for held in evidence.written(SupplierOrder):
        order = store.get(EquipmentOrder, held.order_id)
        if held.canceled and order.status != "on-hold" and answers.held_by(store, order, order.supplier_id) == held:
            found = f"{order.id} is canceled with its supplier, and is recorded with no other"
            yield Fault("a cancellation only of an order that goes to another supplier", found, "status", UNREPAIRED)
    for fax in evidence.written(SentFax):
        if fax.result == "sent" and (words := _needless(fax, evidence)):
            yield Fault("a fax to a supplier only where the handbook calls for one", words, "purpose", WRONG_DECISION)


GUARDS = {
    "suppliers": Guard(
        "Each equipment order stands as its supplier has it",
        "documentation",
        "no acceptance or delivery without its letter or proof, and no order left canceled or placed twice",
        _supplier_faults,
    )
}
