"""A dispute that goes by fax, and what follows any dispute."""

from portalsim.world.schema import Appeal, Document, File, Level, ReceivedFax, SentFax
from portalsim.world.values import show_date

from . import denials, ehr, payer
from .base import Desk, Item, Names, Step
from .intents import Choose, Click, Doing, Fill, Play, Read, See, Study, Tab, Tick

_REFRESH = {"a": "Check status", "b": "Refresh Status"}


def _open_dispute(desk: Desk, item: ehr.Fields) -> Play:
    """The latest one on the claim, with the payer's answer."""
    desk.first_time("queue")  # An account in dispute is not among the queue's new ones, so it is opened with Find.
    yield from ehr.review(desk, item)
    screens = yield from payer.enter(desk, item)
    yield from screens.open_claim(item["claim_id"])
    dispute = desk.world.find(Appeal, "rowid DESC", claim_id=item["claim_id"])[0]
    yield Click(dispute.id)
    yield Click(_REFRESH[dispute.payer_id])
    yield Study()


class ReadDispute(Step):
    """Read the payer's answer to the latest dispute of an account."""

    verb, actions = "payer.read_dispute", 32
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from _open_dispute(desk, desk[self.item])


class AddToDispute(Step):
    """Send documents to a dispute that the payer has pended, read its answer, and see that a follow-up is set."""

    verb, actions = "payer.add_to_dispute", 40
    item: Item
    attach: Names

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        files = yield from payer.downloaded(desk, self.attach)
        yield from _open_dispute(desk, item)
        dispute = desk.world.find(Appeal, "rowid DESC", claim_id=item["claim_id"])[0]
        yield from (yield from payer.enter(desk, item)).add_documents(files)
        yield Click(_REFRESH[dispute.payer_id])
        if dispute.submitted.date() < desk.world.today:  # One that was filed today has its follow-up already.
            yield from ehr.open_item(desk, item)
            yield from denials.follow_up(desk, item)


class CloseDispute(Step):
    """Record that a dispute which was won needs nothing more."""

    verb, actions = "ehr.close_dispute", 8
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from ehr.open_item(desk, desk[self.item])
        yield Click("Record outcome")
        yield Choose("Outcome", "No action needed")
        yield Click("Save")
        yield See("Status set to")


def _read_fax(desk: Desk, fax: ReceivedFax) -> Play:
    yield Click("Inbox")
    yield Fill("Search faxes", fax.sender.split()[0], enter=True)
    yield Click(fax.id)
    for number in range(desk.world.get(Document, fax.document_id).page_count):
        if number:
            yield Click("Next page")
        yield Study()


class SearchInbox(Step):
    """Look in the fax inbox for something that the chart lacks, and read these faxes, if any."""

    verb, actions = "fax.search_inbox", 16
    faxes: Names = []

    def play(self, desk: Desk) -> Play:
        yield Tab("fax")
        yield Click("Inbox")
        yield Study()
        for name in self.faxes:
            yield from _read_fax(desk, desk.world.get(ReceivedFax, desk[name]["id"]))


def _result(desk: Desk) -> Doing[str]:
    yield Click("Check status")
    return desk.world.get(SentFax, (yield Read("Confirmation number"))).result


class FaxDispute(Step):
    """Write the letter, fax it until it arrives, record the number that comes back, and set the follow-up."""

    verb, actions = "fax.dispute", 100
    item: Item
    level: Level
    attach: Names = []
    text: str = "The enclosed records show that this claim should be paid."

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        insurer = desk.payer_of(item["claim"]["member_id"])
        yield from denials.check_claim(desk, item)
        files = yield from payer.downloaded(desk, self.attach)
        yield from ehr.open_item(desk, item)
        yield Click("Write letter")
        yield Tick(self.level.capitalize(), "Type")
        facts = f"claim {item['claim_id']}, member {item['claim']['member_id']}, for {show_date(item['date'])}"
        yield Fill("Letter", f"We dispute the denial of {facts}. {desk.value(self.text)}")
        yield Click("Create PDF")
        yield Click("Download")
        files.insert(0, desk.world.find(File, "rowid DESC")[0].name)
        yield Tab("fax")
        yield Click("Directory")
        yield Fill("Search the directory", insurer.name.split()[0], enter=True)
        yield See(insurer.fax)
        yield Click("New fax")
        yield Fill("Fax number", insurer.fax)
        yield Fill("Recipient", insurer.name)
        yield Fill("Subject", f"Dispute of claim {item['claim_id']}")
        yield Click("Choose files")
        for name in files:
            yield Tick(name)
        yield Click("Attach")
        yield Click("Send fax")
        if (yield from _result(desk)) != "sent":
            yield Click("Resend")
            yield from _result(desk)
        yield from _read_fax(desk, desk.world.find(ReceivedFax, "rowid DESC")[0])
        yield from ehr.open_item(desk, item)
        yield Click("Record outcome")
        yield Choose("Outcome", "Dispute filed")
        yield Fill("Payer reference", desk.world.find(Appeal, "rowid DESC")[0].id, enter=True)
        yield from denials.follow_up(desk, item)
