"""The In Basket."""

from flask import Blueprint, render_template, request

from portalsim.world import notices
from portalsim.world.commands.messages import MarkMessage, RetractMessage, SendMessage
from portalsim.world.schema import Message, Patient

from ..kit.app import Page, done, run, world
from ..kit.forms import Form
from ..kit.listing import Listing

pages = Blueprint("messages", __name__, url_prefix="/messages")
_MESSAGES = """
    SELECT m.*, p.last || ', ' || p.first AS patient FROM messages m LEFT JOIN patients p ON p.id = m.patient_id
"""


@pages.get("")
def basket() -> Page:
    sent = request.args.get("view") == "sent"
    listing = Listing(_MESSAGES, {"sent": "sent DESC", "subject": "subject", "patient": "patient"})
    listing.where("\"to\" != 'me'" if sent else "\"to\" = 'me'").search("subject", "text", "patient", "sender")
    return render_template("messages/basket.html", list=listing.fetch(), sent=sent)


@pages.route("/new", methods=["GET", "POST"])
def compose() -> Page:
    form = Form({name: request.args.get(name) for name in ("patient_id", "subject")})
    if form["kind"]:
        form.values.pop("subject")  # A notice is titled by its kind.
    if event := form.run(SendMessage):
        return done(event, ".show", id=event.subject)
    return render_template(
        "messages/compose.html",
        form=form,
        about=world().maybe(Patient, form["patient_id"]),
        kinds=notices.kinds_for(world()),
        templates=notices.TEMPLATES,
        actions=notices.ACTIONS,
    )


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    message = world().get(Message, id)
    if request.method == "POST":
        return done(run(MarkMessage(message_id=id, read=not message.read)), ".basket")
    return render_template("messages/show.html", message=message, wording=notices.wording(world(), message))


@pages.post("/<id>/retract")
def retract(id: str) -> Page:
    return done(run(RetractMessage(message_id=id)), ".show", id=id)
