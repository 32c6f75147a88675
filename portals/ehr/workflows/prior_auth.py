"""The EHR's authorization queue, a referral's page, and the form that records the payer's decision."""

from typing import get_args

from flask import Blueprint, render_template

from portalsim.portals.kit.app import Page, redirect_with_notice, world
from portalsim.portals.kit.forms import Form
from portalsim.portals.kit.listing import Listing
from portalsim.world.schema import Coverage
from portalsim.world.schema.work_items import POINTERS
from portalsim.world.work_items import STATUS_NAMES
from portalsim.world.workflows.prior_auth.commands.referrals import RecordDecision
from portalsim.world.workflows.prior_auth.rows import Referral, ReferralStatus

from .. import items

pages = Blueprint("referrals", __name__, url_prefix="/referrals")
_VIEWS: items.Views = {
    "open": ("Open", ("new", "pending")),
    "new": ("New", ("new",)),
    "pending": ("Pending with payer", ("pending",)),
    "hold": ("On hold", ("on-hold",)),
    "done": ("Decided", ("authorized", "not-required", "denied")),
    "all": ("All", get_args(ReferralStatus)),
}
_QUEUE = """
    SELECT r.id, r.queue, r.status, r.priority, r.date, r.ordered, r.patient_id, p.born, c.payer_id,
           p.last || ', ' || p.first AS patient, y.name AS payer, s.id AS code, s.name AS service, d.last AS provider,
           r.reference, r.auth_number, r.second_auth_number,
           (SELECT group_concat(json_extract(value, '$.code'), ' ') FROM json_each(r.lines)) AS codes
    FROM referrals r JOIN patients p ON p.id = r.patient_id JOIN coverages c ON c.id = r.coverage_id
    JOIN payers y ON y.id = c.payer_id JOIN providers d ON d.id = r.provider_id
    JOIN services s ON s.id = json_extract(r.lines, '$[0].code')
"""
_SORTS = {name: name for name in ("date", "id", "patient", "patient_id", "code", "payer", "provider", "status")} | {
    "priority": "instr('stat asap routine', priority)"
}


@pages.get("")
def queue() -> Page:
    listing = Listing(_QUEUE, _SORTS).filter("priority")
    numbers = ("id", "patient_id", "codes", "reference", "auth_number", "second_auth_number")
    listing.search(*numbers, "patient", "service", "provider", dates=("date", "born"))
    return items.render_queue("prior_auth/queue.html", "referrals", listing, _VIEWS)


@pages.get("/<id>")
def show(id: str) -> Page:
    referral = world().get(Referral, id)
    coverages = world().find(Coverage, "rank", patient_id=referral.patient_id)
    context = items.item_context(referral) | {"coverages": coverages, "POINTERS": POINTERS}
    return render_template("prior_auth/show.html", **context)


@pages.route("/<id>/decision", methods=["GET", "POST"])
def decision(id: str) -> Page:
    referral = world().get(Referral, id)
    recorded = referral.model_dump(include=RecordDecision.model_fields.keys() - {"auth_lines"})
    for n, line in enumerate(referral.auth_lines):
        recorded |= {f"auth_lines.{n}.{name}": getattr(line, name) for name in ("units", "start", "end")}
    form = Form(recorded)
    if event := form.run(RecordDecision, item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    statuses = {status: STATUS_NAMES[status] for status in ("authorized", "not-required", "pending", "denied")}
    return render_template("prior_auth/decision.html", form=form, statuses=statuses, **items.item_context(referral))
