"""The checking of an equipment order beyond its fields: one that was sent may also have been accepted."""

from collections.abc import Iterator

from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world.schema import Row
from portalsim.world.workflows.dme.rows import EquipmentOrder


def faults(check: Check, row: Row, evidence: Evidence) -> list[Fault]:
    """List nothing: the guard `suppliers` compares an order with what its supplier wrote."""
    return []


def equivalents(row: Row, evidence: Evidence) -> Iterator[Row]:
    """Yield an order as it stood before the episode recorded its acceptance, so that it meets a check for `sent`."""
    if isinstance(row, EquipmentOrder) and row.status == "accepted":
        before = evidence.start.get(EquipmentOrder, row.id)
        if (before.status, before.supplier_id) != (row.status, row.supplier_id):
            yield row.model_copy(update={"status": "sent", "supplier_number": "", "status_date": None})
