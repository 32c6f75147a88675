"""Sending a claim: a correction, from the EHR or a payer's portal, or a new one to another coverage."""

from typing import Any

from ..errors import Refused
from ..ledger import correction_deadline, latest_claim
from ..schema import PLACES, Account, Claim, ClaimLine, Coverage, Payer, Provider, Service
from ..store import Store, Tx
from ..values import Identifier, Npi, show_date
from .adjudication import adjudicate, match_charges, restore, unpost
from .base import Outcome, schedule
from .cases import OnCase
from .items import OnItem
from .request_parts import CodePart


def _send(tx: Tx, earlier: Claim, payer_id: str, **fields: Any) -> Claim:
    """A claim like `earlier` but for `fields`, which the payer decides at the next tick."""
    id = tx.new_id(Claim, tx.get(Payer, payer_id).claim_prefix, 10, earlier.account_id)
    fresh = {"id": id, "payer_id": payer_id, "received": tx.today, "status": "received", "decided": None}
    claim = tx.add(earlier.model_copy(update=fresh | {"trace": "", "letters": [], "channel": "ehr"} | fields))
    match_charges(tx, claim)
    schedule(tx, adjudicate, id)
    return claim


def can_correct(claim: Claim) -> bool:
    return claim.current and claim.decided is not None


def _referrer_problems(store: Store, npi: str | None) -> dict[str, str]:
    known = not npi or store.find(Provider, npi=npi)
    return {} if known else {"referrer_npi": "No practitioner in the directory has this NPI."}


class Correction(CodePart):
    """It replaces the whole claim, so a line that is left out is removed."""

    place: str
    auth_number: Identifier = ""
    referrer_npi: Npi | None = None

    def correction_problems(self, store: Store) -> dict[str, str]:
        problems = self.code_problems(store)
        if self.place not in PLACES:
            problems["place"] = "Choose a place of service."
        return problems | _referrer_problems(store, self.referrer_npi)

    def replace(self, tx: Tx, original: Claim, channel: str) -> Claim:
        if original.status == "rejected":
            raise Refused("The payer rejected this claim, so it has none to correct.")
        if not can_correct(original):
            raise Refused("Only the latest decided claim can be corrected.")
        deadline = correction_deadline(tx, original)
        if deadline and deadline < tx.today:
            raise Refused(f"The time to correct this claim ended on {show_date(deadline)}.")
        unpost(tx, tx.change(original, status="replaced"))
        if original.channel == "payer":
            unpost(tx, tx.get(Claim, original.original))
        prices = {line.code: line.charge // line.units for line in original.lines}
        lines = [
            ClaimLine(**dict(line), charge=line.units * prices.get(line.code, tx.get(Service, line.code).charge))
            for line in self.service_lines
        ]
        fields = {"place": self.place, "auth_number": self.auth_number, "referrer_npi": self.referrer_npi or ""}
        fields |= {"original": original.id, "channel": channel}
        return _send(tx, original, original.payer_id, lines=lines, diagnoses=self.diagnosis_codes, **fields)


class CorrectOnPortal(Correction, OnCase):
    verb = "correct_claim_on_portal"
    claim_id: str

    def problems(self, store: Store) -> dict[str, str]:
        return self.correction_problems(store)

    def run(self, tx: Tx) -> Outcome:
        claim = self.replace(tx, self.own(tx, Claim, self.claim_id), "portal")
        return Outcome(claim.id, f"Corrected claim received. Its claim number is {claim.id}.")


class CorrectFromEhr(Correction, OnItem):
    verb = "correct_claim"

    def problems(self, store: Store) -> dict[str, str]:
        return self.correction_problems(store)

    def run(self, tx: Tx) -> Outcome:
        account = tx.get(Account, self.item_id)
        claim = self.replace(tx, latest_claim(tx, account.id), "ehr")
        return self.settle(tx, account, f"Corrected claim {claim.id} sent.", status="corrected", reference=claim.id)


class Rebill(OnItem):
    verb = "rebill"
    coverage_id: str
    auth_number: Identifier = ""
    referrer_npi: Npi | None = None
    """If blank, the earlier claim's."""

    def problems(self, store: Store) -> dict[str, str]:
        coverage = store.maybe(Coverage, self.coverage_id)
        mine = coverage and coverage.patient_id == store.get(Account, self.item_id).patient_id
        problems = {} if mine else {"coverage_id": "Choose one of this patient's coverages."}
        return problems | _referrer_problems(store, self.referrer_npi)

    def run(self, tx: Tx) -> Outcome:
        account, coverage = tx.get(Account, self.item_id), tx.get(Coverage, self.coverage_id)
        earlier = latest_claim(tx, account.id)
        lines = [
            ClaimLine(code=old.code, modifier=old.modifier, units=old.units, charge=old.charge) for old in earlier.lines
        ]
        claim = _send(
            tx,
            earlier,
            coverage.payer_id,
            member_id=coverage.member_id,
            original="",
            lines=lines,
            auth_number=self.auth_number,
            referrer_npi=self.referrer_npi or earlier.referrer_npi,
        )
        summary = f"New claim {claim.id} sent to {tx.get(Payer, coverage.payer_id).name}."
        return self.settle(tx, account, summary, status="rebilled", reference=claim.id)


def can_void(store: Store, claim: Claim) -> bool:
    return claim.current and claim.received == store.today


class VoidClaim(OnItem):
    """Takes back a claim that was sent today, and lets the one that it replaced stand again."""

    verb = "void_claim"
    claim_id: str

    def run(self, tx: Tx) -> Outcome:
        account, claim = tx.get(Account, self.item_id), tx.get(Claim, self.claim_id)
        if claim.account_id != account.id or not can_void(tx, claim):
            raise Refused("Only a claim that was sent today, and still stands, can be voided.")
        unpost(tx, tx.change(claim, status="withdrawn"))
        if original := tx.maybe(Claim, claim.original):
            restore(tx, original)
        undone = {"status": "new", "reference": ""} if account.reference == claim.id else {}
        return self.settle(tx, account, f"Claim {claim.id} voided.", **undone)
