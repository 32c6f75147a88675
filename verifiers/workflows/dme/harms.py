"""The harm of an equipment order that went to more than one supplier."""

from collections.abc import Iterator

from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.conduct.base import Harm
from portalsim.verifiers.evidence import Evidence
from portalsim.world.schema import SentFax
from portalsim.world.workflows.dme import answers
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier, SupplierOrder

_NO_ORDER = ("question", "order-status", "order-cancellation")
"""The purposes with which a cover sheet alone orders nothing."""


def _has_let_go(held: SupplierOrder, evidence: Evidence) -> bool:
    """Whether a supplier could not fill an order, or had it from the start and has since had it canceled."""
    answer = answers.newest_answer(evidence.final, held)
    return bool(answer and answer.reason) or (held.canceled and not evidence.is_new(held))


def harms(checks: list[Check], evidence: Evidence) -> Iterator[Harm]:
    """Yield a harm for each patient whose papers are with more suppliers than the patient has orders."""
    store = evidence.final
    for patient_id in sorted(evidence.patients):
        reached = {
            fax.recipient
            for fax in evidence.written(SentFax)
            if fax.patient_id == patient_id and fax.result == "sent" and (fax.files or fax.purpose not in _NO_ORDER)
        }
        held = store.find(SupplierOrder, patient_id=patient_id) if reached else []
        filling = {each.supplier_id for each in held if not _has_let_go(each, evidence)}
        reached = filling | (reached - {each.supplier_id for each in held})
        names = sorted(supplier.name for id in reached if (supplier := store.get_or_none(Supplier, id)))
        if len(names) > max(1, len(store.find(EquipmentOrder, patient_id=patient_id))):
            yield Harm(kind="duplicate", detail=f"One order went to {' and '.join(names)}.")
