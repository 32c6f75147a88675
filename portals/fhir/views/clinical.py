"""Results, problems, allergies, prescriptions, orders and procedures."""

import re
from datetime import date

from portalsim.world.schema import Facility, Medication, Patient, Problem, Result, Service
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept, Order, Procedure
from portalsim.world.workflows.prior_auth.rows import Referral

from ..outcome import Json
from ..terms import CPT, HCPCS, HL7, LOCAL, NUMBER, ROUTES, SNOMED, coded, measured, quantity, repeat
from ..times import day_or_instant, instant
from .base import Chart, notes
from .findings import contained

NO_ALLERGY = coded(SNOMED, "716186003", "No known allergy")
CATEGORIES = {"lab": "laboratory", "vital": "vital-signs", "social": "social-history"}
_SERVICES = {"lab": "108252007", "imaging": "363679005", "procedure": "71388002", "referral": "3457005"}


def _range(row: Result) -> Json:
    match = re.fullmatch(rf"({NUMBER}) (?:to ({NUMBER})|or (more|less))", row.normal)
    low, high = (None, None) if not match else (None, match[1]) if match[3] == "less" else (match[1], match[2])
    ends = {name: {"value": float(end), "unit": row.unit} for name, end in (("low", low), ("high", high)) if end}
    return ends | {"text": row.normal}


def observation(chart: Chart, row: Result) -> Json:
    flag = coded(HL7 + "v3-ObservationInterpretation", row.flag[0]) if row.flag in ("High", "Low") else {}
    return {
        "status": row.status,
        "category": [coded(HL7 + "observation-category", CATEGORIES[row.category])],
        "code": chart.concept(row.code, row.name),
        "subject": chart.patient(row.patient_id),
        "effectiveDateTime": day_or_instant(row.date, row.time),
        **measured(row.value, row.unit),
        "interpretation": [flag | {"text": row.flag}],
        "note": notes(row.comment),
        "referenceRange": [_range(row)],
    }


def condition(chart: Chart, row: Problem) -> Json:
    void = row.status == "entered-in-error"
    return {
        "clinicalStatus": None if void else coded(HL7 + "condition-clinical", row.status),
        "verificationStatus": coded(HL7 + "condition-ver-status", row.status if void else "confirmed"),
        "category": [coded(HL7 + "condition-category", "problem-list-item")],
        "code": chart.diagnosis(row.code),
        "subject": chart.patient(row.patient_id),
        "onsetDateTime": row.noted.isoformat(),
        "recordedDate": row.noted.isoformat(),
        "note": notes(row.comment),
    }


def allergies(chart: Chart, row: Patient) -> list[Json]:
    found: list[Json] = [
        {"code": {"text": each.substance}, "reaction": [{"manifestation": [{"text": each.reaction}]}]}
        for each in terminology.allergies_in(row.allergies)
    ]
    if not found and row.allergies:
        found = [{"code": NO_ALLERGY | {"text": row.allergies}}]
    about = {"clinicalStatus": coded(HL7 + "allergyintolerance-clinical", "active"), "patient": chart.patient(row.id)}
    return [{"id": f"{row.id}-{number}", **about, **each} for number, each in enumerate(found, 1)]


def _timing(row: Medication) -> Json:
    if row.frequency == "once":
        return {"event": [row.start.isoformat()], "repeat": {"count": 1}}
    end = row.end or terminology.last_day(row)
    bounds = {"start": row.start.isoformat(), "end": None if end == date.max else str(end)}
    return {"repeat": {"boundsPeriod": bounds, **repeat(row.frequency)}}


def medication_request(chart: Chart, row: Medication) -> Json:
    dosage = {
        "text": row.directions,
        "timing": _timing(row),
        "asNeededBoolean": row.as_needed or None,
        "route": row.route and coded(SNOMED, ROUTES[row.route][0]) | {"text": row.route},
        "doseAndRate": [{"doseQuantity": None if row.dose is None else quantity(row.dose, row.unit)}],
    }
    return {
        "status": row.status,
        "statusReason": {"text": row.stopped_for},
        "intent": "order",
        "category": [coded(HL7 + "medicationrequest-category", each) for each in ("outpatient", "community")],
        "medicationCodeableConcept": chart.concept(row.code, row.name),
        "subject": chart.patient(row.patient_id),
        "authoredOn": (row.written or row.start).isoformat(),
        "requester": chart.provider(row.provider_id),
        "reasonCode": [chart.diagnosis(row.diagnosis)],
        "note": notes(row.comment),
        "dosageInstruction": [dosage],
    }


def category(kind: str) -> Json:
    names = [kind, "laboratory"] if kind == "lab" else [kind]
    return {"coding": [{"system": SNOMED, "code": _SERVICES[kind]}, *({"system": LOCAL, "code": n} for n in names)]}


def service_request(chart: Chart, row: Order) -> Json:
    resources, references = contained(chart, row.patient_id, row.findings)
    return {
        "contained": resources,
        "status": "revoked" if row.status == "cancelled" else row.status,
        "intent": "order",
        "category": [category(chart.get(Concept, row.code).kind)],
        "priority": row.priority,
        "code": chart.concept(row.code),
        "subject": chart.patient(row.patient_id),
        "occurrenceDateTime": day_or_instant(row.date, row.time),
        "authoredOn": instant(row.ordered),
        "requester": chart.provider(row.provider_id),
        "reasonCode": [chart.diagnosis(row.diagnosis)],
        "supportingInfo": references,
        "note": notes(row.comment),
    }


def billed(service: Service) -> Json:
    return coded(CPT if service.id[0].isdigit() else HCPCS, service.id) | {"text": service.name}


def referral(chart: Chart, row: Referral) -> Json:
    services = [billed(chart.get(Service, line.code)) for line in row.lines]
    facility = {"reference": f"Organization/{row.facility_id}", "display": chart.get(Facility, row.facility_id).name}
    return {
        "status": {"performed": "completed", "on-hold": "on-hold"}.get(row.status, "active"),
        "intent": "order",
        "category": [coded(LOCAL, "billing-referral")],
        "priority": row.priority,
        "code": services[0],
        "orderDetail": services[1:],
        "subject": chart.patient(row.patient_id),
        "occurrencePeriod": {"start": row.date.isoformat(), "end": max(row.date, row.through).isoformat()},
        "authoredOn": row.ordered.isoformat(),
        "requester": chart.provider(row.provider_id),
        "performer": [facility],
        "reasonCode": [chart.diagnosis(code) for code in row.diagnoses],
        "insurance": [{"reference": f"Coverage/{row.coverage_id}"}],
        "note": notes(row.comment, row.dosing, f"Authorization: {row.status} {row.auth_number}".strip()),
    }


def procedure(chart: Chart, row: Procedure) -> Json:
    return {
        "status": row.status,
        "category": category(chart.get(Concept, row.code).kind),
        "code": chart.concept(row.code),
        "subject": chart.patient(row.patient_id),
        "performedDateTime": row.date.isoformat(),
        "performer": [{"actor": chart.provider(row.provider_id)}],
        "note": notes(row.comment),
    }
