"""Working a denial, in the EHR and on its payer's portal."""

from datetime import timedelta
from typing import NamedTuple

from portalsim.world.ledger import latest_claim, ledger_of
from portalsim.world.schema import PLACES, WRITE_OFF_REASONS
from portalsim.world.values import show_date, show_money

from . import ehr, payer
from .base import Desk, Item, Name, Step
from .intents import Choose, Click, Fill, Play, See, Study, Tab


class _Buttons(NamedTuple):
    refresh: str
    correct: str


_BUTTONS = {"a": _Buttons("Check status", "Correct this claim"), "b": _Buttons("Refresh Status", "Replacement Claim")}


def _act(desk: Desk, item: ehr.Fields, button: str) -> Play:
    yield from ehr.open_item(desk, item)
    yield Click(button)


def follow_up(desk: Desk, item: ehr.Fields) -> Play:
    """From the account's page, as the handbook asks after anything is sent."""
    yield Click("Set follow-up")
    yield Fill("Follow-up date", show_date(desk.world.today + timedelta(21)), True, (show_date(desk.world.today),))
    yield See("Follow-up set")


def check_claim(desk: Desk, item: ehr.Fields) -> Play:
    if desk.first_time("claim", item["id"]):
        yield from ehr.review(desk, item)
        yield from (yield from payer.enter(desk, item)).open_claim(item["claim_id"])


class OpenQueue(Step):
    """Look over one named queue of denials, by deadline."""

    verb, actions = "ehr.open_queue", 8
    name: str

    def play(self, desk: Desk) -> Play:
        desk.first_time("queue")
        yield Tab("ehr")
        yield Click("Denials")
        yield Choose("Queue", self.name)
        yield Click("Search")
        yield Click("Dispute by")


class CheckClaim(Step):
    """Read the account and its EOB, then the claim on the payer's portal."""

    verb, actions = "payer.check_claim", 32
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from check_claim(desk, desk[self.item])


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

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        yield from payer.safeguard(desk, item, "claim", item["claim"]["payer_id"])
        if self.referrer_npi or self.place:
            yield from _act(desk, item, item["referral_id"])
        yield from _act(desk, item, "Correct and resubmit")
        typed = {
            "Authorization number": self.auth_number,
            "Referring provider NPI": self.referrer_npi,
            "Diagnosis 1": self.diagnosis,
            "Line 1 modifier": self.modifier,
        }
        for label, value in typed.items():
            if value:
                yield Fill(label, desk.value(value))
        if place := desk.value(self.place):
            yield Choose("Place of service", f"{place} {PLACES[place]}")
        yield Click("Send corrected claim")
        if not self.denied_again:
            yield from follow_up(desk, item)
            return
        claim = latest_claim(desk.world, item["id"])
        yield See(claim.id)
        yield from (yield from payer.enter(desk, item)).open_claim(claim.id)
        yield Click(_BUTTONS[claim.payer_id].refresh)
        yield Study()


class CorrectOnPortal(Step):
    """Correct the first line's modifier on the payer's portal, record the new claim number, and set the follow-up."""

    verb, actions = "payer.correct_modifier", 34
    item: Item
    modifier: str

    def play(self, desk: Desk) -> Play:
        item = desk[self.item]
        buttons = _BUTTONS[item["claim"]["payer_id"]]
        yield from payer.safeguard(desk, item, "claim", item["claim"]["payer_id"])
        yield from (yield from payer.enter(desk, item)).open_claim(item["claim_id"])
        yield Click(buttons.correct)
        yield Fill("Line 1 modifier", desk.value(self.modifier), enter=True)
        number = latest_claim(desk.world, item["id"]).id
        yield See(number)
        yield from _act(desk, item, "Record outcome")
        yield Choose("Outcome", "Corrected claim sent on the portal")
        yield Fill("Payer reference", number, enter=True)
        yield from follow_up(desk, item)


def _check_plan(desk: Desk, item: ehr.Fields, coverage: ehr.Fields) -> Play:
    if desk.first_time("plan", item["id"], coverage["id"]):
        yield from _act(desk, item, "Coverage")
        yield from payer.check_coverage(desk, item, coverage["member_id"])


