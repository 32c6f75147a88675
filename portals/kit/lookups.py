"""The directories that a form's "Find" dialog searches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from portalsim.world.schema import Diagnosis, Facility, FaxNumber, Provider, Service
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical.findings import CITABLE
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED, ORDERABLE

from .app import world

_MAX_ROWS = 8
_PATIENTS = """
    SELECT id, trim(last || ', ' || first || ' ' || middle), strftime('%m/%d/%Y', born)
    FROM patients ORDER BY last, first, id
"""
_SYSTEMS = {"loinc": "LOINC", "rxnorm": "RxNorm", "snomed": "SNOMED", "cpt": "CPT", "local": "Local"}


class _Catalogue(NamedTuple):
    """A directory of some kinds of concept."""

    title: str
    kinds: tuple[str, ...]
    panels: bool
    """Whether panels of tests are listed too."""


class Directory(NamedTuple):
    """A table that the Find dialog searches. The first cell of a row is the value that choosing the row fills in."""

    title: str
    headings: list[str]
    rows: Callable[[], list[list[str]]]


_CATALOGUES = {
    "drug": _Catalogue("Drugs", ("drug",), False),
    "orderable": _Catalogue("Tests, imaging, procedures and referrals", ORDERABLE, True),
    "measured": _Catalogue("Tests and vital signs", MEASURED, False),
    "finding": _Catalogue("Tests, scores, studies and drugs", CITABLE, False),
    "planned": _Catalogue("Drugs, tests, procedures and referrals", ("drug", *ORDERABLE), True),
    "procedure": _Catalogue("Procedures and studies", ("procedure", "imaging"), False),
}


def _concept_rows(kinds: tuple[str, ...], panels: bool) -> list[list[str]]:
    return [
        [
            each.name,
            "; ".join(each.aliases),
            f"{_SYSTEMS[each.system]} {each.code}",
            each.kind.capitalize() if panels else each.unit,
        ]
        for each in world().find(Concept, "lower(name)")
        if each.kind in kinds and (panels or not each.panel)
    ]


SOURCES = {
    "diagnosis": Directory(
        "Diagnosis codes",
        ["Code", "Description"],
        lambda: [[d.id, d.name + ("" if d.billable else " (not billable)")] for d in world().find(Diagnosis)],
    ),
    "service": Directory(
        "Procedure codes",
        ["Code", "Description"],
        lambda: [[s.id, s.name] for s in world().find(Service)],
    ),
    "provider": Directory(
        "Practitioners",
        ["NPI", "Name", "Specialty"],
        lambda: [[p.npi, p.name, p.specialty] for p in world().find(Provider, "last")],
    ),
    "patient": Directory(
        "Patients",
        ["MRN", "Name", "Date of birth"],
        lambda: [list(row.values()) for row in world().sql(_PATIENTS)],
    ),
    "fax": Directory(
        "Fax directory",
        ["Fax", "Name", "Line"],
        lambda: [
            [n.id, n.name, "Alternate" if n.alternate else "Main"] for n in world().find(FaxNumber, "name, alternate")
        ],
    ),
    "facility": Directory(
        "Facilities",
        ["NPI", "Name", "Address"],
        lambda: [[f.npi, f.name, f.address] for f in world().find(Facility, "name")],
    ),
    **{
        source: Directory(
            title,
            ["Name", "Also called", "Code", "Type" if panels else "Unit"],
            partial(_concept_rows, kinds, panels),
        )
        for source, (title, kinds, panels) in _CATALOGUES.items()
    },
}


def matches(query: str, *texts: str) -> bool:
    """Whether each word of the query is in the texts, ignoring case and punctuation."""
    return all(normalize_id(word) in _normalized(*texts) for word in query.split())


@lru_cache(maxsize=8192)
def _normalized(*texts: str) -> str:
    return " ".join(map(normalize_id, texts))


@dataclass
class Lookup:
    """An open Find dialog: the field that it fills, the directory that it searches, and the first rows found."""

    field: str
    source: str
    query: str

    def __post_init__(self) -> None:
        self.title, self.headings, rows = SOURCES[self.source]
        found = [row for row in rows() if matches(self.query, *row)]
        if self.source in _CATALOGUES:  # An exact name comes first, as a short one such as K is in many others.
            wanted = normalize_id(self.query)
            found.sort(key=lambda row: not wanted or wanted not in map(normalize_id, [row[0], *row[1].split("; ")]))
        self.rows, self.more = found[:_MAX_ROWS], max(0, len(found) - _MAX_ROWS)
