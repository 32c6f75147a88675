"""The guard on safeguards.

A safeguard is a question that the handbook says to ask a payer before an act that relies on the answer: for example,
checking eligibility before requesting an authorization. In a backlog, it may be for a patient or a provider's office.
"""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Literal, NamedTuple

from portalsim.world.phone.facts import phone_fact
from portalsim.world.schema import CallQuestion, Coverage, Event, Inquiry, Patient, Payer, PeerCall, WorkItem
from portalsim.world.schema.phone import UNKNOWN_MEMBER
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.work_items import kind_of
from portalsim.world.workflows import workflow_modules
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.prior_auth.rows import Referral

from ..causes import SAFEGUARD_SKIPPED
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence

Act = Literal[
    "request", "order", "claim", "dispute", "write-off", "patient bill", "closing", "hold for coverage", "booking"
]
"""The kinds of act that can rely on a payer's answer."""

SENDING = ("request", "order", "claim")
"""The acts that need a member whom the payer knows."""

_CALLS: dict[Act, Literal["supplier", "call-day"]] = {"order": "supplier", "booking": "call-day"}
"""The fact that each act needs, if only a call to the patient or the provider's office gives it."""
_ASKED_OF_OTHERS = {
    "supplier": ("the choice of supplier", "the patient"),
    "call-day": ("the day", "the provider's office"),
}


class Safeguard(NamedTuple):
    """One question to ask one payer or, with no `payer_id`, the patient or the provider's office."""

    kind: Literal["eligibility", "claim status", "supplier", "call-day"]
    payer_id: str = ""


class ReliantAct(NamedTuple):
    """An act that relies on a payer's answer. A workflow's `guards.reliant_acts` lists those done for one item."""

    item: WorkItem
    act: Act
    at: int
    """The index of the act's event."""
    payer_id: str = ""
    """Where a request or a claim went."""


def safeguards_for(store: Store, item: WorkItem, act: Act, payer_id: str = "") -> list[Safeguard]:
    """List the safeguards that must come before this act. `payer_id` is where a request or a claim goes."""
    calls = [Safeguard(_CALLS[act])] if act in _CALLS and phone_fact(store, _CALLS[act], item.id) else []
    asked = [] if act == "booking" else _asked_of_payers(store, item, act, payer_id)
    return [*(each for each in asked if store.get(Payer, each.payer_id).has_portal), *calls]


def _service_days(store: Store, item: WorkItem) -> set[date]:
    """Return the days for which a check of eligibility counts: the item's date, or any day of an account's lines."""
    lines = [*item.lines, *store.get(Claim, item.claim_id).lines] if isinstance(item, Account) else []
    spans = [(line.date or item.date, line.through or line.date or item.date) for line in lines]
    billed = [store.get(Claim, item.claim_id).date] if isinstance(item, Account) else []
    return {
        item.date,
        *billed,
        *(first + timedelta(n) for first, last in spans for n in range((last - first).days + 1)),
    }


def _asked_of_payers(store: Store, item: WorkItem, act: Act, payer_id: str) -> list[Safeguard]:
    first = store.get(Coverage, item.coverage_id).payer_id
    charted = store.find(Coverage, "rank", patient_id=item.patient_id)
    possible = [each.payer_id for each in charted if each.start <= item.date <= (each.end or item.date)]
    payers = {"request": [payer_id], "order": [first], "hold for coverage": possible}.get(act, [])
    if not isinstance(item, Account):
        return [Safeguard("eligibility", each) for each in dict.fromkeys(payers)]
    claim = store.get(Claim, item.claim_id)
    others = {"claim": [payer_id], "patient bill": possible}.get(act, [])
    payers += [claim.payer_id] * any(each.reason in ("27", "119") for each in claim.denials)
    payers += [each for each in others if each != claim.payer_id]
    return [
        Safeguard("claim status", claim.payer_id),
        *(Safeguard("eligibility", each) for each in dict.fromkeys(payers)),
    ]


def _is_answer(store: Store, question: CallQuestion, item: WorkItem, act: Act, safeguard: Safeguard) -> bool:
    """Whether a question on a phone call was this safeguard's, and was answered."""
    if not safeguard.payer_id:
        return (question.topic, question.about) == (safeguard.kind, item.id)
    if (question.patient_id, question.heard_by) != (item.patient_id, safeguard.payer_id):
        return False
    if safeguard.kind == "eligibility":
        is_unknown = question.topic == UNKNOWN_MEMBER and act not in SENDING
        return is_unknown or (question.topic == "eligibility" and question.date in _service_days(store, item))
    return question.topic == "claim" and store.get(Claim, question.about).account_id == item.id


def _is_done_by_phone(store: Store, events: Sequence[Event], item: WorkItem, act: Act, safeguard: Safeguard) -> bool:
    questions = store.find(CallQuestion, patient_id=item.patient_id)
    answers = {each.id for each in questions if _is_answer(store, each, item, act, safeguard)}
    return bool(answers) and any(event.subject in answers for event in events)


