"""The rows of equipment orders: a supplier, the order that it fills, and its own record of that order."""

import datetime as dt
from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import WorkItem
from portalsim.world.schema.base import Ref, Row
from portalsim.world.schema.chart import PatientId

DeclineReason = Literal["out-of-stock", "outside-area"]
"""Why a supplier declines an order that the directory says it can fill."""


class Supplier(Row):
    """A company that delivers durable medical equipment, such as oxygen or a hospital bed, to patients' homes."""

    table = "suppliers"
    name: str
    address: str
    phone: str
    items: list[str]
    """The service codes of the equipment that it carries."""
    networks: list[str]
    """The payers that it has a contract with."""
    lead_days: int
    """How many days it takes to deliver."""
    documents: list[str]
    """The kinds of document that it needs with every order, beside those that the payer's policy requires."""
    declines: DeclineReason | None = None
    """Why it declines every order at present, if it does. Never shown."""


EquipmentStatus = Literal["new", "sent", "accepted", "declined", "delivered", "on-hold"]
AnswerKind = Literal["accepted", "declined", "delivered"]
STATUS_DATES: dict[AnswerKind, str] = {
    "accepted": "Delivery promised",
    "declined": "Declined on",
    "delivered": "Delivered on",
}
"""What an order's `status_date` is, for each status that has one."""


class EquipmentOrder(WorkItem):
    """A clinician's order for home equipment, which a clerk sends to a supplier (FHIR DeviceRequest)."""

    table = "equipment_orders"
    indexes = ("queue status", "date id")
    identifiers = ("id",)
    date_order = ("born ordered today", "ordered date")
    recorded = WorkItem.recorded | {
        "supplier_id": "supplier",
        "supplier_number": "supplier's order number",
        "status_date": "date",
        "chase_reference": "status request",
        "chased": "chased on",
    }
    preferred_id: Annotated[str | None, Ref("suppliers")] = None
    """The supplier that the patient asked for."""
    status: Annotated[
        EquipmentStatus,
        Decision("option", options={"sent": "Sent to supplier"}, wrong=wrong.values("accepted", "delivered")),
    ] = "new"
    supplier_id: Annotated[
        str | None, Ref("suppliers"), Copy("row", table="suppliers", wrong=wrong.another("suppliers"))
    ] = None
    supplier_number: Annotated[str, Copy("code", "supplier's order number", wrong=wrong.mistyped)] = ""
    status_date: Annotated[dt.date | None, Copy("date", "date", wrong=wrong.days_off(-1))] = None
    """The day that was promised, or the day of the decline or of the delivery."""
    chase_reference: Annotated[str, Copy("code", "status request's confirmation", wrong=wrong.mistyped)] = ""
    """The confirmation number of the last status request that got no reply."""
    chased: Annotated[dt.date | None, Copy("date", "chased on")] = None


class SupplierOrder(Row):
    """A supplier's own record of an equipment order. The id is its order number. No screen shows this row."""

    table = "supplier_orders"
    identifiers = ("id",)
    patient_id: PatientId
    order_id: Annotated[str, Ref("equipment_orders")]
    supplier_id: Annotated[str, Ref("suppliers")]
    received: dt.date
    canceled: bool = False
    silent: bool = False
    """Whether the supplier leaves a status request unanswered."""


class SupplierAnswer(Row):
    """What one of a supplier's letters says of an order: an acceptance, a decline, or a proof of delivery."""

    table = "supplier_answers"
    number: Annotated[str, Ref("supplier_orders")]
    patient_id: PatientId
    """The patient whom the letter names, who may not be the order's."""
    says: AnswerKind
    written: dt.date
    date: dt.date
    """The day that it promises, or the day of the decline or of the delivery."""
    reason: DeclineReason | None = None
    """Why it declines, unless that is for a fault of the order's."""
    code: str = ""
    """The item that was delivered."""
    units: int = 0
    signed: bool = False
    """Whether the patient, or someone for the patient, signed for the delivery."""
    document_id: Annotated[str | None, Ref("documents")] = None
    """The letter, unless it is the reply that a fax got at once."""
