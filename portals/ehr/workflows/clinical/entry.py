"""The forms with which a clinician makes chart entries and takes them back.

On purpose, none warns of an allergy, a dose or a duplicate.
"""

from flask import Blueprint, abort, render_template

from portalsim.portals.ehr.role import require_clinician
from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.forms import Form
from portalsim.world.commands.base import Command
from portalsim.world.schema import TABLES, Medication, Patient, Provider
from portalsim.world.schema.dosing import ROUTES
from portalsim.world.workflows.clinical.commands.chart_entries import (
    AddProblem,
    RecordProcedure,
    RecordResult,
    VoidEntry,
)
from portalsim.world.workflows.clinical.commands.orders import (
    BookAppointment,
    CancelAppointment,
    CancelOrder,
    PlaceOrder,
    Prescribe,
    Restore,
    StopPrescription,
)

pages = Blueprint("entry", __name__)
pages.before_request(require_clinician)
# Each form's command and starting values, by the chart section that lists what the form makes.
_FORMS: dict[str, tuple[type[Command], dict[str, str]]] = {
    "medications": (Prescribe, {}),
    "orders": (PlaceOrder, {"priority": "routine"}),
    "results": (RecordResult, {}),
    "problems": (AddProblem, {}),
    "procedures": (RecordProcedure, {}),
    "appointments": (BookAppointment, {"minutes": "30"}),
}
_BUTTONS: dict[tuple[str, str], type[Command]] = {
    ("orders", "cancel"): CancelOrder,
    ("appointments", "cancel"): CancelAppointment,
    **{(section, "restore"): Restore for section in ("medications", "orders", "appointments")},
    **{(section, "void"): VoidEntry for section in ("results", "problems", "procedures")},
}


@pages.route("/patients/<id>/new/<section>", methods=["GET", "POST"])
def new(id: str, section: str) -> Page:
    patient, (command, defaults) = world().get(Patient, id), _FORMS.get(section) or abort(404)
    form = Form(defaults)
    if event := form.run(command, patient_id=id):
        return redirect_with_notice(event, "chart.show", id=id, section=section)
    return render_template(
        f"clinical/entry/{section}.html",
        patient=patient,
        section=section,
        form=form,
        routes={route: route.capitalize() for route in ROUTES},
        providers={
            p.id: f"{p.last}, {p.first} {p.credentials} ({p.specialty})" for p in world().find(Provider, "last")
        },
    )


@pages.route("/medications/<id>/stop", methods=["GET", "POST"])
def stop(id: str) -> Page:
    drug, form = world().get(Medication, id), Form()
    if event := form.run(StopPrescription, record_id=id):
        return redirect_with_notice(event, "chart.show", id=drug.patient_id, section="medications")
    patient = world().get(Patient, drug.patient_id)
    return render_template("clinical/entry/stop.html", patient=patient, section="medications", form=form, drug=drug)


@pages.post("/entries/<section>/<id>/<action>")
def press(section: str, id: str, action: str) -> Page:
    """Run one of the buttons beside a chart entry: cancel, restore or void."""
    command = _BUTTONS.get((section, action)) or abort(404)
    patient_id = dict(world().get(TABLES[section], id))["patient_id"]
    return redirect_with_notice(run(command.parse({"record_id": id})), "chart.show", id=patient_id, section=section)
