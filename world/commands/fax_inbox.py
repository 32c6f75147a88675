"""Receiving faxes, and filing their pages to a chart."""

import re
from datetime import date, datetime
from typing import Annotated, Literal

from .. import wrong_values as wrong
from ..attachments import documents_of_pages
from ..errors import Refused
from ..fields import Copy
from ..schema import Document, DocumentKind, Filing, Page, Patient, ReceivedFax, Scan
from ..shared_fields import FROM_THE_PAGE, OPTIONAL, PATIENT_ID
from ..store import Store, Transaction
from ..values import Day, Identifier, ShortText, show_moment
from .base import Command, Outcome


def receive(
    tx: Transaction, key: object, sender: str, number: str, at: datetime, parts: list[Document], turn: int = 0
) -> ReceivedFax:
    """Put these documents in the inbox as one fax. From now on their pages exist only as scans."""
    pages = [tx.get(Page, id) for part in parts for id in part.pages]
    for n, page in enumerate(pages, 1):
        header = f"{show_moment(at)}     FROM: {sender.upper()}     {number}     P. {n}/{len(pages)}"
        tx.change(page, recipe=page.recipe.model_copy(update={"scan": Scan(header=header, turn=turn)}))
    for part in parts:
        tx.change(part, holder="")
    whole = Document(
        id=tx.new_id(Document, "D", 8, "fax", key),
        patient_id=None,
        holder="fax",
        kind="other",
        title=f"Fax from {sender}",
        date=at.date(),
        author=sender,
        source=sender,
        pages=[page.id for page in pages],
    )
    id = tx.new_id(ReceivedFax, "IN", 7, key)
    return tx.add(ReceivedFax(id=id, document_id=tx.add(whole).id, sender=sender, number=number, received=at))


def page_numbers(text: str, count: int) -> list[int]:
    """Read page numbers such as `2-3`, `1, 4` or `all`, for a fax of `count` pages."""
    if text.casefold() == "all":
        return list(range(1, count + 1))
    numbers: list[int] = []
    for part in re.split(r"[\s,;]+", re.sub(r"\s*(?:[-\u2013]|to)\s*", "-", text.casefold()).strip(" ,;")):
        match = re.fullmatch(r"([0-9]{1,3})(?:-([0-9]{1,3}))?", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= count:
            raise Refused({"pages": f"Enter pages from 1 to {count}, such as 2 or 2-3."})
        numbers += range(int(match[1]), int(match[2] or match[1]) + 1)
    return list(dict.fromkeys(numbers))


def _date_on(store: Store, pages: list[str]) -> date:
    """Return the date of the newest document among these pages. A cover sheet's counts only if it is alone."""
    documents = [each.document for each in documents_of_pages(store, pages)]
    return max(documents, key=lambda each: (each.kind != "fax-cover", each.date)).date


class FilePages(Command):
    """Copy pages of a received fax into a patient's chart, as one document."""

    verb = "file_pages"
    writes = Filing
    fax_id: str
    pages: Annotated[ShortText, Copy("other", wrong=wrong.instead("1", "2"))]
    patient_id: Annotated[Identifier, PATIENT_ID]
    kind: str
    date: Annotated[Day | None, Copy("other", harmless=True, wrong=wrong.days_off(1))] = None
    """The copy's date in the chart's lists. Payers and graders go by the documents that the pages are from."""
    turn: Annotated[Literal[0, 90, 180, 270], OPTIONAL] = 0

    def problems(self, store: Store) -> dict[str, str]:
        problems = {} if store.get_or_none(Patient, self.patient_id) else {"patient_id": "No patient has this MRN."}
        if self.date and self.date > store.today:
            problems["date"] = "Must not be in the future."
        return problems if store.get_or_none(DocumentKind, self.kind) else problems | {"kind": "Choose a type."}

    def run(self, tx: Transaction) -> Outcome:
        fax, patient = tx.get(ReceivedFax, self.fax_id), tx.get(Patient, self.patient_id)
        whole = tx.get(Document, fax.document_id)
        numbers = page_numbers(self.pages, whole.page_count)
        for filing in tx.find(Filing, "rowid", fax_id=fax.id, removed=False):
            if again := [str(number) for number in numbers if number in filing.numbers]:
                which = f"Pages {', '.join(again)} are" if again[1:] else f"Page {again[0]} is"
                chart = tx.get(Patient, filing.patient_id).listed
                raise Refused({"pages": f"{which} already filed to {chart}. To change that, remove the filing first."})
        pages = [whole.pages[number - 1] for number in numbers]
        copy = {
            "id": tx.new_id(Document, "D", 8, "filed", fax.id, patient.id),
            "patient_id": patient.id,
            "holder": "ehr",
            "kind": self.kind,
            "title": f"{tx.get(DocumentKind, self.kind).name} (fax)",
            "date": self.date or _date_on(tx, pages),
            "pages": pages,
            "turn": self.turn,
        }
        document = tx.add(whole.model_copy(update=copy))
        id = tx.new_id(Filing, "FL", 8, fax.id, patient.id)
        tx.add(
            Filing(
                id=id, fax_id=fax.id, patient_id=patient.id, document_id=document.id, kind=self.kind, numbers=numbers
            )
        )
        return Outcome(id, f"Filed to the chart of {patient.listed}, MRN {patient.id}.")


class Unfile(Command):
    """Take filed pages out of the chart again."""

    verb = "unfile"
    filing_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        filing = tx.change(tx.get(Filing, self.filing_id), removed=True)
        tx.change(tx.get(Document, filing.document_id), holder="")
        return Outcome(filing.fax_id, "Removed from the chart.")


class MarkFax(Command):
    """Move a received fax to Done, or back to the inbox."""

    verb = "mark_fax"
    routine = True
    fax_id: str
    done: bool

    def run(self, tx: Transaction) -> Outcome:
        fax = tx.change(tx.get(ReceivedFax, self.fax_id), done=self.done)
        return Outcome(fax.id, "Moved to Done." if self.done else "Moved to the inbox.")
