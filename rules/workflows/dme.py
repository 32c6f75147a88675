"""The rules for an equipment order, which the page "Equipment orders" prints."""

from datetime import date

from portalsim.world.schema import Document, RequiredDocument
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import suppliers
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier

from .. import holds
from ..acts import Hold, SendMore, SendOrder
from ..base import Disposition, Ruling, rule, ruling, rulings, settled_by
from ..office import office_ruling
from ..situation import Situation, cite

OrderSituation = Situation[EquipmentOrder]


def able_suppliers(store: Store, code: str, payer_id: str, today: date, needed: date) -> list[Supplier]:
    """List the network's suppliers of an item that deliver by the day needed, or the quickest if none does."""
    able = [each for each in store.find(Supplier) if code in each.items and payer_id in each.networks]
    last = max([needed, min((suppliers.delivery_date(each, today) for each in able), default=needed)])
    return [each for each in able if suppliers.delivery_date(each, today) <= last]


def acceptable_suppliers(able: list[Supplier], preferred_id: str | None) -> list[Supplier]:
    """List the suppliers that an order may go to: the patient's choice if it is able, or else any that is."""
    return [each for each in able if each.id == preferred_id] or able


def _required(situation: OrderSituation) -> list[RequiredDocument]:
    return situation.policy.documents if situation.policy else []


@holds.hold_rule
def never_written(situation: OrderSituation) -> Ruling | None:
    if situation.store.get(Document, situation.item.order_id).kind == "order":
        return None
    return ruling("The chart has no written order.", Hold("missing-document", missing=("order",)))


@holds.hold_rule
def in_a_facility(situation: OrderSituation) -> Ruling | None:
    summary = situation.newest(stating="home")
    if summary is None or summary.facts["home"]:
        return None
    finding, hold = f"{cite(summary)} shows a move to a nursing facility.", Hold("patient-in-facility", (summary.id,))
    return ruling(finding, *situation.filing_of(summary), hold, evidence=[summary.id])


@holds.hold_rule
def order_short_of_policy(situation: OrderSituation) -> Ruling | None:
    written = not never_written(situation)
    return holds.shortfall(
        situation, _required(situation) if written else [RequiredDocument(kind="order"), *_required(situation)]
    )


@rule(
    "equipment-orders/steps",
    "4. Choose the supplier. It must carry the item and be in the payer's network, as our supplier directory shows. "
    "Counting calendar days from today, it must deliver by the day needed, or be the quickest if none can. Use the "
    "patient's choice if it passes; otherwise any that does.",
)
def choose_supplier(situation: OrderSituation) -> Ruling | None:
    order = situation.item
    able = able_suppliers(situation.store, situation.code, situation.payer.id, situation.today, order.date)
    names = " or ".join(each.name for each in acceptable_suppliers(able, order.preferred_id))
    if not able:
        return None
    if order.preferred_id in [each.id for each in able]:
        return ruling(f"The patient's choice, {names}, passes.")
    chosen = situation.store.get_or_none(Supplier, order.preferred_id)
    why = (
        f"The patient's choice, {chosen.name}, cannot fill it by {show_date(order.date)} in network. " if chosen else ""
    )
    return ruling(f"{why}It goes to {names}.")


@rule(
    "equipment-orders/steps",
    "5. Fax the packet to the supplier's number in the directory: the written order, the insurance card, and each "
    "document that the policy requires.",
)
def send_packet(situation: OrderSituation) -> Ruling | None:
    gathered = situation.gather(_required(situation))
    whereabouts = [each.id for each in situation.related if each.facts.keys() & {"home", "discharge"}]
    evidence = [*gathered.seen, *whereabouts]
    return ruling(holds.policy_met(situation), *gathered.to_file, SendOrder(gathered.found), evidence=evidence)


@rule(
    "equipment-orders/steps",
    "6. Once the fax shows Sent, read the supplier's reply in the fax inbox. If it asks for more, send that too. If "
    "neither the chart nor the inbox has it, hold the order for that missing document.",
)
def supplier_asks(situation: OrderSituation) -> Ruling | None:
    kind = situation.store.get(Document, situation.item.order_id).facts.get(suppliers.ASKS_FOR)
    if kind is None or kind in [each.kind for each in _required(situation)]:
        return None
    gathered = situation.gather([RequiredDocument(kind=str(kind))])
    finding = f"The supplier asks for: {situation.kind_name(str(kind))}."
    more = ruling(finding, *gathered.to_file, SendMore(gathered.found), evidence=gathered.seen)
    return holds.lacking(situation, gathered, "The supplier") or more


def decide(store: Store, item: EquipmentOrder, today: date) -> list[Disposition]:
    """List the acceptable dispositions of an equipment order."""
    situation = Situation(store, item, today)
    if item.status != "new" or (situation.active and situation.active[0][0] != situation.coverages[0]):
        return []
    if own := office_ruling(situation):
        return settled_by(own)
    moved, short = in_a_facility(situation), order_short_of_policy(situation)
    unwritten = short if never_written(situation) else None
    if hold := holds.first_by_reason(situation, filter(None, (short, *holds.at_once(situation)))):
        # Step 1 holds for these at once, before the reasons that come earlier in the table could be found.
        step_1 = [each for each in (unwritten, moved) if each and holds.reason_of(each) != holds.reason_of(hold)]
        return [Disposition((each,)) for each in (hold, *step_1)]
    if moved:
        return settled_by(moved)
    found = rulings(situation, choose_supplier, send_packet, supplier_asks)
    return settled_by(*found) if found[0].rule is choose_supplier else []
