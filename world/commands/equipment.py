"""Where an equipment order stands."""

from ..schema import EquipmentOrder, Supplier
from ..store import Store, Tx
from ..values import Identifier
from .base import Outcome
from .items import OnItem


class RecordSent(OnItem):
    verb = "record_sent"
    supplier_id: str
    reference: Identifier

    def problems(self, store: Store) -> dict[str, str]:
        problems = {} if store.maybe(Supplier, self.supplier_id) else {"supplier_id": "Choose a supplier."}
        return problems if self.reference else problems | {"reference": "Required."}

    def run(self, tx: Tx) -> Outcome:
        order, fields = (
            tx.get(EquipmentOrder, self.item_id),
            {"supplier_id": self.supplier_id, "reference": self.reference},
        )
        return self.settle(tx, order, "Status set to Sent to supplier.", status="sent", **fields)
