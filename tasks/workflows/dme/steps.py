"""The playbooks of an equipment order: faxing its supplier until the fax arrives, and recording where it stands."""

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.workflows.dme.equipment import EquipmentRecord
from portalsim.tasks.playbooks import ehr, fax, payer
from portalsim.tasks.playbooks.base import Item, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import (
    Choose,
    Click,
    Fill,
    IntentGenerator,
    Intents,
    ScrollPage,
    See,
    SeeIfThere,
    Tab,
    Tick,
)
from portalsim.world.errors import unknown_name_message
from portalsim.world.looks import Verbatim
from portalsim.world.schema import Document, FaxNumber, FaxPurpose, ReceivedFax, SentFax
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import answers
from portalsim.world.workflows.dme.rows import AnswerKind, EquipmentOrder, Supplier


def _deliver(
    context: SolutionContext, item: EquipmentRecord, supplier: Supplier, purpose: FaxPurpose, files: list[str]
) -> IntentGenerator[SentFax]:
    """Fax a supplier until the fax arrives. One with no files names the order in its message."""
    main, *others = context.world.find(FaxNumber, "alternate", owner=supplier.id)
    message = "" if files else f"About our order {item.id}."
    yield Tab("fax")
    yield from fax.send(supplier.name, main.id, purpose, item.patient_id, files, message)
    sent = yield from fax.check_result(context)
    if sent.result == "no-answer":
        yield from fax.send(supplier.name, others[-1].id, purpose, item.patient_id, files, message)
        sent = yield from fax.check_result(context)
    if sent.result != "sent":
        yield Click("Resend")
        sent = yield from fax.check_result(context)
    return sent


def _read_reply(context: SolutionContext, sent: SentFax) -> Intents:
    """Read the reply to a fax that was just sent, or see that the inbox has none."""
    if sent.reply:
        yield from fax.read(context, context.world.find(ReceivedFax, "rowid DESC")[0])
    else:
        yield Click("Inbox")
        yield ScrollPage()


def _read_directory(context: SolutionContext, item: EquipmentRecord, on_item: bool) -> Intents:
    if context.is_needed("suppliers"):
        yield from () if on_item else ehr.open_item(context, item)
        yield Click("Supplier directory")
        yield ScrollPage()


def _record_sent(context: SolutionContext, item: EquipmentRecord, sent: SentFax) -> Intents:
    yield from ehr.open_item(context, item)
    yield Click("Record as sent")
    yield Choose("Supplier", context.world.get(Supplier, sent.recipient).name)
    yield Fill("Fax confirmation number", sent.id, enter=True)
    yield See("Status set to")


class _ToSupplier(Step):
    item: Item
    attach: Names = []
    """The names of the documents to send."""
    to: str = ""
    """The supplier's id. By default, the order's `supplier`."""

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def _supplier(self, context: SolutionContext, item: EquipmentRecord) -> Supplier:
        known, id = {each.id: each for each in context.world.find(Supplier)}, context.value(self.to)
        if id and id not in known:
            raise CaseError(unknown_name_message("supplier", id, known))
        return known[id] if id else item.suppliers[0]

    def look_first(self, context: SolutionContext) -> Intents:
        if ("suppliers",) not in context.done or not context.saves_time:
            item = context.record(self.item, EquipmentRecord)
            yield from _read_directory(context, item, on_item=False)
            yield SeeIfThere(Verbatim(self._supplier(context, item).name))

    def _send_packet(self, context: SolutionContext, item: EquipmentRecord) -> IntentGenerator[SentFax]:
        """Verify the order, then fax it with the insurance card and the documents in `attach`."""
        yield from payer.verify(context, item)
        yield from payer.run_safeguards(context, item, "order")
        usual = [item.row.order_id, context.patient(item.patient_id).documents["insurance_card"].id]
        ids = [*usual, *map(context.id_of, self.attach)]
        on_item = not context.saves_time and any(("download", id) not in context.done for id in ids)
        files = yield from payer.download(context, [context.world.get(Document, id) for id in ids])
        yield from _read_directory(context, item, on_item)
        return (yield from _deliver(context, item, self._supplier(context, item), "equipment-order", files))


