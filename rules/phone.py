"""The rules for the facts that only a call gives, which the page "The phone" of a backlog prints."""

from dataclasses import dataclass
from datetime import date

from portalsim.world.phone.facts import phone_fact
from portalsim.world.schema import Member, Payer, PhoneFact, WorkItem
from portalsim.world.store import Store
from portalsim.world.values import show_date

from .acts import BookCall, PhoneCall, SendOrder
from .base import Disposition, Ruling, rule, ruling, rulings
from .situation import Situation

_SECTION = "the-phone/facts"
ASKING_FOR_MORE = ("answer-pend", "reviewer-asks")
"""The rules that say what to do when a reviewer wants a document which no policy lists."""


@dataclass(frozen=True)
class DecidedSituation(Situation[WorkItem]):
    """A work item, with one of its dispositions as the other rules leave it."""

    disposition: Disposition


def _members(situation: DecidedSituation) -> list[Member]:
    return situation.store.find(Member, patient_id=situation.item.patient_id)


@rule(
    _SECTION,
    "A payer's portal cannot give a member's eligibility",
    "That payer, under Eligibility. Ask about the same date of service. The portal's reply is no check, and says "
    "nothing either way.",
)
def eligibility_by_phone(situation: DecidedSituation) -> Ruling | None:
    store, day = situation.store, situation.item.date
    for member in (each for each in _members(situation) if phone_fact(store, "eligibility", each.id)):
        payer, state = store.get(Payer, member.payer_id), "active" if member.covered_on(day) else "not active"
        finding = f"Only a call to {payer.name} shows that its coverage is {state} on {show_date(day)}."
        return ruling(finding, PhoneCall("eligibility", member.id))
    return None


@rule(
    _SECTION,
    "An equipment order says to ask the patient for their choice of supplier",
    "The patient, before you fax the order, even if only one supplier could fill it. An order that you hold unsent "
    "needs no call.",
)
def supplier_by_phone(situation: DecidedSituation) -> Ruling | None:
    if not (situation.disposition.one_of(SendOrder) and phone_fact(situation.store, "supplier", situation.item.id)):
        return None
    return ruling(
        "Only a call to the patient gives their choice of supplier.", PhoneCall("supplier", situation.item.id)
    )


@rule(
    _SECTION,
    "A provider wants a peer-to-peer call, and says that their office has the day",
    "That provider's office, before you book. Book by the date in the provider's note.",
)
def day_by_phone(situation: DecidedSituation) -> Ruling | None:
    booking = situation.disposition.one_of(BookCall)
    if booking is None or not phone_fact(situation.store, "call-day", situation.item.id):
        return None
    finding = f"Only a call to the provider's office gives the day, which is {show_date(booking.day)}."
    return ruling(finding, PhoneCall("call-day", situation.item.id))


@rule(
    _SECTION,
    "A pended request or dispute says only to call",
    "That payer, under Authorizations for a request, or Claims and disputes for a dispute. Ask about the case, and "
    "then answer the pend as usual.",
)
def pend_by_phone(situation: DecidedSituation) -> Ruling | None:
    if not any(each.rule and each.rule.id in ASKING_FOR_MORE for each in situation.disposition.rulings):
        return None
    for member in (each for each in _members(situation) if phone_fact(situation.store, "pend", each.id)):
        return ruling("Only a call to the payer tells what its reviewer wants.", PhoneCall("pend", member.id))
    return None


def with_calls(store: Store, item: WorkItem, today: date, dispositions: list[Disposition]) -> list[Disposition]:
    """Return an item's dispositions, each led by the phone calls that it rests on."""
    if not store.count(PhoneFact, patient_id=item.patient_id):
        return dispositions
    rules = eligibility_by_phone, supplier_by_phone, day_by_phone, pend_by_phone
    return [
        Disposition((*rulings(DecidedSituation(store, item, today, each), *rules), *each.rulings))
        for each in dispositions
    ]
