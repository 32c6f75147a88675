"""A supplier's record of an order and its answers: finding them, adding to them, and judging a proof of delivery."""

from datetime import date
from typing import Any

from portalsim.world.store import Store, Transaction

from .rows import AnswerKind, DeclineReason, EquipmentOrder, SupplierAnswer, SupplierOrder

LETTER, PROOF = "supplier-letter", "proof-of-delivery"
"""The kinds of document that a supplier sends."""
DECLINES: dict[DeclineReason, str] = {
    "out-of-stock": "The item is out of stock, and we have no date for more.",
    "outside-area": "The patient's address is outside our delivery area.",
}


def held_by(store: Store, order: EquipmentOrder, supplier_id: str | None) -> SupplierOrder | None:
    """Return a supplier's newest record of an order, if it has one."""
    found = store.find(SupplierOrder, "rowid DESC", order_id=order.id, supplier_id=supplier_id or "")
    return next(iter(found), None)


def take_order(tx: Transaction, order: EquipmentOrder, supplier_id: str, day: date) -> SupplierOrder:
    """Return a supplier's record of an order. If it has none, or a canceled one, open one, received on `day`."""
    if (held := held_by(tx, order, supplier_id)) and not held.canceled:
        return held
    id = tx.new_id(SupplierOrder, "SV", 7, order.id, supplier_id)
    return tx.add(
        SupplierOrder(id=id, patient_id=order.patient_id, order_id=order.id, supplier_id=supplier_id, received=day)
    )


def answers_on(store: Store, held: SupplierOrder | None) -> list[SupplierAnswer]:
    """List a supplier's answers on an order, newest first. One that names another patient is no answer."""
    if held is None:
        return []
    return store.find(SupplierAnswer, "written DESC, rowid DESC", number=held.id, patient_id=held.patient_id)


def newest_answer(store: Store, held: SupplierOrder | None) -> SupplierAnswer | None:
    return next(iter(answers_on(store, held)), None)


def add_answer(tx: Transaction, held: SupplierOrder, says: AnswerKind, day: date, **fields: Any) -> SupplierAnswer:
    """Add an answer whose `date` is `day`. Unless `fields` say otherwise, it is written today."""
    id = tx.new_id(SupplierAnswer, "", 12, held.id, says)
    usual = {"id": id, "number": held.id, "patient_id": held.patient_id, "written": tx.today}
    return tx.add(SupplierAnswer.model_validate(usual | {"says": says, "date": day} | fields))


def proof_fault(proof: SupplierAnswer, order: EquipmentOrder) -> str:
    """Say why a proof of delivery does not show that the order was filled, or return ""."""
    ordered = order.lines[0]
    if proof.code != ordered.code:
        return f"shows {proof.code}, and the order is for {ordered.code}"
    if proof.units != ordered.units:
        return f"shows a quantity of {proof.units}, and the order is for {ordered.units}"
    return "" if proof.signed else "has no signature for the patient"
