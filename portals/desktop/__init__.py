"""The desktop page, which holds the portals as tabs, and the Downloads folder."""

from io import BytesIO
from math import ceil
from typing import NamedTuple

from flask import Blueprint, Flask, abort, g, jsonify, render_template, request, send_file
from werkzeug.wrappers import Response

from portalsim.world.commands import registry
from portalsim.world.commands.downloads import DeleteFile, RenameFile
from portalsim.world.documents import files
from portalsim.world.documents.content import X12
from portalsim.world.schema import File, Payer
from portalsim.world.schema import Page as DocumentPage

from ..kit.app import Page, make_app, mount, redirect_with_notice, run, world
from ..kit.desk import charge_reading, clock_of
from ..kit.forms import Form
from ..kit.viewer import Viewer
from . import find_in_page

pages = Blueprint("desktop", __name__)
_ONE_ROW = 7
"""The most tabs that one row holds."""
_IN_A_ROW = 6
"""The most tabs in each of several rows, so that each can be read on the smallest screen."""


class Tab(NamedTuple):
    """One tab of the desktop, and the address that it starts at."""

    id: str
    title: str
    path: str
    icon: str
    """The class in `desktop.css` that draws its icon."""
    color: str = ""
    """The icon's colour, if it is not its class's."""


def tabs() -> list[Tab]:
    """List the desktop's tabs: the EHR, each payer, the fax service, a backlog's phone, and Downloads."""
    root = f"/w/{mount().token}"
    payers = [
        Tab(f"payer-{payer.id}", payer.name, f"{root}/payer-{payer.id}/", payer.style, *payer.colors[1:2])
        for payer in world().find(Payer)
        if payer.has_portal
    ]
    return [
        Tab("ehr", "Lanternway EHR", f"{root}/ehr/", "ehr"),
        *payers,
        Tab("fax", "Ferrywire Fax", f"{root}/fax/", "fax"),
        *[Tab("phone", "Phone", f"{root}/phone/", "phone")] * bool(g.desk),
        Tab("downloads", "Downloads", f"{root}/desktop/downloads", "downloads"),
    ]


@pages.get("/")
def home() -> Page:
    shown = tabs()
    rows = 1 if len(shown) <= _ONE_ROW else ceil(len(shown) / _IN_A_ROW)
    return render_template("desktop.html", tabs=shown, rows=rows, in_a_row=ceil(len(shown) / rows))


@pages.post("/end-day")
def end_day() -> tuple[str, int]:
    """End a backlog's working day."""
    if g.desk is None:
        abort(404)
    if not g.desk.closed and request.form.get("day", type=int) == g.desk.day:  # A second window may have ended it.
        registry.end_day(world())
    return "", 204


@pages.get("/clock")
def clock() -> Response:
    """Tell a window where a backlog stands, since another may have spent time."""
    return jsonify(clock_of(world(), g.desk or abort(404)))


@pages.get("/find")
def find() -> Response:
    """Tell the find bar where some text is on a document's page. It gives positions, never the document's words."""
    recipe = world().get(DocumentPage, request.args["page"]).recipe
    charge_reading(world(), request.args["page"])
    note = "more" if find_in_page.has_text(recipe) else "scan"
    return jsonify(matches=find_in_page.match_boxes(recipe, request.args["text"]), note=note)


@pages.get("/downloads")
def downloads() -> Page:
    return render_template("downloads.html", files=world().find(File, "rowid DESC", deleted=False))


@pages.get("/downloads/<id>")
def view(id: str) -> Page:
    """Show a downloaded file in the viewer or, if it is an electronic remittance, as text."""
    file = world().get(File, id)
    if file.media_type == X12:
        return render_template("text_file.html", file=file, text=files.bytes_of(world(), file).decode())
    viewer = Viewer.of_file(file)
    return viewer.respond() or render_template("file.html", view=viewer)


@pages.get("/downloads/<id>/content")
def content(id: str) -> Response:
    """Send a downloaded file's bytes, for the browser to save."""
    if g.desk:  # It could then be read with no time passing.
        abort(403, "In a backlog, a file stays in Downloads. Open it there to read it.")
    file = world().get(File, id)
    return send_file(BytesIO(files.bytes_of(world(), file)), file.media_type, True, file.name)


@pages.route("/downloads/<id>/rename", methods=["GET", "POST"])
def rename(id: str) -> Page:
    form = Form({"name": world().get(File, id).name})
    if event := form.run(RenameFile, file_id=id):
        return redirect_with_notice(event, ".downloads")
    return render_template("rename.html", form=form)


@pages.post("/downloads/<id>/delete")
def delete(id: str) -> Page:
    return redirect_with_notice(run(DeleteFile(file_id=id)), ".downloads")


def create_app() -> Flask:
    app = make_app(__name__)
    app.register_blueprint(pages)
    return app
