"""Which suppliers can fill an equipment order, how soon, and which documents they need."""

from datetime import date, timedelta

from portalsim.world import policy as rules
from portalsim.world.schema import Coverage, Document, Policy, RequiredDocument
from portalsim.world.store import Store

from .rows import EquipmentOrder, Supplier

ASKS_FOR = "supplier_asks_for"
"""The key of a written order's fact that names a further kind of document its supplier will want. Never shown."""


def objection(store: Store, supplier: Supplier, order: EquipmentOrder) -> str:
    """Say why this supplier cannot take the order at all, or return ""."""
    if any(line.code not in supplier.items for line in order.lines):
        return "We do not carry this item."
    if store.get(Coverage, order.coverage_id).payer_id not in supplier.networks:
        return "We are not in this patient's network."
    return ""


def delivery_date(supplier: Supplier, today: date) -> date:
    return today + timedelta(supplier.lead_days)


def policy_of(store: Store, order: EquipmentOrder) -> Policy | None:
    """Return the payer's policy for the ordered item, if it has one, as it stands on the day needed."""
    return rules.policy_on(store, store.get(Coverage, order.coverage_id).payer_id, order.lines[0].code, order.date)


def required_documents(store: Store, supplier: Supplier, order: EquipmentOrder) -> list[RequiredDocument]:
    """List the documents that must come with an order: the supplier's own, then the policy's."""
    policy = policy_of(store, order)
    further = store.get(Document, order.order_id).facts.get(ASKS_FOR)
    kinds = [*supplier.documents, str(further)] if further else supplier.documents
    return [RequiredDocument(kind=kind) for kind in kinds] + (policy.listed if policy else [])


def lacking_a_further_item(store: Store, order: EquipmentOrder) -> list[str]:
    """List the ids of the suppliers that do not carry all of an order's lines after the first."""
    further = {line.code for line in order.lines[1:]}
    return [each.id for each in store.find(Supplier) if not further.issubset(each.items)] if further else []
