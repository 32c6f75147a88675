"""The playbooks for a denial's account: checking and correcting its claim, rebilling, and closing the account."""

from datetime import timedelta

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.tasks.playbooks import ehr, payer
from portalsim.tasks.playbooks.base import Item, Name, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intent, Intents, ScrollPage, See, Tab
from portalsim.world.schema import Coverage
from portalsim.world.schema.work_items import POINTERS
from portalsim.world.shared_fields import PLACES
from portalsim.world.values import parse_money, show_date, show_money
from portalsim.world.workflows.appeal.commands.accounts import ALL_LINES
from portalsim.world.workflows.appeal.ledger import latest_claim, ledger_of
from portalsim.world.workflows.appeal.rows import WRITE_OFF_REASONS, Claim


def _click_on_account(context: SolutionContext, item: DenialRecord, button: str) -> Intents:
    """Open the account, and click a button or a link on its page."""
    yield from ehr.open_item(context, item)
    yield Click(button)


def _open_referral(context: SolutionContext, item: DenialRecord) -> Intents:
    """Open the referral behind an account, for what it says of the claim, unless an earlier step has."""
    if context.first_time("referral", item.id):
        yield from _click_on_account(context, item, item.referral.id)


def set_follow_up(context: SolutionContext, item: DenialRecord) -> Intents:
    """Set a follow-up from the account's page: a week into the office's window, or on its last day if sooner."""
    clinic, today = context.world.clinic, context.world.today
    day = today + timedelta(min(clinic.follow_up_from + 7, clinic.follow_up_to))
    yield Click("Set follow-up")
    yield Fill("Follow-up date", show_date(day), True, (show_date(today),))
    yield See("Follow-up set")


def check_claim(context: SolutionContext, item: DenialRecord) -> Intents:
    """Carry out `payer.check_claim`, unless an earlier step has."""
    if context.first_time("claim", item.id):
        yield from ehr.review(context, item)
        yield from payer.open_claim(context, item.patient_id, item.claim.id)


class OpenQueue(Step):
    """Look over one named queue of denials, by deadline."""

    verb, actions = "ehr.open_queue", 8
    name: str
    """The queue's name: what its denials give as `queue`."""

    def play(self, context: SolutionContext) -> Intents:
        context.first_time("queue")
        yield Tab("ehr")
        yield Click("Denials")
        yield Choose("Queue", self.name)
        yield Click("Search")
        yield Click("Dispute by")


class CheckClaim(Step):
    """Read the account and its explanation of benefits, then the claim on the payer's portal."""

    verb, actions = "payer.check_claim", 32
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        yield from check_claim(context, context.record(self.item, DenialRecord))


