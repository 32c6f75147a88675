"""The EHR's In Basket: received and sent messages, and the notices that holds send."""

import json

from flask import Blueprint, abort, g, render_template, request

from portalsim.world import notices
from portalsim.world.commands.messages import MarkMessage, RetractMessage, SendMessage, addressees, reply_address
from portalsim.world.item_history import HoldNotice, hold_lines, hold_notices
from portalsim.world.schema import Message, Patient
from portalsim.world.schema.messages import NOTICE_ACTIONS, NOTICE_TEMPLATES

from ..kit.app import Page, redirect_with_notice, run, world
from ..kit.forms import Form
from ..kit.listing import Listing

pages = Blueprint("messages", __name__, url_prefix="/messages")
# Messages, together with the notices of holds. Those are in no table, so they are passed in as a JSON list.
_MESSAGES = """
    SELECT m.*, p.last || ', ' || p.first AS patient FROM (
        SELECT id, patient_id, sender, "to", subject, text, sent, urgent, read, 0 AS of_hold,
               CASE WHEN retracted THEN 'Retracted'
                    WHEN id IN (SELECT reply_to FROM messages WHERE NOT retracted) THEN 'Replied' END AS state
        FROM messages
        UNION ALL
        SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), '', json_extract(value, '$[2]'),
               json_extract(value, '$[3]'), '', json_extract(value, '$[4]'), 0, 1, 1, json_extract(value, '$[5]')
        FROM json_each(?)
    ) m LEFT JOIN patients p ON p.id = m.patient_id
"""


def _subject(notice: HoldNotice) -> str:
    return f"{notice.item.id} is on hold: {notice.reason}"


def _state(notice: HoldNotice) -> str:
    """Return how a notice's hold ended, or "" while the hold stands."""
    if notice.ended is None:
        return ""
    return "Replaced" if notice.ended.command == notice.event.command else "Released"


@pages.get("")
def basket() -> Page:
    sent = request.args.get("view") == "sent"
    holds = [
        [n.event.id, n.item.patient_id, n.event.arguments["route"], _subject(n), n.event.at.isoformat(), _state(n)]
        for n in (hold_notices(world()) if sent else ())
    ]
    listing = Listing(_MESSAGES, {"sent": "sent DESC", "subject": "subject", "patient": "patient"}, json.dumps(holds))
    listing.where("\"to\" != 'me'" if sent else "\"to\" = 'me'")
    listing.search("subject", "text", "patient", "patient_id", "sender")
    return render_template("messages/basket.html", list=listing.fetch(), sent=sent)


@pages.get("/holds/<id>")
def hold(id: str) -> Page:
    """Show the notice that placing a hold sent to its recipient."""
    notice = next((each for each in hold_notices(world()) if each.event.id == id), None) or abort(404)
    lines = hold_lines(world(), notice.item.patient_id, notice.event.arguments)
    return render_template(
        "messages/hold.html", hold=notice, subject=_subject(notice), state=_state(notice), lines=lines
    )


def _reply_values(message: Message) -> dict[str, str | None]:
    """Return the values that the form for a reply to `message` starts with."""
    subject = f"Re: {message.subject.removeprefix('Re: ')}"[:120]
    return {"to": reply_address(world(), message), "patient_id": message.patient_id, "subject": subject}


@pages.route("/new", methods=["GET", "POST"])
def compose() -> Page:
    original = next(iter(world().find(Message, id=request.args.get("reply", ""), to="me")), None)
    form = Form(
        _reply_values(original) if original else {name: request.args.get(name) for name in ("patient_id", "subject")}
    )
    if form["kind"]:
        form.values.pop("subject")  # A notice is titled by its kind.
    reply_to = original.id if original else ""
    if event := form.run(SendMessage, reply_to=reply_to):
        return redirect_with_notice(event, ".show", id=event.subject)
    return render_template(
        "messages/compose.html",
        form=form,
        answered=original,
        addressees=addressees(world(), "" if form["kind"] else reply_to),
        about=world().get_or_none(Patient, form["patient_id"]),
        kinds=notices.kinds_for(world()),
        templates=NOTICE_TEMPLATES,
        actions=NOTICE_ACTIONS,
    )


@pages.route("/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    """Show a message. A post marks it as read, or as unread again.

    In a backlog, opening it marks it as read, so that each morning's new messages stand out.
    """
    message = world().get(Message, id)
    if request.method == "POST":
        return redirect_with_notice(run(MarkMessage(message_id=id, read=not message.read)), ".basket")
    if g.desk and not message.read:
        run(MarkMessage(message_id=id, read=True))
        message = world().get(Message, id)
    replies = world().find(Message, "sent", reply_to=id, retracted=False)
    return render_template(
        "messages/show.html", message=message, wording=notices.wording(world(), message), replies=replies
    )


@pages.post("/<id>/retract")
def retract(id: str) -> Page:
    return redirect_with_notice(run(RetractMessage(message_id=id)), ".show", id=id)
