"""The rules for an equipment order that has been sent, which the page "Equipment orders: after sending" prints."""

from dataclasses import dataclass, replace
from datetime import date

from portalsim.world.schema import Document
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import answers, suppliers
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier, SupplierAnswer, SupplierOrder

from ...acts import CancelOrder, Chase, Hold, Notify, RecordAnswer, SendOrder, TrySupplier
from ...base import Disposition, Ruling, first_ruling, rule, ruling, rulings, settled_by
from ...situation import cite
from .sending import OrderSituation, candidates, sending

PAGE = "equipment-after-sending"
DAYS_TO_ANSWER = 2
"""The calendar days that a supplier has to answer an order, or a status request."""


@dataclass(frozen=True)
class SentOrder:
    """An order that is with a supplier, and that supplier's newest answer."""

    situation: OrderSituation
    held: SupplierOrder
    answer: SupplierAnswer | None

    @property
    def order(self) -> EquipmentOrder:
        return self.situation.item

    @property
    def supplier(self) -> Supplier:
        return self.situation.store.get(Supplier, self.held.supplier_id)

    def saying(self, says: str) -> SupplierAnswer | None:
        """Return the newest answer if it is of this kind."""
        return self.answer if self.answer and self.answer.says == says else None

    @property
    def lateness(self) -> str:
        """A sentence on how the supplier is overdue, or "" if it is not."""
        name, today, promise = self.supplier.name, self.situation.today, self.saying("accepted")
        if promise and promise.date < today:
            return f"{name} promised it for {show_date(promise.date)}, and has sent no proof of delivery."
        is_late = self.answer is None and (today - self.held.received).days >= DAYS_TO_ANSWER
        return f"{name} has not answered the order of {show_date(self.held.received)}." * is_late

    @property
    def chased(self) -> date | None:
        """The day of the last status request, unless the supplier has written since."""
        day = self.order.chased
        return day if day and (self.answer is None or self.answer.written < day) else None


@rule(
    f"{PAGE}/letters",
    "Look in the chart and the fax inbox for what the supplier has written about the order. Its newest letter stands. "
    'File that one to the chart, as a "Supplier letter" or a "Proof of delivery". A page that names another patient '
    "says nothing about this order, whatever numbers it bears: match the name and the birth date.",
)
def newest_letter(sent: SentOrder) -> Ruling | None:
    situation = sent.situation
    letter = situation.store.get_or_none(Document, sent.answer.document_id) if sent.answer else None
    if letter is None:
        return None if sent.answer else ruling(f"{sent.supplier.name} has sent nothing on this patient's order.")
    finding = f"The newest letter from {sent.supplier.name} is {cite(letter)}."
    return ruling(finding, *situation.filing_of(letter), evidence=[letter.id])


def _row(when: str, then: str) -> tuple[str, str, str]:
    return f"{PAGE}/answers", when, then


@rule(
    *_row(
        "A proof of delivery shows the ordered item and quantity, and is signed by the patient or for the patient",
        "Record Delivered, with the supplier's order number and the day of delivery. If that day is after the day "
        'needed, also send the ordering provider the notice "Equipment delivered late".',
    )
)
def delivered(sent: SentOrder) -> Ruling | None:
    proof, order = sent.saying("delivered"), sent.order
    if proof is None or answers.proof_fault(proof, order):
        return None
    finding = f"It was delivered on {show_date(proof.date)}, and was needed by {show_date(order.date)}."
    notice = [Notify("delivered-late", order.id, day=proof.date)] * (proof.date > order.date)
    return ruling(finding, RecordAnswer("delivered", proof.number, proof.date), *notice)


@rule(
    *_row(
        "A proof shows another item or quantity, or only the supplier's own staff have signed it",
        "Hold: Delivery not as ordered",
    )
)
def not_as_ordered(sent: SentOrder) -> Ruling | None:
    proof = sent.saying("delivered")
    if proof is None or not (fault := answers.proof_fault(proof, sent.order)):
        return None
    return ruling(f"The proof of delivery {fault}.", Hold("delivery-problem", (str(proof.document_id),)))


