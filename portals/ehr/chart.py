"""The EHR's patient search, and a chart's sections, documents and notes."""

from functools import partial
from typing import Any, NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for

from portalsim.world.commands.notes import AddNote, OpenChart, RetractNote
from portalsim.world.schema import Coverage, Document, Encounter, Event, Medication, Note, Patient, Problem, Result, Row
from portalsim.world.titles import titles_in_chart
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.ledger import claims_of, ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.clinical.findings import plan_row_of, todays_records
from portalsim.world.workflows.clinical.rows import Concept, Request
from portalsim.world.workflows.clinical.terminology import format_number
from portalsim.world.workflows.dme.rows import EquipmentOrder
from portalsim.world.workflows.prior_auth.rows import Referral

from ..kit.app import Page, redirect_with_notice, run, world
from ..kit.forms import Form, nest
from ..kit.listing import Listing
from ..kit.viewer import Viewer
from .document_search import search_documents
from .items import item_url
from .role import is_clinician, require_clinician
from .workflows.clinical import record

pages = Blueprint("chart", __name__)


class Section(NamedTuple):
    """A section of the chart as billing staff see it."""

    title: str
    kind: type[Row] | None
    """The type of the rows that it lists, if it lists any."""
    order: str


class Banner(NamedTuple):
    """What the strip over a chart shows beside the patient's own fields."""

    coverage: Coverage | None
    name_alert: bool
    """Whether another patient has the same first and last name."""


SECTIONS = {
    "demographics": Section("Demographics", None, ""),
    "coverage": Section("Coverage", Coverage, "rank"),
    "encounters": Section("Encounters", Encounter, "date DESC"),
    "problems": Section("Problems", Problem, "noted DESC"),
    "medications": Section("Medications", Medication, "start DESC"),
    "results": Section("Results", Result, "date DESC, name"),
    "documents": Section("Documents", Document, "date DESC"),
    "referrals": Section("Referrals", Referral, "date DESC"),
    "equipment": Section("Equipment", EquipmentOrder, "date DESC"),
    "accounts": Section("Accounts", Account, "date DESC"),
    "notes": Section("Notes", Note, "written DESC"),
}
_PATIENTS = "SELECT id, last || ', ' || first || ' ' || middle AS name, born, sex, phone, address FROM patients"


def sections() -> dict[str, str]:
    """Return the title of each section in the signed-in user's chart menu, by the section's key."""
    return record.TITLES if is_clinician() else {key: each.title for key, each in SECTIONS.items()}


def log_access(app: object, context: dict[str, Any], **_: object) -> None:
    """Record that a chart was opened, the first time that any template is rendered for its patient."""
    patient = context.get("patient")
    if patient and not world().count(Event, command=OpenChart.verb, subject=patient.id):
        run(OpenChart(patient_id=patient.id))


def banner_of(patient: Patient) -> Banner:
    coverages = world().find(Coverage, '"end" IS NOT NULL, rank', patient_id=patient.id)
    namesakes = world().count(Patient, first=patient.first, last=patient.last)
    return Banner(coverages[0] if coverages else None, namesakes > 1)


@pages.get("/patients")
def search() -> Page:
    """Go to the work item, claim or request whose id was typed in the Find box, or else list matching patients."""
    typed = request.args.get("q", "").strip().upper()
    if url := item_url(typed):
        return redirect(url)
    if (claim := world().get_or_none(Claim, typed)) and claim in claims_of(world(), claim.account_id):
        return redirect(url_for("denials.show", id=claim.account_id))
    if is_clinician() and world().get_or_none(Request, typed):
        return redirect(url_for("requests.show", id=typed))
    if is_clinician() and world().get_or_none(Patient, typed):
        return redirect(url_for(".show", id=typed))
    listing = Listing(_PATIENTS, {name: name for name in ("name", "id", "born")})
    return render_template("patients.html", list=listing.search("name", "id", "phone", dates=("born",)).fetch())


