"""The fax service's inbox: reading received faxes, and filing their pages to charts."""

from flask import Blueprint, redirect, render_template, request

from portalsim.world.commands.fax_inbox import FilePages, MarkFax, Unfile
from portalsim.world.schema import Document, DocumentKind, Filing, ReceivedFax

from ..kit.app import Page, current_url, redirect_with_notice, run, world
from ..kit.forms import Form
from ..kit.listing import Listing
from ..kit.viewer import Viewer

pages = Blueprint("inbox", __name__)
_FAXES = """
    SELECT f.*, json_array_length(d.pages) AS pages,
           (SELECT count(DISTINCT value) FROM filings, json_each(numbers) WHERE fax_id = f.id AND NOT removed) AS filed
    FROM received_faxes f JOIN documents d ON d.id = f.document_id WHERE f.done = ?
"""


@pages.get("/done", defaults={"box": "done"})
@pages.get("/inbox", defaults={"box": "inbox"})
def faxes(box: str) -> Page:
    listing = Listing(
        _FAXES, {"received": "received DESC", "sender": "sender", "pages": "pages"}, box == "done", size=14
    )
    return render_template(
        "inbox.html", list=listing.search("id", "sender", "number", dates=("received",)).fetch(), box=box
    )


@pages.route("/received/<id>", methods=["GET", "POST"])
def show(id: str) -> Page:
    fax = world().get(ReceivedFax, id)
    viewer = Viewer.of_document(world().get(Document, fax.document_id))
    if response := viewer.respond():
        return response
    form = Form()
    if event := form.run(FilePages, fax_id=id, turn=viewer.turn):
        return redirect(current_url(done=event.id), 303)
    kinds = {kind.id: kind.name for kind in world().find(DocumentKind, "name")}
    filings = world().find(Filing, "rowid", fax_id=id, removed=False)
    filed = {number for filing in filings for number in filing.numbers}
    unfiled = [number for number in range(1, viewer.count + 1) if number not in filed]
    return render_template(
        "received.html", fax=fax, view=viewer, form=form, kinds=kinds, filings=filings, unfiled=unfiled
    )


@pages.post("/received/<id>/mark")
def mark(id: str) -> Page:
    """Mark a fax as done, or put it back in the inbox."""
    return redirect_with_notice(run(MarkFax(fax_id=id, done=request.form.get("_do") == "done")), ".faxes", box="inbox")


@pages.post("/filings/<id>/remove")
def unfile(id: str) -> Page:
    event = run(Unfile(filing_id=id))
    return redirect_with_notice(event, ".show", id=event.subject)
