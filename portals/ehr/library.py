"""The EHR's reference pages: the office handbook, and the directories of providers and facilities."""

from functools import partial
from itertools import pairwise

from flask import Blueprint, render_template, request

from portalsim.world.schema import Facility, HandbookPage, Provider

from ..kit.app import Page, world
from ..kit.looks import look

pages = Blueprint("library", __name__)


@pages.get("/handbook")
@pages.get("/handbook/<id>")
def handbook(id: str | None = None) -> Page:
    chapters = world().find(HandbookPage, "id != 'your-desk', rowid")
    page = _in_look(world().get(HandbookPage, id or chapters[0].id), {chapter.title for chapter in chapters})
    following = dict(pairwise(chapter.id for chapter in chapters)).get(page.id)
    return render_template("handbook.html", chapters=chapters, page=page, following=following)


def _in_look(page: HandbookPage, titles: set[str]) -> HandbookPage:
    """Return a page with each label that it quotes in the look's words. A quoted title of a page stays as it is."""
    if not look().rearranges:
        return page
    reword = partial(look().reword_quotes, names=titles)
    blocks = [
        block.model_copy(update={"text": reword(block.text), "rows": [list(map(reword, row)) for row in block.rows]})
        for block in page.blocks
    ]
    return page.model_copy(update={"blocks": blocks})


@pages.get("/directory")
def directory() -> Page:
    view = "facilities" if request.args.get("view") == "facilities" else "providers"
    rows = world().find(Facility, "name") if view == "facilities" else world().find(Provider, "last")
    return render_template("directory.html", view=view, rows=rows)
