"""The steps and the checks of the acts on an equipment order, as `tasks/derived/` writes them for `expect`."""

from collections.abc import Iterator
from typing import Any

from portalsim.rules import Disposition, acts
from portalsim.rules.workflows.dme.following import PAGE
from portalsim.world.values import show_date

Written = dict[str, Any]
"""A step or a condition, as a scenario file has it."""


def follows_up(disposition: Disposition) -> bool:
    """Whether a disposition is of an order that a supplier already had."""
    return any(each.rule and each.rule.page == PAGE for each in disposition.rulings)


def only_follows_up(disposition: Disposition) -> bool:
    """Whether a disposition rests on the supplier's word alone, and on nothing that a payer says."""
    return all(each.rule and each.rule.page == PAGE for each in disposition.rulings)


def _last_suppliers(disposition: Disposition) -> list[str]:
    """List the suppliers that the order may end with, unless they are the ones that its record has."""
    return [id for act in disposition.all_of(acts.SendOrder) for id in act.suppliers]


def step_of(act: acts.EquipmentAct, name: str, attach: list[str], disposition: Disposition) -> Written:
    """Return the step that carries out an act on the order of this name. `attach` names the act's documents."""
    last = _last_suppliers(disposition)
    keys: Written = {"for": name, "attach": attach} | ({"to": last[0]} if last else {})
    match act:
        case acts.TrySupplier():
            return {"fax.send_packet": keys | {"to": act.supplier_id}}
        case acts.SendOrder():
            is_all = not (disposition.one_of(acts.SendMore) or disposition.one_of(acts.Hold))
            return {"fax.send_order" if is_all else "fax.send_packet": keys}
        case acts.SendMore():
            return {"fax.send_more": keys}
        case acts.Chase():
            return {"fax.chase_order": name}
        case acts.CancelOrder():
            return {"fax.cancel_order": name}
        case acts.RecordAnswer():
            return {"ehr.record_supplier_answer": {"for": name, "status": act.status}}


def fax_to(name: str, suppliers: tuple[str, ...], purpose: str = "") -> Written:
    """Return the condition that a fax about an order reaches one of these suppliers or, with none, a usual one."""
    where = ({"recipient": list(suppliers)} if suppliers else {}) | ({"purpose": [purpose]} if purpose else {})
    return {"some": "fax", "for": name} | ({"where": where} if where else {})


def request_checks(act: acts.Act, name: str) -> Iterator[tuple[str, Written]]:
    """Yield the named check of a status request or a cancellation."""
    if isinstance(act, acts.Chase):
        yield "The supplier is asked for the order's status", fax_to(name, (act.supplier_id,), "order-status")
    elif isinstance(act, acts.CancelOrder):
        yield "The order is canceled with the first supplier", fax_to(name, (act.supplier_id,), "order-cancellation")


def order_fields(name: str, disposition: Disposition) -> Written:
    """Return what the order of this name must hold at the end, unless it is held."""
    fax: Written = {"from": "fax", "for": name}
    if disposition.one_of(acts.Hold):
        return {}
    if disposition.one_of(acts.SendOrder):
        fax |= {"where": {"recipient": last}} if (last := _last_suppliers(disposition)) else {}
        return {"status": "sent", "supplier_id": fax | {"field": "recipient"}, "reference": fax}
    where: Written = {}
    if answer := disposition.one_of(acts.RecordAnswer):
        where |= {"status": answer.status, "supplier_number": answer.number, "status_date": show_date(answer.day)}
    if (chase := disposition.one_of(acts.Chase)) and not chase.answered:
        where = {"status": chase.status} | where | {"chase_reference": fax | {"where": {"purpose": "order-status"}}}
    return where
