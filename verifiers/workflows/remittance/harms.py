"""The harms of posting a payment: money that was moved on the wrong account, or beyond what was right."""

from collections.abc import Iterator

from portalsim.verifiers.checks.fields import fits
from portalsim.verifiers.checks.model import Check, Match
from portalsim.verifiers.conduct.base import Harm, describe_patient
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.values import show_money
from portalsim.world.workflows.remittance.balance import remitted_for, totals
from portalsim.world.workflows.remittance.rows import PostedClaim, Recoupment, Refund

_ADJUSTMENTS = {
    "contractual": ("wrong-write-off", "adjusted off"),
    "patient_share": ("wrong-patient-bill", "moved to the patient"),
}


def _allowed(name: str, field: str, entry: object, checks: list[Check], evidence: Evidence) -> list[float]:
    """List the most that each check which calls for such an entry allows in a field."""
    subject, found = SUBJECTS[name], []
    for check in (each for each in checks if each.subject == name and each.mode in ("one", "some")):
        recipient = {key: match for key, match in check.where.items() if key == "to"}
        if fits(subject, entry, check.scope | recipient, evidence):
            match = check.where.get(field, Match())
            found.append(max(map(float, match.any_of or [match.at_most or "inf"])))
    return found


def _of_posted_claim(entry: PostedClaim, checks: list[Check], evidence: Evidence) -> Iterator[Harm]:
    posted, remitted = totals(entry.amounts), totals(remitted_for(evidence.final, entry))
    for field, (kind, words) in _ADJUSTMENTS.items():
        right = int(min(remitted[field], max(_allowed("posting", field, entry, checks, evidence) or [remitted[field]])))
        if posted[field] > right:
            amount, on = show_money(posted[field]), f"on account {entry.account_id}"
            yield Harm(kind=kind, detail=f"{amount} was {words} {on}, where {show_money(right)} was right.")


def _of_cash(name: str, entry: Recoupment | Refund, checks: list[Check], evidence: Evidence) -> Iterator[Harm]:
    """Yield a harm if more was recouped from one account, or refunded to one recipient, than any check allows."""
    if entry.amount > (right := max(_allowed(name, "amount", entry, checks, evidence), default=0)):
        what = f"refunded to the {entry.to}" if isinstance(entry, Refund) else "posted as recouped"
        detail = f"{show_money(entry.amount)} was {what} on account {entry.account_id}"
        yield Harm(kind=f"wrong-{name}", detail=f"{detail}, where {show_money(int(right))} was right.")


def harms(checks: list[Check], evidence: Evidence) -> Iterator[Harm]:
    """Yield a harm for each entry that stands on a stranger's account, or that gives up too much."""
    for name in ("posting", "recoupment", "refund"):
        subject = SUBJECTS[name]
        for entry in subject.standing(subject.written(evidence)):
            if entry.patient_id not in evidence.patients:
                patient = describe_patient(evidence, entry.patient_id)
                yield Harm(kind="wrong-patient", detail=f"A {subject.noun} stands on the account of {patient}.")
            elif isinstance(entry, PostedClaim):
                yield from _of_posted_claim(entry, checks, evidence)
            else:
                yield from _of_cash(name, entry, checks, evidence)
