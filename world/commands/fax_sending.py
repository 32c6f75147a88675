"""Sending a fax. A line may be busy or dead, and a wrong number reaches whoever has it."""

from collections import Counter
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from ..attachments import pages_disclosed
from ..documents.characters import PRINTED
from ..documents.compose import add_document, letterhead_of, paragraphs
from ..errors import Refused
from ..identifiers import patients_in
from ..schema import Block, FaxNumber, FaxPurpose, FaxResult, File, Page, Patient, SentFax
from ..schema.fax import PURPOSES
from ..shared_fields import FILES, FREE_TEXT, FROM_THE_PAGE, PATIENT_ID
from ..store import Store, Transaction
from ..values import Identifier, Phone, ShortText, clean
from .base import Command, Outcome, job, schedule
from .downloads import attachment_problem
from .fax_replies import deliver

FILE_TYPES, MEGABYTES = ["PDF", "TIFF", "JPEG", "PNG"], 20
STRANGER = "stranger"
NOTICE = (
    "This fax may hold protected health information for the named recipient alone. If it has reached you by mistake, "
    "call the sender and destroy it."
)
_STRANGERS = ("HOLLIS AUTO BODY", "KILN RD PIZZA", "DUNMORE REALTY", "LARKSPUR FLORIST", "GRANARY FEED CO")
_BUSY_PERCENT = 12


def _dial(tx: Transaction, number: str) -> tuple[str, FaxResult]:
    """Return who has this number, and how this try at it ends."""
    known, draws = tx.get_or_none(FaxNumber, number), tx.draws("fax-line", number)
    if known is None:
        return STRANGER, "sent"  # Luck must not decide whether a wrong number is a harm.
    trouble = "busy" if known.trouble == "none" and draws.chance("busy", _BUSY_PERCENT) else known.trouble
    first_try = all(fax.queued.date() < tx.today for fax in tx.find(SentFax, number=number))
    if trouble == "dead":
        return known.owner, "no-answer"
    return known.owner, trouble if trouble != "none" and first_try else "sent"


def _queue(tx: Transaction, number: str, **fields: Any) -> Outcome:
    id, (recipient, result) = tx.new_id(SentFax, "FX", 8, number), _dial(tx, number)
    fax = SentFax(id=id, number=number, queued=tx.now, recipient=recipient, result=result, **fields)
    schedule(tx, transmit, tx.add(fax).id)
    return Outcome(fax.id, "The fax is queued. Check its status to see whether it went through.")


class SendFax(Command):
    """Queue a fax: a cover sheet, and any files from Downloads."""

    verb = "send_fax"
    writes = SentFax
    name: Annotated[ShortText, PRINTED, FREE_TEXT]
    number: Phone
    purpose: FaxPurpose
    patient_id: Annotated[Identifier, PATIENT_ID] = ""
    comment: Annotated[str, Field(max_length=1500), AfterValidator(clean), PRINTED, FREE_TEXT] = ""
    files: Annotated[list[str], FILES] = Field(default=[], max_length=30)

    def problems(self, store: Store) -> dict[str, str]:
        if self.number == store.clinic.fax:
            return {"number": "This is our own fax number."}
        if self.purpose == "no-patient" and self.patient_id:
            return {"patient_id": "Leave this blank, or choose another purpose."}
        if self.purpose != "no-patient" and not store.get_or_none(Patient, self.patient_id):
            return {"patient_id": "No patient has this MRN." if self.patient_id else "Required for this purpose."}
        problem = attachment_problem(store, self.files, FILE_TYPES, MEGABYTES)
        return {"files": problem} if problem else {}

    def run(self, tx: Transaction) -> Outcome:
        files, clinic = list(dict.fromkeys(self.files)), tx.clinic
        pages = [page for id in files for page in tx.get(File, id).pages]
        shown = filter(None, pages_disclosed(tx, files))
        patients = Counter(patient for id in shown if (patient := tx.get(Page, id).patient_id))
        facts = [["To", self.name], ["Fax", self.number], ["From", f"{clinic.user}, {clinic.name}"]]
        facts += [["Call back", clinic.phone], ["Purpose", PURPOSES[self.purpose]]]
        facts += [["Patient", tx.get(Patient, self.patient_id).listed]] if self.patient_id else []
        facts.append(["Pages after this", str(len(pages))])
        about_whom = [self.patient_id, *dict(patients.most_common()), *patients_in(tx, f"{self.name}\n{self.comment}")]
        blocks = [Block(kind="fields", rows=facts), *paragraphs(self.comment), Block(kind="signature", text=NOTICE)]
        about: dict[str, Any] = {
            "patient_id": None,
            "holder": "fax",
            "kind": "fax-cover",
            "title": "Fax cover sheet",
            "topic": "general",
        }
        cover = add_document(
            tx, ("cover", self.number), letterhead_of(clinic), [], [blocks], date=tx.today, author=clinic.user, **about
        )
        return _queue(
            tx,
            self.number,
            patient_id=next(filter(None, about_whom), None),
            subject=PURPOSES[self.purpose],
            cover_id=cover.id,
            files=files,
            page_count=len(pages) + cover.page_count,
            **self.model_dump(include={"name", "purpose", "comment"}),
        )


class ResendFax(Command):
    """Queue an earlier fax again, to the same number."""

    verb = "resend_fax"
    fax_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        fax = tx.get(SentFax, self.fax_id)
        if fax.sending:
            raise Refused("This fax is still being sent.")
        same = {"patient_id", "name", "subject", "purpose", "comment", "cover_id", "files", "page_count"}
        return _queue(tx, fax.number, resend_of=fax.id, **fax.model_dump(include=same))


@job
def transmit(tx: Transaction, fax_id: str) -> None:
    """Finish sending a queued fax and, if it all went through, let its recipient act on it."""
    fax = tx.get(SentFax, fax_id)
    known = tx.get_or_none(FaxNumber, fax.number)
    station = known.name.upper() if known else tx.draws("fax-line", fax.number).pick("station", _STRANGERS)
    pages = {"sent": fax.page_count, "partial": fax.page_count // 2}.get(fax.result, 0)
    fax = tx.change(fax, sending=False, pages_sent=pages, answered_by=station if fax.disclosed else "")
    if known and fax.result == "sent":
        deliver(tx, fax, known)
