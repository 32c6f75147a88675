"""What a supplier or a payer does with a fax that has reached it."""

from typing import Any

from .. import policy as rules
from .. import suppliers
from ..documents.compose import add_document, identify, letterhead_of
from ..schema import Block, Claim, EquipmentOrder, FaxNumber, Letterhead, Patient, Payer, SentFax, Supplier
from ..store import Tx
from ..values import show_date
from .appeals import can_dispute, open_appeal
from .fax_inbox import receive

Reply = tuple[str, list[str]]
"""A title, and its paragraphs."""


def answer(tx: Tx, fax: SentFax, line: FaxNumber) -> None:
    if fax.patient_id is None or line.kind == "facility":
        return
    if line.kind == "payer":
        payer = tx.get(Payer, line.owner)
        head, (title, words) = letterhead_of(payer), _from_payer(tx, fax, fax.patient_id, payer)
    else:
        supplier = tx.get(Supplier, line.owner)
        head = Letterhead(name=supplier.name, line=f"{supplier.address}  |  Tel {supplier.phone}", style="facility")
        title, words = _from_supplier(tx, fax.patient_id, supplier)
    blocks = [Block(kind="text", text=text) for text in (f"To {tx.clinic.name}, about your fax {fax.id}:", *words)]
    about: dict[str, Any] = {"patient_id": fax.patient_id, "kind": "other", "author": head.name, "topic": "general"}
    identity = identify(tx.get(Patient, fax.patient_id))
    reply = add_document(tx, ("reply", fax.id), head, identity, [blocks], title=title, date=tx.today, **about)
    receive(tx, fax.id, head.name, line.id, tx.now, [reply])


def _from_payer(tx: Tx, fax: SentFax, patient_id: str, payer: Payer) -> Reply:
    """A payer takes a dispute by fax if a letter says which claim it is about. It takes nothing else this way."""
    for letter in rules.received(tx, patient_id, fax.files):
        claim = tx.maybe(Claim, str(letter.facts.get("claim"))) if letter.kind == "appeal-letter" else None
        if claim and claim.payer_id == payer.id and can_dispute(claim):
            appeal = open_appeal(
                tx, claim, level=letter.facts["level"], comment=fax.comment, files=fax.files, channel="fax"
            )
            tx.change(fax, appeal_id=appeal.id)
            return "Dispute received", [
                f"We opened dispute {appeal.id} on claim {claim.id}. Its status is on our portal."
            ]
    return "Fax not processed", ["By fax we take only the dispute of a denied claim, with its letter. Use our portal."]


def _from_supplier(tx: Tx, patient_id: str, supplier: Supplier) -> Reply:
    """A supplier keeps all that it has had for a patient, so a missing page can follow later."""
    faxes = tx.find(SentFax, patient_id=patient_id, recipient=supplier.id, result="sent")
    sent = rules.received(tx, patient_id, [id for fax in faxes for id in fax.files])
    orders = tx.find(EquipmentOrder, patient_id=patient_id)
    order = next((order for order in orders if order.order_id in [document.id for document in sent]), None)
    if order is None:
        return "More information needed", [
            "We found no equipment order among these pages. Please send the signed order."
        ]
    if objection := suppliers.objection(tx, supplier, order):
        return "Order declined", [objection]
    policy = suppliers.policy_of(tx, order)
    answers = rules.answers_from(policy, sent) if policy else {}
    if lacking := rules.lacking(suppliers.needs(tx, supplier, order), sent, answers, tx.today):
        return "More information needed", [f"Please send: {rules.describe_need(tx, policy, need)}." for need in lacking]
    if policy and (unmet := rules.unmet(policy, answers)):
        return "Order declined", [
            f"The records do not show: {rules.describe_criterion(policy, each)}." for each in unmet
        ]
    words = [f"We have all that we need for order {order.id}, and will call the patient to deliver."]
    if (day := suppliers.delivery(supplier, tx.today)) > order.date:
        words.append(f"Our earliest delivery is on {show_date(day)}.")
    return "Order accepted", words
