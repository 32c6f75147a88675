"""The EHR's reference pages: the office handbook, the directories, and the policies of payers with no portal."""

from functools import partial
from itertools import pairwise

from flask import Blueprint, abort, render_template, request

from portalsim.world import policy as policies
from portalsim.world.coordination import plans_without_portal
from portalsim.world.schema import Facility, HandbookPage, Payer, Policy, Provider

from ..kit.app import Page, world
from ..kit.looks import look
from ..kit.lookups import matches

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
    return render_template("directory.html", view=view, rows=rows, has_policies=bool(plans_without_portal(world())))


@pages.get("/directory/policies")
def directory_policies() -> Page:
    query, payers = request.args.get("q", ""), plans_without_portal(world())
    every = ((payer, each) for payer in payers for each in world().find(Policy, "title", payer_id=payer.id))
    rows = [p for payer, p in every if p.services and matches(query, payer.name, p.id, p.title, *p.services)]
    return render_template("policies.html", rows=rows)


@pages.get("/directory/policies/<id>")
def directory_policy(id: str) -> Page:
    """Show the office's copy of a policy. A payer that has a portal publishes its policies only there."""
    shown = world().get(Policy, id)
    if world().get(Payer, shown.payer_id).has_portal:
        abort(404)
    return render_template(
        "policy.html",
        policy=shown,
        criteria=[policies.describe_criterion(shown, each) for each in shown.criteria],
        documents=[policies.describe_required_document(world(), shown, each) for each in shown.listed],
        changes=[(each, policies.describe_amendment(world(), shown, each)) for each in shown.amendments],
    )
