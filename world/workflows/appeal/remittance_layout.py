"""A payment's remittance in words: its totals, its claims by line and its provider adjustments, for pages and paper."""

from collections.abc import Iterable
from typing import NamedTuple

from portalsim.world.schema import Block, Member, Patient
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_money

from .payments import Payment, ProviderAdjustment
from .rows import Claim, ReasonCode

METHODS = {"transfer": "Electronic transfer", "check": "Check"}
NO_MONEY = "No payment"


class Entry(NamedTuple):
    """One claim on a remittance: as it was decided or, with every amount negated, as it is reversed."""

    claim: Claim
    first: str
    last: str
    sign: int

    @property
    def name(self) -> str:
        return f"{self.last}, {self.first}".upper()

    @property
    def is_secondary(self) -> bool:
        return any(line.secondary for line in self.claim.lines)

    @property
    def is_denied(self) -> bool:
        return all(line.denial for line in self.claim.lines)

    @property
    def status(self) -> str:
        """How it was processed, in the words of an 835's claim status."""
        if self.sign < 0:
            return "Reversal of an earlier decision"
        return "Denied" if self.is_denied else f"Processed as {'secondary' if self.is_secondary else 'primary'}"


def entries_of(store: Store, payment: Payment) -> list[Entry]:
    """List a payment's claims in its own order, each after any reversal on the same account."""
    accounts = [each.account_id for each in (*payment.claims, *payment.reversals)]
    signed = [*((each, -1) for each in payment.reversals), *((each, 1) for each in payment.claims)]
    entries = []
    for claim, sign in sorted(signed, key=lambda pair: accounts.index(pair[0].account_id)):
        member = store.get_or_none(Member, claim.member_id)
        person = member if member and member.patient_id == claim.patient_id else store.get(Patient, claim.patient_id)
        entries.append(Entry(claim, person.first, person.last, sign))
    return entries


def method_of(payment: Payment) -> str:
    """Say how the money came."""
    return METHODS[payment.method] if payment.total else NO_MONEY


def describe_adjustment(adjustment: ProviderAdjustment) -> str:
    """Say what a provider adjustment is for."""
    if adjustment.code == "L6":
        return "Interest"
    return "Recovery of an overpayment" if adjustment.amount > 0 else "Overpayment, to be recovered later"


def totals_of(payment: Payment) -> list[list[str]]:
    """List the labels and amounts that lead from the claims to the payment's total."""
    adjusted = sum(each.amount for each in payment.adjustments)
    totals = {"Paid on claims": payment.total + adjusted, "Provider adjustments": -adjusted}
    return [[label, show_money(cents)] for label, cents in (totals | {"Payment total": payment.total}).items()]


def codes_in(store: Store, entries: Iterable[Entry]) -> list[list[str]]:
    """List each adjustment and remark code on these claims, with its meaning."""
    codes: dict[str, str] = {}
    for line in (line for entry in entries for line in entry.claim.lines):
        codes |= {each.code: each.reason for each in line.adjustments} | {remark: remark for remark in line.remarks}
    return [[shown, store.get(ReasonCode, id).text] for shown, id in sorted(codes.items())]


def summary_blocks(store: Store, payment: Payment) -> list[Block]:
    """Lay out the part of a remittance that names no patient: its totals and provider adjustments."""
    facts = [["Payee", f"{store.clinic.name}, NPI {store.clinic.npi}"], ["Trace number", payment.id]]
    facts += [["Issued", show_date(payment.issued)], ["Method", method_of(payment)], *totals_of(payment)]
    blocks = [Block(kind="fields", rows=facts)]
    if payment.adjustments:
        rows = [[a.code, describe_adjustment(a), a.reference, show_money(-a.amount)] for a in payment.adjustments]
        blocks.append(Block(kind="heading", text="Provider adjustments"))
        blocks.append(Block(kind="table", rows=[["Code", "Reason", "Control number", "Effect on payment"], *rows]))
    return blocks


def claim_blocks(store: Store, entries: list[Entry]) -> list[Block]:
    """Lay out some of a remittance's claims by line, and then what their codes mean."""
    blocks = []
    for entry in entries:
        claim, rows = entry.claim, [["Date", "Service", "Billed", "Allowed", "Paid", "Adjustments"]]
        for line in claim.lines:
            money = [show_money(entry.sign * cents) for cents in (line.charge, line.allowed, line.paid)]
            reasons = [f"{each.code} {show_money(entry.sign * each.amount)}" for each in line.adjustments]
            service = f"{line.label} x{line.units}"
            rows.append([show_date(claim.date_of(line)), service, *money, "\n".join([*reasons, *line.remarks])])
        about = f"Member {claim.member_id}. Account {claim.account_id}. {entry.status}."
        blocks.append(Block(kind="heading", text=f"{entry.name}, claim {claim.id}"))
        blocks.append(Block(kind="text", text=f"{about} Paid {show_money(entry.sign * claim.paid)}."))
        blocks.append(Block(kind="table", rows=rows))
    codes = codes_in(store, entries)
    return blocks + [Block(kind="heading", text="Codes"), Block(kind="fields", rows=codes)] * bool(codes)


def payment_blocks(store: Store, payment: Payment) -> list[Block]:
    """Lay out a payment's whole remittance, as the body of one document."""
    return summary_blocks(store, payment) + claim_blocks(store, entries_of(store, payment))
