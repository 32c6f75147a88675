"""The playbooks for disputing a claim, on the portal or by fax, and for following a dispute up."""

from collections.abc import Mapping

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.tasks.playbooks import ehr, fax, payer
from portalsim.tasks.playbooks.base import Item, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import (
    Choose,
    Click,
    Fill,
    Intent,
    IntentGenerator,
    Intents,
    ScrollPage,
    See,
    Tab,
    Tick,
)
from portalsim.world.attachments import usable_documents
from portalsim.world.commands.work_items import citable_records
from portalsim.world.looks import Verbatim
from portalsim.world.schema import Document, File, ReceivedFax
from portalsim.world.values import Count, parse_money, show_date, show_money
from portalsim.world.workflows.appeal import letters
from portalsim.world.workflows.appeal.commands.letters import WriteAppealLetter, true_letter
from portalsim.world.workflows.appeal.commands.line_choice import choice_of
from portalsim.world.workflows.appeal.dispute_rows import GROUNDS, LEVELS, Appeal, Level
from portalsim.world.workflows.appeal.disputed_lines import lines_at_issue, lines_named
from portalsim.world.workflows.appeal.ledger import latest_claim
from portalsim.world.workflows.appeal.pricing import contract_price
from portalsim.world.workflows.appeal.rows import Claim

from . import account_steps
from .contract_steps import CONTRACT_ACTIONS, RATE_ACTIONS, look_up_rates, rate_inputs


def choose_lines(
    context: SolutionContext, claim: Claim, numbers: list[int], amounts: Mapping[int, int]
) -> list[Intent]:
    """List the intents that tick these lines, and type the amounts. The contract's amount is worked out of its rate."""
    intents: list[Intent] = [Tick(f"Line {number}") for number in numbers if len(claim.lines) > 1]
    for number, cents in amounts.items():
        line = claim.lines[number - 1]
        is_contracts = cents == contract_price(context.world, claim, line).allowed
        inputs = rate_inputs(context, claim, line) if is_contracts else None
        intents.append(Fill(f"Contract amount for line {number}", show_money(cents).removeprefix("$"), inputs=inputs))
    return intents


def _write_letter(
    context: SolutionContext, item: DenialRecord, letter: WriteAppealLetter, remarks: str = ""
) -> IntentGenerator[str]:
    """Read each document that the letter cites, write it, and return the name of its file in Downloads."""
    cited = [context.world.get(Document, id) for id in dict.fromkeys(letter.sources.values())]
    yield from ehr.read(context, [each for each in cited if ("read", each.id) not in context.done])
    return (yield from fill_letter(context, item, letter, remarks))


def fill_letter(
    context: SolutionContext, item: DenialRecord, letter: WriteAppealLetter, remarks: str = ""
) -> IntentGenerator[str]:
    """Write a letter that has these fields, and return the name of its file in Downloads."""
    yield from ehr.open_item(context, item)
    yield Click("Write letter")
    yield Tick(LEVELS[letter.level], "Type")
    yield Fill("Claim number", letter.claim_id)
    yield Fill("Member ID", letter.member_id)
    yield Fill("Date of service", show_date(letter.date))
    yield Choose("Grounds", GROUNDS[letter.grounds].name)
    claim = latest_claim(context.world, item.id)
    yield from (each for each in choose_lines(context, claim, *letter.chosen(claim).values()))
    for disputed in letters.disputed_policies(context.world, claim, letter.lines or ()):
        for key, question in disputed.questions.items():
            if answer := letter.answers.get(key):
                label, cited = disputed.label(question), context.world.get(Document, letter.sources[key])
                if question.kind == "number":
                    yield Fill(Verbatim(label), answer, source=context.worked_out_from(cited, question.key))
                else:
                    yield Choose(Verbatim(label), answer)
                yield Choose(f"Document that shows: {label}", citable_records(context.world, item.patient_id)[cited.id])
    if remarks:
        yield Fill("Remarks (optional)", remarks)
    yield Click("Create PDF")
    yield ScrollPage()
    yield Click("Download")
    return context.world.find(File, "rowid DESC")[0].name


