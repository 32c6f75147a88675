"""A payer portal's reference pages: policies, the network directory, and the viewer for letters."""

from flask import Blueprint, abort, render_template, request, url_for

from portalsim.world.policy import describe_amendment
from portalsim.world.schema import Document, Facility, Policy
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..kit.app import Page, world
from ..kit.lookups import matches
from ..kit.viewer import Viewer
from .common import own_record, payer

pages = Blueprint("library", __name__)


@pages.get("/policies")
def policies() -> Page:
    query, every = request.args.get("q", ""), world().find(Policy, "title", payer_id=payer().id)
    return render_template(
        "policies.html", policies=[p for p in every if p.services and matches(query, p.id, p.title, *p.services)]
    )


@pages.get("/policies/<id>")
def policy(id: str) -> Page:
    return render_template("policy.html", policy=own_record(Policy, id), amendment=None)


@pages.get("/policies/<id>/<number>")
def amendment(id: str, number: str) -> Page:
    """Show a bulletin, which gives only its change, or a version, which restates the policy from its effective date."""
    stored = own_record(Policy, id)
    shown = next((each for each in stored.amendments if each.number == number), None) or abort(404)
    return render_template(
        "bulletin.html" if shown.kind == "bulletin" else "policy.html",
        policy=stored.on(shown.effective),
        amendment=shown,
        change=describe_amendment(world(), stored, shown),
    )


@pages.get("/network")
def network() -> Page:
    query = request.args.get("q", "")
    return render_template(
        "network.html", rows=[f for f in world().find(Facility, "name") if matches(query, f.name, f.npi)]
    )


@pages.route("/letters/<id>", methods=["GET", "POST"])
def letter(id: str) -> Page:
    """Show one of the payer's letters. Close leads back to the request, claim or dispute named by `?from=`."""
    viewer = Viewer.of_document(own_record(Document, id))
    origin = request.args.get("from", "")
    screens = ((AuthRequest, "authorizations.show"), (Claim, "claims.show"), (Appeal, "disputes.show"))
    close = next(
        (url_for(name, id=origin) for kind, name in screens if world().get_or_none(kind, origin)),
        url_for("access.home"),
    )
    return viewer.respond() or render_template("letter.html", view=viewer, close=close)
