"""Writing what a seed drew into an instance's case, so that every other seed gives the same case."""

import re
from collections.abc import Callable, Mapping
from datetime import date, datetime
from operator import attrgetter
from typing import Any

from portalsim.fixtures.records.base import record_kinds
from portalsim.fixtures.records.record import AnyRecord
from portalsim.world.draws import Draws
from portalsim.world.schema import Document
from portalsim.world.sides import SIDE_FACT

from ..instance import BuiltInstance

Keys = dict[str, Any]
_ORDER = {
    "side": "order.side",
    "ordered": "order.ordered",
    "date": "row.date",
    "provider": "provider.id",
    "comment": "order.comment",
}
_ATTRIBUTES = {
    "patient": {"plan": "plan.id", **{key: f"row.{key}" for key in ("first", "last", "sex", "born", "allergies")}},
    "coverage": {"plan": "row.plan_id", "verified": "row.verified"},
    "referral": _ORDER | {"priority": "row.priority", "facility": "facility.id"},
    "denial": _ORDER | {"denied": "denied", "facility": "facility.id"},
    "equipment": _ORDER | {"preferred": "row.preferred_id"},
    "authorization": {"start": "row.start", "end": "row.end"},
    "dispute": {"filed": "row.submitted"},
    "document": {"date": "row.date", "author": "row.author"},
    "supplier_order": {"supplier": "row.supplier_id", "sent": "row.received"},
    "supplier_answer": {"date": "row.date"},
    "fax": {"date": "row.received"},
    "note": {"date": "row.written"},
    "message": {"date": "row.sent"},
    "result": {"date": "row.date", "time": "row.time"},
    "prescription": {"start": "row.start"},
    "problem": {"noted": "row.noted"},
    "order": {"ordered": "row.ordered"},
    "procedure": {"date": "row.date"},
    "appointment": {"date": "row.start"},
}
"""For each kind of record, the keys that a seed draws, each with the built record's attribute that has its value."""
_GIVEN_BY = {"first": "like", "last": "like", "date": "hours_ago", "time": "hours_ago"}
"""Keys that are not written in if the record has this other key, which settles them."""
_HISTORY_KEYS = {"history", "conditions", "without", "baselines"}


def drawn_case(built: BuiltInstance) -> dict[str, Keys]:
    """Return an instance's case with its draws made, and with a key for each further value that the seed drew.

    Templates and dates such as `mri.date - 2w` stay as they were written, so that they follow an edit.
    """
    case, draws = {}, built.world.draws("case", built.task.scenario.id)
    for name, written in built.spec.case.items():
        record = built.records[name]
        keys = {key: _settled(raw, record.given.get(key), draws.within(name), key) for key, raw in written.items()}
        for key, value in _drawn_keys(built, record, written).items():
            if key not in keys and _GIVEN_BY.get(key) not in written and value is not None:
                keys[key] = value.date() if isinstance(value, datetime) else value
        if record.kind == "patient":
            keys.pop("age", None)  # `born` takes its place.
        case[name] = keys
    return case


def _settled(raw: Any, value: Any, draws: Draws, purpose: str) -> Any:
    """Return a written value with each draw in it replaced by what was drawn. `value` is what it was resolved to."""
    if value is None or value is raw or not isinstance(raw, dict | list):
        return raw
    if isinstance(raw, list):
        return [_settled(each, value[n], draws, f"{purpose}.{n}") for n, each in enumerate(raw)]
    if set(raw) == {"between"}:
        return value
    if set(raw) == {"one_of"}:
        return _settled(draws.pick(purpose, raw["one_of"]), value, draws, purpose)
    return {key: _settled(each, value[key], draws, f"{purpose}.{key}") for key, each in raw.items()}


def _drawn_keys(built: BuiltInstance, record: AnyRecord, written: Mapping[str, Any]) -> Keys:
    """Return the keys of a record that a seed may draw, with the values that they have."""
    keys = {key: attrgetter(path)(record) for key, path in _ATTRIBUTES.get(record.kind, {}).items()}
    further = _FURTHER.get(record.kind)
    return keys | (further(built, record, written) if further else {})


def _body(built: BuiltInstance, patient: Any, written: Mapping[str, Any]) -> Keys:
    """Return a patient's height and weight, unless the chart has a history, which draws its own."""
    has_history = built.world.clinic.clinician or _HISTORY_KEYS & written.keys()
    return {} if has_history else {"height": patient.fields["height"], "weight": patient.weight}


def _ordered(built: BuiltInstance, item: Any, written: Mapping[str, Any]) -> Keys:
    """Return an order's diagnoses, and its units unless a clerk is to work them out: the order would state `units`."""
    codes = item.order.diagnosis_codes
    units = {} if item.order.units_from else {"units": item.order.line.units}
    return {"diagnosis": codes if codes[1:] else codes[0], **units}


def _template_fields(built: BuiltInstance, record: AnyRecord, written: Mapping[str, Any]) -> Keys:
    """Return the fields of a document's template. One that holds an id is left to follow that id."""
    assert isinstance(record.row, Document)
    taken = {SIDE_FACT, *record_kinds()["document"].keys(), *record.given.get("facts", ())}
    facts = record.row.facts if "template" in written else {}
    return {
        key: record.extra[key] if isinstance(record.extra.get(key), date) else value
        for key, value in facts.items()
        if key in record.extra and key not in taken and not re.search(r"\d{7}", str(value))
    }


def _appointment_time(built: BuiltInstance, visit: Any, written: Mapping[str, Any]) -> Keys:
    return {"time": f"{visit.row.start:%H:%M}"}


_FURTHER: dict[str, Callable[[BuiltInstance, Any, Mapping[str, Any]], Keys]] = {
    "patient": _body,
    "referral": _ordered,
    "denial": _ordered,
    "equipment": _ordered,
    "document": _template_fields,
    "appointment": _appointment_time,
}
