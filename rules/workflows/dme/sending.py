"""The rules for sending an equipment order, which the page "Equipment orders" prints."""

from collections.abc import Collection
from datetime import date

from portalsim.world.schema import Document, RequiredDocument
from portalsim.world.store import Store
from portalsim.world.values import show_date
from portalsim.world.workflows.dme import answers, suppliers
from portalsim.world.workflows.dme.rows import EquipmentOrder, Supplier, SupplierOrder

from ... import holds
from ...acts import Act, Hold, SendMore, SendOrder, TrySupplier
from ...base import Disposition, Ruling, rule, ruling, rulings, settled_by
from ...situation import Situation, cite

OrderSituation = Situation[EquipmentOrder]


def able_suppliers(
    store: Store, code: str, payer_id: str, today: date, needed: date, without: Collection[str] = ()
) -> list[Supplier]:
    """List the network's suppliers of an item that deliver by the day needed, or the quickest if none does."""
    able = [each for each in store.find(Supplier) if code in each.items and payer_id in each.networks]
    able = [each for each in able if each.id not in without] if without else able
    last = max([needed, min((suppliers.delivery_date(each, today) for each in able), default=needed)])
    return [each for each in able if suppliers.delivery_date(each, today) <= last]


def acceptable_suppliers(able: list[Supplier], preferred_id: str | None) -> list[Supplier]:
    """List the suppliers that an order may go to: the patient's choice if it is able, or else any that is."""
    return [each for each in able if each.id == preferred_id] or able


def _ruled_out(situation: OrderSituation) -> list[str]:
    """List the suppliers that the order has been with: the one recorded on it, and any that let it go."""
    store, order = situation.store, situation.item
    let_go = [
        each.supplier_id
        for each in store.find(SupplierOrder, order_id=order.id)
        if each.canceled or any(answer.reason for answer in answers.answers_on(store, each))
    ]
    return [*let_go, order.supplier_id] if order.supplier_id and order.status != "new" else let_go


def candidates(situation: OrderSituation, without: Collection[str] = ()) -> list[Supplier]:
    """List the suppliers that the order may go to next, leaving out those that it has been with, and `without`."""
    order = situation.item
    left_out = [*_ruled_out(situation), *without, *suppliers.lacking_a_further_item(situation.store, order)]
    able = able_suppliers(situation.store, situation.code, situation.payer.id, situation.today, order.date, left_out)
    return acceptable_suppliers(able, order.preferred_id)


def _route(situation: OrderSituation) -> tuple[list[Supplier], list[Supplier]]:
    """Return the suppliers that must be tried and will decline, and those of which any may then get the order."""
    declining: list[Supplier] = []
    while (found := candidates(situation, [each.id for each in declining])) and all(each.declines for each in found):
        declining += found
    return declining, [each for each in found if not each.declines]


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
def no_supplier_left(situation: OrderSituation) -> Ruling | None:
    if _route(situation)[1]:
        return None
    return ruling(f"No other supplier in {situation.payer.name}'s network carries the item.", Hold("no-supplier"))


@rule(
    "equipment-orders/other-coverage",
    "The supplier bills the coverage that is on the order. If that is not active on the day needed, hold for Coverage "
    "not active even if the chart has another that is, so that the order can be moved to it.",
)
def only_other_coverage(situation: OrderSituation) -> Ruling | None:
    own = situation.coverages[0]
    if not situation.active or situation.active[0][0] == own:
        return None
    hold = Hold("coverage-inactive", tuple(holds.coverage_records(situation.store, own.patient_id)))
    finding = f"{situation.payer.name}, which is on the order, shows no coverage on {show_date(situation.item.date)}."
    return ruling(finding, hold, evidence=[each.id for each in situation.coverages])


@holds.hold_rule
def order_short_of_policy(situation: OrderSituation) -> Ruling | None:
    written = not never_written(situation)
    return holds.shortfall(
        situation, _required(situation) if written else [RequiredDocument(kind="order"), *_required(situation)]
    )


@rule(
    "equipment-orders/steps",
    "4. Choose the supplier. It must carry each item on the order and be in the payer's network, as our supplier "
    "directory shows. Counting calendar days from today, it must deliver by the day needed, or be the quickest if none "
    "can. Use the patient's choice if it passes; otherwise any that does.",
)
def choose_supplier(situation: OrderSituation) -> Ruling | None:
    order, found = situation.item, candidates(situation)
    names = " or ".join(each.name for each in found)
    if not found:
        return None
    if found[0].id == order.preferred_id:
        return ruling(f"The patient's choice, {names}, passes.")
    chosen = situation.store.get_or_none(Supplier, order.preferred_id)
    if chosen is None or chosen.id in _ruled_out(situation):
        return ruling(f"It goes to {names}.")
    why = f"The patient's choice, {chosen.name}, cannot fill it by {show_date(order.date)} in network."
    return ruling(f"{why} It goes to {names}.")


@rule(
    "equipment-orders/steps",
    "5. Fax the packet to the supplier's number in the directory: the written order, the insurance card, and each "
    "document that the policy requires.",
)
def send_packet(situation: OrderSituation) -> Ruling | None:
    gathered = situation.gather(_required(situation))
    whereabouts = [each.id for each in situation.related if each.facts.keys() & {"home", "discharge"}]
    evidence = [*gathered.seen, *whereabouts]
    declining, willing = _route(situation)
    sends: list[Act] = [TrySupplier(each.id, gathered.found) for each in declining]
    if willing:
        is_usual = not (declining or _ruled_out(situation)) and willing == candidates(situation)
        sends.append(SendOrder(gathered.found, () if is_usual else tuple(each.id for each in willing)))
    return ruling(holds.policy_met(situation), *gathered.to_file, *sends, evidence=evidence)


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


@rule(
    "equipment-orders/steps",
    "7. If the reply declines the order, because the item is out of stock or the patient is outside its area, go back "
    "to step 4 and leave that supplier out. If none is left, hold: No supplier can fill it.",
)
def supplier_declines(situation: OrderSituation) -> Ruling | None:
    declining, willing = _route(situation)
    said = [f"{each.name} declines: {answers.DECLINES[each.declines]}" for each in declining if each.declines]
    said += [f"It then goes to {' or '.join(each.name for each in willing)}."] * bool(willing)
    return ruling(" ".join(said)) if declining else None


def sending(situation: OrderSituation) -> list[Disposition]:
    """List the acceptable dispositions of an order that is to go to a supplier."""
    moved, short = in_a_facility(situation), order_short_of_policy(situation)
    unwritten = short if never_written(situation) else None
    reasons = (short, only_other_coverage(situation), *holds.at_once(situation))
    if hold := holds.first_by_reason(situation, filter(None, reasons)):
        # Step 1 holds for these at once, before the reasons that come earlier in the table could be found.
        step_1 = [each for each in (unwritten, moved) if each and holds.reason_of(each) != holds.reason_of(hold)]
        return [Disposition((each,)) for each in (hold, *step_1)]
    if moved:
        return settled_by(moved)
    none_left = no_supplier_left(situation)
    if not candidates(situation):
        return settled_by(none_left) if _ruled_out(situation) else []
    found = rulings(situation, choose_supplier, send_packet, supplier_declines)
    return settled_by(*found, none_left or supplier_asks(situation))
