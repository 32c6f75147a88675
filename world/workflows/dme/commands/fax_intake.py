"""What a supplier does with a fax: it accepts or declines an order, asks for more, gives its status, or cancels it."""

from portalsim.world import policy as rules
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.fax_replies import INTAKES, Reply
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.identifiers import has_code
from portalsim.world.schema import Letterhead, SentFax
from portalsim.world.store import Transaction
from portalsim.world.values import show_date

from .. import answers, suppliers
from ..rows import DeclineReason, EquipmentOrder, Supplier, SupplierOrder

Words = tuple[str, list[str]]
"""The title and the paragraphs of a reply."""


def _decline(
    tx: Transaction, order: EquipmentOrder, supplier: Supplier, why: list[str], reason: DeclineReason | None = None
) -> Words:
    answers.add_answer(tx, answers.take_order(tx, order, supplier.id, tx.today), "declined", tx.today, reason=reason)
    return "Order declined", why


def _accept(tx: Transaction, held: SupplierOrder, supplier: Supplier, anew: bool = False) -> Words:
    """Accept an order. A day that was promised before stands, unless it is to be set `anew`."""
    earlier, day = answers.newest_answer(tx, held), suppliers.delivery_date(supplier, tx.today)
    if earlier and earlier.says == "accepted" and not anew:
        day = earlier.date
    else:
        answers.add_answer(tx, held, "accepted", day)
    is_late = day > tx.get(EquipmentOrder, held.order_id).date
    return "Order accepted", [
        f"We have all that we need for order {held.order_id}. Our order number is {held.id}.",
        f"Our earliest delivery is on {show_date(day)}." if is_late else f"We will deliver on {show_date(day)}.",
    ]


def _settled(tx: Transaction, held: SupplierOrder | None) -> Words | None:
    """Repeat a supplier's last word on an order, if it has delivered it or cannot fill it."""
    answer = answers.newest_answer(tx, held)
    if held and answer and answer.says == "delivered":
        return "Order delivered", [f"Our order {held.id} has been delivered. Please see our proof of delivery."]
    return ("Order declined", [answers.DECLINES[answer.reason]]) if answer and answer.reason else None


def _take_packet(tx: Transaction, patient_id: str, supplier: Supplier) -> Words:
    """Answer an order's packet. A supplier keeps all that it was sent for a patient, so a missing page can follow."""
    faxes = [
        each
        for each in tx.find(SentFax, "rowid", patient_id=patient_id, recipient=supplier.id)
        if is_filed_by_recipient(tx, each)
    ]
    sent = usable_documents(tx, patient_id, [id for each in faxes for id in each.files])
    orders = tx.find(EquipmentOrder, patient_id=patient_id)
    orders = [order for order in orders if order.order_id in [document.id for document in sent]]
    if not orders:
        return "More information needed", [
            "We found no equipment order among these pages. Please send the signed order."
        ]
    newest = [document.id for document in usable_documents(tx, patient_id, faxes[-1].files)]
    order = min(orders, key=lambda each: (each.order_id not in newest, bool(answers.held_by(tx, each, supplier.id))))
    if settled := _settled(tx, answers.held_by(tx, order, supplier.id)):
        return settled
    if objection := suppliers.objection(tx, supplier, order):
        return _decline(tx, order, supplier, [objection])
    if supplier.declines:
        return _decline(tx, order, supplier, [answers.DECLINES[supplier.declines]], supplier.declines)
    policy = suppliers.policy_of(tx, order)
    stated = rules.answers_from(policy, sent) if policy else {}
    if missing := rules.missing_documents(suppliers.required_documents(tx, supplier, order), sent, stated, tx.today):
        return "More information needed", [
            f"Please send: {rules.describe_required_document(tx, policy, required)}." for required in missing
        ]
    if policy and (unmet := rules.unmet_criteria(policy, stated)):
        why = [f"The records do not show: {rules.describe_criterion(policy, each)}." for each in unmet]
        return _decline(tx, order, supplier, why)
    return _accept(tx, answers.take_order(tx, order, supplier.id, tx.today), supplier)


def _take_request(tx: Transaction, fax: SentFax, patient_id: str, supplier: Supplier) -> Words | None:
    """Answer a status request or a cancellation. Of several orders, it is about the one that its message names."""
    orders = tx.find(SupplierOrder, patient_id=patient_id, supplier_id=supplier.id, canceled=False)
    named = [each for each in orders if has_code(fax.comment, each.id) or has_code(fax.comment, each.order_id)]
    if not orders:
        return "Fax not processed", ["We have accepted no order for this patient that is still open."]
    if len(named or orders) > 1:
        return "Fax not processed", ["We have several orders for this patient. Please give one order's number."]
    (held,) = named or orders
    if settled := _settled(tx, held):
        return settled
    if fax.purpose == "order-cancellation":
        tx.change(held, canceled=True)
        return "Order canceled", [f"We have canceled order {held.order_id}, and will deliver nothing."]
    if held.silent:
        return None
    answer = answers.newest_answer(tx, held)
    if answer is None or answer.says == "accepted":
        return _accept(tx, held, supplier, anew=answer is None or answer.date < tx.today)
    return "Order not accepted", [f"We cannot fill order {held.order_id} as it stands. Please see our earlier reply."]


def _take_fax(tx: Transaction, fax: SentFax, patient_id: str, supplier_id: str) -> Reply | None:
    supplier = tx.get(Supplier, supplier_id)
    if fax.purpose in ("order-status", "order-cancellation"):
        words = _take_request(tx, fax, patient_id, supplier)
    elif is_filed_by_recipient(tx, fax):
        words = _take_packet(tx, patient_id, supplier)
    else:
        sorted_by_cover = (
            "We file only faxes whose cover says that they are an equipment order or further records. "
            "We also answer an order status request or an order cancellation."
        )
        words = "Fax not processed", [sorted_by_cover]
    letterhead = Letterhead(name=supplier.name, line=f"{supplier.address}  |  Tel {supplier.phone}", style="facility")
    return Reply(letterhead, *words, kind=answers.LETTER) if words else None


INTAKES["supplier"] = _take_fax
