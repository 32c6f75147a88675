"""The EHR's queue of colleagues' questions and consults, and the form that answers one."""

from flask import Blueprint, render_template, request

from portalsim.portals.ehr.role import require_clinician
from portalsim.portals.kit.app import Page, redirect_with_notice, world
from portalsim.portals.kit.forms import Form
from portalsim.portals.kit.listing import Listing
from portalsim.world.schema import Patient
from portalsim.world.workflows.clinical.commands.answers import AnswerRequest
from portalsim.world.workflows.clinical.rows import Request

pages = Blueprint("requests", __name__, url_prefix="/requests")
pages.before_request(require_clinician)
# A request that does not name its patient is joined to none, so that no search or sort can tell whose it is.
_REQUESTS = """
    SELECT r.id, r.sent, r.subject, r.text, r.status, p.id AS mrn, p.last || ', ' || p.first AS patient,
        d.first || ' ' || d.last || ', ' || d.credentials AS sender
    FROM requests r JOIN providers d ON d.id = r.provider_id LEFT JOIN patients p ON p.id = r.patient_id AND r.named
"""


@pages.get("")
def queue() -> Page:
    view = "completed" if request.args.get("view") == "completed" else "open"
    listing = Listing(_REQUESTS, {"sent": "sent DESC"} | {key: key for key in ("id", "subject", "patient", "sender")})
    listing.where("status = ?", view).search("id", "subject", "text", "patient", "mrn", "sender")
    tabs = {status: (status.capitalize(), world().count(Request, status=status)) for status in ("open", "completed")}
    return render_template("clinical/requests/queue.html", list=listing.fetch(), tabs=tabs, view=view)


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    work_request, form = world().get(Request, id), Form()
    if event := form.run(AnswerRequest, request_id=id):
        return redirect_with_notice(event, ".show", id=id)
    chart = {"patient": world().get(Patient, work_request.patient_id)} if work_request.named else {}
    return render_template("clinical/requests/show.html", work_request=work_request, form=form, **chart)