class Dispute(Step):
    """File a dispute on the portal, with a letter if it is an appeal. Record its number, and set the follow-up."""

    verb, actions = "payer.dispute", 95 + payer.SAFEGUARD_ACTIONS
    item: Item
    level: Level
    """`reconsideration`, `appeal` or `second-level`."""
    lines: list[Count] = []
    """The numbers of the claim's lines to dispute, counted from 1. By default, those that an earlier dispute did not
    win, or else every denied line. Paid lines are disputed as underpaid.
    """
    amounts: list[str] = []
    """For an underpayment, the dollars that the contract allows for each of those lines. By default, its own."""
    attach: Names = []
    """The names of the documents to send: those of the chart, or an authorization's `NAME.letter`."""
    text: str = ""
    """Remarks, which no check reads."""
    recorded: bool = True
    """Whether to record its number and set the follow-up. Of a claim's two disputes, only the last need be recorded."""

    @property
    def cost(self) -> int:
        rates = CONTRACT_ACTIONS * (self.level == "reconsideration" and not self.attach)
        return self.actions + 9 * len(self.attach) + rates + (4 + RATE_ACTIONS) * len(self.lines)

    def look_first(self, context: SolutionContext) -> Intents:
        yield from payer.run_safeguards(context, context.item(self.item), "dispute")

    def worked_out(self, context: SolutionContext) -> list[Fill]:
        claim = latest_claim(context.world, context.item(self.item).id)
        intents = choose_lines(context, claim, *self.letter(context).chosen(claim).values())
        return [each for each in intents if isinstance(each, Fill) and each.inputs]

    def prepare(self, context: SolutionContext) -> IntentGenerator[list[str]]:
        """Check the claim and any rates, download the documents, and return the names of their files."""
        item = context.record(self.item, DenialRecord)
        has_portal = context.payer_of(item.claim.member_id).has_portal
        yield from (account_steps.check_claim if has_portal else ehr.review)(context, item)
        yield from payer.run_safeguards(context, item, "dispute")
        claim = latest_claim(context.world, item.id)
        if paid := [line for line in lines_named(claim, self.letter(context).lines or ()).values() if not line.denial]:
            yield from look_up_rates(context, claim, paid)
        return (yield from payer.download_named(context, self.attach))

    def letter(self, context: SolutionContext) -> WriteAppealLetter:
        """Return the dispute's fields, as its letter would have them."""
        item = context.record(self.item, DenialRecord)
        claim = latest_claim(context.world, item.id)
        numbers = self.lines or lines_at_issue(context.world, claim)
        if not numbers:
            raise CaseError("the claim has no denied line, so give the `lines` to dispute")
        if max(numbers) > len(claim.lines):
            raise CaseError(f"the claim has no line {max(numbers)}; give each line's number on the claim, from 1")
        letter = true_letter(context.world, item.id, self.level, numbers)
        if not self.amounts:
            return letter
        if len(self.amounts) != len(numbers) or letter.grounds != "underpaid":
            raise CaseError("`amounts` is for an underpayment, and takes one amount for each of its lines")
        amounts = {n: parse_money(str(context.value(each))) for n, each in zip(numbers, self.amounts, strict=True)}
        return letter.model_copy(update=choice_of(sorted(numbers), amounts))

    def play(self, context: SolutionContext) -> Intents:
        item, text = context.record(self.item, DenialRecord), context.value(self.text)
        files = yield from self.prepare(context)
        letter = self.letter(context)
        if self.level != "reconsideration":
            files.append((yield from _write_letter(context, item, letter, text)))
        claim = context.world.get(Claim, item.claim.id)
        screens = yield from payer.open_claim(context, item.patient_id, claim.id)
        lines = choose_lines(context, claim, *letter.chosen(claim).values())
        number = yield from screens.dispute(self.level, GROUNDS[letter.grounds].name, lines, text, files)
        yield from self.record_number(context, number)

    def record_number(self, context: SolutionContext, number: str) -> Intents:
        """Record the dispute's number on the account, and set the follow-up."""
        context.seen["dispute"] = number
        if not self.recorded:
            return
        item = context.record(self.item, DenialRecord)
        yield from ehr.open_item(context, item)
        yield Click("Record outcome")
        yield Choose("Outcome", "Dispute filed")
        yield Fill("Payer reference", number, enter=True)
        yield from account_steps.set_follow_up(context, item)


