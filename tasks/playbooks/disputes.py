"""Disputing a claim, on the portal or by fax, and what follows a dispute."""

from portalsim.world import letters
from portalsim.world.commands.items import citable
from portalsim.world.commands.letters import questions_for, true_letter
from portalsim.world.ledger import latest_claim
from portalsim.world.policy import received
from portalsim.world.schema import Appeal, Document, File, Level, ReceivedFax
from portalsim.world.values import show_date

from . import denials, ehr, fax, payer
from .base import Desk, Item, Names, Step
from .intents import Choose, Click, Doing, Fill, Play, See, Study, Tab, Tick

_REFRESH = {"a": "Check status", "b": "Refresh Status"}


def _write_letter(desk: Desk, item: ehr.Fields, level: Level, remarks: str = "") -> Doing[str]:
    """Read each document that the letter cites, write it, and return the name of its file in Downloads."""
    letter = true_letter(desk.world, item["id"], level)
    cited = [desk.world.get(Document, id) for id in dict.fromkeys(letter.sources.values())]
    yield from ehr.read(desk, [dict(each) for each in cited if ("read", each.id) not in desk.done])
    yield from ehr.open_item(desk, item)
    yield Click("Write letter")
    yield Tick(level.capitalize(), "Type")
    yield Fill("Claim number", letter.claim_id)
    yield Fill("Member ID", letter.member_id)
    yield Fill("Date of service", show_date(letter.date))
    yield Choose("Grounds", letters.GROUNDS[letter.grounds].name)
    for question in questions_for(desk.world, latest_claim(desk.world, item["id"])):
        if answer := letter.answers.get(question.key):
            # A count may be worked out from the document, so it need not stand there as a figure.
            yield Fill(question.fact, answer, inputs=()) if question.kind == "number" else Choose(question.fact, answer)
            document = citable(desk.world, item["patient_id"])[letter.sources[question.key]]
            yield Choose(f"Document that shows: {question.fact}", document)
    if remarks:
        yield Fill("Remarks (optional)", remarks)
    yield Click("Create PDF")
    yield Study()
    yield Click("Download")
    return desk.world.find(File, "rowid DESC")[0].name


class Dispute(Step):
    """Write the letter if it is an appeal, file the dispute on the portal, record its number, and set the follow-up."""

    verb, actions = "payer.dispute", 95 + payer.SAFEGUARD
    item: Item
    level: Level
    attach: Names = []
    """Documents of the chart, or an authorization's `letter`."""
    text: str = ""
    """Remarks, which no check reads."""

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def prepare(self, desk: Desk) -> Doing[list[str]]:
        """Check the claim, download the documents, and return the names of their files."""
        yield from denials.check_claim(desk, desk[self.item])
        yield from payer.safeguard(desk, desk[self.item], "dispute")
        return (yield from payer.downloaded(desk, self.attach))

    def play(self, desk: Desk) -> Play:
        item, text = desk[self.item], desk.value(self.text)
        files = yield from self.prepare(desk)
        if self.level == "appeal":
            files.append((yield from _write_letter(desk, item, self.level, text)))
        grounds = true_letter(desk.world, item["id"], self.level).grounds
        screens = yield from payer.enter(desk, item)
        yield from screens.open_claim(item["claim_id"])
        yield from self.record(
            desk, (yield from screens.dispute(self.level, letters.GROUNDS[grounds].name, text, files))
        )

    def record(self, desk: Desk, number: str) -> Play:
        yield from ehr.open_item(desk, desk[self.item])
        yield Click("Record outcome")
        yield Choose("Outcome", "Dispute filed")
        yield Fill("Payer reference", number, enter=True)
        yield from denials.follow_up(desk, desk[self.item])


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

    verb, actions = "payer.add_to_dispute", 65
    item: Item
    attach: Names

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        files = yield from payer.downloaded(desk, self.attach)
        dispute = desk.world.find(Appeal, "rowid DESC", claim_id=item["claim_id"])[0]
        if written := letters.letters_among(desk.world, received(desk.world, dispute.patient_id, dispute.files)):
            stated = {each.key for each in letters.as_amended(written).statements}
            if true_letter(desk.world, item["id"], dispute.level).answers.keys() - stated:
                files.append((yield from _write_letter(desk, item, dispute.level)))  # The chart now shows more.
        yield from _open_dispute(desk, item)
        yield from (yield from payer.enter(desk, item)).add_documents(files)
        yield Click(_REFRESH[dispute.payer_id])
        if dispute.submitted.date() < desk.world.today:  # One that was filed today has its follow-up already.
            yield from ehr.open_item(desk, item)
            yield from denials.follow_up(desk, item)


class FaxDispute(Dispute):
    """Write the letter, fax it until it arrives, record the number that comes back, and set the follow-up."""

    verb, actions = "fax.dispute", 125 + payer.SAFEGUARD

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        insurer = desk.payer_of(item["claim"]["member_id"])
        files = yield from self.prepare(desk)
        letter = yield from _write_letter(desk, item, self.level, desk.value(self.text))
        yield Tab("fax")
        yield Click("Directory")
        yield Fill("Search the directory", insurer.name.split()[0], enter=True)
        yield See(insurer.fax)
        yield from fax.send(dict(insurer), insurer.fax, "dispute", item["patient_id"], [letter, *files])
        if (yield from fax.outcome(desk)).result != "sent":
            yield Click("Resend")
            yield from fax.outcome(desk)
        yield from fax.read(desk, dict(desk.world.find(ReceivedFax, "rowid DESC")[0]))
        yield from self.record(desk, desk.world.find(Appeal, "rowid DESC")[0].id)
