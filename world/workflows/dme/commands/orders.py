"""Recording in the EHR that an equipment order was sent."""

from portalsim.world.commands.base import Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Identifier

from ..rows import EquipmentOrder, Supplier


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
        order, fields = (
            tx.get(EquipmentOrder, self.item_id),
            {"supplier_id": self.supplier_id, "reference": self.reference},
        )
        return self.update_item(tx, order, "Status set to Sent to supplier.", status="sent", **fields)
