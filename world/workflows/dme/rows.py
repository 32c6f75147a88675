"""The rows of equipment orders: a supplier, and the order that it fills."""

from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import WorkItem
from portalsim.world.schema.base import Ref, Row


class Supplier(Row):
    """A company that delivers durable medical equipment, such as oxygen or a hospital bed, to patients' homes."""

    table = "suppliers"
    name: str
    address: str
    phone: str
    items: list[str]
    """The service codes of the equipment that it carries."""
    networks: list[str]
    """The payers that it has a contract with."""
    lead_days: int
    """How many days it takes to deliver."""
    documents: list[str]
    """The kinds of document that it needs with every order, beside those that the payer's policy requires."""


EquipmentStatus = Literal["new", "sent", "on-hold"]


class EquipmentOrder(WorkItem):
    """A clinician's order for home equipment, which a clerk sends to a supplier (FHIR DeviceRequest)."""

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
