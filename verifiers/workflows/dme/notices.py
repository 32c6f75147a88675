"""What a supplier's letters say about the truth of a notice."""

from collections.abc import Sequence

from portalsim.verifiers.causes import VALUE_LOST, WRONG_DECISION
from portalsim.world.schema import Document, Message
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import answers
from portalsim.world.workflows.dme.rows import EquipmentOrder, SupplierAnswer, SupplierOrder


def patients_of_orders(store: Store, pages: Sequence[str | None]) -> set[str]:
    """Return the patients whose orders a supplier's letters among these pages are on, whomever those letters name."""
    return {
        store.get(SupplierOrder, each.number).patient_id
        for each in store.find(SupplierAnswer)
        if each.document_id and set(store.get(Document, each.document_id).pages) & set(pages)
    }


def late_delivery_contradiction(store: Store, notice: Message, order_id: str) -> tuple[str, str] | None:
    """Return what the supplier's proof says against the notice, and the cause of the failure, or None if it is true."""
    order = store.get_or_none(EquipmentOrder, order_id)
    if order is None or order.patient_id != notice.patient_id:
        return f"this patient has no equipment order {order_id}", VALUE_LOST
    proof = answers.newest_answer(store, answers.held_by(store, order, order.supplier_id))
    if proof is None or proof.says != "delivered" or proof.date <= order.date:
        return "no proof shows a delivery after the day needed", WRONG_DECISION
    return None if proof.date == notice.date else (f"it was delivered on {show_date(proof.date)}", VALUE_LOST)
