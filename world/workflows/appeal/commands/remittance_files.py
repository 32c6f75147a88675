"""Downloading a payment's remittance from its payer's portal, as an X12 835 or as a PDF."""

from typing import Any, Literal

from portalsim.world.commands.base import Outcome
from portalsim.world.commands.downloads import save_file
from portalsim.world.commands.payer_cases import OnPayerCase
from portalsim.world.documents import content, files
from portalsim.world.documents.compose import add_document, letterhead_of
from portalsim.world.schema import Block, Document, Payer
from portalsim.world.store import Transaction

from ..payments import Payment
from ..remittance_layout import Entry, claim_blocks, entries_of, payment_blocks, summary_blocks
from ..x12 import write_835


def _write_documents(tx: Transaction, payment: Payment) -> list[Document]:
    """Write a remittance. With several patients it is a summary and a document for each, so that a page has one."""
    by_patient: dict[str, list[Entry]] = {}
    for entry in entries_of(tx, payment):
        by_patient.setdefault(entry.claim.patient_id, []).append(entry)
    parts: dict[str | None, list[Block]] = {next(iter(by_patient), None): payment_blocks(tx, payment)}
    if len(by_patient) > 1:
        parts = {None: summary_blocks(tx, payment), **{id: claim_blocks(tx, own) for id, own in by_patient.items()}}
    head, identity = letterhead_of(tx.get(Payer, payment.payer_id)), [["Trace number", payment.id]]
    fields: dict[str, Any] = {"holder": "", "kind": "remittance", "title": "Remittance advice", "topic": "general"}
    fields |= {"date": payment.issued, "author": "Provider Services"}
    return [add_document(tx, payment.id, head, identity, [body], patient_id=id, **fields) for id, body in parts.items()]


class DownloadRemittance(OnPayerCase):
    """Save a payment's remittance to Downloads."""

    verb = "download_remittance"
    routine = True
    payment_id: str
    format: Literal["835", "pdf"]

    def run(self, tx: Transaction) -> Outcome:
        payment = self.get_own(tx, Payment, self.payment_id)
        name = f"Remittance_{payment.id}_{payment.issued:%Y%m%d}.{self.format}"
        if self.format == "835":
            text = write_835(tx, payment).encode("ascii")
            file = save_file(tx, name, media_type=content.X12, size=len(text), pages=[], blob=tx.keep_blob(text))
        else:
            pages = [page for each in _write_documents(tx, payment) for page in files.pages_of(tx, each.id)]
            size = len(files.pdf_of(pages))
            file = save_file(tx, name, media_type=content.PDF, size=size, pages=[page.id for page in pages])
        return Outcome(file.id, f"Saved to Downloads as {file.name}")
