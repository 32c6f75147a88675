"""The playbooks and helpers for work in the EHR: reading work items and documents, and writing messages and notes."""

from typing import Any, Literal

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.record import AnyItem, ItemRecord
from portalsim.world.commands.notes import recipients
from portalsim.world.schema import Document, Message, NoticeKind
from portalsim.world.schema.messages import NOTICE_TEMPLATES
from portalsim.world.titles import titles_in_chart
from portalsim.world.values import show_date
from portalsim.world.workflows import BACK_OFFICE

from . import paging
from .base import Item, Name, Names, Step
from .context import SolutionContext
from .intents import Choose, Click, Fill, Intents, ScrollPage, See, Tab

_QUEUES = {each.queue.lower(): each for each in BACK_OFFICE}
QueueName: Any = Literal[tuple(_QUEUES)]


def open_item(context: SolutionContext, item: AnyItem) -> Intents:
    """Open a work item's page: from its queue the first time, and with the Find box after that."""
    yield Tab("ehr")
    if context.first_time("queue"):
        workflow = next(each for each in BACK_OFFICE if each.item_kind == item.kind)
        if workflow is not BACK_OFFICE[0]:
            yield Click(workflow.queue)
        yield Fill("Search the queue", item.id, enter=True)
        yield Click(item.id)
    elif ("stale", "ehr") in context.done or not context.is_showing("ehr", item.id):
        yield Fill("Find", item.id, enter=True)
    context.done.discard(("stale", "ehr"))  # Filing a fax leaves the page's list of documents out of date.


def review(context: SolutionContext, item: AnyItem) -> Intents:
    """Open a work item and read its order or its explanation of benefits, unless an earlier step has.

    The claim on the payer's portal says all that an explanation of benefits does, so a clerk who saves time skips it.
    """
    if context.first_time("review", item.id):
        yield from open_item(context, item)
        yield ScrollPage()
        if item.first_document and not (context.saves_time and item.kind == "denial"):
            yield from _read_from_item(context, context.world.get(Document, item.first_document))


def item_for_service(context: SolutionContext, patient_id: str | None, service: str) -> AnyItem:
    """Return the patient's work item for a service, or else their first."""
    items = [
        each for each in context.records.values() if isinstance(each, ItemRecord) and each.patient_id == patient_id
    ]
    if not items:
        raise CaseError("the record's patient has no work item from which to open it")
    return next((item for item in items if item.service == service), items[0])


def in_chart(context: SolutionContext, document: Document) -> Document:
    """Return the chart's version of a document: itself, or the copy that was filed from a fax."""
    chart = context.world.find(Document, patient_id=document.patient_id, holder="ehr")
    return next((each for each in chart if each.pages == document.pages), document)


def click_document(context: SolutionContext, document: Document) -> Click:
    """Return the click on a document's link, in a list of the chart's documents."""
    title = titles_in_chart(context.world, document.patient_id or "").get(document.id, document.title)
    return Click(title, row=show_date(document.date))


def _read_from_item(context: SolutionContext, document: Document, download: bool = False) -> Intents:
    """Open a document from a work item's page, read it unless an earlier step has, and close it.

    One that is marked "to send" is downloaded while it is open.
    """
    yield click_document(context, document)
    if download or (("to send", document.id) in context.done and context.first_time("download", document.id)):
        yield Click("Download")
    for number in range(document.page_count if context.first_time("read", document.id) else 0):
        if number:
            yield Click("Next page")
        yield ScrollPage()
    yield Click("Close")


def read(context: SolutionContext, documents: list[Document], download: bool = False) -> Intents:
    """Read documents of the chart, and download them if asked, each from a work item of its patient."""
    opened = None
    for document in documents:
        if context.saves_time and not download and ("read", document.id) in context.done:
            continue
        if document.patient_id != opened:  # Any item's page lists the whole chart.
            item = item_for_service(context, document.patient_id, document.topic)
            yield from (open_item if ("review", item.id) in context.done else review)(context, item)
            opened = item.patient_id
        yield from _read_from_item(context, in_chart(context, document), download)


class ReadDocuments(Step):
    """Read documents of the chart, every page."""

    verb, actions = "ehr.read", 9
    documents: Names
    """The names of the documents."""

    @property
    def cost(self) -> int:
        return 10 + self.actions * len(self.documents)

    def play(self, context: SolutionContext) -> Intents:
        yield from read(context, [context.row(name, Document) for name in self.documents])