@pages.get("/patients/<id>")
@pages.get("/patients/<id>/<section>")
def show(id: str, section: str = "") -> Page:
    """Show one section of a chart: by default, the first in the user's menu."""
    patient, section = world().get(Patient, id), section or next(iter(sections()))
    if section in record.CLINICIAN_SECTIONS and (is_clinician() or section not in SECTIONS):
        require_clinician()
        return record.show(patient, section)
    if section not in SECTIONS:
        abort(404)
    title, kind, order = SECTIONS[section]
    if kind is Document:
        return _show_documents(patient)
    rows = world().find(kind, order, patient_id=id) if kind else []
    return render_template(
        "chart.html", patient=patient, section=section, title=title, rows=rows, ledger_of=partial(ledger_of, world())
    )


def _document_query() -> dict[str, Any]:
    """Return the search and the filters of the list of documents, as far as this page's address has them."""
    return {key: value for key in ("q", "kind", "source") if (value := request.args.get(key, "").strip())}


def _show_documents(patient: Patient) -> Page:
    """List a chart's documents, or those that a search finds. `?item=` names the work item that it was started from."""
    title, _, order = SECTIONS["documents"]
    rows, query = world().find(Document, order, patient_id=patient.id, holder="ehr"), _document_query()
    item = find_item(world(), request.args.get("item", ""))
    return render_template(
        "chart.html",
        patient=patient,
        section="documents",
        title=title,
        rows=rows,
        found=search_documents(world(), rows, query) if query else None,
        item_id=item.id if item and item.patient_id == patient.id else None,
    )


@pages.route("/documents/<id>", methods=["GET", "POST"])
def document(id: str) -> Page:
    """Show a chart's document in the viewer. Close leads back to the search or the work item (`?item=`), if any."""
    found = world().get(Document, id)
    if found.holder != "ehr":
        abort(404)
    viewer, patient = Viewer.of_document(found), world().get(Patient, found.patient_id)
    viewer.title = titles_in_chart(world(), patient.id)[id]
    item, query = request.args.get("item"), _document_query()
    close = url_for(".show", id=patient.id, section="documents", item=item, **query)
    close = close if query else item_url(item or "") or close
    return viewer.respond() or render_template(
        "document.html", view=viewer, document=found, patient=patient, close=close
    )


def _redirect_after_note(event: Event, patient_id: str, about: str) -> Page:
    """Go to the work item that a note is about, or else to the chart's notes."""
    url = item_url(about)
    return (
        redirect(f"{url}?done={event.id}", 303)
        if url
        else redirect_with_notice(event, ".show", id=patient_id, section="notes")
    )


def _list_todays_orders(form: Form, patient_id: str) -> None:
    """Add to a note's form a plan row for each of today's orders that it lacks, after the typed rows."""
    rows = [row for row in nest(form.values).get("plan", ()) if isinstance(row, dict)]
    for each in todays_records(world(), patient_id):
        planned = plan_row_of(world(), each)
        fields = dict(planned) | {
            "code": world().get(Concept, planned.code).name,
            "dose": planned.dose and format_number(planned.dose),
        }
        row = {name: form.format_value(name, value) for name, value in fields.items() if value}
        rows += [] if row in rows else [row]
    form.values = {name: value for name, value in form.values.items() if not name.startswith("plan.")}
    form.values |= {f"plan.{n}.{name}": value for n, row in enumerate(rows) for name, value in row.items()}


@pages.route("/patients/<id>/new-note", methods=["GET", "POST"])
def new_note(id: str) -> Page:
    patient, form = world().get(Patient, id), Form()
    about = request.args.get("item", "")
    about = about if item_url(about) else ""
    if form.action == "todays-orders":
        _list_todays_orders(form, id)
    if event := form.run(AddNote, patient_id=id, about=about):
        return _redirect_after_note(event, id, about)
    cancel = item_url(about) or url_for(".show", id=id, section="notes")
    return render_template("new_note.html", form=form, patient=patient, about=about, cancel=cancel)


@pages.post("/notes/<id>/retract")
def retract(id: str) -> Page:
    note = world().get(Note, id)
    return _redirect_after_note(run(RetractNote(note_id=id)), note.patient_id, note.about)
