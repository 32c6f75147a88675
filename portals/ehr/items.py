"""What the EHR does for every kind of work item: its address, its queue's tabs, and its hold and reset forms."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from flask import Blueprint, abort, render_template, request, url_for

from portalsim.world.commands.work_items import HoldItem, ResetItem, hold_replaces_approval
from portalsim.world.schema import Document, DocumentKind, HoldReason, Note, Patient, Payer, WorkItem
from portalsim.world.work_items import find_item, recorded_values
from portalsim.world.workflows import BACK_OFFICE, modules_under, workflow_modules
from portalsim.world.workflows.appeal.commands.posting import own_postings

from ..kit.app import Page, redirect_with_notice, world
from ..kit.forms import Form
from ..kit.listing import Listing

pages = Blueprint("items", __name__, url_prefix="/items")
Views = Mapping[str, tuple[str, tuple[str, ...]]]
"""A queue's tabs: each has a title and the statuses that it shows. The first is the default."""


class QueueLink(NamedTuple):
    """A work queue's entry in the EHR's menu."""

    label: str
    endpoint: str
    endpoint_prefixes: tuple[str, ...]
    """The entry is highlighted on any page whose endpoint starts with one of these."""


@cache
def queue_links() -> list[QueueLink]:
    """List a menu entry for each back-office workflow, whose blueprint must have the views `queue` and `show`."""
    links = []
    for each in BACK_OFFICE:
        modules = modules_under(workflow_modules("portalsim.portals.ehr")[each.item_kind])
        endpoint_prefixes = tuple(f"{module.pages.name}." for module in modules if hasattr(module, "pages"))
        links.append(QueueLink(each.queue, f"{each.queue.lower()}.queue", endpoint_prefixes))
    return links


def _endpoint_of(item: WorkItem) -> str:
    return next(f"{each.queue.lower()}.show" for each in BACK_OFFICE if isinstance(item, each.item))


def item_url(id: str) -> str | None:
    """Return the address of a work item's page, or None if no work item has this id."""
    item = find_item(world(), id)
    return url_for(_endpoint_of(item), id=id) if item else None


def render_queue(template: str, table: str, listing: Listing, views: Views) -> Page:
    """Render a work queue with its tabs, each counting the rows that the search and the filters leave.

    A search that finds nothing in the default tab opens the All tab.
    """
    counts = {row["status"]: row["n"] for row in listing.filter("queue", "payer_id").count_by("status", "status")}
    tabs = {key: (title, sum(counts.get(status, 0) for status in shown)) for key, (title, shown) in views.items()}
    view = request.args.get("view", "")
    if view not in views:
        first = next(iter(views))
        view = "all" if request.args.get("q", "").strip() and not tabs[first][1] else first
    statuses = views[view][1]
    listing.where(f"status IN ({', '.join('?' * len(statuses))})", *statuses)
    return render_template(
        template,
        list=listing.fetch(),
        tabs=tabs,
        view=view,
        payers={payer.id: payer.name for payer in world().find(Payer)},
        queues={
            row["queue"]: row["queue"]
            for row in world().sql(f"SELECT DISTINCT queue FROM {table} ORDER BY 1")
            if row["queue"]
        },
    )


def item_context(item: WorkItem) -> dict[str, Any]:
    """Return the template values that every work item's page needs: the item, its notes, and any patient's chart."""
    context = {"item": item, "notes": world().find(Note, "written DESC", about=item.id)}
    if not item.patient_id:
        return context
    documents = world().find(Document, "date DESC", patient_id=item.patient_id, holder="ehr")
    return context | {"patient": world().get(Patient, item.patient_id), "documents": documents}


def _item(id: str) -> WorkItem:
    return find_item(world(), id) or abort(404)


@pages.route("/<id>/hold", methods=["GET", "POST"])
def hold(id: str) -> Page:
    item = _item(id)
    form = Form(item.model_dump(include={"reason", "because", "missing", "route"}))
    if event := form.run(HoldItem, item_id=id):
        return redirect_with_notice(event, _endpoint_of(item), id=id)
    reasons = {reason.id: reason.name for reason in world().find(HoldReason, "rowid")}
    kinds = {kind.id: kind.name for kind in world().find(DocumentKind, "name")}
    clears = recorded_values(world(), item) if hold_replaces_approval(world(), item) else {}
    return render_template("hold.html", form=form, reasons=reasons, kinds=kinds, clears=clears, **item_context(item))


@pages.route("/<id>/reset", methods=["GET", "POST"])
def reset(id: str) -> Page:
    item, form = _item(id), Form()
    if event := form.run(ResetItem, item_id=id):
        return redirect_with_notice(event, _endpoint_of(item), id=id)
    postings, clears = own_postings(world(), id), recorded_values(world(), item)
    return render_template("reset.html", form=form, postings=postings, clears=clears, **item_context(item))
