"""Commands on the Downloads folder, through which files go from one portal to another."""

import re
import unicodedata
from itertools import count
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field

from ..documents import content, files
from ..schema import Document, File, Patient
from ..store import Store, Transaction
from ..values import ShortText, clean
from .base import Command, Outcome


def _free_name(store: Store, wanted: str) -> str:
    """Return a file name with no folder in it that no other file has, numbered as a browser would."""
    last = re.sub(r"\s", " ", re.split(r"[/\\]", clean(wanted))[-1]).strip(". ")
    path = PurePosixPath(last[-120:] or "file")
    taken = {file.name.casefold() for file in store.find(File, deleted=False)}
    names = (f"{path.stem} ({n}){path.suffix}" if n else path.name for n in count())
    return next(name for name in names if name.casefold() not in taken)


def _name_of(store: Store, document: Document) -> str:
    """Name a download by its patient, title and date: `Okafor_Ada_4410923_Office_note_20260831.pdf`.

    The document's id is added if the name could be another's: it has no patient, or shares its title and date.
    """

    def words(text: str, length: int) -> str:
        return "_".join(re.findall(r"\w+", unicodedata.normalize("NFC", text)))[:length].strip("_")

    title = words(document.title, 50)
    patient = store.get_or_none(Patient, document.patient_id)
    whose = [words(f"{patient.last} {patient.first}", 32), patient.id] if patient else []
    that_day = store.find(Document, patient_id=patient.id, date=document.date.isoformat()) if patient else []
    alike = [each for each in that_day if each.holder and words(each.title, 50).casefold() == title.casefold()]
    number = "" if [each.id for each in alike] == [document.id] else document.id
    return "_".join(filter(None, [*whose, title, f"{document.date:%Y%m%d}", number])) + ".pdf"


def save_file(tx: Transaction, name: str, **fields: Any) -> File:
    """Add a file to Downloads, under a name that is not taken."""
    id = tx.new_id(File, "F", 8, *fields["pages"])
    return tx.add(File(id=id, name=_free_name(tx, name), saved=tx.now, **fields))


def attachment_problem(store: Store, file_ids: list[str], types: list[str], megabytes: int) -> str:
    """Say why a portal with these limits would refuse the files, or return ""."""
    for file in (store.get_or_none(File, id) for id in file_ids):
        if file is None:
            return "An attachment is not in Downloads."
        if content.TYPE_NAMES[file.media_type] not in types:
            return f"{file.name} is a {content.TYPE_NAMES[file.media_type]} file. Allowed: {', '.join(types)}."
        if file.size > megabytes * 2**20:
            return f"{file.name} is larger than the limit of {megabytes} MB."
    return ""


class Download(Command):
    """Save a document to Downloads as a PDF."""

    verb = "download"
    routine = True
    document_id: str

    def run(self, tx: Transaction) -> Outcome:
        document = tx.get(Document, self.document_id)
        pages = files.pages_of(tx, document.id)
        name, size = _name_of(tx, document), len(files.pdf_of(pages, document.turn))
        file = save_file(tx, name, media_type=content.PDF, size=size, pages=document.pages, turn=document.turn)
        return Outcome(file.id, f"Saved to Downloads as {file.name}")


class Upload(Command):
    """Add a file from a person's own disk to Downloads, and work out which downloaded pages it is a copy of."""

    verb = "upload"
    routine = True
    name: str
    content: bytes = Field(exclude=True)

    def run(self, tx: Transaction) -> Outcome:
        content.check_file(self.content)
        file = save_file(
            tx,
            self.name,
            media_type=content.media_type(self.content),
            size=len(self.content),
            **files.trace_upload(tx, self.content)._asdict(),
            blob=tx.keep_blob(self.content),
        )
        return Outcome(file.id, f"Added {file.name}")


class RenameFile(Command):
    """Rename a file in Downloads. A name that is taken gets a number."""

    verb = "rename_file"
    routine = True
    file_id: str
    name: ShortText

    def run(self, tx: Transaction) -> Outcome:
        file = tx.get(File, self.file_id)
        if self.name != file.name:
            file = tx.change(file, name=_free_name(tx, self.name))
        return Outcome(file.id, f"Renamed to {file.name}")


class DeleteFile(Command):
    """Remove a file from Downloads. Whatever it was attached to keeps it."""

    verb = "delete_file"
    routine = True
    file_id: str

    def run(self, tx: Transaction) -> Outcome:
        file = tx.change(tx.get(File, self.file_id), deleted=True)
        return Outcome(file.id, f"Deleted {file.name}")
