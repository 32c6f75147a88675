"""A payer portal's claim pages: the search, a claim's remittance, and the form that corrects it."""

from flask import Blueprint, render_template, request

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.forms import claim_values
from portalsim.portals.kit.listing import Listing
from portalsim.portals.payers.common import confirm, log_status_check, new_form, own_record, payer
from portalsim.world.commands.payer_access import CheckStatus
from portalsim.world.schema import Member
from portalsim.world.workflows.appeal.commands.claims import CorrectOnPortal
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim, ReasonCode

pages = Blueprint("claims", __name__, url_prefix="/claims")
_CLAIMS = """
    SELECT c.id, c.status, c.date, c.decided, c.member_id, c.account_id, upper(m.last || ', ' || m.first) AS member,
           json_extract(c.lines, '$[0].code') AS code,
           (SELECT sum(json_extract(value, '$.charge')) FROM json_each(c.lines)) AS charge,
           (SELECT sum(json_extract(value, '$.paid')) FROM json_each(c.lines)) AS paid
    FROM claims c JOIN members m ON m.id = c.member_id WHERE c.payer_id = ?
"""


@pages.get("")
def search() -> Page:
    sorts = {"date": "date DESC", "member": "member", "charge": "charge DESC", "status": "status"}
    listing = Listing(_CLAIMS, sorts, payer().id, size=11).filter("status")
    listing.search("id", "member_id", "member", "account_id", dates=("date",)).fetch()
    if request.args.get("q", "").strip() and len({row["member"] for row in listing.rows}) == 1:
        for row in listing.rows:  # A search that finds one member's claims has shown their status.
            log_status_check(row["id"])
    return render_template("claims.html", list=listing)


@pages.get("/rules")
def rules() -> Page:
    return render_template(
        "claim_rules.html", codes=[code for code in world().find(ReasonCode, "id + 0") if code.proof or code.clinical]
    )


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    claim = own_record(Claim, id)
    if request.method == "POST":
        return redirect_with_notice(run(CheckStatus(payer_id=claim.payer_id, subject=id)), ".show", id=id)
    log_status_check(id)
    member, disputes = world().get(Member, claim.member_id), world().find(Appeal, "submitted", claim_id=id)
    return render_template(
        "claim.html", claim=claim, member=member, disputes=disputes, later=world().find(Claim, original=id)
    )


@pages.route("/<id>/correct", methods=["GET", "POST"])
def correct(id: str) -> Page:
    claim = own_record(Claim, id)
    form = new_form(claim_values(claim))
    log_status_check(id)
    if event := form.run(CorrectOnPortal, payer_id=claim.payer_id, claim_id=id):
        return confirm(event, ".show", id=event.subject)
    return render_template("correct.html", form=form, claim=claim)
