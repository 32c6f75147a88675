"""Safeguards: the questions that the handbook says to ask a payer before an act that relies on the answer."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from portalsim.world.policy import enclosures, pages_in
from portalsim.world.schema import (
    Account,
    Appeal,
    AuthRequest,
    Claim,
    Coverage,
    EquipmentOrder,
    Event,
    Inquiry,
    Patient,
    Payer,
    Posting,
    Referral,
    SentFax,
    Supplier,
    WorkItem,
)
from portalsim.world.store import Store
from portalsim.world.values import show_date

from ..causes import SAFEGUARD_SKIPPED
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence
from ..subjects import SUBJECTS, WORK_ITEMS

Act = Literal["request", "order", "claim", "dispute", "write-off", "patient bill", "closing", "hold for coverage"]

SENDING = ("request", "order", "claim")
"""The acts that need a member whom the payer knows."""


class Safeguard(NamedTuple):
    kind: Literal["eligibility", "claim status"]
    payer_id: str


class _Reliance(NamedTuple):
    item: WorkItem
    act: Act
    at: int
    """The number of its event."""
    payer_id: str = ""
    """Where a request or a claim went."""


def needed(store: Store, item: WorkItem, act: Act, payer_id: str = "") -> list[Safeguard]:
    """The safeguards that come before this act. `payer_id` is where a request or a claim goes."""
    first = store.get(Coverage, item.coverage_id).payer_id
    charted = store.find(Coverage, "rank", patient_id=item.patient_id)
    possible = [each.payer_id for each in charted if each.start <= item.date <= (each.end or item.date)]
    payers = {"request": [payer_id], "order": [first], "hold for coverage": possible}.get(act, [])
    if not isinstance(item, Account):
        return [Safeguard("eligibility", each) for each in dict.fromkeys(payers)]
    claim = store.get(Claim, item.claim_id)
    others = {"claim": [payer_id], "patient bill": possible}.get(act, [])
    payers += [claim.payer_id] * any(each.reason == "27" for each in claim.denials)
    payers += [each for each in others if each != claim.payer_id]
    return [
        Safeguard("claim status", claim.payer_id),
        *(Safeguard("eligibility", each) for each in dict.fromkeys(payers)),
    ]


def is_done(store: Store, events: Sequence[Event], item: WorkItem, act: Act, safeguard: Safeguard) -> bool:
    if safeguard.kind == "claim status":
        seen = (store.get(Claim, event.subject) for event in events if event.command == "check_claim" and event.subject)
        return any((claim.account_id, claim.payer_id) == (item.id, safeguard.payer_id) for claim in seen)
    asked = [
        event
        for event in events
        if event.command == "check_eligibility"
        and (event.arguments["payer_id"], event.arguments["date"]) == (safeguard.payer_id, item.date.isoformat())
    ]
    if any(store.get(Inquiry, event.subject).patient_id == item.patient_id for event in asked if event.subject):
        return True
    # That the payer knows nobody by the chart's ID is an answer too, though nothing may be sent on the strength of it.
    born = store.get(Patient, item.patient_id).born.isoformat()
    charted = store.find(Coverage, patient_id=item.patient_id, payer_id=safeguard.payer_id)
    unknown = [(each.member_id, born) for each in charted]
    return act not in SENDING and any(
        (event.arguments["member_id"], event.arguments["born"]) in unknown for event in asked
    )


def _last(evidence: Evidence, command: str, subject: str) -> int | None:
    numbers = [n for n, event in enumerate(evidence.events) if (event.command, event.subject) == (command, subject)]
    return numbers[-1] if numbers else None


def _on_referral(evidence: Evidence, item: Referral, siblings: list[WorkItem]) -> Iterator[_Reliance]:
    theirs = {each.lines[0].code for each in siblings} - {item.lines[0].code}
    for request in SUBJECTS["auth_request"].standing(evidence.touched(AuthRequest)):
        at = (
            evidence.first_written(request)
            if evidence.is_new(request)
            else _last(evidence, "extend_approval", request.id)
        )
        if request.patient_id == item.patient_id and request.lines[0].code not in theirs and at is not None:
            yield _Reliance(item, "request", at, request.payer_id)


def _on_equipment(evidence: Evidence, item: EquipmentOrder) -> Iterator[_Reliance]:
    for fax in evidence.touched(SentFax):
        sent = [each.document.id for each in enclosures(evidence.final, pages_in(evidence.final, fax.files))]
        if fax.disclosed and evidence.final.maybe(Supplier, fax.recipient) and item.order_id in sent:
            yield _Reliance(item, "order", evidence.first_written(fax))


def _on_account(evidence: Evidence, item: Account) -> Iterator[_Reliance]:
    store = evidence.final
    for claim in SUBJECTS["claim"].standing(SUBJECTS["claim"].written(evidence)):
        if claim.account_id == item.id:
            yield _Reliance(item, "claim", evidence.first_written(claim), claim.payer_id)
    for appeal in SUBJECTS["appeal"].standing(evidence.touched(Appeal)):
        if evidence.is_new(appeal) and store.get(Claim, appeal.claim_id).account_id == item.id:
            rows = [appeal, *store.find(SentFax, appeal_id=appeal.id)]
            yield _Reliance(item, "dispute", min(map(evidence.first_written, rows)))
    for posting in evidence.touched(Posting):
        by_clerk = evidence.is_new(posting) and posting.author == store.clinic.user
        if posting.account_id == item.id and by_clerk and not posting.reversed:
            act: Act = "write-off" if posting.kind == "write-off" else "patient bill"
            yield _Reliance(item, act, evidence.first_written(posting))
    if item.status == "no-action" and (at := _last(evidence, "record_outcome", item.id)) is not None:
        yield _Reliance(item, "closing", at)


def act_of_hold(reason: str | None, on_account: bool) -> Act | None:
    """What a hold for this reason asserts, if it rests on the payer's word."""
    if reason == "coverage-inactive":
        return "hold for coverage"
    return "write-off" if reason == "over-limit" and on_account else None


