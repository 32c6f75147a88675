"""Working a denial, in the EHR and on its payer's portal."""

from datetime import timedelta

from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.tasks.playbooks import ehr, payer
from portalsim.tasks.playbooks.base import Item, Name, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intents, ScrollPage, See, Tab
from portalsim.world.schema import Coverage
from portalsim.world.shared_fields import PLACES
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.ledger import latest_claim, ledger_of
from portalsim.world.workflows.appeal.rows import WRITE_OFF_REASONS, Claim


def _act(context: SolutionContext, item: DenialRecord, button: str) -> Intents:
    yield from ehr.open_item(context, item)
    yield Click(button)


def follow_up(context: SolutionContext, item: DenialRecord) -> Intents:
    """From the account's page, as the handbook asks after anything is sent."""
    yield Click("Set follow-up")
    yield Fill(
        "Follow-up date", show_date(context.world.today + timedelta(21)), True, (show_date(context.world.today),)
    )
    yield See("Follow-up set")


def check_claim(context: SolutionContext, item: DenialRecord) -> Intents:
    if context.first_time("claim", item.id):
        yield from ehr.review(context, item)
        yield from (yield from payer.enter_for(context, item.patient_id)).open_claim(item.claim.id)


class OpenQueue(Step):
    """Look over one named queue of denials, by deadline."""

    verb, actions = "ehr.open_queue", 8
    name: str

    def play(self, context: SolutionContext) -> Intents:
        context.first_time("queue")
        yield Tab("ehr")
        yield Click("Denials")
        yield Choose("Queue", self.name)
        yield Click("Search")
        yield Click("Dispute by")


class CheckClaim(Step):
    """Read the account and its EOB, then the claim on the payer's portal."""

    verb, actions = "payer.check_claim", 32
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from check_claim(context, context.record(self.item, DenialRecord))


class CorrectClaim(Step):
    """Send a corrected claim from the account, and set the follow-up."""

    verb, actions = "ehr.correct_claim", 20 + payer.SAFEGUARD
    item: Item
    auth_number: str = ""
    referrer_npi: str = ""
    place: str = ""
    modifier: str = ""
    """For the first line."""
    diagnosis: str = ""
    denied_again: bool = False
    """If set, read the payer's answer on its portal, and leave the follow-up to the next correction."""

    @property
    def cost(self) -> int:
        return self.actions + 10 * self.denied_again

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.safeguard(context, item, "claim", item.claim.payer_id)
        if self.referrer_npi or self.place:
            yield from _act(context, item, item.referral.id)
        yield from _act(context, item, "Correct and resubmit")
        typed = {
            "Authorization number": self.auth_number,
            "Referring provider NPI": self.referrer_npi,
            "Diagnosis 1": self.diagnosis,
            "Line 1 modifier": self.modifier,
        }
        for label, value in typed.items():
            if value:
                yield Fill(label, context.value(value))
        if place := context.value(self.place):
            yield Choose("Place of service", f"{place} {PLACES[place]}")
        yield Click("Send corrected claim")
        if not self.denied_again:
            yield from follow_up(context, item)
            return
        claim = latest_claim(context.world, item.id)
        yield See(claim.id)
        screens = yield from payer.enter_for(context, item.patient_id)
        yield from screens.open_claim(claim.id)
        yield Click(screens.REFRESH)
        yield ScrollPage()


class CorrectOnPortal(Step):
    """Correct the first line's modifier on the payer's portal, record the new claim number, and set the follow-up."""

    verb, actions = "payer.correct_modifier", 34
    item: Item
    modifier: str

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.safeguard(context, item, "claim", item.claim.payer_id)
        screens = yield from payer.enter_for(context, item.patient_id)
        yield from screens.open_claim(item.claim.id)
        yield Click(screens.CORRECT)
        yield Fill("Line 1 modifier", context.value(self.modifier), enter=True)
        number = latest_claim(context.world, item.id).id
        yield See(number)
        yield from _act(context, item, "Record outcome")
        yield Choose("Outcome", "Corrected claim sent on the portal")
        yield Fill("Payer reference", number, enter=True)
        yield from follow_up(context, item)


