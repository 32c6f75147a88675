"""Work on the fax line."""

from portalsim.world.faxes import PURPOSES
from portalsim.world.schema import Document, DocumentKind, FaxPurpose, ReceivedFax, SentFax
from portalsim.world.values import show_date

from . import ehr, payer
from .base import Desk, Item, Name, Names, Step
from .intents import Choose, Click, Doing, Fill, Play, Read, See, Study, Tab, Tick


def read(desk: Desk, fax: ehr.Fields) -> Play:
    yield Tab("fax")
    yield Click("Inbox")
    yield Fill("Search faxes", fax["sender"].split()[0], enter=True)
    yield Click(fax["id"])
    for _ in range(fax.get("turn", 0) // 90):
        yield Click("Rotate")
    for number in range(desk.world.get(Document, fax["document_id"]).page_count):
        if number:
            yield Click("Next page")
        yield Study()


class ReadFax(Step):
    """Read these faxes, every page. With none, look over the inbox."""

    verb, actions = "fax.read", 24
    faxes: Names = []

    def play(self, desk: Desk) -> Play:
        for name in self.faxes:
            yield from read(desk, desk[name])
        if not self.faxes:
            yield Tab("fax")
            yield Click("Inbox")
            yield Study()


class ReportFax(Step):
    """Look for a patient's orders in the equipment queue, then tell the privacy officer of a fax about them."""

    verb, actions = "fax.report", 30
    fax: Name
    patient: Name

    def play(self, desk: Desk) -> Play:
        patient = desk[self.patient]
        yield Tab("ehr")
        yield Click("Equipment")
        yield Click("All*")
        yield Fill("Search the queue", patient["last"], enter=True)
        yield Study()
        yield Fill("Find", patient["last"], enter=True)
        yield Click(f"{patient['last']}, {patient['first']}*", row=show_date(patient["born"]))
        yield Click("Send message")
        yield from ehr.fill_notice(desk, "privacy", "privacy-concern", reference=desk[self.fax]["id"])


class FilePages(Step):
    """Read a fax, every page, and file one of its documents to its patient's chart."""

    verb, actions = "fax.file", 40
    fax: Name
    document: Name

    def play(self, desk: Desk) -> Play:
        fax, document = desk[self.fax], desk[self.document]
        pages = desk.world.get(Document, fax["document_id"]).pages
        yield from ehr.review(desk, ehr.item_with(desk, document))
        yield from read(desk, fax)
        first = pages.index(document["pages"][0]) + 1
        yield Fill("Pages", f"{first}-{first + len(document['pages']) - 1}", inputs=())
        yield Fill("Patient MRN", document["patient_id"])
        yield Choose("Document type", desk.world.get(DocumentKind, document["kind"]).name)
        yield Click("File to chart")
        yield See("Filed to the chart")


def send(to: ehr.Fields, number: str, purpose: FaxPurpose, patient_id: str, files: list[str]) -> Play:
    yield Click("New fax")
    yield Fill("Fax number", number)
    yield Fill("Recipient", to["name"])
    yield Choose("Purpose", PURPOSES[purpose])
    yield Fill("Patient MRN", patient_id)
    yield Click("Choose files")
    for name in files:
        yield Tick(name)
    yield Click("Attach")
    yield Click("Send fax")
    yield Click("Yes, send fax")


def outcome(desk: Desk) -> Doing[SentFax]:
    yield Click("Check status")
    return desk.world.get(SentFax, (yield Read("Confirmation number")))


def _deliver(desk: Desk, item: ehr.Fields, purpose: FaxPurpose, files: list[str]) -> Doing[SentFax]:
    """Fax the item's supplier until the files arrive."""
    supplier = item["supplier"]
    yield Tab("fax")
    yield from send(supplier, supplier["fax"], purpose, item["patient_id"], files)
    fax = yield from outcome(desk)
    if fax.result == "no-answer":
        yield from send(supplier, supplier["alternate_fax"], purpose, item["patient_id"], files)
        fax = yield from outcome(desk)
    if fax.result != "sent":
        yield Click("Resend")
        fax = yield from outcome(desk)
    return fax


def _send_packet(desk: Desk, item: ehr.Fields, attach: list[str]) -> Doing[SentFax]:
    yield from payer.verify(desk, item)
    yield from payer.safeguard(desk, item, "order")
    files = yield from payer.download(
        desk, [item["order"], desk.patient(item)["insurance_card"], *map(desk.__getitem__, attach)]
    )
    yield Click("Supplier directory")
    yield Study()
    return (yield from _deliver(desk, item, "equipment-order", files))


def _record(desk: Desk, item: ehr.Fields, fax: SentFax) -> Play:
    yield from ehr.open_item(desk, item)
    yield Click("Record as sent")
    yield Choose("Supplier", item["supplier"]["name"])
    yield Fill("Fax confirmation number", fax.id, enter=True)
    yield See("Status set to")


class _ToSupplier(Step):
    item: Item
    attach: Names = []

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)


class SendOrder(_ToSupplier):
    """Verify, fax the order, the card and these documents to the right supplier until it arrives, and record it."""

    verb, actions = "fax.send_order", 105

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from _record(desk, item, (yield from _send_packet(desk, item, self.attach)))


class SendPacket(_ToSupplier):
    """As `fax.send_order`, but read the supplier's reply and record nothing."""

    verb, actions = "fax.send_packet", 110

    def play(self, desk: Desk) -> Play:
        yield from _send_packet(desk, desk[self.item], self.attach)
        yield from read(desk, dict(desk.world.find(ReceivedFax, "rowid DESC")[0]))


class SendMore(_ToSupplier):
    """Fax the supplier the documents that it asked for, and record the order as sent."""

    verb, actions = "fax.send_more", 40 + payer.SAFEGUARD

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from payer.safeguard(desk, item, "order")
        files = yield from payer.downloaded(desk, self.attach)
        yield from _record(desk, item, (yield from _deliver(desk, item, "records", files)))