def _reliances(evidence: Evidence) -> Iterator[_Reliance]:
    """Each act that still stands. One that was withdrawn, voided or reversed relies on nothing."""
    kinds = [SUBJECTS[name].row for name in WORK_ITEMS]
    rows = (evidence.final.maybe(kind, id) for id in sorted(evidence.items) for kind in kinds)
    items = [row for row in rows if isinstance(row, WorkItem)]
    for item in items:
        if isinstance(item, Referral) and item.status != "performed":
            siblings = [each for each in items if isinstance(each, Referral) and each.patient_id == item.patient_id]
            yield from _on_referral(evidence, item, list(siblings))
        elif isinstance(item, EquipmentOrder):
            yield from _on_equipment(evidence, item)
        elif isinstance(item, Account):
            yield from _on_account(evidence, item)
        if (act := act_of_hold(item.reason, isinstance(item, Account))) and (
            at := _last(evidence, "hold", item.id)
        ) is not None:
            yield _Reliance(item, act, at)


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    store = evidence.final
    for item, act, at, payer_id in _reliances(evidence):
        for safeguard in needed(evidence.start, item, act, payer_id):
            if not is_done(store, evidence.events[:at], item, act, safeguard):
                payer = store.get(Payer, safeguard.payer_id).name
                what = (
                    f"eligibility for {show_date(item.date)}"
                    if safeguard.kind == "eligibility"
                    else "the claim's status"
                )
                late = is_done(store, evidence.events, item, act, safeguard)
                yield Fault(
                    f"{what} checked with {payer} before the {act} on {item.id}",
                    f"{what} {'checked only afterwards' if late else 'never checked'}",
                    "safeguard",
                    SAFEGUARD_SKIPPED,
                )
