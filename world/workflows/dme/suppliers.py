"""Which supplier can fill an order, and what it needs."""

from datetime import date, timedelta

from portalsim.world import policy as rules
from portalsim.world.schema import Coverage, Document, Policy, RequiredDocument
from portalsim.world.store import Store

from .rows import EquipmentOrder, Supplier

ASKS_FOR = "supplier_asks_for"
"""A fact kept with a written order: a further kind of document that its supplier will want. Never shown."""


def objection(store: Store, supplier: Supplier, order: EquipmentOrder) -> str:
    """Why this supplier cannot take the order at all, or ""."""
    if order.lines[0].code not in supplier.items:
        return "We do not carry this item."
    if store.get(Coverage, order.coverage_id).payer_id not in supplier.networks:
        return "We are not in this patient's network."
    return ""


def delivery(supplier: Supplier, today: date) -> date:
    return today + timedelta(supplier.lead_days)


def in_time(able: list[Supplier], today: date, needed: date) -> list[Supplier]:
    """Those that deliver by the day needed, or the quickest if none does."""
    last = max(needed, min(delivery(each, today) for each in able))
    return [each for each in able if delivery(each, today) <= last]


def policy_of(store: Store, order: EquipmentOrder) -> Policy | None:
    return rules.policy_for(store, store.get(Coverage, order.coverage_id).payer_id, order.lines[0].code)


def needs(store: Store, supplier: Supplier, order: EquipmentOrder) -> list[RequiredDocument]:
    policy = policy_of(store, order)
    further = store.get(Document, order.order_id).facts.get(ASKS_FOR)
    kinds = [*supplier.documents, str(further)] if further else supplier.documents
    return [RequiredDocument(kind=kind) for kind in kinds] + (policy.documents if policy else [])
