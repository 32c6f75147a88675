"""The rows of equipment orders: a supplier, and the order that it fills."""

from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import WorkItem
from portalsim.world.schema.base import Ref, Row


class Supplier(Row):
    table = "suppliers"
    name: str
    address: str
    phone: str
    items: list[str]
    networks: list[str]
    """The payers that it has a contract with."""
    lead_days: int
    documents: list[str]
    """What it needs with every order, beside what the payer's policy requires."""


EquipmentStatus = Literal["new", "sent", "on-hold"]


class EquipmentOrder(WorkItem):
    """DeviceRequest."""

    table = "equipment_orders"
    indexes = ("queue status", "date id")
    identifiers = ("id",)
    date_order = ("born ordered today date",)
    recorded = WorkItem.recorded | {"supplier_id": "supplier"}
    preferred_id: Annotated[str | None, Ref("suppliers")] = None
    """The supplier that the patient asked for."""
    status: Annotated[EquipmentStatus, Decision("option", options={"sent": "Sent to supplier"})] = "new"
    supplier_id: Annotated[
        str | None, Ref("suppliers"), Copy("row", table="suppliers", wrong=wrong.another("suppliers"))
    ] = None
