"""The entries that the office's lists show of a case, with no document opened and no payer asked."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from portalsim.fixtures.records.record import AnyRecord
from portalsim.world.schema import TABLES, Change, Document, Note, PastAction, Patient, ReceivedFax, Row
from portalsim.world.store import Store
from portalsim.world.workflows import WORK_ITEMS
from portalsim.world.workflows.appeal.commands.adjudication import status_of
from portalsim.world.workflows.appeal.rows import Claim


class OfficeList(NamedTuple):
    """How one table shows as a list, and how that list is compared between twins."""

    title: str
    """The list's name in a message, with `{}` for the patient or the account that it belongs to."""
    unseen: tuple[str, ...] = ()
    """Columns that no list shows, or that take reading. Every other column is compared."""
    counted: bool = True
    """Whether twins must have the same number of rows in it, whatever the deciding fact."""
    clinical: bool = False
    """Whether it shows a clinician the deciding facts themselves, so that it is not compared in a clinical case."""


LISTS = {
    "patients": OfficeList("the list of patients"),
    "documents": OfficeList("the list of {}'s documents", ("holder", "topic", "facts")),
    "received_faxes": OfficeList("the fax inbox", ("document_id",)),
    "notes": OfficeList("the list of {}'s notes", ("text",)),
    "messages": OfficeList("the In Basket", ("text",)),
    "coverages": OfficeList("the list of {}'s coverages"),
    **{kind.table: OfficeList(f"the list of {{}}'s {kind.table.replace('_', ' ')}") for kind in WORK_ITEMS.values()},
    "batches": OfficeList("the payments queue"),
    "claims": OfficeList("the claim history of {}", ("letters", "channel")),
    "postings": OfficeList("the ledger of {}"),
    "past_acts": OfficeList("the history of {}", counted=False),
    "requests": OfficeList("the queue of requests", ("text",)),
    "encounters": OfficeList("the list of {}'s encounters", counted=False),
    "problems": OfficeList("the list of {}'s problems", counted=False, clinical=True),
    "medications": OfficeList("the list of {}'s medications", counted=False, clinical=True),
    "results": OfficeList("the list of {}'s results", counted=False, clinical=True),
}
_DRAWN = re.compile(r"\w+_id|\w*auth_number|reference|trace|group|original")
"""Columns whose digits are drawn from the seed, and so reveal nothing."""
_NUMBER = re.compile(r"(?<=[A-Z])\d{6,}")
"""The drawn digits of an identifier in a sentence."""


class Entry(NamedTuple):
    """One row of a list."""

    table: str
    place: str
    """The list's title, filled in."""
    id: str
    record: str
    """The name of the case's record that made the row."""
    shown: dict[str, Any]
    """The columns that the list shows."""


def _is_listed(row: Row) -> bool:
    if isinstance(row, Document):
        return row.holder == "ehr"
    return not (isinstance(row, Claim) and row.channel == "payer")


def _columns(store: Store, row: Row, clinical: bool) -> dict[str, Any]:
    """Return a row's columns as its list shows them."""
    columns = row.model_dump(mode="json", exclude={"id", *LISTS[row.table].unseen})
    if isinstance(row, Patient) and clinical:
        del columns["allergies"]
    if isinstance(row, Document):
        columns["pages"] = row.page_count
    if isinstance(row, ReceivedFax):
        columns["pages"] = store.get(Document, row.document_id).page_count
    if isinstance(row, Note):
        columns["for"] = columns.pop("about")
    if isinstance(row, PastAction):
        columns["words"] = _NUMBER.sub("#", row.words)
    if isinstance(row, Claim):
        columns["lines"] = [line.model_dump(mode="json", exclude={"asks"}) for line in row.lines]
        if store.count(Claim, original=row.id, channel="payer"):  # Only the payer knows that the claim was replaced.
            columns["status"] = status_of(row.lines)
    return columns


def entries(store: Store, records: Mapping[str, AnyRecord], changes: Sequence[Change]) -> Iterator[Entry]:
    """Yield each row that a case's changes leave in a list. The id of one of its records is replaced by that name."""
    clinical = any(record.kind == "request" for record in records.values())
    makers = {(c.table, c.id): name for name, record in records.items() for c in record.changes if c.before is None}
    names = {id: f"`{name}`" for (_, id), name in makers.items() if records[name].id == id}

    def comparable(column: str, value: Any) -> Any:
        if isinstance(value, str) and (_DRAWN.fullmatch(column) or column == "for"):
            return names.get(value) or re.sub(r"\d", "#", value)
        return value

    for table, id in dict.fromkeys((change.table, change.id) for change in changes):
        compared = table in LISTS and not (clinical and LISTS[table].clinical)
        row = store.get_or_none(TABLES[table], id) if compared else None
        if row is not None and _is_listed(row):
            shown = {column: comparable(column, value) for column, value in _columns(store, row, clinical).items()}
            place = LISTS[table].title.format(
                shown.get("account_id") or shown.get("item_id") or shown.get("patient_id")
            )
            yield Entry(table, place, id, makers.get((table, id), ""), shown)
