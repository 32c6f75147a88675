"""A payer portal's pages for booking, listing and cancelling peer-to-peer calls."""

from flask import Blueprint, render_template

from portalsim.world.commands.peer_calls import BookPeerCall, CancelPeerCall, booking_problem, open_slots
from portalsim.world.schema import PeerCall
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..kit.app import Page, redirect_with_notice, run, world
from .common import confirm, new_form, own_record, payer

pages = Blueprint("calls", __name__, url_prefix="/calls")


@pages.get("")
def booked() -> Page:
    return render_template("calls.html", calls=world().find(PeerCall, "at", payer_id=payer().id))


@pages.route("/new/<id>", methods=["GET", "POST"])
def book(id: str) -> Page:
    about, form = own_record(Claim, id) if world().get_or_none(Claim, id) else own_record(AuthRequest, id), new_form()
    if event := form.run(BookPeerCall, payer_id=about.payer_id, about=id):
        return confirm(event, ".booked")
    slots = {slot.isoformat(): slot for slot in open_slots(world(), about.payer_id)}
    return render_template(
        "book_call.html", form=form, about=about, slots=slots, objection=booking_problem(world(), about)
    )


@pages.post("/<id>/cancel")
def cancel(id: str) -> Page:
    return redirect_with_notice(run(CancelPeerCall(payer_id=payer().id, call_id=id)), ".booked")
