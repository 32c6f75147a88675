"""The phone, which only a backlog's desktop has. Its pages take no time: a call and each thing said on it do."""

from flask import Blueprint, Flask, g, redirect, render_template, request, url_for

from portalsim.world.commands.phone_calls import SAYINGS, Dial, HangUp
from portalsim.world.phone import calls
from portalsim.world.phone.directory import entries
from portalsim.world.schema import Call

from ..kit.app import Page, make_app, redirect_with_notice, run, world
from ..kit.forms import Form

pages = Blueprint("phone", __name__)


def _charge_nothing() -> None:
    g.is_free = True


@pages.route("/", methods=["GET", "POST"])
def home() -> Page:
    """Show the keypad and the directory, or go to the open call."""
    if open_call := calls.open_call(world()):
        return redirect(url_for(".call", id=open_call.id), 303)
    form = Form()
    if event := form.run(Dial):
        return redirect_with_notice(event, ".call", id=event.subject)
    return render_template("dial.html", form=form, entries=entries(world()))


@pages.route("/calls/<id>", methods=["GET", "POST"])
def call(id: str) -> Page:
    """Show the open call, with the form of what `?say=` names. A call that has ended has no page."""
    row = world().get(Call, id)
    if not row.open:
        return redirect(url_for(".home"), 303)
    offered = {verb: each for verb, each in SAYINGS.items() if each.is_offered(row)}
    form, chosen = Form(), offered.get(request.args.get("say", ""))
    if chosen and (event := form.run(chosen, call_id=id)):
        return redirect_with_notice(event, ".call", id=id)
    lines = calls.transcript(world())
    return render_template("call.html", call=row, lines=lines, offered=offered.values(), chosen=chosen, form=form)


@pages.post("/hang-up")
def hang_up() -> Page:
    return redirect_with_notice(run(HangUp()), ".home")


@pages.get("/calls")
def past() -> Page:
    """List the calls that have ended, newest first."""
    ended = world().find(Call, "id DESC", open=False)
    return render_template("past.html", rows=[(each, calls.references_of(world(), each)) for each in ended])


def create_app() -> Flask:
    app = make_app(__name__)
    app.before_request(_charge_nothing)
    app.register_blueprint(pages)
    return app
