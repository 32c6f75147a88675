"""Documents, their pages, and the files that carry pages from one portal to another."""

import datetime as dt
from typing import Annotated, Literal

from .base import Part, Ref, Row

Fact = bool | int | float | str
"""A value that a document states, kept in a form that code can read."""


class Block(Part):
    """One piece of a page's body, such as a paragraph, a list or a table."""

    kind: Literal["heading", "text", "bullets", "steps", "fields", "table", "ticks", "signature"]
    text: str = ""
    rows: list[list[str]] = []


Layout = Literal["standard", "banner", "centered", "boxed", "ruled", "compact", "typed", "margin"]
"""The designs in which a page can be printed. They differ in the head, the type and the look of fields and tables."""


class Letterhead(Part):
    """The head of a document: its sender's name, and a line with the address."""

    name: str
    line: str
    style: Literal["clinic", "facility", "payer"] = "clinic"
    layout: Layout = "standard"


class Scan(Part):
    """The marks on a page that came through a fax machine or a scanner."""

    header: str = ""
    turn: int = 0
    """How far the page was turned when it was fed in, clockwise in degrees."""


class Picture(Part):
    """A page of a PDF or an image that a scenario's author supplied, kept as a picture."""

    jpeg: str
    """The picture, in base64."""
    words: list[str] = []
    """The lines of its text layer, if it had one."""


class PageSpec(Part):
    """All that is needed to draw one page."""

    letterhead: Letterhead
    title: str
    identity: list[list[str]]
    """Label and value pairs that say whom the page is about."""
    blocks: list[Block]
    serial: str
    """The id of the document, which is printed in the footer."""
    number: int
    count: int
    restricted: bool = False
    scan: Scan | None = None
    picture: Picture | None = None


class Document(Row):
    """A paper of one or more pages, such as an office note, a fax or a payer's letter."""

    table = "documents"
    date_order = ("born date today",)
    patient_id: Annotated[str | None, Ref("patients")]
    holder: str = "ehr"
    """The system that has the document: "ehr", "fax", a payer's id, or "" for none."""
    kind: Annotated[str, Ref("document_kinds")]
    title: str
    date: dt.date
    author: str
    source: str
    status: Literal["signed", "draft"] = "signed"
    restricted: bool = False
    """Whether releasing it needs the patient's separate written authorization."""
    topic: str = ""
    """The service code that it is relevant to, "general" if it may go with any, "" if with none. Never shown."""
    facts: dict[str, Fact] = {}
    """What its text states, for graders and payers. Never shown."""
    pages: list[str]
    """The ids of its own pages or, for a fax or a filed copy, of those of the documents that it is made from."""
    turn: int = 0
    """How far its pages were turned when they were filed, clockwise in degrees. A viewer starts from there."""

    @property
    def page_count(self) -> int:
        return len(self.pages)


class Page(Row):
    """One page. `document_id` is the document that it was written for, whatever other documents and files carry it."""

    table = "pages"
    document_id: Annotated[str, Ref("documents")]
    patient_id: Annotated[str | None, Ref("patients")]
    number: int
    recipe: PageSpec


class File(Row):
    """A file in Downloads. Its content never changes, so whatever attached it keeps what it sent."""

    table = "files"
    indexes = ("deleted",)
    name: str
    media_type: str
    size: int
    saved: dt.datetime
    pages: list[str]
    """Each page's id, or "" for a page that is none of this world's."""
    altered: list[str] = []
    """For its pages with no id: the ids of the pages that they were made from or hide, where that can be told."""
    blank: int = 0
    """How many of its pages with no id are empty paper."""
    blob: str = ""
    """The hash of its bytes, if it came from a person's disk. Otherwise it is drawn from its pages."""
    turn: int = 0
    """The `turn` of the document that it was downloaded from."""
    deleted: bool = False
