"""A payer portal's pages for its cases of prior authorization: the search, a case's status, and changes to it."""

from flask import Blueprint, current_app, render_template, request

from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.listing import Listing
from portalsim.world.commands.base import Command
from portalsim.world.commands.payer_access import CheckStatus
from portalsim.world.policy import policy_for
from portalsim.world.schema import LineLimit, Member, Policy
from portalsim.world.schema.work_items import POINTERS
from portalsim.world.workflows.prior_auth import grants
from portalsim.world.workflows.prior_auth.commands import continued_care
from portalsim.world.workflows.prior_auth.commands.request_fields import MOST_LINES
from portalsim.world.workflows.prior_auth.commands.requests import (
    AddDocuments,
    ExtendApproval,
    WithdrawRequest,
    can_extend,
    can_withdraw,
)
from portalsim.world.workflows.prior_auth.rows import AuthRequest, ContinuedReview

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
    "more": continued_care.RequestMore,
    "less": continued_care.WithdrawReview,
    "discharge": continued_care.ReportDischarge,
}


@pages.app_context_processor
def form_limits() -> dict[str, object]:
    return {"MOST_LINES": MOST_LINES, "POINTERS": POINTERS}


@pages.app_template_global()
def line_decisions(case: AuthRequest, label: str, denied: str) -> list[tuple[str, str]]:
    """List a label and the decision in words for each line of an approval. `denied` is this portal's word for that."""
    day, shown = current_app.jinja_env.filters["day"], []
    for number, (line, each) in enumerate(zip(case.lines, case.approved_lines, strict=True), 1):
        granted = f"{each.units} of {line.units} approved, {day(each.start)} to {day(each.end)}"
        shown.append((label % number, f"{line.label}: {granted if each.units else denied}"))
    return shown


@pages.app_template_global()
def limits_units(policy: Policy) -> bool:
    """Whether a policy's most units apply. They do not if its services are days of a stay, which have their limit."""
    return not (policy.max_days and all(grants.is_per_day(world(), code) for code in policy.services))


@pages.app_template_global()
def describe_limit(limit: LineLimit) -> str:
    return grants.describe_limit(world(), limit)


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
        reviews=world().find(ContinuedReview, "rowid", request_id=id),
        can_ask_for_more=continued_care.can_ask_for_more(world(), case),
        can_withdraw_review=continued_care.review_to_withdraw(world(), case),
        can_report_discharge=continued_care.can_report_discharge(world(), case),
    )


@pages.route("/<id>/<any(withdraw, documents, extend):change>", methods=["GET", "POST"])
def amend(id: str, change: str) -> Page:
    """Show or run the form that withdraws a request, adds documents to it, or extends its approval."""
    case, form = own_record(AuthRequest, id), new_form(files=change == "documents")
    if event := form.run(_CHANGES[change], payer_id=case.payer_id, request_id=id):
        return confirm(event, ".show", id=id)
    return render_template("amend.html", form=form, case=case, about=case, change=change)


@pages.route("/<id>/<any(more, less, discharge):change>", methods=["GET", "POST"])
def continue_care(id: str, change: str) -> Page:
    """Show or run the form that asks for more days or units, withdraws such a request, or reports a discharge."""
    case, form = own_record(AuthRequest, id), new_form(files=change == "more")
    if event := form.run(_CHANGES[change], payer_id=case.payer_id, request_id=id):
        return confirm(event, ".show", id=id)
    policy, review = grants.continued_policy(world(), case), continued_care.review_to_withdraw(world(), case)
    return render_template("continued_care.html", form=form, case=case, change=change, policy=policy, review=review)
