"""Recording in the EHR where an equipment order stands: sent, chased, accepted, declined or delivered."""

from typing import Any

from portalsim.world.commands.base import Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Day, Identifier, RequiredIdentifier

from ..rows import AnswerKind, EquipmentOrder, Supplier

_NO_ANSWER: dict[str, Any] = {"supplier_number": "", "status_date": None}
_NO_CHASE: dict[str, Any] = {"chase_reference": "", "chased": None}


class RecordSent(OnItem):
    """Record which supplier an equipment order went to, with the fax's confirmation number as its reference."""

    verb = "record_sent"
    writes = EquipmentOrder
    supplier_id: str
    reference: Identifier

    def problems(self, store: Store) -> dict[str, str]:
        problems = {} if store.get_or_none(Supplier, self.supplier_id) else {"supplier_id": "Choose a supplier."}
        return problems if self.reference else problems | {"reference": "Required."}

    def run(self, tx: Transaction) -> Outcome:
        order = tx.get(EquipmentOrder, self.item_id)
        fields = _NO_ANSWER | (_NO_CHASE if order.supplier_id != self.supplier_id else {})
        fields |= {"supplier_id": self.supplier_id, "reference": self.reference}
        return self.update_item(tx, order, "Status set to Sent to supplier.", status="sent", **fields)


class _OnSentOrder(OnItem):
    """The base of commands on an order that has gone to a supplier."""

    writes = EquipmentOrder

    def problems(self, store: Store) -> dict[str, str]:
        is_sent = store.get(EquipmentOrder, self.item_id).supplier_id
        return {} if is_sent else {"item_id": "Record the order as sent first."}


class RecordSupplierAnswer(_OnSentOrder):
    """Record that the supplier has accepted, declined or delivered an order, with the date and its order number."""

    verb = "record_supplier_answer"
    status: AnswerKind
    supplier_number: Identifier = ""
    status_date: Day

    def problems(self, store: Store) -> dict[str, str]:
        problems = super().problems(store)
        if self.status != "declined" and not self.supplier_number:
            problems["supplier_number"] = "Required."
        if self.status != "accepted" and self.status_date > store.today:
            problems["status_date"] = "Must not be in the future."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        fields = self.model_dump(include={"status", *_NO_ANSWER})
        summary = f"Status set to {self.status.capitalize()}."
        return self.update_item(tx, tx.get(EquipmentOrder, self.item_id), summary, **fields)


class RecordChase(_OnSentOrder):
    """Record that the supplier was asked today for an order's status, and has not replied. The status stays."""

    verb = "record_chase"
    chase_reference: RequiredIdentifier

    def run(self, tx: Transaction) -> Outcome:
        order = tx.get(EquipmentOrder, self.item_id)
        return self.update_item(tx, order, "Recorded as chased.", chase_reference=self.chase_reference, chased=tx.today)
