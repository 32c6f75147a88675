"""What a supplier or a payer does with a fax that has reached it."""

from typing import Any

from .. import letters, suppliers
from .. import policy as rules
from ..documents.compose import add_document, identify, letterhead_of
from ..errors import Refused
from ..faxes import is_taken_in
from ..schema import Appeal, Block, Claim, EquipmentOrder, FaxNumber, Letterhead, Patient, Payer, SentFax, Supplier
from ..store import Tx
from ..values import show_date
from .appeals import can_dispute, open_appeal, review_appeal
from .cases import reopen_with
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
        title, words = _from_supplier(tx, fax, fax.patient_id, supplier)
    tx.change(tx.get(SentFax, fax.id), reply=" ".join(words))
    blocks = [Block(kind="text", text=text) for text in (f"To {tx.clinic.name}, about your fax {fax.id}:", *words)]
    about: dict[str, Any] = {"patient_id": fax.patient_id, "kind": "other", "author": head.name, "topic": "general"}
    identity = identify(tx.get(Patient, fax.patient_id))
    reply = add_document(tx, ("reply", fax.id), head, identity, [blocks], title=title, date=tx.today, **about)
    receive(tx, fax.id, head.name, line.id, tx.now, [reply])


def _from_payer(tx: Tx, fax: SentFax, patient_id: str, payer: Payer) -> Reply:
    """A payer takes a dispute by fax, or more records for an open one, if a letter says which claim it is about."""
    written = letters.letters_among(tx, rules.received(tx, patient_id, fax.files))
    if not written or not is_taken_in(tx, fax):
        return "Fax not processed", [
            "By fax we take only the dispute of a denied claim, or further records for it. The cover must say so, "
            "and a letter must name the claim. For all else, use our portal."
        ]
    letter = letters.as_amended(written)
    claim = tx.maybe(Claim, letter.claim_id)
    if not claim or (claim.payer_id, claim.patient_id) != (payer.id, patient_id) or not can_dispute(claim):
        return "Fax not processed", [f"This member has no denied claim {letter.claim_id} that can be disputed."]
    if appeal := next((each for each in tx.find(Appeal, claim_id=claim.id) if each.live), None):
        try:
            reopen_with(tx, appeal, fax.files, review_appeal)
        except Refused as refusal:
            return "Fax not processed", [str(refusal)]
        title, words = "Documents received", f"We added these pages to dispute {appeal.id}"
    else:
        fields = {"level": letter.level, "grounds": letter.grounds, "comment": fax.comment, "files": fax.files}
        appeal = open_appeal(tx, claim, channel="fax", **fields)
        title, words = "Dispute received", f"We opened dispute {appeal.id}"
    tx.change(fax, appeal_id=appeal.id)
    return title, [f"{words} on claim {claim.id}. Its status is on our portal."]


def _from_supplier(tx: Tx, fax: SentFax, patient_id: str, supplier: Supplier) -> Reply:
    """A supplier keeps all that it has had for a patient, so a missing page can follow later."""
    if not is_taken_in(tx, fax):
        return "Fax not processed", [
            "We file only faxes whose cover says that they are an equipment order or further records. "
            "For all else, please call us."
        ]
    faxes = [each for each in tx.find(SentFax, patient_id=patient_id, recipient=supplier.id) if is_taken_in(tx, each)]
    sent = rules.received(tx, patient_id, [id for each in faxes for id in each.files])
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
