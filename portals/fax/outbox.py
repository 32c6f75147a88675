"""The fax service's sending side: composing a fax, the sent log, and the directory."""

from flask import Blueprint, abort, redirect, render_template, request, url_for

from portalsim.world.commands.fax_sending import FILE_TYPES, MEGABYTES, NOTICE, ResendFax, SendFax
from portalsim.world.commands.payer_access import CheckStatus
from portalsim.world.schema import Document, FaxNumber, File, Patient, SentFax
from portalsim.world.schema.fax import PURPOSES

from ..kit.app import Page, redirect_with_notice, run, world
from ..kit.forms import Form, UploadLimits
from ..kit.listing import Listing
from ..kit.viewer import Viewer

pages = Blueprint("outbox", __name__)
# A fax's result is settled when it is queued, and must not show until it has been tried.
# The patient that is listed is the one named on the cover sheet.
_SENT = """
    SELECT f.id, f.name, f.number, f.subject, f.page_count, f.queued, p.id AS mrn, p.last || ', ' || p.first AS patient,
           CASE WHEN f.sending THEN 'sending' ELSE f.result END AS status
    FROM sent_faxes f LEFT JOIN patients p ON p.id = f.patient_id AND f.purpose != 'no-patient'
"""


@pages.route("/compose", methods=["GET", "POST"])
def compose() -> Page:
    listed = world().get_or_none(FaxNumber, request.args.get("to"))
    form = Form({"name": listed.name, "number": listed.id} if listed else {}, UploadLimits(FILE_TYPES, MEGABYTES))
    if form.action.startswith("pick:number:") and (picked := world().get_or_none(FaxNumber, form["number"])):
        form.values["name"] = picked.name
    if event := form.run_after_review(SendFax):
        return redirect_with_notice(event, ".show", id=event.subject)
    about = world().get_or_none(Patient, form["patient_id"])
    return render_template("compose.html", form=form, confidential=NOTICE, purposes=PURPOSES, about=about)


@pages.get("/sent")
def log() -> Page:
    sorts = {"queued": "queued DESC", "name": "name", "patient": "patient", "status": "status"}
    listing = Listing(_SENT, sorts, size=14).filter("status")
    listing.search("id", "name", "number", "subject", "patient", "mrn")
    return render_template("sent.html", list=listing.fetch())


@pages.route("/sent/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    """Show a sent fax's status. A post checks the status again, or resends the fax."""
    fax = world().get(SentFax, id)
    if request.method == "POST":
        event = run(ResendFax(fax_id=id) if request.form.get("_do") == "resend" else CheckStatus(subject=id))
        fax = world().get(SentFax, id)
        if event.command == CheckStatus.verb and not fax.sending and fax.result != "sent":
            return redirect(url_for(".show", id=id), 303)  # A failed fax gets no notice of success.
        return redirect_with_notice(event, ".show", id=event.subject)
    return render_template("transmission.html", fax=fax)


@pages.route("/sent/<id>/<part>", methods=["GET", "POST"])
def view(id: str, part: str) -> Page:
    """Show a sent fax's cover, or one of its attached files, in the viewer."""
    fax = world().get(SentFax, id)
    if part not in ("cover", *fax.files):
        abort(404)
    viewer = (
        Viewer.of_document(world().get(Document, fax.cover_id))
        if part == "cover"
        else Viewer.of_file(world().get(File, part))
    )
    return viewer.respond() or render_template("pages.html", view=viewer, close=url_for(".show", id=id))


@pages.get("/directory")
def directory() -> Page:
    source = "SELECT id, name, kind, alternate FROM fax_numbers"
    listing = Listing(source, {"name": "name || alternate", "kind": "kind"}, size=14).filter("kind")
    return render_template("directory.html", list=listing.search("id", "name").fetch())
