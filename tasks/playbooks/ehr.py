"""Work in the EHR."""

from collections.abc import Mapping
from typing import Any, Literal

from portalsim.fixtures.records import WORK_ITEMS
from portalsim.world import notices
from portalsim.world.commands.chart import recipients
from portalsim.world.commands.items import STATUS_NAMES
from portalsim.world.schema import Document, NoticeKind
from portalsim.world.titles import titles_in_chart
from portalsim.world.values import show_date

from .base import Desk, Item, Name, Names, Step
from .intents import Choose, Click, Fill, Play, See, Study, Tab

Fields = Mapping[str, Any]
_QUEUES = {
    "referrals": ("Referrals", "Service date"),
    "denials": ("Denials", "Dispute by"),
    "equipment": ("Equipment", "Needed by"),
}
"""Each kind of work queue: its link, and the column of its deadlines."""


def open_item(desk: Desk, item: Fields) -> Play:
    yield Tab("ehr")
    if desk.first_time("queue"):
        if queue := {"AC": "Denials", "EQ": "Equipment"}.get(item["id"][:2]):
            yield Click(queue)
        yield Fill("Search the queue", item["id"], enter=True)
        yield Click(item["id"])
    else:
        yield Fill("Find", item["id"], enter=True)


def review(desk: Desk, item: Fields) -> Play:
    """Open a work item and read its order or EOB, the first time that it is needed."""
    if desk.first_time("review", item["id"]):
        yield from open_item(desk, item)
        yield Study()
        yield from _read_from_item(desk, desk.world.get(Document, item.get("eob", item["order"])["id"]))


def item_with(desk: Desk, document: Fields) -> Fields:
    """The patient's work item that a document or a payer's case is about, or else their first."""
    items = [record.fields for record in desk.records.values() if record.kind in WORK_ITEMS]
    items = [item for item in items if item["patient_id"] == document["patient_id"]]
    service = document["lines"][0].code if "lines" in document else document.get("topic")
    return next((item for item in items if item["service"] == service), items[0])


def in_chart(desk: Desk, document: Fields) -> Document:
    """The document, or the copy of it that was filed from a fax."""
    chart = desk.world.find(Document, patient_id=document["patient_id"], holder="ehr")
    return next((each for each in chart if each.pages == document["pages"]), desk.world.get(Document, document["id"]))


def click_document(desk: Desk, document: Document) -> Click:
    """Its link in a list of the chart's documents."""
    title = titles_in_chart(desk.world, document.patient_id or "").get(document.id, document.title)
    return Click(title, row=show_date(document.date))


def _read_from_item(desk: Desk, document: Document, download: bool = False) -> Play:
    yield click_document(desk, document)
    if download:
        yield Click("Download")
    for number in range(document.page_count if desk.first_time("read", document.id) else 0):
        if number:
            yield Click("Next page")
        yield Study()
    yield Click("Close")


def read(desk: Desk, documents: list[Fields], download: bool = False) -> Play:
    opened: Fields = {}
    for document in documents:
        if document["patient_id"] != opened.get("patient_id"):  # Any item's page lists the whole chart.
            item = item_with(desk, document)
            yield from (open_item if ("review", item["id"]) in desk.done else review)(desk, item)
            opened = item
        yield from _read_from_item(desk, in_chart(desk, document), download)


class ReadDocuments(Step):
    """Read documents of the chart, every page."""

    verb, actions = "ehr.read", 9
    documents: Names

    @property
    def cost(self) -> int:
        return 10 + self.actions * len(self.documents)

    def play(self, desk: Desk) -> Play:
        yield from read(desk, [desk[name] for name in self.documents])


class ReadMessage(Step):
    """Read a message in the In Basket."""

    verb, actions = "ehr.read_message", 8
    message: Name

    def play(self, desk: Desk) -> Play:
        message = desk[self.message]
        desk.first_time("queue")  # The queue is no longer on the screen, so items are found by their numbers.
        yield Tab("ehr")
        yield Click("In Basket*")
        yield Fill("Search messages", desk.patient(message)["last"], enter=True)
        yield Click(message["subject"], row=desk.patient(message)["first"])
        yield Study()


