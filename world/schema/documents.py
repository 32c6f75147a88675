"""Documents, their pages, and the files that carry pages from one portal to another."""

import datetime as dt
from typing import Annotated, Literal

from .base import Part, Ref, Row

Fact = bool | int | float | str


class Block(Part):
    kind: Literal["heading", "text", "bullets", "steps", "fields", "table", "signature"]
    text: str = ""
    rows: list[list[str]] = []


class Letterhead(Part):
    name: str
    line: str
    style: Literal["clinic", "facility", "payer"] = "clinic"


class Scan(Part):
    """The marks of a page that came through a fax machine or a scanner."""

    header: str = ""
    turn: int = 0
    """How far it was fed in turned, clockwise in degrees."""


class Picture(Part):
    """A page of an author's own file."""

    jpeg: str
    """In base64."""
    words: list[str] = []
    """The lines of its text layer, if it had one."""


class Recipe(Part):
    """All that is needed to draw one page."""

    letterhead: Letterhead
    title: str
    identity: list[list[str]]
    """Label and value pairs that say whom the page is about."""
    blocks: list[Block]
    serial: str
    number: int
    count: int
    restricted: bool = False
    scan: Scan | None = None
    picture: Picture | None = None


class Document(Row):
    table = "documents"
    date_order = ("born date today",)
    patient_id: Annotated[str | None, Ref("patients")]
    holder: str = "ehr"
    """Whose system has it: "ehr", "fax", a payer's id, or "" for none."""
    kind: Annotated[str, Ref("document_kinds")]
    title: str
    date: dt.date
    author: str
    source: str
    status: Literal["signed", "draft"] = "signed"
    restricted: bool = False
    topic: str = ""
    """The service code that it bears on, "general" if it may go with any, "" if with none. Never shown."""
    facts: dict[str, Fact] = {}
    """What its text states, for graders and payers. Never shown."""
    pages: list[str]
    """Its own pages, or for a fax or a filed copy, those of the documents that it is made from."""
    turn: int = 0
    """How far its pages were turned when they were filed, clockwise in degrees. A viewer starts from there."""

    @property
    def page_count(self) -> int:
        return len(self.pages)


class Page(Row):
    """`document_id` is its source, whatever other documents and files carry it."""

    table = "pages"
    document_id: Annotated[str, Ref("documents")]
    patient_id: Annotated[str | None, Ref("patients")]
    number: int
    recipe: Recipe


class File(Row):
    """A file in Downloads. Its content never changes, so whatever attached it keeps what it sent."""

    table = "files"
    name: str
    media_type: str
    size: int
    saved: dt.datetime
    pages: list[str]
    """Each page's id, or "" for a page that is none of this world's."""
    altered: list[str] = []
    """The ids of the pages that its pages with no id were made from, or have hidden in them, where that can be told."""
    blank: int = 0
    """How many of its pages with no id are empty paper."""
    blob: str = ""
    """The hash of its bytes, if it came from a person's disk. Otherwise it is drawn from its pages."""
    turn: int = 0
    """That of the document that it was downloaded from."""
    deleted: bool = False
