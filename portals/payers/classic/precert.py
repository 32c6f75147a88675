"""The classic portal's precertification: one long form, whose documents are uploaded afterward by tracking number."""

from flask import Blueprint, redirect, render_template, url_for

from portalsim.portals.kit.app import Page, world
from portalsim.world.policy import policy_for
from portalsim.world.values import normalize_id
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.prior_auth.commands.requests import SubmitRequest
from portalsim.world.workflows.prior_auth.rows import AuthRequest, RequestDetails

from ..common import confirm, new_form, payer

pages = Blueprint("precert", __name__)
_FIRST_ROWS = {"diagnoses.1": "", "lines.1.code": ""}
"""Blank values that give the form the rows which it starts with."""


@pages.route("/precert", methods=["GET", "POST"])
def new() -> Page:
    form = new_form(RequestDetails().model_dump() | _FIRST_ROWS)
    if event := form.run(SubmitRequest, payer_id=payer().id):
        return confirm(event, "authorizations.show", id=event.subject)
    codes = [normalize_id(form[f"lines.{row}.code"]) for row in form.rows("lines")]
    policy = next(filter(None, (policy_for(world(), payer().id, code) for code in codes)), None)
    if form.action == "questions" and policy is None:
        form.problems["lines.0.code"] = "Enter a procedure code that has clinical questions."
    return render_template("precert.html", form=form, policy=policy)


@pages.route("/upload", methods=["GET", "POST"])
def upload() -> Page:
    """Ask for a tracking number, and go to the upload form of the request or dispute that has it."""
    form = new_form()
    if form.submitted:
        id = normalize_id(form["number"])
        for kind, endpoint in ((AuthRequest, "authorizations.amend"), (Appeal, "disputes.amend")):
            if world().find(kind, id=id, payer_id=payer().id):
                return redirect(url_for(endpoint, id=id, change="documents"), 303)
        form.problems["number"] = "Nothing has this tracking number."
    return render_template("upload.html", form=form)
