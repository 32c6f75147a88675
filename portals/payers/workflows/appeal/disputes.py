"""A payer portal's pages for disputes, which are reconsiderations and appeals of a claim."""

from flask import Blueprint, render_template, request

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.dispute_lines import ticked_lines
from portalsim.portals.kit.listing import Listing
from portalsim.portals.payers.common import confirm, log_status_check, new_form, own_record, payer
from portalsim.world.commands.payer_access import CheckStatus
from portalsim.world.workflows.appeal.commands.disputes import AddAppealDocuments, SubmitAppeal, WithdrawAppeal
from portalsim.world.workflows.appeal.dispute_rows import GROUNDS, LEVELS, Appeal
from portalsim.world.workflows.appeal.disputed_lines import lines_named
from portalsim.world.workflows.appeal.rows import Claim

pages = Blueprint("disputes", __name__)
_GROUNDS = {key: each.name for key, each in GROUNDS.items()}
_DISPUTES = """
    SELECT a.id, a.status, a.level, a.submitted, a.claim_id, c.member_id, upper(m.last || ', ' || m.first) AS member
    FROM appeals a JOIN claims c ON c.id = a.claim_id JOIN members m ON m.id = c.member_id WHERE a.payer_id = ?
"""


@pages.get("/disputes")
def search() -> Page:
    listing = Listing(
        _DISPUTES, {"submitted": "submitted DESC", "member": "member", "status": "status"}, payer().id, size=11
    )
    return render_template("disputes.html", list=listing.search("id", "claim_id", "member_id", "member").fetch())


@pages.route("/claims/<id>/dispute", methods=["GET", "POST"])
def new(id: str) -> Page:
    claim, form = own_record(Claim, id), new_form(files=True)
    log_status_check(id)
    if event := form.run(SubmitAppeal, payer_id=claim.payer_id, claim_id=id, lines=ticked_lines(form, claim)):
        return confirm(event, ".show", id=event.subject)
    levels = {key: words for key, words in LEVELS.items() if key != "second-level" or payer().second_level_days}
    return render_template("new_dispute.html", form=form, claim=claim, grounds=_GROUNDS, levels=levels)


@pages.route("/disputes/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    dispute = own_record(Appeal, id)
    if request.method == "POST":
        return redirect_with_notice(run(CheckStatus(payer_id=dispute.payer_id, subject=id)), ".show", id=id)
    log_status_check(dispute.claim_id)
    claim = world().get(Claim, dispute.claim_id)
    lines = lines_named(claim, dispute.lines)
    return render_template("dispute.html", case=dispute, claim=claim, lines=lines, grounds=_GROUNDS, levels=LEVELS)


@pages.route("/disputes/<id>/<any(withdraw, documents):change>", methods=["GET", "POST"])
def amend(id: str, change: str) -> Page:
    """Show or run the form that withdraws a dispute or adds documents to it."""
    dispute, form = own_record(Appeal, id), new_form(files=change == "documents")
    if event := form.run(
        WithdrawAppeal if change == "withdraw" else AddAppealDocuments, payer_id=dispute.payer_id, appeal_id=id
    ):
        return confirm(event, ".show", id=id)
    return render_template(
        "amend.html", form=form, case=dispute, about=world().get(Claim, dispute.claim_id), change=change
    )
