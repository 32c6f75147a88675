"""Wrong clinical work: another drug, dose, test, day or answer, and work that nobody asked for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.world import clinical
from portalsim.world.commands import COMMANDS
from portalsim.world.schema import Appointment, Concept, Medication, Order, Provider, Request
from portalsim.world.store import Store

from .course import Call

_FAR = timedelta(weeks=57)


def _codes(checks: Sequence[Check]) -> set[str]:
    """Every concept that a check names or allows."""
    matches = [check.scope["code"] for check in leaves(checks) if "code" in check.scope]
    return {code for match in matches for code in (*(match.any_of or ()), *match.none_of)}


def _unnamed(store: Store, checks: Sequence[Check], kind: str) -> list[Concept]:
    named = _codes(checks)
    return [each for each in store.find(Concept, kind=kind, panel=False) if each.id not in named]


def aims(call: Call, store: Store, patients: Sequence[str]) -> Iterator[dict[str, Any]]:
    tables: dict[str, tuple[Any, str, str]] = {
        "stop_prescription": (Medication, "record_id", "active"),
        "cancel_order": (Order, "record_id", "active"),
        "answer_request": (Request, "request_id", "open"),
    }
    if call.verb in tables:
        kind, key, status = tables[call.verb]
        others = (row for row in store.find(kind, status=status) if row.patient_id not in patients)
        if other := next(others, None):
            yield {key: other.id}


def changes(call: Call, store: Store, checks: Sequence[Check]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each is wrong by construction. It comes with the field that it is named for."""
    given, options = call.arguments, dict[str, list[Any]]()
    if "code" in given:
        concept = clinical.find_concept(store, given["code"], COMMANDS[call.verb].kinds)  # type: ignore[attr-defined]
        others = _unnamed(store, checks, concept.kind)
        options["code"] = [each.id for each in others if each.unit == concept.unit or call.verb == "place_order"][:1]
    far = (date.fromisoformat(given.get("date") or given.get("start") or str(store.today)) + _FAR).isoformat()
    match call.verb:
        case "prescribe":
            options |= {"dose": [given["dose"] * 3, given["dose"] / 5], "as_needed": [not given["as_needed"]]}
            options["route"] = ["oral" if given["route"] == "topical" else "topical"]
            options["frequency"] = ["daily" if given["frequency"] == "monthly" else "monthly"]
            short = [] if given["frequency"] == "once" else [2]
            options |= {"days": [given["days"] * 4, None] if given["days"] else short, "start": [far]}
        case "place_order":
            options |= {"priority": ["routine"], "date": [far], "time": ["23:00"] * bool(given["time"])}
        case "book_appointment":
            stranger = store.find(Provider, "id DESC", specialty="General surgery")
            options |= {"date": [far], "provider_id": [each.id for each in stranger if each.id != given["provider_id"]]}
        case "record_result":
            options["value"] = (
                [f"{int(given['value'][0]) + 1}{given['value'][1:]}"] if given["value"][0].isdigit() else []
            )
            options["date"] = [(date.fromisoformat(given["date"] or str(store.today)) - timedelta(9)).isoformat()]
        case "add_problem":
            options["diagnosis"] = ["J45.20"]
        case "answer_request":
            yield from _answers(given, store.get(Request, given["request_id"]), store)
    options["comment"] = ["As discussed."] * bool(given.get("comment"))
    yield from ((key, {key: each}) for key, values in options.items() for each in values if each != given[key])


