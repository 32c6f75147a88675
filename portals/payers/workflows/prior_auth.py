"""A payer portal's pages for its cases of prior authorization: the search, a case's status, and changes to it."""

from flask import Blueprint, render_template, request

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.listing import Listing
from portalsim.world.commands.base import Command
from portalsim.world.commands.payer_access import CheckStatus
from portalsim.world.policy import policy_for
from portalsim.world.schema import Member
from portalsim.world.workflows.prior_auth.commands.requests import (
    AddDocuments,
    ExtendApproval,
    WithdrawRequest,
    can_extend,
    can_withdraw,
)
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..common import confirm, new_form, own_record, payer

pages = Blueprint("authorizations", __name__, url_prefix="/authorizations")
_CASES = """
    SELECT a.id, a.status, a.number, a.submitted, a.member_id, upper(m.last || ', ' || m.first) AS member,
           json_extract(a.lines, '$[0].code') AS code,
           coalesce(a.approved_start, a.start) AS start, coalesce(a.approved_end, a."end") AS until
    FROM auth_requests a JOIN members m ON m.id = a.member_id WHERE a.payer_id = ?
"""
_CHANGES: dict[str, type[Command]] = {
    "withdraw": WithdrawRequest,
    "documents": AddDocuments,
    "extend": ExtendApproval,
}


@pages.get("")
def search() -> Page:
    sorts = {"submitted": "submitted DESC", "member": "member", "code": "code", "status": "status"}
    listing = Listing(_CASES, sorts, payer().id, size=11).filter("status")
    listing.search("id", "number", "member_id", "member", "code")
    return render_template("cases.html", list=listing.fetch())


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    case = own_record(AuthRequest, id)
    if request.method == "POST":
        return redirect_with_notice(run(CheckStatus(payer_id=case.payer_id, subject=id)), ".show", id=id)
    return render_template(
        "case.html",
        case=case,
        member=world().get(Member, case.member_id),
        policy=policy_for(world(), case.payer_id, case.lines[0].code),
        can_withdraw=can_withdraw(case),
        can_extend=can_extend(case),
    )


@pages.route("/<id>/<any(withdraw, documents, extend):change>", methods=["GET", "POST"])
def amend(id: str, change: str) -> Page:
    """Show or run the form that withdraws a request, adds documents to it, or extends its approval."""
    case, form = own_record(AuthRequest, id), new_form(files=change == "documents")
    if event := form.run(_CHANGES[change], payer_id=case.payer_id, request_id=id):
        return confirm(event, ".show", id=id)
    return render_template("amend.html", form=form, case=case, about=case, change=change)
