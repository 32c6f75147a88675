"""The EHR's trend page: one patient's results of one test over time, as a plot and a table."""

from datetime import timedelta

from flask import Blueprint, abort, render_template, request

from portalsim.portals.ehr.role import require_clinician
from portalsim.portals.kit.app import Page, world
from portalsim.portals.kit.listing import Listing
from portalsim.world.schema import Patient, Result
from portalsim.world.workflows.clinical.rows import Concept
from portalsim.world.workflows.clinical.terminology import MEASURED

from . import plot
from .record import RESULTS

pages = Blueprint("trend", __name__)
pages.before_request(require_clinician)
_SPANS = {"": "All", "365": "12 months", "30": "30 days", "3": "3 days"}


@pages.get("/patients/<id>/results/<code>")
def show(id: str, code: str) -> Page:
    patient, concept = world().get(Patient, id), world().get(Concept, code)
    if concept.kind not in MEASURED or concept.panel:
        abort(404)
    days = request.args.get("days", "") if request.args.get("days") in _SPANS else ""
    results = world().find(Result, patient_id=id, code=code)
    recent = [each for each in results if not days or each.date >= world().today - timedelta(int(days))]
    listing = Listing(RESULTS, {"collected": "collected DESC"}, size=30).where("patient_id = ? AND code = ?", id, code)
    return render_template(
        "clinical/record/trend.html",
        patient=patient,
        section="results",
        concept=concept,
        list=listing.fetch(),
        plottable=any(plot.plotted_values(concept, each) for each in results),
        plot=plot.draw(concept, recent),
        left_out=sum(not plot.plotted_values(concept, each) for each in recent),
        frame=plot,
        spans=_SPANS,
        days=days,
    )
