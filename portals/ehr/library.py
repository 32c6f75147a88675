"""The EHR's reference pages: the office handbook, and the directories of providers and facilities."""

from flask import Blueprint, render_template, request

from portalsim.world.schema import Facility, HandbookPage, Provider

from ..kit.app import Page, world

pages = Blueprint("library", __name__)


@pages.get("/handbook")
@pages.get("/handbook/<id>")
def handbook(id: str | None = None) -> Page:
    chapters = world().find(HandbookPage, "rowid")
    return render_template("handbook.html", chapters=chapters, page=world().get(HandbookPage, id or chapters[0].id))


@pages.get("/directory")
def directory() -> Page:
    view = "facilities" if request.args.get("view") == "facilities" else "providers"
    rows = world().find(Facility, "name") if view == "facilities" else world().find(Provider, "last")
    return render_template("directory.html", view=view, rows=rows)
