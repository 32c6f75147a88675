"""The EHR's equipment queue, an order's pages, and the supplier directory."""

from flask import Blueprint, render_template

from portalsim.portals.kit.app import Page, redirect_with_notice, world
from portalsim.portals.kit.forms import Form
from portalsim.portals.kit.listing import Listing
from portalsim.world.phone.facts import phone_fact
from portalsim.world.schema import FaxNumber
from portalsim.world.workflows.dme.commands.orders import RecordSent
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier

from .. import items

pages = Blueprint("equipment", __name__, url_prefix="/equipment")
_VIEWS: items.Views = {
    "new": ("New", ("new",)),
    "sent": ("Sent to supplier", ("sent",)),
    "hold": ("On hold", ("on-hold",)),
    "all": ("All", ("new", "sent", "on-hold")),
}
_QUEUE = """
    SELECT e.id, e.queue, e.status, e.date, e.ordered, e.patient_id, p.born, c.payer_id, y.name AS payer,
           p.last || ', ' || p.first AS patient, s.id AS code, s.name AS service, d.last AS provider, e.reference,
           (SELECT name FROM suppliers WHERE id = e.supplier_id) AS supplier
    FROM equipment_orders e JOIN patients p ON p.id = e.patient_id JOIN coverages c ON c.id = e.coverage_id
    JOIN payers y ON y.id = c.payer_id JOIN providers d ON d.id = e.provider_id
    JOIN services s ON s.id = json_extract(e.lines, '$[0].code')
"""
_SORTS = {
    name: name for name in ("date", "id", "patient", "patient_id", "code", "ordered", "payer", "provider", "status")
}


@pages.get("")
def queue() -> Page:
    listing = Listing(_QUEUE, _SORTS).search(
        "id", "patient", "patient_id", "code", "service", "provider", "supplier", "reference", dates=("date", "born")
    )
    return items.render_queue("dme/queue.html", "equipment_orders", listing, _VIEWS)


@pages.get("/suppliers")
def suppliers() -> Page:
    rows = [(each, world().find(FaxNumber, "alternate", owner=each.id)) for each in world().find(Supplier, "name")]
    return render_template("dme/suppliers.html", rows=rows)


@pages.get("/<id>")
def show(id: str) -> Page:
    order = world().get(EquipmentOrder, id)
    asks_patient = phone_fact(world(), "supplier", id) is not None
    return render_template("dme/show.html", asks_patient=asks_patient, **items.item_context(order))


@pages.route("/<id>/sent", methods=["GET", "POST"])
def sent(id: str) -> Page:
    """Show or run the form that records an order as sent to a supplier."""
    order = world().get(EquipmentOrder, id)
    form = Form(order.model_dump(include={"supplier_id", "reference"}))
    if event := form.run(RecordSent, item_id=id):
        return redirect_with_notice(event, ".show", id=id)
    names = {supplier.id: supplier.name for supplier in world().find(Supplier, "name")}
    return render_template("dme/sent.html", form=form, suppliers=names, **items.item_context(order))
