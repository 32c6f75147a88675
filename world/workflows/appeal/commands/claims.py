"""Sending a claim: a correction, from the EHR or a payer's portal, or a new one to another coverage."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, field_validator

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Outcome, schedule_answer
from portalsim.world.commands.form_fields import CodePart, LineInput
from portalsim.world.commands.payer_cases import OnPayerCase
from portalsim.world.commands.work_items import OnItem
from portalsim.world.errors import Refused
from portalsim.world.fields import Decision
from portalsim.world.schema import Assignment, Coverage, Line, Patient, Payer, Provider, Service
from portalsim.world.shared_fields import PLACES
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Identifier, Npi, show_date

from ..dispute_rows import OTHER_CLAIM
from ..ledger import account_lines, correction_deadline, latest_claim
from ..rows import Account, Claim, ClaimLine
from .adjudication import adjudicate, reject_claim, reprocess_account, status_of
from .claim_edits import Visit
from .posting import post_remittances
from .remittances import void_payment


def _priced(store: Store, visit: Visit, payer_id: str, line: Line, number: int) -> ClaimLine:
    """Price a line for this line of the account as its service was first billed, or else at the usual charge."""
    billed = {name: getattr(line, name) for name in Line.model_fields} | {"account_line": number}
    usual = ClaimLine.model_validate(billed | {"charge": line.units * store.get(Service, line.code).charge})
    same = [each for each in visit.same_service(usual, visit.first.lines) if each.code == line.code]
    if not same:
        return usual
    asks = same[0].asks if payer_id == visit.first.payer_id else []
    charge = same[0].charge * line.units // same[0].units
    return same[0].as_billed().model_copy(update=billed | {"charge": charge, "asks": asks})


def _draft(tx: Transaction, earlier: Claim, payer_id: str, lines: Sequence[Line], **fields: Any) -> Claim:
    """Return an undecided claim that is like `earlier`, but for these values. Its date is its earliest line's."""
    id = tx.new_id(Claim, tx.get(Payer, payer_id).claim_prefix, 10, earlier.account_id)
    visit, day = Visit(tx, earlier.account_id), min(map(earlier.date_of, lines))
    known = {number: line for number, (_, line) in account_lines(tx, earlier.account_id).items()}
    numbers, priced = visit.number_lines(lines, earlier.date, known), []
    for line, number in zip(lines, numbers, strict=True):
        first, last = earlier.dates_of(line)
        dates = {"date": None if first == last == day else first, "through": None if first == last else last}
        priced.append(_priced(tx, visit, payer_id, line.model_copy(update=dates), number))
    fresh = {"id": id, "payer_id": payer_id, "received": tx.today, "status": "received", "decided": None}
    return earlier.model_copy(update=fresh | {"date": day, "lines": priced, "trace": "", "letters": []} | fields)


def _send(tx: Transaction, claim: Claim) -> Claim:
    """Send a claim, which the payer decides later."""
    tx.add(claim)
    post_remittances(tx, claim.account_id, tx.today)
    schedule_answer(tx, adjudicate, claim.id, tx.get(Payer, claim.payer_id).claim_days)
    return claim


def _content(claim: Claim) -> tuple[object, ...]:
    """Return what a correction can change. The order of lines, and of diagnoses after the first, does not count."""
    lines = sorted((str(each), claim.dates_of(each), sorted(each.pointed_to(claim.diagnoses))) for each in claim.lines)
    codes = lines, claim.diagnoses[0], sorted(claim.diagnoses)
    return *codes, claim.place, claim.auth_number, claim.referrer_npi


def can_correct(claim: Claim) -> bool:
    """Whether a claim is current and has been decided."""
    return claim.current and claim.decided is not None


def _referrer_problems(store: Store, npi: str | None) -> dict[str, str]:
    known = not npi or store.find(Provider, npi=npi)
    return {} if known else {"referrer_npi": "No practitioner in the directory has this NPI."}


class Correction(CodePart):
    """The fields of a corrected claim. It replaces the whole claim, so a line that is left out is removed."""

    lines: list[LineInput | None] = Field(default=[], max_length=50)
    place: str
    auth_number: Identifier = ""
    referrer_npi: Npi | None = None

    @field_validator("lines", mode="before")
    @classmethod
    def _blank_cleared_lines(cls, lines: Any) -> Any:
        """Take a line for blank if only its dates and pointers were left in."""
        if not isinstance(lines, list):
            return lines
        return [None if isinstance(e, dict) and e.keys() <= {"date", "through", "pointers"} else e for e in lines]

    def correction_problems(self, store: Store, patient_id: str) -> dict[str, str]:
        problems, born = self.code_problems(store), store.get(Patient, patient_id).born
        for n, line in enumerate(self.lines):
            for name, day in (("date", line.date), ("through", line.through)) if line else ():
                if day and not born <= day <= store.today:
                    problems[f"lines.{n}.{name}"] = "Must be between the patient's birth and today."
        if self.place not in PLACES:
            problems["place"] = "Choose a place of service."
        return problems | _referrer_problems(store, self.referrer_npi)

    def replace(self, tx: Transaction, original: Claim, channel: str) -> tuple[Claim, str]:
        """Send the corrected claim. Return it and, if the payer rejects it at once, the sentences that say so."""
        if original.status == "rejected":
            raise Refused("The payer rejected this claim, so it has none to correct.")
        if not can_correct(original):
            raise Refused("Only the latest decided claim can be corrected.")
        fields = {"place": self.place, "auth_number": self.auth_number, "referrer_npi": self.referrer_npi or ""}
        fields |= {"original": original.id, "channel": channel}
        claim = _draft(tx, original, original.payer_id, self.service_lines, diagnoses=self.diagnosis_codes, **fields)
        deadline = correction_deadline(tx, original)
        if deadline and deadline < tx.today:
            reason, why = "CO-29", f"the time to correct ended on {show_date(deadline)}"
        elif _content(claim) == _content(original):
            reason, why = "OA-18", "it changes nothing, so it is a duplicate"
        else:
            tx.change(original, status="replaced")
            return _send(tx, claim), ""
        words = f"Corrected claim {claim.id} was rejected with {reason}: {why}. Claim {original.id} still stands."
        return reject_claim(tx, tx.add(claim), reason), words


