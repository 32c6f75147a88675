"""A payer portal's sign-in, its home page, and its two inquiries: eligibility, and whether a service needs approval."""

from flask import Blueprint, render_template, request

from portalsim.world.commands.payer_access import CheckEligibility, CheckRequirement, SignInToPayer, SignOutOfPayer
from portalsim.world.policy import policy_for
from portalsim.world.schema import Inquiry, Member
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Draft

from ..kit.app import Page, redirect_with_notice, run, world
from .common import new_form, own_record, payer
from .eligibility import details

pages = Blueprint("access", __name__)


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> Page:
    form = new_form()
    if event := form.run(SignInToPayer, payer_id=payer().id):
        return redirect_with_notice(event, ".home")
    form.values["password"] = ""
    return render_template("sign_in.html", form=form)


@pages.post("/sign-out")
def sign_out() -> Page:
    return redirect_with_notice(run(SignOutOfPayer(payer_id=payer().id)), ".sign_in")


@pages.get("/")
def home() -> Page:
    recent = world().select(AuthRequest, "WHERE payer_id = ? ORDER BY submitted DESC, id LIMIT 6", [payer().id])
    return render_template("home.html", recent=recent, drafts=world().find(Draft, "saved DESC", payer_id=payer().id))


def member_defaults() -> dict[str, object]:
    """Return form values for the member of the inquiry that `?after=` names, so that nobody types them twice."""
    if "after" not in request.args:
        return {}
    inquiry = own_record(Inquiry, request.args["after"])
    return {"member_id": inquiry.member_id, "born": world().get(Member, inquiry.member_id).born}


@pages.route("/eligibility", methods=["GET", "POST"])
def eligibility() -> Page:
    form = new_form({"date": world().today})
    if event := form.run(CheckEligibility, payer_id=payer().id):
        return redirect_with_notice(event, ".answer", id=event.subject)
    return render_template("ask.html", form=form, requirement=False)


@pages.route("/requirement", methods=["GET", "POST"])
def requirement() -> Page:
    day = own_record(Inquiry, request.args["after"]).date if "after" in request.args else None
    form = new_form(member_defaults() | {"date": day})
    if event := form.run(CheckRequirement, payer_id=payer().id):
        return redirect_with_notice(event, ".answer", id=event.subject)
    return render_template("ask.html", form=form, requirement=True)


@pages.get("/answers/<id>")
def answer(id: str) -> Page:
    """Show the answer to an inquiry."""
    inquiry = own_record(Inquiry, id)
    policy = policy_for(world(), inquiry.payer_id, inquiry.service)
    member = world().get(Member, inquiry.member_id)
    more = details(world(), member, inquiry.date) if inquiry.answer in ("active", "inactive") else None
    return render_template("answer.html", inquiry=inquiry, member=member, policy=policy, more=more)
