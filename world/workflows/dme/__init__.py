"""Durable medical equipment (DME): faxing an order and its records to a supplier, and seeing it delivered."""

from ..base import Workflow
from .rows import EquipmentOrder

WORKFLOW = Workflow(
    name="dme",
    title="Equipment orders",
    summary="Send an order for home equipment to a supplier, with its records, and follow it to delivery.",
    item=EquipmentOrder,
    item_kind="equipment",
    queue="Equipment",
    deadline="Needed by",
)
