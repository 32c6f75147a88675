"""What every kind of work item shares: its address, its queue's views, and its hold form."""

from collections.abc import Mapping
from typing import Any

from flask import render_template, request, url_for

from portalsim.world.commands import Command
from portalsim.world.schema import Document, DocumentKind, HoldReason, Note, Patient, Payer, Referral, Row

from ..kit.app import Page, done, world
from ..kit.forms import Form
from ..kit.listing import Listing

_SCREENS: dict[type[Row], str] = {Referral: "referrals.show"}
Views = Mapping[str, tuple[str, tuple[str, ...]]]
"""A queue's tabs: each has a title and the statuses that it shows. The first is the default."""


def item_url(id: str) -> str | None:
    return next((url_for(screen, id=id) for kind, screen in _SCREENS.items() if world().maybe(kind, id)), None)


def render_queue(template: str, table: str, listing: Listing, views: Views) -> Page:
    counts = {row["status"]: row["n"] for row in world().sql(f"SELECT status, count(*) AS n FROM {table} GROUP BY 1")}
    tabs = {key: (title, sum(counts.get(status, 0) for status in shown)) for key, (title, shown) in views.items()}
    view = request.args.get("view", "")
    view = view if view in views else next(iter(views))
    statuses = views[view][1]
    listing.where(f"status IN ({', '.join('?' * len(statuses))})", *statuses).filter("queue", "payer_id")
    return render_template(
        template,
        list=listing.fetch(),
        tabs=tabs,
        view=view,
        payers={payer.id: payer.name for payer in world().find(Payer)},
        queues={row["queue"]: row["queue"] for row in world().sql(f"SELECT DISTINCT queue FROM {table} ORDER BY 1")},
    )


def context(item: Any) -> dict[str, Any]:
    """What the page of any work item shows beside the item itself."""
    return {
        "item": item,
        "patient": world().get(Patient, item.patient_id),
        "documents": world().find(Document, "date DESC", patient_id=item.patient_id, holder="ehr"),
        "notes": world().find(Note, "written DESC", about=item.id),
    }


def hold(item: Any, command: type[Command], **fixed: str) -> Page:
    form = Form({name: getattr(item, name) for name in ("reason", "because", "missing", "route")})
    if event := form.run(command, **fixed):
        return done(event, _SCREENS[type(item)], id=item.id)
    reasons = {reason.id: reason.name for reason in world().find(HoldReason, "rowid")}
    kinds = {kind.id: kind.name for kind in world().find(DocumentKind, "name")}
    return render_template("hold.html", form=form, reasons=reasons, kinds=kinds, **context(item))