class SendOrder(_ToSupplier):
    """Do `payer.verify`, fax the right supplier until it arrives, and record the order as sent.

    The fax has the order, the insurance card and the documents in `attach`.
    """

    verb, actions = "fax.send_order", 105

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, EquipmentRecord)
        yield from _record_sent(context, item, (yield from self._send_packet(context, item)))


class SendPacket(_ToSupplier):
    """Do what `fax.send_order` does, but read the supplier's reply and record nothing."""

    verb, actions = "fax.send_packet", 110

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, EquipmentRecord)
        yield from _read_reply(context, (yield from self._send_packet(context, item)))


class SendMore(_ToSupplier):
    """Fax the supplier the documents that it asked for, and record the order as sent."""

    verb, actions = "fax.send_more", 40 + payer.SAFEGUARD_ACTIONS

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, EquipmentRecord)
        yield from payer.run_safeguards(context, item, "order")
        files = yield from payer.download_named(context, self.attach)
        sent = yield from _deliver(context, item, self._supplier(context, item), "records", files)
        yield from _record_sent(context, item, sent)


class _OnSentOrder(Step):
    item: Item

    def _supplier(self, context: SolutionContext) -> Supplier:
        """Return the supplier that is recorded on the order."""
        order = context.world.get(EquipmentOrder, context.record(self.item, EquipmentRecord).id)
        if order.supplier_id is None:
            raise CaseError(f"{self.item} is with no supplier; add an `is: supplier_order`, or send it first")
        return context.world.get(Supplier, order.supplier_id)

    def _ask(self, context: SolutionContext, purpose: FaxPurpose) -> IntentGenerator[SentFax]:
        """Fax that supplier a cover sheet, and look for its reply."""
        item, supplier = context.record(self.item, EquipmentRecord), self._supplier(context)
        yield from ehr.review(context, item)
        yield from _read_directory(context, item, on_item=False)
        sent = yield from _deliver(context, item, supplier, purpose, [])
        yield from _read_reply(context, sent)
        return sent


class ChaseOrder(_OnSentOrder):
    """Fax an order's supplier a status request, and read its reply. If none comes, record the order as chased."""

    verb, actions = "fax.chase_order", 65

    def play(self, context: SolutionContext) -> Intents:
        sent = yield from self._ask(context, "order-status")
        if not sent.reply:
            yield from ehr.open_item(context, context.item(self.item))
            yield Click("Record as chased")
            yield Fill("Fax confirmation number", sent.id, enter=True)
            yield See("Recorded as chased")


class CancelOrder(_OnSentOrder):
    """Fax an order's supplier a cancellation, and read its reply."""

    verb, actions = "fax.cancel_order", 55

    def play(self, context: SolutionContext) -> Intents:
        yield from self._ask(context, "order-cancellation")


class RecordSupplierAnswer(_OnSentOrder):
    """Record the supplier's answer on an order, with the number and the date in its newest letter of that kind."""

    verb, actions = "ehr.record_supplier_answer", 18
    status: AnswerKind

    def play(self, context: SolutionContext) -> Intents:
        item, supplier = context.record(self.item, EquipmentRecord), self._supplier(context)
        letters = answers.answers_on(context.world, answers.held_by(context.world, item.row, supplier.id))
        answer = next((each for each in letters if each.says == self.status), None)
        if answer is None:
            raise CaseError(f"{supplier.name} has not written that {self.item} is {self.status}")
        yield from ehr.open_item(context, item)
        yield Click("Record supplier's answer")
        yield Tick(self.status.capitalize(), "Supplier's answer")
        if self.status != "declined":
            yield Fill("Supplier's order number", answer.number)
        yield Fill("Delivery date", show_date(answer.date), enter=True)
        yield See("Status set to")
