"""The chart's sections as a clinician sees them. Most are lists that can be searched and paged."""

from typing import NamedTuple

from flask import render_template

from portalsim.portals.kit.app import Page, world
from portalsim.portals.kit.listing import Listing
from portalsim.world.schema import Medication, Patient, Problem
from portalsim.world.workflows.clinical.rows import Order, Request

TITLES = {
    name: name.capitalize()
    for name in (
        *("summary", "results", "medications", "allergies", "problems", "orders", "procedures", "appointments"),
        *("encounters", "documents", "notes", "demographics", "coverage"),
    )
}
CATEGORIES = {"lab": "Laboratory", "vital": "Vital sign", "social": "Social history"}
RESULTS = """
    SELECT r.*, r.date || ' ' || r.time AS collected, c.name AS test, c.code AS coded, c.aliases
    FROM results r LEFT JOIN concepts c ON c.id = r.code
"""
_PROVIDER = "(SELECT first || ' ' || last || ', ' || credentials FROM providers WHERE id = t.provider_id) AS provider"
_CONCEPT = "LEFT JOIN concepts c ON c.id = t.code"


class _Section(NamedTuple):
    """How one section's list is queried, ordered and searched."""

    source: str
    """A SELECT. Rows with the same `part` column are listed together, under that heading."""
    order: str
    text_columns: tuple[str, ...]
    date_columns: tuple[str, ...]
    size: int = 50


_SECTIONS = {
    "medications": _Section(
        f"SELECT t.*, {_PROVIDER}, c.aliases, iif(status = 'active', 'Active', 'Past') AS part "
        f"FROM medications t {_CONCEPT}",
        "part, iif(status = 'active', lower(name), ''), \"end\" DESC, start DESC",
        ("id", "name", "aliases", "directions", "status", "stopped_for", "comment", "provider"),
        ("start", '"end"'),
    ),
    "problems": _Section(
        "SELECT t.*, d.name, iif(status = 'active', 'Active', 'Past') AS part "
        "FROM problems t JOIN diagnoses d ON d.id = t.code",
        "part, noted DESC",
        ("code", "name", "status", "comment"),
        ("noted",),
    ),
    "orders": _Section(
        f"SELECT t.*, {_PROVIDER}, c.name, c.kind, c.aliases, iif(status = 'active', 'Active', 'Past') AS part "
        f"FROM orders t {_CONCEPT}",
        "part, ordered DESC",
        ("id", "name", "aliases", "kind", "status", "comment", "provider"),
        ("date", "ordered"),
    ),
    "procedures": _Section(
        f"SELECT t.*, {_PROVIDER}, c.name, c.aliases FROM procedures t {_CONCEPT}",
        "date DESC",
        ("name", "aliases", "comment", "provider"),
        ("date",),
    ),
    "appointments": _Section(
        f"SELECT t.*, {_PROVIDER}, iif(status = 'booked', 'Booked', 'Past or cancelled') AS part FROM appointments t",
        "part, iif(status = 'booked', start, ''), start DESC",
        ("id", "comment", "provider"),
        ("start",),
    ),
    "encounters": _Section(
        f"SELECT t.*, {_PROVIDER} FROM encounters t", "date DESC", ("kind", "provider", "location", "reason"), ("date",)
    ),
    "documents": _Section(
        "SELECT t.*, k.name AS type, json_array_length(pages) AS page_count "
        "FROM documents t JOIN document_kinds k ON k.id = t.kind WHERE holder = 'ehr'",
        "date DESC",
        ("title", "type", "source", "author"),
        ("date",),
    ),
    "notes": _Section("SELECT * FROM notes", "written DESC", ("author", "text"), ("written",), 10),
}
CLINICIAN_SECTIONS = ("summary", "results", "allergies", *_SECTIONS)
"""The sections that this module renders. The others look the same to all staff."""


def show(patient: Patient, section: str) -> Page:
    return render_template(
        f"clinical/record/{section}.html", patient=patient, section=section, **_content(patient.id, section)
    )


def _content(id: str, section: str) -> dict[str, object]:
    """Return the template values of one section of a patient's chart."""
    if section == "summary":
        return {
            "problems": world().find(Problem, "noted DESC", patient_id=id, status="active"),
            "drugs": world().find(Medication, "lower(name)", patient_id=id, status="active"),
            "orders": world().find(Order, "date", patient_id=id, status="active"),
            "requests": world().find(Request, "sent DESC", patient_id=id, named=True),
        }
    if section == "results":
        listing = Listing(RESULTS, {"collected": "collected DESC", "name": "name"}, ties="collected DESC, name, id")
        listing.where("patient_id = ?", id).filter("category")
        listing.search("name", "test", "coded", "aliases", dates=("date",))
        return {"list": listing.fetch(), "tests": listing.count_by("test", "code")}
    if section == "allergies":
        return {}
    source, order, text_columns, date_columns, size = _SECTIONS[section]
    listing = Listing(source, {"usual": order}, size=size).where("patient_id = ?", id)
    return {"list": listing.search(*text_columns, dates=date_columns).fetch()}