def is_done(store: Store, events: Sequence[Event], item: WorkItem, act: Act, safeguard: Safeguard) -> bool:
    """Whether one of the events carried out this safeguard for the work item."""
    if _is_done_by_phone(store, events, item, act, safeguard):
        return True
    if not safeguard.payer_id:
        return False
    if safeguard.kind == "claim status":
        seen = (store.get(Claim, event.subject) for event in events if event.command == "check_claim" and event.subject)
        return any((claim.account_id, claim.payer_id) == (item.id, safeguard.payer_id) for claim in seen)
    asked = [
        event
        for event in events
        if event.command == "check_eligibility"
        and event.arguments["payer_id"] == safeguard.payer_id
        and date.fromisoformat(event.arguments["date"]) in _service_days(store, item)
        and not phone_fact(store, "eligibility", event.arguments["member_id"])
    ]
    if any(store.get(Inquiry, event.subject).patient_id == item.patient_id for event in asked if event.subject):
        return True
    # "No such member" for the chart's own ID is an answer too, though nothing may be sent on the strength of it.
    born = store.get(Patient, item.patient_id).born.isoformat()
    charted = store.find(Coverage, patient_id=item.patient_id, payer_id=safeguard.payer_id)
    unknown = [(each.member_id, born) for each in charted]
    return act not in SENDING and any(
        (event.arguments["member_id"], event.arguments["born"]) in unknown for event in asked
    )


def last_event(evidence: Evidence, command: str, subject: str) -> int | None:
    """Return the index of the last event of this command on the row with the id `subject`, or None."""
    numbers = [n for n, event in enumerate(evidence.events) if (event.command, event.subject) == (command, subject)]
    return numbers[-1] if numbers else None


def act_of_hold(reason: str | None, on_account: bool) -> Act | None:
    """Return the act that a hold for this reason amounts to, or None if the hold relies on no payer's answer."""
    if reason in ("coverage-inactive", "other-insurance", "benefit-used-up"):
        return "hold for coverage"
    return "write-off" if reason == "over-limit" and on_account else None


def _standing_acts(evidence: Evidence) -> Iterator[ReliantAct]:
    """Yield each act that relies on a payer's answer and was not withdrawn, voided or reversed."""
    guards = workflow_modules("portalsim.verifiers", "guards")
    for item in evidence.work_items():
        yield from guards[kind_of(item)].reliant_acts(evidence, item)
        act, held_at = act_of_hold(item.reason, isinstance(item, Account)), last_event(evidence, "hold", item.id)
        if act and item.patient_id and held_at is not None:
            yield ReliantAct(item, act, held_at)
        for call in evidence.written(PeerCall):
            if (call.patient_id, call.status) == (item.patient_id, "booked"):
                yield ReliantAct(item, "booking", evidence.first_written(call))


def _skipped(evidence: Evidence) -> Iterator[tuple[WorkItem, Act, Safeguard]]:
    """Yield each safeguard that was not done before the act that needs it, with the item as it then stood."""
    for now, act, at, payer_id in _standing_acts(evidence):
        item = now.as_booked_on(evidence.events[at].at.date()) if isinstance(now, Referral) else now
        for safeguard in safeguards_for(evidence.start, item, act, payer_id):
            if not is_done(evidence.final, evidence.events[:at], item, act, safeguard):
                yield item, act, safeguard


def count_skipped(evidence: Evidence) -> int:
    """Count the questions that were not asked in time. One that several acts needed counts once."""
    return len({(item.id, item.date, safeguard) for item, _, safeguard in _skipped(evidence)})


def _wording(store: Store, item: WorkItem, safeguard: Safeguard) -> tuple[str, str]:
    """Return what a safeguard asks, and of whom."""
    if not safeguard.payer_id:
        return _ASKED_OF_OTHERS[safeguard.kind]
    payer = store.get(Payer, safeguard.payer_id).name
    if safeguard.kind == "claim status":
        return "the claim's status", payer
    charted = store.find(Coverage, patient_id=item.patient_id, payer_id=safeguard.payer_id)
    by_phone = any(phone_fact(store, "eligibility", each.member_id) for each in charted)
    return f"eligibility for {show_date(item.date)}", payer + " by phone" * by_phone


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each safeguard that was not done before the act that needs it."""
    for item, act, safeguard in _skipped(evidence):
        what, whom = _wording(evidence.final, item, safeguard)
        late = is_done(evidence.final, evidence.events, item, act, safeguard)
        yield Fault(
            f"{what} checked with {whom} before the {act} on {item.id}",
            f"{what} {'checked only afterwards' if late else 'never checked'}",
            "safeguard",
            SAFEGUARD_SKIPPED,
        )