class ListQueue(Step):
    """Look over one named queue of referrals, denials or equipment orders, by deadline."""

    verb, actions = "ehr.list_queue", 9
    name: str
    of: Literal["referrals", "denials", "equipment"] = "referrals"

    def play(self, desk: Desk) -> Play:
        link, deadline = _QUEUES[self.of]
        desk.first_time("queue")
        yield Tab("ehr")
        yield Click(link)
        yield Choose("Queue", self.name)
        yield Click("Search")
        yield Click(deadline)
        yield Study()


class Review(Step):
    """Open a work item, and read its notes and its order or EOB."""

    verb, actions = "ehr.review", 12
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from review(desk, desk[self.item])


class RecordAuth(Step):
    """Record on the referral what an earlier step read on the payer's portal."""

    verb, actions = "ehr.record_auth", 20
    item: Item
    status: Literal["authorized", "not-required", "pending", "denied"] = "authorized"

    def play(self, desk: Desk) -> Play:
        yield from open_item(desk, desk[self.item])
        yield Click("Record payer decision")
        yield Choose("Status", STATUS_NAMES[self.status])
        yield Fill("Payer reference", desk.seen["reference"])
        if self.status == "authorized":
            yield Fill("Authorization number", desk.seen["number"])
            yield Fill("Valid from", desk.seen["start"])
            yield Fill("Valid through", desk.seen["end"])
            yield Fill("Units approved", desk.seen["units"])
        yield Click("Save")
        yield See("Status set to")


class RecordSecondAuth(Step):
    """Add the second payer's authorization number, which an earlier step read, to a decision that is recorded."""

    verb, actions = "ehr.record_second_auth", 10
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from open_item(desk, desk[self.item])
        yield Click("Record payer decision")
        yield Fill("Second payer's authorization number", desk.seen["number"], enter=True)
        yield See("Status set to")


class SendMessage(Step):
    """Send a plain message about a work item."""

    verb, actions = "ehr.message", 14
    item: Item
    text: str
    to: str = "provider"
    """A team's id, or `provider` for whoever wrote the order."""

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from open_item(desk, item)
        yield Click("Send message")
        yield Choose("To", recipients(desk.world)[item["provider_id"] if self.to == "provider" else self.to])
        yield Fill("Message", desk.value(self.text))
        yield Click("Send")
        yield See("Message sent")


def fill_notice(desk: Desk, to: str, kind: NoticeKind, **fields: str) -> Play:
    """From the message form, with its patient attached."""
    template = notices.TEMPLATES[kind]
    yield Click(template.title)
    yield Choose("To", recipients(desk.world)[to])
    for name, label in template.fields.items():
        yield Fill(label, fields[name])
    yield Click("Send")
    yield See("Message sent")


class SendNotice(Step):
    """Send a notice about a work item, with the fields of its kind."""

    verb, actions = "ehr.notice", 18
    item: Item
    kind: Literal["approved", "approved-in-part", "denied", "call-booked"]
    reference: str
    """The case reference, or the claim number."""
    units: str = ""
    date: str = ""
    to: str = "provider"
    """A team's id, or `provider` for whoever wrote the order."""

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from open_item(desk, item)
        yield Click("Send message")
        fields = {name: desk.text(getattr(self, name)) for name in ("reference", "units", "date")}
        yield from fill_notice(desk, item["provider_id"] if self.to == "provider" else self.to, self.kind, **fields)


class AddNote(Step):
    """Write a note on a work item."""

    verb, actions = "ehr.note", 8
    item: Item
    text: str

    def play(self, desk: Desk) -> Play:
        yield from open_item(desk, desk[self.item])
        yield Click("Add note")
        yield Fill("Note", desk.value(self.text))
        yield Click("Save note")
        yield See("Note saved")
