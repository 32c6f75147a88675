"""The EHR's equipment queue, an order's pages, and the supplier directory."""

from flask import Blueprint, render_template

from portalsim.portals.kit.app import Page, redirect_with_notice, world
from portalsim.portals.kit.forms import Form
from portalsim.portals.kit.listing import Listing
from portalsim.world.phone.facts import phone_fact
from portalsim.world.schema import FaxNumber
from portalsim.world.workflows.dme.commands.orders import RecordChase, RecordSent, RecordSupplierAnswer
from portalsim.world.workflows.dme.rows import STATUS_DATES, EquipmentOrder, Supplier

from .. import items

pages = Blueprint("equipment", __name__, url_prefix="/equipment")
_VIEWS: items.Views = {
    "new": ("New", ("new",)),
    "sent": ("Sent to supplier", ("sent",)),
    "accepted": ("Accepted", ("accepted",)),
    "declined": ("Declined", ("declined",)),
    "delivered": ("Delivered", ("delivered",)),
    "hold": ("On hold", ("on-hold",)),
    "all": ("All", ("new", "sent", *STATUS_DATES, "on-hold")),
}
_QUEUE = """
    SELECT e.id, e.queue, e.status, e.date, e.ordered, e.patient_id, p.born, c.payer_id, y.name AS payer,
           p.last || ', ' || p.first AS patient, s.id AS code, s.name AS service, d.last AS provider, e.reference,
           e.supplier_number, (SELECT name FROM suppliers WHERE id = e.supplier_id) AS supplier
    FROM equipment_orders e JOIN patients p ON p.id = e.patient_id JOIN coverages c ON c.id = e.coverage_id
    JOIN payers y ON y.id = c.payer_id JOIN providers d ON d.id = e.provider_id
    JOIN services s ON s.id = json_extract(e.lines, '$[0].code')
"""
_SORTS = {
    name: name for name in ("date", "id", "patient", "patient_id", "code", "ordered", "payer", "provider", "status")
}


@pages.get("")
def queue() -> Page:
    columns = ("id", "patient", "patient_id", "code", "service", "provider", "supplier", "reference", "supplier_number")
    listing = Listing(_QUEUE, _SORTS).search(*columns, dates=("date", "born"))
    return items.render_queue("dme/queue.html", "equipment_orders", listing, _VIEWS)


@pages.get("/suppliers")
def suppliers() -> Page:
    rows = [(each, world().find(FaxNumber, "alternate", owner=each.id)) for each in world().find(Supplier, "name")]
    return render_template("dme/suppliers.html", rows=rows)


@pages.get("/<id>")
def show(id: str) -> Page:
    order = world().get(EquipmentOrder, id)
    asks_patient = phone_fact(world(), "supplier", id) is not None
    return render_template(
        "dme/show.html", asks_patient=asks_patient, status_dates=STATUS_DATES, **items.item_context(order)
    )


@pages.route("/<id>/sent", methods=["GET", "POST"])
def sent(id: str) -> Page:
    """Show or run the form that records an order as sent to a supplier."""
    order = world().get(EquipmentOrder, id)
    form = Form(order.model_dump(include={"supplier_id", "reference"}))
    if event := form.run(RecordSent, item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    names = {supplier.id: supplier.name for supplier in world().find(Supplier, "name")}
    return render_template("dme/sent.html", form=form, suppliers=names, **items.item_context(order))


@pages.route("/<id>/answer", methods=["GET", "POST"])
def answer(id: str) -> Page:
    """Show or run the form that records a supplier's acceptance, decline or delivery."""
    order = world().get(EquipmentOrder, id)
    form = Form(order.model_dump(include={"supplier_number"}))
    if event := form.run(RecordSupplierAnswer, item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    statuses = {status: status.capitalize() for status in STATUS_DATES}
    return render_template("dme/answer.html", form=form, statuses=statuses, **items.item_context(order))


@pages.route("/<id>/chase", methods=["GET", "POST"])
def chase(id: str) -> Page:
    """Show or run the form that records a status request which got no reply."""
    order, form = world().get(EquipmentOrder, id), Form()
    if event := form.run(RecordChase, item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    return render_template("dme/chase.html", form=form, **items.item_context(order))
