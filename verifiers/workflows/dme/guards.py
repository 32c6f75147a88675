"""The guards of an equipment order: what relies on eligibility, and what is recorded on the order."""

from collections.abc import Iterator

from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.safeguards import Reliance
from portalsim.world.faxes import is_taken_in
from portalsim.world.policy import enclosures, pages_in
from portalsim.world.schema import SentFax
from portalsim.world.store import Store
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier


def reliances(evidence: Evidence, item: EquipmentOrder) -> Iterator[Reliance]:
    for fax in evidence.written(SentFax):
        sent = [each.document.id for each in enclosures(evidence.final, pages_in(evidence.final, fax.files))]
        if fax.disclosed and evidence.final.maybe(Supplier, fax.recipient) and item.order_id in sent:
            yield Reliance(item, "order", evidence.first_written(fax))


def wrong_numbers(store: Store, item: EquipmentOrder, before: EquipmentOrder) -> Iterator[str]:
    if item.status == "sent" and (fax := store.maybe(SentFax, item.reference)):
        theirs = store.find(SentFax, patient_id=item.patient_id, recipient=item.supplier_id)
        if fax.recipient != item.supplier_id:
            yield f"the confirmation {fax.id}, of a fax that did not go to that supplier"
        elif not any(each.files and is_taken_in(store, each) for each in theirs):
            yield "a supplier that was sent no order"