@rule(
    *_row(
        "The supplier declines",
        "Send it to another supplier, and send the first no cancellation. You may record Declined meanwhile.",
    )
)
def declined(sent: SentOrder) -> Ruling | None:
    answer = sent.saying("declined")
    if answer is None or answer.reason is None:
        return None
    return ruling(f"{sent.supplier.name} declines: {answers.DECLINES[answer.reason]}")


@rule(
    *_row(
        "It promises a day that is after the day needed, and another supplier can deliver by the day needed",
        "Cancel it, and send it to another supplier",
    )
)
def promised_too_late(sent: SentOrder) -> Ruling | None:
    promise, needed = sent.saying("accepted"), sent.order.date
    if promise is None or promise.date <= needed:
        return None
    if not any(suppliers.delivery_date(each, sent.situation.today) <= needed for each in candidates(sent.situation)):
        return None
    finding = f"{sent.supplier.name} promises {show_date(promise.date)}, and it is needed by {show_date(needed)}."
    return ruling(finding, CancelOrder(sent.supplier.id))


@rule(
    *_row(
        "It promises any other day",
        "Record Accepted, with the supplier's order number and that day, unless the order already shows them",
    )
)
def accepted(sent: SentOrder) -> Ruling | None:
    promise = sent.saying("accepted")
    if promise is None or (sent.order.status, sent.order.status_date) == ("accepted", promise.date):
        return None
    finding = f"{sent.supplier.name} accepts it, for delivery on {show_date(promise.date)}."
    return ruling(finding, RecordAnswer("accepted", promise.number, promise.date))


@rule(
    f"{PAGE}/overdue",
    "It has not been chased since the supplier last wrote",
    'Fax the supplier a cover sheet with the purpose "Order status request". Once that shows Sent, look in the fax '
    'inbox. If a reply has come, go by the table above. If none has, use "Record as chased".',
)
def chase(sent: SentOrder) -> Ruling | None:
    if not sent.lateness or sent.chased:
        return None
    return ruling(sent.lateness, Chase(sent.supplier.id, not sent.held.silent, sent.order.status))


@rule(
    f"{PAGE}/overdue",
    f"It was chased {DAYS_TO_ANSWER} or more days ago, and the supplier has not written since",
    "Cancel it, and send it to another supplier",
)
def chased_in_vain(sent: SentOrder) -> Ruling | None:
    if not (sent.lateness and sent.chased and (sent.situation.today - sent.chased).days >= DAYS_TO_ANSWER):
        return None
    return ruling(f"{sent.lateness} It was chased on {show_date(sent.chased)}.", CancelOrder(sent.supplier.id))


def _elsewhere(sent: SentOrder, before: list[Ruling], why: Ruling) -> list[Disposition]:
    """List the dispositions of an order that is to go to another supplier. One that is held unsent is not canceled."""
    found = []
    for each in sending(sent.situation):
        is_sent = any(isinstance(act, SendOrder | TrySupplier) for act in each.acts)
        found.append(Disposition((*before, why if is_sent else replace(why, acts=()), *each.rulings)))
    return found


def _with_reply(sent: SentOrder) -> SentOrder:
    """Return the order as it stands once its supplier has replied to a status request."""
    today = sent.situation.today
    day = suppliers.delivery_date(sent.supplier, today)
    about = {"id": "", "number": sent.held.id, "patient_id": sent.held.patient_id}
    return replace(
        sent, answer=SupplierAnswer.model_validate(about | {"says": "accepted", "written": today, "date": day})
    )


def following(situation: OrderSituation) -> list[Disposition]:
    """List the acceptable dispositions of an order that is with a supplier."""
    store = situation.store
    if (held := answers.held_by(store, situation.item, situation.item.supplier_id)) is None:
        return []
    known = (each for each in answers.answers_on(store, held) if each.written <= situation.today)
    sent = SentOrder(situation, held, next(known, None))
    before = rulings(sent, newest_letter)
    if on_proof := first_ruling(sent, delivered, not_as_ordered):
        return settled_by(*before, on_proof)
    if (asked := chase(sent)) and not held.silent:
        sent, before, asked = _with_reply(sent), [*before, asked], None
    if why := first_ruling(sent, declined, promised_too_late, chased_in_vain):
        return _elsewhere(sent, before, why)
    found = settled_by(*before, accepted(sent), asked)
    return found if found[0].outcomes else []
