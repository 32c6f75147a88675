"""A dispute that goes by fax, and what follows any dispute."""

from portalsim.world.schema import Appeal, ReceivedFax

from . import denials, ehr, fax, payer
from .base import Desk, Item, Names, Step
from .intents import Click, Fill, Play, See, Study, Tab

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


class FaxDispute(denials.Dispute):
    """Write the letter, fax it until it arrives, record the number that comes back, and set the follow-up."""

    verb, actions = "fax.dispute", 100

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        insurer = desk.payer_of(item["claim"]["member_id"])
        yield from denials.check_claim(desk, item)
        files = yield from payer.downloaded(desk, self.attach)
        letter = yield from self.write_letter(desk)
        yield Tab("fax")
        yield Click("Directory")
        yield Fill("Search the directory", insurer.name.split()[0], enter=True)
        yield See(insurer.fax)
        yield from fax.send(dict(insurer), insurer.fax, f"Dispute of claim {item['claim_id']}", [letter, *files])
        if (yield from fax.outcome(desk)).result != "sent":
            yield Click("Resend")
            yield from fax.outcome(desk)
        yield from fax.read(desk, dict(desk.world.find(ReceivedFax, "rowid DESC")[0]))
        yield from self.record(desk, desk.world.find(Appeal, "rowid DESC")[0].id)
