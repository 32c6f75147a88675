"""The subjects that belong to no one workflow: calls, faxes, filings, look-ups, notes and messages."""

from itertools import takewhile
from typing import Any

from portalsim.world import notices, schema
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.fields import Copy
from portalsim.world.schema import Document
from portalsim.world.store import Store
from portalsim.world.workflows.dme.rows import SupplierOrder
from portalsim.world.workflows.prior_auth.rows import AuthRequest, ContinuedReview

from .base import Subject, attached_pages


def _notice_values(message: Any, store: Store) -> dict[str, Any]:
    """Derive a notice's fields.

    A payer's case may be named by its approval's number, its call's or a review's, and an equipment order by its
    supplier's number. Of the notices of a result, the last action counts, with its urgency.
    """
    approved = store.find(AuthRequest, number=message.reference) if message.reference else []
    call = store.get_or_none(schema.PeerCall, message.reference)
    thread = store.find(schema.Message, "rowid DESC", patient_id=message.patient_id, to=message.to, retracted=False)
    values: dict[str, Any] = {"reference": approved[0].id if approved else call.about if call else message.reference}
    if review := store.get_or_none(ContinuedReview, message.reference):
        values["reference"] = review.request_id
    if message.kind == "delivered-late" and (held := store.get_or_none(SupplierOrder, message.reference)):
        values["reference"] = held.order_id
    if message.kind == "result":
        action = next((each.action for each in thread if each.action), None)
        current = takewhile(lambda each: each.action in (None, action), thread)
        values |= {"action": action, "urgent": any(each.urgent for each in current if each.kind == "result")}
    return values


SUBJECTS = {
    "peer_call": Subject(
        schema.PeerCall,
        "peer-to-peer call",
        "form completion",
        {"date": Copy("date")},
        derived=lambda call, store: {"date": call.at.date().isoformat()},
        standing=lambda calls: [call for call in calls if call.status == "booked"],
        outbound=True,
    ),
    "fax": Subject(
        schema.SentFax,
        "delivered fax",
        "document handling",
        standing=lambda faxes: [fax for fax in faxes if fax.result == "sent"],
        text=lambda fax, store: f"{fax.subject}\n{fax.comment}",
        pages=lambda fax, store: attached_pages(fax, store) if is_filed_by_recipient(store, fax) else [],
        pooled_by="recipient",
        outbound=True,
    ),
    "filing": Subject(
        schema.Filing,
        "filing",
        "document handling",
        standing=lambda filings: [filing for filing in filings if not filing.removed],
        pages=lambda filing, store: store.get(Document, filing.document_id).pages,
        pooled_by="kind",
    ),
    "inquiry": Subject(schema.Inquiry, "payer look-up", "information retrieval"),
    "note": Subject(
        schema.Note,
        "note",
        "documentation",
        standing=lambda notes: [note for note in notes if not note.retracted],
        text=lambda note, store: str(note.text),
        threaded_by=("patient_id",),
    ),
    "message": Subject(
        schema.Message,
        "message",
        "documentation",
        derived=_notice_values,
        standing=lambda messages: [each for each in messages if each.to != "me" and not each.retracted],
        text=lambda message, store: "\n".join([message.subject, *notices.wording(store, message), message.text]),
        threaded_by=("patient_id", "to"),
        revocable=True,
    ),
}