class CorrectOnPortal(Correction, OnPayerCase):
    """Correct a claim on the payer's portal. The account's status in the EHR stays as it is."""

    verb = "correct_claim_on_portal"
    writes = Claim
    claim_id: Annotated[str, Decision("other", wrong=OTHER_CLAIM)]

    def problems(self, store: Store) -> dict[str, str]:
        return self.correction_problems(store, self.get_own(store, Claim, self.claim_id).patient_id)

    def run(self, tx: Transaction) -> Outcome:
        claim, rejection = self.replace(tx, self.get_own(tx, Claim, self.claim_id), "portal")
        return Outcome(claim.id, rejection or f"Corrected claim received. Its claim number is {claim.id}.")


class CorrectFromEhr(Correction, OnItem):
    """Correct an account's latest claim from the EHR, which also records that on the account."""

    verb = "correct_claim"
    writes = Claim

    def problems(self, store: Store) -> dict[str, str]:
        return self.correction_problems(store, store.get(Account, self.item_id).patient_id)

    def run(self, tx: Transaction) -> Outcome:
        account = tx.get(Account, self.item_id)
        claim, rejection = self.replace(tx, latest_claim(tx, account.id), "ehr")
        if rejection:
            return self.update_item(tx, account, rejection)
        return self.update_item(
            tx, account, f"Corrected claim {claim.id} sent.", status="corrected", reference=claim.id
        )


def _other_coverages(right: wrong.RightValue) -> list[str]:
    patient_id = right.store.get(Coverage, right.value).patient_id
    return [each.id for each in right.store.find(Coverage, patient_id=patient_id)]


class Rebill(OnItem):
    """Send an account's services as a new claim, to any of the patient's coverages."""

    verb = "rebill"
    writes = Claim
    coverage_id: Annotated[str, Decision("other", wrong=_other_coverages)]
    auth_number: Identifier = ""
    referrer_npi: Npi | None = None
    """The referring provider's NPI. If blank, that of the earlier claim."""

    def problems(self, store: Store) -> dict[str, str]:
        coverage = store.get_or_none(Coverage, self.coverage_id)
        mine = coverage and coverage.patient_id == store.get(Account, self.item_id).patient_id
        problems = {} if mine else {"coverage_id": "Choose one of this patient's coverages."}
        return problems | _referrer_problems(store, self.referrer_npi)

    def run(self, tx: Transaction) -> Outcome:
        account, coverage = tx.get(Account, self.item_id), tx.get(Coverage, self.coverage_id)
        earlier = latest_claim(tx, account.id)
        fields: dict[str, Any] = {"member_id": coverage.member_id, "original": "", "channel": "ehr"}
        fields["auth_number"] = self.auth_number
        fields |= {"referrer_npi": self.referrer_npi or earlier.referrer_npi, "posted_by_hand": False}
        claim = _send(tx, _draft(tx, earlier, coverage.payer_id, earlier.lines, **fields))
        summary = f"New claim {claim.id} sent to {tx.get(Payer, coverage.payer_id).name}."
        return self.update_item(tx, account, summary, status="rebilled", reference=claim.id)


def can_void(store: Store, claim: Claim) -> bool:
    """Whether a claim is current and was sent today or, in a backlog, since its account came to the user."""
    assignment = store.get_or_none(Assignment, claim.account_id)
    return claim.current and claim.received >= (assignment.arrived if assignment else store.today)


class VoidClaim(OnItem):
    """Take back a claim that `can_void` allows. Any claim that it replaced is current again.

    What the payer has paid on it stays posted, as owed to the payer, until the payer recoups it.
    """

    verb = "void_claim"
    claim_id: Annotated[str, Decision("other", wrong=OTHER_CLAIM)]

    def run(self, tx: Transaction) -> Outcome:
        account, claim = tx.get(Account, self.item_id), tx.get(Claim, self.claim_id)
        if claim.account_id != account.id or not can_void(tx, claim):
            raise Refused("Only a claim that you have just sent, and that still stands, can be voided.")
        tx.change(claim, status="withdrawn")
        if original := tx.get_or_none(Claim, claim.original):
            original = tx.change(original, status=status_of(original.lines))
        if claim.decided:
            void_payment(tx, claim, original)
        reprocess_account(tx, account.id, tx.today)
        undone = {"status": "new", "reference": ""} if account.reference == claim.id else {}
        return self.update_item(tx, account, f"Claim {claim.id} voided.", **undone)
