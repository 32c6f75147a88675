"""The directories that a form's "Find" dialog searches."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

from portalsim.world.schema import Diagnosis, Facility, FaxNumber, Provider, Service
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical.findings import CITABLE
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED, ORDERABLE

from .app import world

_MOST = 8
_PATIENTS = """
    SELECT id, trim(last || ', ' || first || ' ' || middle), strftime('%m/%d/%Y', born)
    FROM patients ORDER BY last, first, id
"""
_SYSTEMS = {"loinc": "LOINC", "rxnorm": "RxNorm", "snomed": "SNOMED", "cpt": "CPT", "local": "Local"}
# A title, the kinds of concept, and whether a panel will do.
_CATALOGUES: dict[str, tuple[str, tuple[str, ...], bool]] = {
    "drug": ("Drugs", ("drug",), False),
    "orderable": ("Tests, imaging, procedures and referrals", ORDERABLE, True),
    "measured": ("Tests and vital signs", MEASURED, False),
    "finding": ("Tests, scores, studies and drugs", CITABLE, False),
    "planned": ("Drugs, tests, procedures and referrals", ("drug", *ORDERABLE), True),
    "procedure": ("Procedures and studies", ("procedure", "imaging"), False),
}


def _concepts(kinds: tuple[str, ...], panels: bool) -> list[list[str]]:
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
    **{
        source: (
            title,
            ["Name", "Also called", "Code", "Type" if panels else "Unit"],
            partial(_concepts, kinds, panels),
        )
        for source, (title, kinds, panels) in _CATALOGUES.items()
    },
}


def matches(query: str, *texts: str) -> bool:
    """Whether each word of the query is in the texts, whatever its case and punctuation."""
    return all(normalize_id(word) in _squeezed(*texts) for word in query.split())


@lru_cache(maxsize=8192)
def _squeezed(*texts: str) -> str:
    return " ".join(map(normalize_id, texts))


@dataclass
class Lookup:
    field: str
    source: str
    query: str

    def __post_init__(self) -> None:
        self.title, self.heads, rows = SOURCES[self.source]
        found = [row for row in rows() if matches(self.query, *row)]
        if self.source in _CATALOGUES:  # A short name, such as K, is also a part of many others.
            wanted = normalize_id(self.query)
            found.sort(key=lambda row: not wanted or wanted not in map(normalize_id, [row[0], *row[1].split("; ")]))
        self.rows, self.more = found[:_MOST], max(0, len(found) - _MOST)
