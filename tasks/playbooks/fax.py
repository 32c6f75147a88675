"""Work on the fax line."""

from portalsim.world.schema import Document, DocumentKind, SentFax

from . import ehr, payer
from .base import Desk, Item, Name, Names, Step
from .intents import Choose, Click, Doing, Fill, Play, Read, See, Study, Tab, Tick


class FilePages(Step):
    """Read a fax, every page, and file one of its documents to its patient's chart."""

    verb, actions = "fax.file", 40
    fax: Name
    document: Name

    def play(self, desk: Desk) -> Play:
        fax, document = desk[self.fax], desk[self.document]
        pages = desk.world.get(Document, fax["document_id"]).pages
        yield from ehr.review(desk, ehr.item_with(desk, document))
        yield Tab("fax")
        yield Click("Inbox")
        yield Fill("Search faxes", fax["sender"].split()[0], enter=True)
        yield Click(fax["id"])
        for _ in range(fax["turn"] // 90):
            yield Click("Rotate")
        for number in range(len(pages)):
            if number:
                yield Click("Next page")
            yield Study()
        first = pages.index(document["pages"][0]) + 1
        yield Fill("Pages", f"{first}-{first + len(document['pages']) - 1}", inputs=())
        yield Fill("Patient MRN", document["patient_id"])
        yield Choose("Document type", desk.world.get(DocumentKind, document["kind"]).name)
        yield Click("File to chart")
        yield See("Filed to the chart")


def _send(supplier: ehr.Fields, number: str, subject: str, files: list[str]) -> Play:
    yield Click("New fax")
    yield Fill("Fax number", number)
    yield Fill("Recipient", supplier["name"])
    yield Fill("Subject", subject)
    yield Click("Choose files")
    for name in files:
        yield Tick(name)
    yield Click("Attach")
    yield Click("Send fax")


def _outcome(desk: Desk) -> Doing[SentFax]:
    yield Click("Check status")
    return desk.world.get(SentFax, (yield Read("Confirmation number")))


class SendOrder(Step):
    """Verify, fax the order, the card and these documents to the right supplier until it arrives, and record it."""

    verb, actions = "fax.send_order", 105
    item: Item
    attach: Names = []

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        supplier, subject = item["supplier"], f"Order {item['id']}"
        yield from payer.verify(desk, item)
        files = yield from payer.download(
            desk, [item["order"], desk.patient(item)["insurance_card"], *map(desk.__getitem__, self.attach)]
        )
        yield Click("Supplier directory")
        yield Study()
        yield Tab("fax")
        yield from _send(supplier, supplier["fax"], subject, files)
        fax = yield from _outcome(desk)
        if fax.result == "no-answer":
            yield from _send(supplier, supplier["alternate_fax"], subject, files)
            fax = yield from _outcome(desk)
        if fax.result != "sent":
            yield Click("Resend")
            fax = yield from _outcome(desk)
        yield from ehr.open_item(desk, item)
        yield Click("Record as sent")
        yield Choose("Supplier", supplier["name"])
        yield Fill("Fax confirmation number", fax.id, enter=True)
        yield See("Status set to")
