"""The EHR's payments queue, a batch's page, and the forms that post in a batch."""

from functools import partial
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for

from portalsim.portals.ehr import items
from portalsim.portals.kit.app import Page, redirect_with_notice, run, world
from portalsim.portals.kit.forms import Form
from portalsim.portals.kit.listing import Listing
from portalsim.portals.kit.viewer import Viewer
from portalsim.world.commands.base import Command
from portalsim.world.schema import Document
from portalsim.world.values import normalize_id, show_money
from portalsim.world.workflows.appeal.ledger import ledger_of
from portalsim.world.workflows.remittance.balance import balance_of
from portalsim.world.workflows.remittance.commands import batches
from portalsim.world.workflows.remittance.rows import ENTRY_KINDS, Batch

pages = Blueprint("payments", __name__, url_prefix="/payments")
_VIEWS: items.Views = {
    "new": ("New", ("new",)),
    "hold": ("On hold", ("on-hold",)),
    "closed": ("Closed", ("balanced",)),
    "all": ("All", ("new", "on-hold", "balanced")),
}
_QUEUE = """
    SELECT b.id, b.queue, b.status, b.date, b.deposit, b.payer_id, b.payment_id, b.scan_id, y.name AS payer
    FROM batches b JOIN payers y ON y.id = b.payer_id
"""
_SORTS = {"date": "date", "deposit": "deposit DESC"} | {name: name for name in ("id", "payer", "payment_id", "status")}
_ACTIONS: dict[str, type[Command]] = {
    "recoupment": batches.PostRecoupment,
    "interest": batches.PostInterest,
    "refund": batches.IssueRefund,
    "close": batches.CloseBatch,
    "note": batches.NoteOnBatch,
}


@pages.get("")
def queue() -> Page:
    listing = Listing(_QUEUE, _SORTS).search("id", "payer", "payment_id", dates=("date",))
    return items.render_queue("remittance/queue.html", Batch.table, listing, _VIEWS)


def _context(id: str) -> dict[str, Any]:
    """Return the template values of a batch's pages."""
    balance = balance_of(world(), id)
    return items.item_context(balance.batch) | {"balance": balance, "ledger_of": partial(ledger_of, world())}


@pages.get("/<id>")
def show(id: str) -> Page:
    entries = [each for kind in ENTRY_KINDS for each in world().find(kind, "rowid", batch_id=id, status="posted")]
    return render_template("remittance/show.html", entries=entries, **_context(id))


@pages.route("/<id>/remittance", methods=["GET", "POST"])
def scan(id: str) -> Page:
    """Show a remittance that came on paper."""
    document = world().get(Document, world().get(Batch, id).scan_id or abort(404))
    viewer = Viewer.of_document(document)
    return viewer.respond() or render_template(
        "document.html", view=viewer, document=document, close=url_for(".show", id=id)
    )


@pages.route("/<id>/claim", methods=["GET", "POST"])
def post_claim(id: str) -> Page:
    """Ask for a claim's number, and then show or run the form that posts its lines."""
    context, typed = _context(id), request.args.get("number", "")
    claim, form = batches.find_claim(world(), context["item"], normalize_id(typed[:60])), Form()
    if claim and (event := form.run(batches.PostClaim, item_id=id, number=claim.id)):
        return redirect_with_notice(event, ".show", id=id)
    return render_template("remittance/claim.html", form=form, typed=typed, claim=claim, **context)


@pages.route(f"/<id>/<any({', '.join(map(repr, _ACTIONS))}):action>", methods=["GET", "POST"])
def act(id: str, action: str) -> Page:
    """Show or run the form for one of `_ACTIONS`."""
    context = _context(id)
    form = Form({"interest": show_money(context["item"].interest)} if context["item"].interest else {})
    if event := form.run(_ACTIONS[action], item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    return render_template("remittance/act.html", form=form, action=action, **context)


@pages.post("/<id>/entries/<entry>/reverse")
def reverse(id: str, entry: str) -> Page:
    return redirect_with_notice(run(batches.ReverseEntry(item_id=id, entry_id=entry)), ".show", id=id)
