"""Which supplier can fill an order, and what it needs."""

from . import policy as rules
from .schema import Coverage, EquipmentOrder, Need, Policy, Supplier
from .store import Store


def objection(store: Store, supplier: Supplier, order: EquipmentOrder) -> str:
    """Why this supplier cannot take the order at all, or ""."""
    if order.lines[0].code not in supplier.items:
        return "We do not carry this item."
    if store.get(Coverage, order.coverage_id).payer_id not in supplier.networks:
        return "We are not in this patient's network."
    return ""


def policy_of(store: Store, order: EquipmentOrder) -> Policy | None:
    return rules.policy_for(store, store.get(Coverage, order.coverage_id).payer_id, order.lines[0].code)


def needs(store: Store, supplier: Supplier, order: EquipmentOrder) -> list[Need]:
    policy = policy_of(store, order)
    return [Need(kind=kind) for kind in supplier.documents] + (policy.documents if policy else [])