class ReadMessage(Step):
    """Read a message in the In Basket."""

    verb, actions = "ehr.read_message", 8
    message: Name
    """The name of the message's record."""

    def play(self, context: SolutionContext) -> Intents:
        message = context.row(self.message, Message)
        patient = context.patient(message.patient_id).row
        context.first_time("queue")  # The queue is no longer on the screen, so items are found by their numbers.
        yield Tab("ehr")
        yield Click("In Basket*")
        yield Fill("Search messages", patient.last, enter=True)
        yield from paging.click_in_list(Click(message.subject, row=patient.first))
        yield ScrollPage()


def open_handbook(context: SolutionContext) -> Intents:
    """Open the handbook, at its first page."""
    context.first_time("queue")  # The queue is no longer on the screen, so items are found by their numbers.
    yield Tab("ehr")
    yield Click("Handbook")


def click_handbook_page(title: str) -> Click:
    """Return the click on a page in the handbook's own menu. A work queue may have the same name, as "Denials" does."""
    return Click(title, row="Portal sign-ins")


class ReadHandbook(Step):
    """Read a page of the office's handbook."""

    verb, actions = "ehr.read_handbook", 6
    title: str

    def play(self, context: SolutionContext) -> Intents:
        yield from open_handbook(context)
        yield click_handbook_page(self.title)
        yield ScrollPage()


class ListQueue(Step):
    """Look over every page of one named queue of referrals, denials or equipment orders, by deadline."""

    verb, actions = "ehr.list_queue", 9
    name: str
    """The queue's name: what its work items give as `queue`."""
    of: QueueName = "referrals"
    """The kind of work item in it."""

    def play(self, context: SolutionContext) -> Intents:
        workflow = _QUEUES[self.of]
        context.first_time("queue")
        yield Tab("ehr")
        yield Click(workflow.queue)
        yield Choose("Queue", self.name)
        yield Click("Search")
        yield Click(workflow.deadline)
        yield from paging.look_over()


class Review(Step):
    """Open a work item, and read its notes and its order or explanation of benefits."""

    verb, actions = "ehr.review", 12
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from review(context, context.item(self.item))


class SendMessage(Step):
    """Send a free-text message about a work item."""

    verb, actions = "ehr.message", 14
    item: Item
    text: str
    to: str = "provider"
    """A team's id, or `provider` for whoever wrote the order."""

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        yield from open_item(context, item)
        yield Click("Send message")
        yield Choose("To", recipients(context.world)[item.provider.id if self.to == "provider" else self.to])
        yield Fill("Message", context.value(self.text))
        yield Click("Send")
        yield See("Message sent")


def fill_notice(context: SolutionContext, to: str, kind: NoticeKind, **fields: str) -> Intents:
    """Fill in and send a notice, starting from a message form that has its patient attached."""
    template = NOTICE_TEMPLATES[kind]
    yield Click(template.title)
    yield Choose("To", recipients(context.world)[to])
    for name, label in template.fields.items():
        yield Fill(label, fields[name])
    yield Click("Send")
    yield See("Message sent")


class SendNotice(Step):
    """Send a notice about a work item. A notice is a message with fields, and its kind decides which it has."""

    verb, actions = "ehr.notice", 18
    item: Item
    kind: Literal["approved", "approved-in-part", "denied", "call-booked", "delivered-late"]
    reference: str
    """The payer's case reference, the claim number, or the equipment order's number."""
    units: str = ""
    """The units approved, if this kind of notice has them."""
    date: str = ""
    """The date, if this kind of notice has one."""
    to: str = "provider"
    """A team's id, or `provider` for whoever wrote the order."""

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        yield from open_item(context, item)
        yield Click("Send message")
        fields = {name: context.text(getattr(self, name)) for name in ("reference", "units", "date")}
        yield from fill_notice(context, item.provider.id if self.to == "provider" else self.to, self.kind, **fields)


class AddNote(Step):
    """Write a note on a work item."""

    verb, actions = "ehr.note", 8
    item: Item
    text: str

    def play(self, context: SolutionContext) -> Intents:
        yield from open_item(context, context.item(self.item))
        yield Click("Add note")
        yield Fill("Note", context.value(self.text))
        yield Click("Save note")
        yield See("Note saved")
