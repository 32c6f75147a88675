"""The playbooks of an equipment order: faxing it to a supplier until it arrives, and recording that."""

from portalsim.fixtures.workflows.dme.equipment import EquipmentRecord
from portalsim.tasks.playbooks import ehr, fax, payer
from portalsim.tasks.playbooks.base import Item, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, IntentGenerator, Intents, ScrollPage, See, Tab
from portalsim.world.schema import Document, FaxPurpose, ReceivedFax, SentFax


def _deliver(
    context: SolutionContext, item: EquipmentRecord, purpose: FaxPurpose, files: list[str]
) -> IntentGenerator[SentFax]:
    """Fax the item's supplier until the files arrive."""
    name = item.suppliers[0].name
    yield Tab("fax")
    yield from fax.send(name, item.fax, purpose, item.patient_id, files)
    sent = yield from fax.check_result(context)
    if sent.result == "no-answer":
        yield from fax.send(name, item.alternate_fax, purpose, item.patient_id, files)
        sent = yield from fax.check_result(context)
    if sent.result != "sent":
        yield Click("Resend")
        sent = yield from fax.check_result(context)
    return sent


def _send_packet(context: SolutionContext, item: EquipmentRecord, attach: list[str]) -> IntentGenerator[SentFax]:
    """Verify the order, then fax it with the insurance card and these documents."""
    yield from payer.verify(context, item)
    yield from payer.run_safeguards(context, item, "order")
    usual = [item.row.order_id, context.patient(item.patient_id).documents["insurance_card"].id]
    ids = [*usual, *map(context.id_of, attach)]
    files = yield from payer.download(context, [context.world.get(Document, id) for id in ids])
    if context.is_needed("suppliers"):
        yield from ehr.open_item(context, item) if context.saves_time else ()
        yield Click("Supplier directory")
        yield ScrollPage()
    return (yield from _deliver(context, item, "equipment-order", files))


def _record_sent(context: SolutionContext, item: EquipmentRecord, sent: SentFax) -> Intents:
    yield from ehr.open_item(context, item)
    yield Click("Record as sent")
    yield Choose("Supplier", item.suppliers[0].name)
    yield Fill("Fax confirmation number", sent.id, enter=True)
    yield See("Status set to")


class _ToSupplier(Step):
    item: Item
    attach: Names = []
    """The names of the documents to send."""

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)


class SendOrder(_ToSupplier):
    """Do `payer.verify`, fax the right supplier until it arrives, and record the order as sent.

    The fax has the order, the insurance card and the documents in `attach`.
    """

    verb, actions = "fax.send_order", 105

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, EquipmentRecord)
        yield from _record_sent(context, item, (yield from _send_packet(context, item, self.attach)))


class SendPacket(_ToSupplier):
    """Do what `fax.send_order` does, but read the supplier's reply and record nothing."""

    verb, actions = "fax.send_packet", 110

    def play(self, context: SolutionContext) -> Intents:
        yield from _send_packet(context, context.record(self.item, EquipmentRecord), self.attach)
        yield from fax.read(context, context.world.find(ReceivedFax, "rowid DESC")[0])


class SendMore(_ToSupplier):
    """Fax the supplier the documents that it asked for, and record the order as sent."""

    verb, actions = "fax.send_more", 40 + payer.SAFEGUARD_ACTIONS

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, EquipmentRecord)
        yield from payer.run_safeguards(context, item, "order")
        files = yield from payer.download_named(context, self.attach)
        yield from _record_sent(context, item, (yield from _deliver(context, item, "records", files)))