class CorrectClaim(Step):
    """Send a corrected claim from the account, and set the follow-up. Give only the fields that change."""

    verb, actions = "ehr.correct_claim", 20 + payer.SAFEGUARD_ACTIONS
    item: Item
    auth_number: str = ""
    """The authorization number."""
    referrer_npi: str = ""
    """The referring provider's NPI."""
    place: str = ""
    """The code of the place of service, such as 22."""
    line: int = 1
    """The number of the line that the next four keys are about."""
    modifier: str = ""
    """The line's modifiers, such as `RT 59`."""
    diagnosis: str = ""
    """The code to put in place of the first diagnosis that the line points to."""
    pointers: str = ""
    """The line's pointers, such as `B`."""
    date: str = ""
    """The line's date of service."""
    denied_again: bool = False
    """Whether the payer will deny it again. If so, the step reads that on the portal, and sets no follow-up."""

    @property
    def cost(self) -> int:
        return self.actions + 10 * self.denied_again

    def look_first(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.run_safeguards(context, item, "claim", item.claim.payer_id)
        if self.referrer_npi or self.place:
            yield from _open_referral(context, item)

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from self.look_first(context)
        yield from _click_on_account(context, item, "Correct and resubmit")
        claim = latest_claim(context.world, item.id)
        if not 1 <= self.line <= len(claim.lines):
            raise CaseError(f"the claim has no line {self.line}", "line")
        pointer = POINTERS.index(claim.lines[self.line - 1].pointers_among(claim.diagnoses)[0])
        typed = {
            "Authorization number": self.auth_number,
            "Referring provider NPI": self.referrer_npi,
            f"Diagnosis {pointer + 1}": self.diagnosis,
            f"Line {self.line} modifier": self.modifier,
            f"Line {self.line} pointers": self.pointers,
            f"Line {self.line} date": self.date,
        }
        for label, value in typed.items():
            if value:
                yield Fill(label, context.text(value))
        if place := context.value(self.place):
            yield Choose("Place of service", f"{place} {PLACES[place]}")
        yield Click("Send corrected claim")
        if not self.denied_again:
            yield from set_follow_up(context, item)
            return
        claim = latest_claim(context.world, item.id)
        yield See(claim.id)
        screens = yield from payer.open_portal_for(context, item.patient_id)
        yield from screens.open_claim(claim.id)
        yield Click(screens.REFRESH)
        yield ScrollPage()


class CorrectOnPortal(Step):
    """Correct the first line's modifier on the payer's portal, record the new claim number, and set the follow-up."""

    verb, actions = "payer.correct_modifier", 34
    item: Item
    modifier: str
    """The right modifier, such as RT."""

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from payer.run_safeguards(context, item, "claim", item.claim.payer_id)
        screens = yield from payer.open_portal_for(context, item.patient_id)
        yield from screens.open_claim(item.claim.id)
        yield Click(screens.CORRECT)
        yield Fill("Line 1 modifier", context.value(self.modifier), enter=True)
        number = latest_claim(context.world, item.id).id
        yield See(number)
        yield from _click_on_account(context, item, "Record outcome")
        yield Choose("Outcome", "Corrected claim sent on the portal")
        yield Fill("Payer reference", number, enter=True)
        yield from set_follow_up(context, item)


def _check_plan(context: SolutionContext, item: DenialRecord, coverage: Coverage) -> Intents:
    """Read the chart's coverages, and check one with its payer, unless an earlier step has."""
    if context.first_time("plan", item.id, coverage.id):
        yield from _click_on_account(context, item, "Coverage")
        yield from payer.check_coverage(context, item, coverage.member_id)


class CheckOtherPlan(Step):
    """Ask the payer of another coverage in the chart whether it was active on the date of service."""

    verb, actions = "payer.check_other_plan", 24
    item: Item
    coverage: Name
    """The name of the `coverage` record."""

    def play(self, context: SolutionContext) -> Intents:
        coverage = context.row(self.coverage, Coverage)
        if (insurer := context.payer_of(coverage.member_id)).is_health_plan:
            payer.require_portal(insurer)
        yield from _check_plan(context, context.record(self.item, DenialRecord), coverage)


class Rebill(Step):
    """Check another coverage with its payer, send that payer a new claim, and set the follow-up."""

    verb, actions = "ehr.rebill", 42 + payer.SAFEGUARD_ACTIONS
    item: Item
    coverage: Name
    """The name of the `coverage` record to bill."""
    referrer_npi: str = ""
    """The referring provider's NPI, if the new claim must add it."""
    place: str = ""
    """The code of the place of service, if the new claim must change it."""

    def look_first(self, context: SolutionContext) -> Intents:
        item, coverage = context.record(self.item, DenialRecord), context.row(self.coverage, Coverage)
        yield from _check_plan(context, item, coverage)
        yield from payer.run_safeguards(context, item, "claim", coverage.payer_id)
        if self.referrer_npi or self.place:
            yield from _open_referral(context, item)

    def play(self, context: SolutionContext) -> Intents:
        item, coverage = context.record(self.item, DenialRecord), context.row(self.coverage, Coverage)
        yield from self.look_first(context)
        yield from _click_on_account(context, item, "Rebill")
        yield Choose("Coverage to bill", f"{context.payer_of(coverage.member_id).name}, {coverage.member_id}*")
        if self.referrer_npi:
            yield Fill("Referring provider NPI", context.value(self.referrer_npi))
        if place := context.value(self.place):
            yield Choose("Place of service", f"{place} {PLACES[place]}")
        yield Click("Send new claim")
        yield from set_follow_up(context, item)


class OpenOtherClaim(Step):
    """Read the account's own claim on the payer's portal and then another, such as the one that it duplicates."""

    verb, actions = "payer.read_claim", 10
    item: Item
    claim: Name
    """The other claim, such as `denial.first_claim`."""

    def play(self, context: SolutionContext) -> Intents:
        item, claim = context.record(self.item, DenialRecord), context.row(self.claim, Claim)
        yield from check_claim(context, item)
        screens = yield from payer.open_portal_for(context, item.patient_id)
        for intent in screens.open_claim(claim.id):  # Its number is not known yet, so search by member.
            yield intent._replace(text=claim.member_id) if isinstance(intent, Fill) else intent


class ReadReferral(Step):
    """Open the referral behind an account."""

    verb, actions = "ehr.read_referral", 6
    item: Item

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from _click_on_account(context, item, item.referral.id)
        yield ScrollPage()


class NoAction(Step):
    """Record that the account needs no action."""

    verb, actions = "ehr.no_action", 10 + payer.SAFEGUARD_ACTIONS
    item: Item
    reference: str = ""
    """A payer's reference to record with it, such as the number of the claim that was paid."""

    def look_first(self, context: SolutionContext) -> Intents:
        yield from payer.run_safeguards(context, context.item(self.item), "closing")

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from self.look_first(context)
        yield from _click_on_account(context, item, "Record outcome")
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
        yield from set_follow_up(context, item)


class _Posting(Step):
    """The base of the steps that take money off the insurance balance."""

    item: Item
    amount: str = ""
    """The dollars to post. By default, the whole balance of the line, or else of the account."""
    line: int = 0
    """The number of the line to post to. By default, the lines whose balances make up the amount."""

    def fill_in(self, context: SolutionContext, kind: str, button: str, *finish: Intent) -> Intents:
        """Open the form with `button`, fill it in and `finish` it: once for all the open lines, or once for each."""
        item = context.record(self.item, DenialRecord)
        ledger, written = ledger_of(context.world, item.id), context.value(self.amount)
        if self.line and self.line not in ledger.open_lines:
            raise CaseError(f"the account has no balance on line {self.line}", "line")
        whole = ledger.open_lines[self.line] if self.line else ledger.insurance_balance
        amount = parse_money(str(written)) if written else whole
        parts = {self.line: amount} if self.line else ledger.spread(kind, amount)
        if sum(parts.values()) != amount or (len(parts) > 1 and parts == ledger.open_lines):
            parts = {ALL_LINES: amount}
        for number, cents in parts.items():
            yield from _click_on_account(context, item, button)
            yield Fill("Amount", show_money(cents).removeprefix("$"))
            if len(ledger_of(context.world, item.id).open_lines) > 1:
                yield Choose("Service line", f"Line {number},*" if number else "All open lines*")
            yield from (intent for intent in finish)


class WriteOff(_Posting):
    """Write off an account's insurance balance."""

    verb, actions = "ehr.write_off", 12 + payer.SAFEGUARD_ACTIONS
    reason: str
    """The reason for the write-off, such as `timely-filing`."""

    def look_first(self, context: SolutionContext) -> Intents:
        yield from payer.run_safeguards(context, context.record(self.item, DenialRecord), "write-off")

    def play(self, context: SolutionContext) -> Intents:
        yield from self.look_first(context)
        reason = Choose("Reason", WRITE_OFF_REASONS.get(self.reason, self.reason))
        yield from self.fill_in(context, "write-off", "Write off", reason, Click("Post write-off"), See("Written off:"))


class BillPatient(_Posting):
    """Look for other coverage, then move an account's insurance balance to the patient."""

    verb, actions = "ehr.bill_patient", 15 + payer.SAFEGUARD_ACTIONS

    def look_first(self, context: SolutionContext) -> Intents:
        yield from payer.run_safeguards(context, context.item(self.item), "patient bill")

    def play(self, context: SolutionContext) -> Intents:
        item = context.record(self.item, DenialRecord)
        yield from self.look_first(context)
        yield from _click_on_account(context, item, "Coverage")
        finish = Click("Move balance"), See("Moved to patient:")
        yield from self.fill_in(context, "to-patient", "Move to patient", *finish)
