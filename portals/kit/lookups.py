"""The directories that a form's "Find" dialog searches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from portalsim.world.schema import Diagnosis, Facility, FaxNumber, Provider, Service
from portalsim.world.values import squeeze

from .app import world

_MOST = 8
_PATIENTS = """
    SELECT id, trim(last || ', ' || first || ' ' || middle), strftime('%m/%d/%Y', born)
    FROM patients ORDER BY last, first, id
"""
# A title, the column heads, and the rows. The first cell of a row is the value that it fills in.
SOURCES: dict[str, tuple[str, list[str], Callable[[], list[list[str]]]]] = {
    "diagnosis": (
        "Diagnosis codes",
        ["Code", "Description"],
        lambda: [[d.id, d.name + ("" if d.billable else " (not billable)")] for d in world().find(Diagnosis)],
    ),
    "service": (
        "Procedure codes",
        ["Code", "Description"],
        lambda: [[s.id, s.name] for s in world().find(Service)],
    ),
    "provider": (
        "Practitioners",
        ["NPI", "Name", "Specialty"],
        lambda: [[p.npi, p.name, p.specialty] for p in world().find(Provider, "last")],
    ),
    "patient": (
        "Patients",
        ["MRN", "Name", "Date of birth"],
        lambda: [list(row.values()) for row in world().sql(_PATIENTS)],
    ),
    "fax": (
        "Fax directory",
        ["Fax", "Name", "Line"],
        lambda: [
            [n.id, n.name, "Alternate" if n.alternate else "Main"] for n in world().find(FaxNumber, "name, alternate")
        ],
    ),
    "facility": (
        "Facilities",
        ["NPI", "Name", "Address"],
        lambda: [[f.npi, f.name, f.address] for f in world().find(Facility, "name")],
    ),
}


def matches(query: str, *texts: str) -> bool:
    """Whether each word of the query is in the texts, whatever its case and punctuation."""
    return all(squeeze(word) in _squeezed(*texts) for word in query.split())


@lru_cache(maxsize=8192)
def _squeezed(*texts: str) -> str:
    return " ".join(map(squeeze, texts))


@dataclass
class Lookup:
    field: str
    source: str
    query: str

    def __post_init__(self) -> None:
        self.title, self.heads, rows = SOURCES[self.source]
        found = [row for row in rows() if matches(self.query, *row)]
        self.rows, self.more = found[:_MOST], max(0, len(found) - _MOST)