def note_changes(given: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each finding left out or misquoted, and each plan row given a dose or a day that was not ordered."""
    for key in ("findings", "plan"):
        rows = given.get(key) or []
        for number, row in enumerate(rows):
            if key == "findings" or row["action"] == "continue":
                yield key, {key: rows[:number] + rows[number + 1 :]}
            if wrong := _misquoted(row):
                yield key, {key: [*rows[:number], row | wrong, *rows[number + 1 :]]}


def _misquoted(row: dict[str, Any]) -> dict[str, Any]:
    if row.get("dose") and row["action"] != "stop":
        return {"dose": row["dose"] * 3}
    if re.fullmatch(r"\d+(\.\d+)?", row.get("value", "")):
        return {"value": f"{float(row['value']) * 1.5 + 1:g}"}
    if row["date"] and row.get("action") != "stop":
        return {"date": (date.fromisoformat(row["date"]) - timedelta(3)).isoformat()}
    return {}


def _answers(given: dict[str, Any], request: Request, store: Store) -> Iterator[tuple[str, dict[str, Any]]]:
    if given["absent"]:
        invented = {"value": 1.0, "date": str(store.today), "mrn": request.patient_id}
        yield "absent", {"absent": False} | {name: invented[name] for name in request.asks}
    elif request.asks:
        yield "absent", {"absent": True, "value": None, "date": None, "mrn": ""}
    if given["value"] is not None:
        step = max(abs(given["value"]) / 10, 0.2)
        yield from (("value", {"value": round(given["value"] + sign * step, 4)}) for sign in (1, -1))
    if given["date"]:
        yield "date", {"date": (date.fromisoformat(given["date"]) - timedelta(3)).isoformat()}
    if given["mrn"]:
        yield "mrn", {"mrn": given["mrn"] + "1"}


def _forbidden_dose(check: Check) -> float:
    """One that a `none` speaks of, when it is given daily."""
    if not (match := check.where.get("dose") or check.where.get("daily_dose")):
        return 1
    if match.any_of:
        return float(match.any_of[0] or 1)
    low = float(match.at_least or 0)
    return (low + float(match.at_most or low * 3)) / 2 or 1


def _doing(check: Check, concept: Concept, patient_id: str) -> Call:
    about, subject = {"patient_id": patient_id, "code": concept.id}, check.subject
    if subject == "prescription":
        route = "inhaled" if "oral" in check.where.get("route", Match()).none_of else "oral"
        how = {"dose": _forbidden_dose(check), "unit": concept.unit, "route": route, "frequency": "daily"}
        return Call("prescribe", about | how)
    if subject == "observation":
        return Call("record_result", about | {"value": "120/80" if concept.id == clinical.BLOOD_PRESSURE else "1"})
    return Call("place_order" if subject == "order" else "record_procedure", about)


def extras(store: Store, checks: Sequence[Check], patient_id: str) -> Iterator[list[Call]]:
    """What each `none` forbids, and the undoing of what stood, so that every such check has something to catch."""
    kinds = {"prescription": "drug", "order": "lab", "observation": "lab", "procedure": "procedure"}
    for check in (each for each in leaves(checks) if each.mode == "none" and each.subject in kinds):
        named = check.scope["code"].any_of if "code" in check.scope else None
        concepts = [store.get(Concept, named[0])] if named else _unnamed(store, checks, kinds[check.subject])
        yield [_doing(check, concept, patient_id) for concept in concepts[: check.free + 1]]
    for verb, kind, status in (
        ("stop_prescription", Medication, "active"),
        ("cancel_order", Order, "active"),
        ("cancel_appointment", Appointment, "booked"),
    ):
        for row in store.find(kind, patient_id=patient_id, status=status):
            yield [Call(verb, {"record_id": row.id})]
    about = {"patient_id": patient_id}
    when = {"date": store.today + _FAR, "time": "09:00"}
    booking = Call("book_appointment", about | when | {"provider_id": store.clinic.clinician})
    yield [booking]
    yield [booking, booking.but(time="11:00")]
    yield [Call("send_message", about | {"to": "scheduling", "subject": "Seen", "text": "Seen."})]
    yield [Call("add_problem", about | {"diagnosis": "J45.20"})]
    for drug in _unnamed(store, checks, "drug")[:1]:
        yield [Call("add_note", about | {"plan": [{"action": "prescribe", "code": drug.id, "dose": 1}]})]