def _latest_dispute(context: SolutionContext, item: DenialRecord) -> Appeal:
    """Return the latest dispute of the account's claim, or raise if it has none."""
    for dispute in context.world.find(Appeal, "rowid DESC", claim_id=item.claim.id):
        return dispute
    raise CaseError("the claim has no dispute; add a `dispute` record, or file one with `payer.dispute`")


def _open_dispute(context: SolutionContext, item: DenialRecord) -> Intents:
    """Open the claim's latest dispute on the portal, and read the payer's answer."""
    context.first_time("queue")  # An account in dispute is not among the queue's new ones, so it is opened with Find.
    yield from ehr.review(context, item)
    screens, dispute = (yield from payer.open_portal_for(context, item.patient_id)), _latest_dispute(context, item)
    if not context.is_showing(f"payer-{item.claim.payer_id}", dispute.id):
        yield from payer.open_claim(context, item.patient_id, item.claim.id)
        yield Click(dispute.id)
    if not context.saves_time:
        yield Click(screens.REFRESH)
    yield ScrollPage()


class ReadDispute(Step):
    """Read the payer's answer to the latest dispute of an account."""

    verb, actions = "payer.read_dispute", 32
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from _open_dispute(context, context.record(self.item, DenialRecord))


class AddToDispute(Step):
    """Send documents to a dispute that the payer has pended, read its answer, and see that a follow-up is set."""

    verb, actions = "payer.add_to_dispute", 65
    item: Item
    attach: Names
    """The names of the documents to send."""

    @property
    def cost(self) -> int:
        return self.actions + 9 * len(self.attach)

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        files = yield from payer.download_named(context, self.attach)
        dispute = _latest_dispute(context, item)
        if written := letters.letters_among(
            context.world, usable_documents(context.world, dispute.patient_id, dispute.files)
        ):
            stated = {each.key: letters.show_answer(each.value) for each in letters.as_amended(written).statements}
            letter = true_letter(context.world, item.id, dispute.level, dispute.lines)
            if letter.answers.items() - stated.items():
                files.append((yield from _write_letter(context, item, letter)))  # The chart now shows more.
        yield from self.send(context, files)

    def send(self, context: SolutionContext, files: list[str]) -> Intents:
        """Send these files from Downloads."""
        item = context.record(self.item, DenialRecord)
        dispute = _latest_dispute(context, item)
        yield from _open_dispute(context, item)
        screens = yield from payer.open_portal_for(context, item.patient_id)
        yield from screens.add_documents(files)
        if not context.saves_time:
            yield Click(screens.REFRESH)
        if dispute.submitted.date() < context.world.today:  # One that was filed today has its follow-up already.
            yield from ehr.open_item(context, item)
            yield from account_steps.set_follow_up(context, item)


class FaxDispute(Dispute):
    """Fax a dispute and its letter until they arrive. Record the number that comes back, and set the follow-up."""

    verb, actions = "fax.dispute", 125 + payer.SAFEGUARD_ACTIONS

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        insurer = context.payer_of(item.claim.member_id)
        files = yield from self.prepare(context)
        letter = yield from _write_letter(context, item, self.letter(context), context.value(self.text))
        yield Tab("fax")
        yield Click("Directory")
        yield Fill("Search the directory", insurer.name.split()[0], enter=True)
        yield See(insurer.fax)
        yield from fax.send(insurer.name, insurer.fax, "dispute", item.patient_id, [letter, *files])
        if (yield from fax.check_result(context)).result != "sent":
            yield Click("Resend")
            yield from fax.check_result(context)
        yield from fax.read(context, context.world.find(ReceivedFax, "rowid DESC")[0])
        yield from self.record_number(context, context.world.find(Appeal, "rowid DESC")[0].id)