class CheckOtherPlan(Step):
    """Ask the payer of another coverage in the chart whether it was active on the date of service."""

    verb, actions = "payer.check_other_plan", 24
    item: Item
    coverage: Name

    def play(self, desk: Desk) -> Play:
        yield from _check_plan(desk, desk[self.item], desk[self.coverage])


class Rebill(Step):
    """Check a coverage with its payer, send it a new claim, and set the follow-up."""

    verb, actions = "ehr.rebill", 42 + payer.SAFEGUARD
    item: Item
    coverage: Name
    referrer_npi: str = ""

    def play(self, desk: Desk) -> Play:
        item, coverage = desk[self.item], desk[self.coverage]
        yield from _check_plan(desk, item, coverage)
        yield from payer.safeguard(desk, item, "claim", coverage["payer_id"])
        if self.referrer_npi:
            yield from _act(desk, item, item["referral_id"])
        yield from _act(desk, item, "Rebill")
        yield Choose("Coverage to bill", f"{desk.payer_of(coverage['member_id']).name}, {coverage['member_id']}*")
        if self.referrer_npi:
            yield Fill("Referring provider NPI", desk.value(self.referrer_npi))
        yield Click("Send new claim")
        yield from follow_up(desk, item)


class OpenOtherClaim(Step):
    """After the account's own claim, read another on the payer's portal, such as the first of two."""

    verb, actions = "payer.read_claim", 10
    item: Item
    claim: Name

    def play(self, desk: Desk) -> Play:
        item, claim = desk[self.item], desk[self.claim]
        yield from check_claim(desk, item)
        screens = yield from payer.enter(desk, item)
        for intent in screens.open_claim(claim["id"]):  # Its number is not known yet, so search by member.
            yield intent._replace(text=claim["member_id"]) if isinstance(intent, Fill) else intent


class ReadReferral(Step):
    """Open the referral behind an account."""

    verb, actions = "ehr.read_referral", 6
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from _act(desk, desk[self.item], desk[self.item]["referral_id"])
        yield Study()


class NoAction(Step):
    """Record that the account needs no action."""

    verb, actions = "ehr.no_action", 10 + payer.SAFEGUARD
    item: Item
    reference: str = ""

    def play(self, desk: Desk) -> Play:
        yield from payer.safeguard(desk, desk[self.item], "closing")
        yield from _act(desk, desk[self.item], "Record outcome")
        yield Choose("Outcome", "No action needed")
        if self.reference:
            yield Fill("Payer reference", desk.value(self.reference))
        yield Click("Save")
        yield See("Status set to")


class FollowUp(Step):
    """Set a follow-up on the account, and nothing else."""

    verb, actions = "ehr.follow_up", 8
    item: Item

    def play(self, desk: Desk) -> Play:
        yield from ehr.open_item(desk, desk[self.item])
        yield from follow_up(desk, desk[self.item])


def _amount(desk: Desk, item: ehr.Fields, written: str) -> Fill:
    amount = desk.value(written) or show_money(ledger_of(desk.world, item["id"]).insurance_balance)
    return Fill("Amount", str(amount).removeprefix("$"))


class WriteOff(Step):
    """Write off the insurance balance, or `amount` of it."""

    verb, actions = "ehr.write_off", 10 + payer.SAFEGUARD
    item: Item
    reason: str
    amount: str = ""

    def play(self, desk: Desk) -> Play:
        yield from payer.safeguard(desk, desk[self.item], "write-off")
        yield from _act(desk, desk[self.item], "Write off")
        yield _amount(desk, desk[self.item], self.amount)
        yield Choose("Reason", WRITE_OFF_REASONS.get(self.reason, self.reason))
        yield Click("Post write-off")
        yield See("Written off:")


class BillPatient(Step):
    """Look for other coverage, then move the insurance balance, or `amount` of it, to the patient."""

    verb, actions = "ehr.bill_patient", 13 + payer.SAFEGUARD
    item: Item
    amount: str = ""

    def play(self, desk: Desk) -> Play:
        yield from payer.safeguard(desk, desk[self.item], "patient bill")
        yield from _act(desk, desk[self.item], "Coverage")
        yield from _act(desk, desk[self.item], "Move to patient")
        yield _amount(desk, desk[self.item], self.amount)
        yield Click("Move balance")
        yield See("Moved to patient:")
