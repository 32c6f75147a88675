"""What a supplier does with a fax: it accepts the order, declines it, or asks for more."""

from portalsim.world import policy as rules
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.fax_replies import INTAKES, Reply
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.schema import Letterhead, SentFax
from portalsim.world.store import Transaction
from portalsim.world.values import show_date

from .. import suppliers
from ..rows import EquipmentOrder, Supplier


def _process(tx: Transaction, fax: SentFax, patient_id: str, supplier: Supplier) -> tuple[str, list[str]]:
    """Return the title and paragraphs of a supplier's reply.

    A supplier keeps all that it was sent for a patient, so a missing page can follow later.
    """
    if not is_filed_by_recipient(tx, fax):
        return "Fax not processed", [
            "We file only faxes whose cover says that they are an equipment order or further records. "
            "For all else, please call us."
        ]
    faxes = [
        each
        for each in tx.find(SentFax, patient_id=patient_id, recipient=supplier.id)
        if is_filed_by_recipient(tx, each)
    ]
    sent = usable_documents(tx, patient_id, [id for each in faxes for id in each.files])
    orders = tx.find(EquipmentOrder, patient_id=patient_id)
    order = next((order for order in orders if order.order_id in [document.id for document in sent]), None)
    if order is None:
        return "More information needed", [
            "We found no equipment order among these pages. Please send the signed order."
        ]
    if objection := suppliers.objection(tx, supplier, order):
        return "Order declined", [objection]
    policy = suppliers.policy_of(tx, order)
    answers = rules.answers_from(policy, sent) if policy else {}
    if missing := rules.missing_documents(suppliers.required_documents(tx, supplier, order), sent, answers, tx.today):
        return "More information needed", [
            f"Please send: {rules.describe_required_document(tx, policy, required)}." for required in missing
        ]
    if policy and (unmet := rules.unmet_criteria(policy, answers)):
        return "Order declined", [
            f"The records do not show: {rules.describe_criterion(policy, each)}." for each in unmet
        ]
    words = [f"We have all that we need for order {order.id}, and will call the patient to deliver."]
    if (day := suppliers.delivery_date(supplier, tx.today)) > order.date:
        words.append(f"Our earliest delivery is on {show_date(day)}.")
    return "Order accepted", words


def _take_fax(tx: Transaction, fax: SentFax, patient_id: str, supplier_id: str) -> Reply:
    supplier = tx.get(Supplier, supplier_id)
    return Reply(
        Letterhead(name=supplier.name, line=f"{supplier.address}  |  Tel {supplier.phone}", style="facility"),
        *_process(tx, fax, patient_id, supplier),
    )


INTAKES["supplier"] = _take_fax
