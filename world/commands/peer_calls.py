"""Booking a peer-to-peer call, between the ordering clinician and the payer's physician."""

from datetime import datetime, time, timedelta
from typing import Annotated

from .. import wrong_values as wrong
from ..backlog import desk_of
from ..errors import Refused
from ..fields import Copy
from ..schema import Payer, PeerCall, Provider
from ..shared_fields import FROM_THE_PAGE
from ..store import Store, Transaction
from ..values import Npi, Phone, show_date, show_moment
from ..workflows.appeal.rows import Claim, ReasonCode
from ..workflows.prior_auth.rows import AuthRequest
from .base import Outcome
from .payer_cases import OnPayerCase

_TIMES = (time(9), time(10, 30), time(12, 15), time(14), time(15, 30))


def booking_problem(store: Store, about: AuthRequest | Claim) -> str:
    """Say why no call can be booked about this request or claim, or return ""."""
    days = store.get(Payer, about.payer_id).peer_days
    if store.find(PeerCall, about=about.id, status="booked"):
        return "A call is already booked."
    if isinstance(about, AuthRequest):
        if about.status in ("in-review", "pended"):
            return ""
        decided = about.history[-1].at.date() if about.status in ("denied", "partial") else None
    else:
        clinical = about.current and any(store.get(ReasonCode, each.reason).clinical for each in about.denials)
        decided = about.first_denied if clinical else None
    if decided is None:
        return "Calls are for open requests and for clinical denials."
    if not days:
        return "Calls are held only before a decision. File an appeal."
    last = decided + timedelta(days)
    return f"The time to book a call ended on {show_date(last)}." if last < store.today else ""


def open_slots(store: Store, payer_id: str) -> list[datetime]:
    """List the free times that a payer offers on the weekdays among the next five days."""
    taken = {call.at for call in store.find(PeerCall, payer_id=payer_id, status="booked")}
    closed = desk.holidays if (desk := desk_of(store)) else {}
    days = [day for n in range(1, 6) if (day := store.today + timedelta(n)).weekday() < 5 and day not in closed]
    draws = store.draws("peer-slots", payer_id)
    offered = (datetime.combine(day, at) for day in days for at in draws.sample(day.isoformat(), _TIMES, 3))
    return sorted(slot for slot in offered if slot not in taken)


class BookPeerCall(OnPayerCase):
    """Book a peer-to-peer call about an authorization request or a denied claim."""

    verb = "book_peer_call"
    writes = PeerCall
    about: str
    slot: Annotated[str, Copy("other", wrong=wrong.untried("any open time of the right day is right"))]
    provider_npi: Annotated[Npi, Copy("other", wrong=wrong.another("providers", "npi"))]
    phone: Phone

    def problems(self, store: Store) -> dict[str, str]:
        problems = {}
        if self.slot not in [slot.isoformat() for slot in open_slots(store, self.payer_id)]:
            problems["slot"] = "Choose one of the open times."
        if not store.find(Provider, npi=self.provider_npi):
            problems["provider_npi"] = "No practitioner in our directory has this NPI."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        about = (
            self.get_own(tx, Claim, self.about)
            if tx.get_or_none(Claim, self.about)
            else self.get_own(tx, AuthRequest, self.about)
        )
        if objection := booking_problem(tx, about):
            raise Refused(objection)
        call = PeerCall(
            id=tx.new_id(PeerCall, "PP", 7, about.patient_id),
            payer_id=self.payer_id,
            patient_id=about.patient_id,
            about=about.id,
            at=datetime.fromisoformat(self.slot),
            provider_id=tx.find(Provider, npi=self.provider_npi)[0].id,
            phone=self.phone,
        )
        return Outcome(tx.add(call).id, f"Call {call.id} is booked for {show_moment(call.at)}.")


class CancelPeerCall(OnPayerCase):
    """Cancel a peer-to-peer call."""

    verb = "cancel_peer_call"
    call_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        call = tx.change(self.get_own(tx, PeerCall, self.call_id), status="canceled")
        return Outcome(call.id, f"Call {call.id} is canceled.")