def _check_plan(context: SolutionContext, item: DenialRecord, coverage: Coverage) -> Intents:
    if context.first_time("plan", item.id, coverage.id):
        yield from _act(context, item, "Coverage")
        yield from payer.check_coverage(context, item, coverage.member_id)


class CheckOtherPlan(Step):
    """Ask the payer of another coverage in the chart whether it was active on the date of service."""

    verb, actions = "payer.check_other_plan", 24
    item: Item
    coverage: Name

    def play(self, context: SolutionContext) -> Intents:
        yield from _check_plan(context, context.record(self.item, DenialRecord), context.row(self.coverage, Coverage))


class Rebill(Step):
    """Check a coverage with its payer, send it a new claim, and set the follow-up."""

    verb, actions = "ehr.rebill", 42 + payer.SAFEGUARD
    item: Item
    coverage: Name
    referrer_npi: str = ""

    def play(self, context: SolutionContext) -> Intents:
        item, coverage = context.record(self.item, DenialRecord), context.row(self.coverage, Coverage)
        yield from _check_plan(context, item, coverage)
        yield from payer.safeguard(context, item, "claim", coverage.payer_id)
        if self.referrer_npi:
            yield from _act(context, item, item.referral.id)
        yield from _act(context, item, "Rebill")
        yield Choose("Coverage to bill", f"{context.payer_of(coverage.member_id).name}, {coverage.member_id}*")
        if self.referrer_npi:
            yield Fill("Referring provider NPI", context.value(self.referrer_npi))
        yield Click("Send new claim")
        yield from follow_up(context, item)


class OpenOtherClaim(Step):
    """After the account's own claim, read another on the payer's portal, such as the first of two."""

    verb, actions = "payer.read_claim", 10
    item: Item
    claim: Name

    def play(self, context: SolutionContext) -> Intents:
        item, claim = context.record(self.item, DenialRecord), context.row(self.claim, Claim)
        yield from check_claim(context, item)
        screens = yield from payer.enter_for(context, item.patient_id)
        for intent in screens.open_claim(claim.id):  # Its number is not known yet, so search by member.
            yield intent._replace(text=claim.member_id) if isinstance(intent, Fill) else intent


class ReadReferral(Step):
    """Open the referral behind an account."""

    verb, actions = "ehr.read_referral", 6
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from _act(context, item, item.referral.id)
        yield ScrollPage()


class NoAction(Step):
    """Record that the account needs no action."""

    verb, actions = "ehr.no_action", 10 + payer.SAFEGUARD
    item: Item
    reference: str = ""

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.safeguard(context, item, "closing")
        yield from _act(context, item, "Record outcome")
        yield Choose("Outcome", "No action needed")
        if self.reference:
            yield Fill("Payer reference", context.value(self.reference))
        yield Click("Save")
        yield See("Status set to")


class FollowUp(Step):
    """Set a follow-up on the account, and nothing else."""

    verb, actions = "ehr.follow_up", 8
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from ehr.open_item(context, item)
        yield from follow_up(context, item)


def _amount(context: SolutionContext, item: DenialRecord, written: str) -> Fill:
    amount = context.value(written) or show_money(ledger_of(context.world, item.id).insurance_balance)
    return Fill("Amount", str(amount).removeprefix("$"))


class WriteOff(Step):
    """Write off the insurance balance, or `amount` of it."""

    verb, actions = "ehr.write_off", 10 + payer.SAFEGUARD
    item: Item
    reason: str
    amount: str = ""

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.safeguard(context, item, "write-off")
        yield from _act(context, item, "Write off")
        yield _amount(context, item, self.amount)
        yield Choose("Reason", WRITE_OFF_REASONS.get(self.reason, self.reason))
        yield Click("Post write-off")
        yield See("Written off:")


class BillPatient(Step):
    """Look for other coverage, then move the insurance balance, or `amount` of it, to the patient."""

    verb, actions = "ehr.bill_patient", 13 + payer.SAFEGUARD
    item: Item
    amount: str = ""

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.safeguard(context, item, "patient bill")
        yield from _act(context, item, "Coverage")
        yield from _act(context, item, "Move to patient")
        yield _amount(context, item, self.amount)
        yield Click("Move balance")
        yield See("Moved to patient:")
