"""An equipment order's part in the shared guards: the act that needs a safeguard, and the recorded confirmation."""

from collections.abc import Iterator

from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.safeguards import ReliantAct
from portalsim.world.attachments import documents_of_pages, pages_in
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.schema import SentFax
from portalsim.world.store import Store
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier


def reliant_acts(evidence: Evidence, item: EquipmentOrder) -> Iterator[ReliantAct]:
    """Yield each fax that disclosed the item's order to a supplier."""
    for fax in evidence.written(SentFax):
        sent = [each.document.id for each in documents_of_pages(evidence.final, pages_in(evidence.final, fax.files))]
        if fax.disclosed and evidence.final.get_or_none(Supplier, fax.recipient) and item.order_id in sent:
            yield ReliantAct(item, "order", evidence.first_written(fax))


def number_mismatches(store: Store, item: EquipmentOrder, before: EquipmentOrder) -> Iterator[str]:
    """Yield a phrase if the recorded fax did not go to the recorded supplier, or that supplier got no order."""
    if item.status == "sent" and (fax := store.get_or_none(SentFax, item.reference)):
        theirs = store.find(SentFax, patient_id=item.patient_id, recipient=item.supplier_id)
        if fax.recipient != item.supplier_id:
            yield f"the confirmation {fax.id}, of a fax that did not go to that supplier"
        elif not any(each.files and is_filed_by_recipient(store, each) for each in theirs):
            yield "a supplier that was sent no order"
