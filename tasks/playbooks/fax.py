"""The playbooks and helpers for the fax service: reading, filing and sending faxes."""

from portalsim.fixtures.expressions import CaseError
from portalsim.world.schema import Document, DocumentKind, FaxPurpose, Page, Patient, ReceivedFax, SentFax
from portalsim.world.schema.fax import PURPOSES
from portalsim.world.values import show_date

from . import ehr, paging
from .base import Name, Names, Step
from .context import SolutionContext
from .intents import Choose, Click, Fill, IntentGenerator, Intents, Read, ScrollPage, See, Tab, Tick


def _open(context: SolutionContext, fax: ReceivedFax) -> Intents:
    yield Tab("fax")
    yield Click("Inbox")
    if not (context.saves_time and fax.received.date() == context.world.today):
        yield Fill("Search faxes", fax.sender.split()[0], enter=True)
    yield from paging.click_in_list(Click(fax.id))


def read(context: SolutionContext, fax: ReceivedFax) -> Intents:
    """Open a received fax, turn it upright, and read every page."""
    if not context.is_needed("fax", fax.id):
        return
    pages = context.world.get(Document, fax.document_id).pages
    scan = context.world.get(Page, pages[0]).recipe.scan
    yield from _open(context, fax)
    for _ in range(scan.turn // 90 if scan else 0):
        yield Click("Rotate")
    for number in range(len(pages)):
        if number:
            yield Click("Next page")
        yield ScrollPage()


class ReadFax(Step):
    """Read faxes in the inbox, every page."""

    verb, actions = "fax.read", 24
    faxes: Names = []
    """The names of the faxes. With none, the step only looks over the inbox."""

    def play(self, context: SolutionContext) -> Intents:
        for name in self.faxes:
            yield from read(context, context.row(name, ReceivedFax))
        if not self.faxes and context.is_needed("inbox"):
            yield Tab("fax")
            yield Click("Inbox")
            yield ScrollPage()


class ReportFax(Step):
    """Report a misdirected fax: look for its patient in the equipment queue, then notify the privacy officer."""

    verb, actions = "fax.report", 30
    fax: Name
    """The name of the fax."""
    patient: Name
    """The name of the record of the patient whom it is about."""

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
    """The name of the fax."""
    document: Name
    """The name of the document to file."""

    def play(self, context: SolutionContext) -> Intents:
        fax, document = context.row(self.fax, ReceivedFax), context.row(self.document, Document)
        pages = context.world.get(Document, fax.document_id).pages
        yield from ehr.review(context, ehr.item_for_service(context, document.patient_id, document.topic))
        yield from (_open if context.saves_time and ("fax", fax.id) in context.done else read)(context, fax)
        context.done |= {("read", document.id)} if context.saves_time else set()
        if document.pages[0] not in pages:
            raise CaseError(f"the fax {self.fax} does not carry {self.document}")
        first = pages.index(document.pages[0]) + 1
        yield Fill("Pages", f"{first}-{first + len(document.pages) - 1}", inputs=())
        yield Fill("Patient MRN", document.patient_id or "")
        yield Choose("Document type", context.world.get(DocumentKind, document.kind).name)
        yield Click("File to chart")
        yield See("Filed to the chart")
        context.done.add(("stale", "ehr"))


def send(name: str, number: str, purpose: FaxPurpose, patient_id: str, files: list[str], message: str = "") -> Intents:
    """Send a new fax of these files from Downloads, starting on the fax service's tab."""
    yield Click("New fax")
    yield Fill("Fax number", number)
    yield Fill("Recipient", name)
    yield Choose("Purpose", PURPOSES[purpose])
    yield Fill("Patient MRN", patient_id)
    if message:
        yield Fill("Message (optional)", message)
    if files:
        yield Click("Choose files")
        for name in files:
            yield Tick(name)
        yield Click("Attach")
    yield Click("Send fax")
    yield Click("Yes, send fax")


def check_result(context: SolutionContext) -> IntentGenerator[SentFax]:
    """Check the status of the fax that was just sent, and return its row."""
    yield Click("Check status")
    return context.world.get(SentFax, (yield Read("Confirmation number")))
