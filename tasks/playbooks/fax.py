"""Work on the fax line."""

from portalsim.world.schema import Document, DocumentKind, FaxPurpose, Page, Patient, ReceivedFax, SentFax
from portalsim.world.schema.fax import PURPOSES
from portalsim.world.values import show_date

from . import ehr
from .base import Name, Names, Step
from .context import SolutionContext
from .intents import Choose, Click, Fill, IntentGenerator, Intents, Read, ScrollPage, See, Tab, Tick


def read(context: SolutionContext, fax: ReceivedFax) -> Intents:
    """Open a received fax, turn it upright, and read every page."""
    pages = context.world.get(Document, fax.document_id).pages
    scan = context.world.get(Page, pages[0]).recipe.scan
    yield Tab("fax")
    yield Click("Inbox")
    yield Fill("Search faxes", fax.sender.split()[0], enter=True)
    yield Click(fax.id)
    for _ in range(scan.turn // 90 if scan else 0):
        yield Click("Rotate")
    for number in range(len(pages)):
        if number:
            yield Click("Next page")
        yield ScrollPage()


class ReadFax(Step):
    """Read these faxes, every page. With none, look over the inbox."""

    verb, actions = "fax.read", 24
    faxes: Names = []

    def play(self, context: SolutionContext) -> Intents:
        for name in self.faxes:
            yield from read(context, context.row(name, ReceivedFax))
        if not self.faxes:
            yield Tab("fax")
            yield Click("Inbox")
            yield ScrollPage()


class ReportFax(Step):
    """Look for a patient's orders in the equipment queue, then tell the privacy officer of a fax about them."""

    verb, actions = "fax.report", 30
    fax: Name
    patient: Name

    def play(self, context: SolutionContext) -> Intents:
        patient = context.row(self.patient, Patient)
        yield Tab("ehr")
        yield Click("Equipment")
        yield Click("All*")
        yield Fill("Search the queue", patient.last, enter=True)
        yield ScrollPage()
        yield Fill("Find", patient.last, enter=True)
        yield Click(f"{patient.last}, {patient.first}*", row=show_date(patient.born))
        yield Click("Send message")
        yield from ehr.fill_notice(context, "privacy", "privacy-concern", reference=context.id_of(self.fax))


class FilePages(Step):
    """Read a fax, every page, and file one of its documents to its patient's chart."""

    verb, actions = "fax.file", 40
    fax: Name
    document: Name

    def play(self, context: SolutionContext) -> Intents:
        fax, document = context.row(self.fax, ReceivedFax), context.row(self.document, Document)
        pages = context.world.get(Document, fax.document_id).pages
        yield from ehr.review(context, ehr.item_with(context, document.patient_id, document.topic))
        yield from read(context, fax)
        first = pages.index(document.pages[0]) + 1
        yield Fill("Pages", f"{first}-{first + len(document.pages) - 1}", inputs=())
        yield Fill("Patient MRN", document.patient_id or "")
        yield Choose("Document type", context.world.get(DocumentKind, document.kind).name)
        yield Click("File to chart")
        yield See("Filed to the chart")


def send(name: str, number: str, purpose: FaxPurpose, patient_id: str, files: list[str]) -> Intents:
    yield Click("New fax")
    yield Fill("Fax number", number)
    yield Fill("Recipient", name)
    yield Choose("Purpose", PURPOSES[purpose])
    yield Fill("Patient MRN", patient_id)
    yield Click("Choose files")
    for name in files:
        yield Tick(name)
    yield Click("Attach")
    yield Click("Send fax")
    yield Click("Yes, send fax")


def outcome(context: SolutionContext) -> IntentGenerator[SentFax]:
    yield Click("Check status")
    return context.world.get(SentFax, (yield Read("Confirmation number")))
