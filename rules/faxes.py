"""The rule for a fax in which a supplier asks for records. Its letter's fact `wanted` starts with the item's code."""

from typing import NamedTuple

from portalsim.world.attachments import documents_of_pages
from portalsim.world.schema import Document, ReceivedFax
from portalsim.world.store import Store
from portalsim.world.workflows.dme.rows import EquipmentOrder

from .acts import ReportFax
from .base import Disposition, Ruling, rule, ruling, settled_by


class _RecordsRequest(NamedTuple):
    store: Store
    fax: ReceivedFax
    letter: Document


@rule(
    "faxes/records-request",
    'Look for the order in the equipment queue. If we wrote it, work it as "Equipment orders" says. If we wrote no '
    'such order, fax nothing back. Send the Privacy officer the notice "Privacy concern", with the patient\'s MRN and '
    "the fax's ID, which starts with IN.",
)
def never_ordered(request: _RecordsRequest) -> Ruling | None:
    wanted, patient_id = str(request.letter.facts["wanted"]), str(request.letter.patient_id)
    orders = request.store.find(EquipmentOrder, patient_id=patient_id)
    if any(each.lines[0].code == wanted.partition(",")[0] for each in orders):
        return None
    finding = f"The fax asks for records for {wanted}, which we never ordered."
    return ruling(finding, ReportFax(request.fax.id, patient_id), evidence=[request.letter.id])


def decide_fax(store: Store, fax: ReceivedFax) -> list[Disposition]:
    """Return the disposition of a fax that must be reported. Any other fax is settled with its work item."""
    parts = (each.document for each in documents_of_pages(store, store.get(Document, fax.document_id).pages))
    found = (never_ordered(_RecordsRequest(store, fax, each)) for each in parts if "wanted" in each.facts)
    return next((settled_by(each) for each in found if each), [])
