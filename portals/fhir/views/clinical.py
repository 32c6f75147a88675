"""Views of results, problems, allergies, prescriptions, orders and procedures."""

import re
from datetime import date

from portalsim.world.schema import Facility, Medication, Patient, Problem, Result, Service
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept, Order, Procedure
from portalsim.world.workflows.prior_auth.rows import Referral

from ..outcome import Json
from ..terms import CPT, HCPCS, HL7, LOCAL, NUMBER, ROUTES, SNOMED, coded, quantity, timing_repeat, value_elements
from ..times import day_or_instant, instant
from .base import RequestContext, notes
from .findings import contained

NO_ALLERGY = coded(SNOMED, "716186003", "No known allergy")
CATEGORIES = {"lab": "laboratory", "vital": "vital-signs", "social": "social-history"}
_SERVICES = {"lab": "108252007", "imaging": "363679005", "procedure": "71388002", "referral": "3457005"}


def _range(row: Result) -> Json:
    """Return a result's normal range, such as `3.5 to 5.1` or `60 or more`, as a referenceRange."""
    match = re.fullmatch(rf"({NUMBER}) (?:to ({NUMBER})|or (more|less))", row.normal)
    low, high = (None, None) if not match else (None, match[1]) if match[3] == "less" else (match[1], match[2])
    ends = {name: {"value": float(end), "unit": row.unit} for name, end in (("low", low), ("high", high)) if end}
    return ends | {"text": row.normal}


def observation(context: RequestContext, row: Result) -> Json:
    flag = coded(HL7 + "v3-ObservationInterpretation", row.flag[0]) if row.flag in ("High", "Low") else {}
    return {
        "status": row.status,
        "category": [coded(HL7 + "observation-category", CATEGORIES[row.category])],
        "code": context.concept(row.code, row.name),
        "subject": context.patient(row.patient_id),
        "effectiveDateTime": day_or_instant(row.date, row.time),
        **value_elements(row.value, row.unit),
        "interpretation": [flag | {"text": row.flag}],
        "note": notes(row.comment),
        "referenceRange": [_range(row)],
    }


def condition(context: RequestContext, row: Problem) -> Json:
    void = row.status == "entered-in-error"
    return {
        "clinicalStatus": None if void else coded(HL7 + "condition-clinical", row.status),
        "verificationStatus": coded(HL7 + "condition-ver-status", row.status if void else "confirmed"),
        "category": [coded(HL7 + "condition-category", "problem-list-item")],
        "code": context.diagnosis(row.code),
        "subject": context.patient(row.patient_id),
        "onsetDateTime": row.noted.isoformat(),
        "recordedDate": row.noted.isoformat(),
        "note": notes(row.comment),
    }


def allergies(context: RequestContext, row: Patient) -> list[Json]:
    """Return an AllergyIntolerance for each of a patient's allergies, or one that says that none is known."""
    found: list[Json] = [
        {"code": {"text": each.substance}, "reaction": [{"manifestation": [{"text": each.reaction}]}]}
        for each in terminology.allergies_in(row.allergies)
    ]
    if not found and row.allergies:
        found = [{"code": NO_ALLERGY | {"text": row.allergies}}]
    shared = {
        "clinicalStatus": coded(HL7 + "allergyintolerance-clinical", "active"),
        "patient": context.patient(row.id),
    }
    return [{"id": f"{row.id}-{number}", **shared, **each} for number, each in enumerate(found, 1)]


def _timing(row: Medication) -> Json:
    if row.frequency == "once":
        return {"event": [row.start.isoformat()], "repeat": {"count": 1}}
    end = row.end or terminology.last_day(row)
    bounds = {"start": row.start.isoformat(), "end": None if end == date.max else str(end)}
    return {"repeat": {"boundsPeriod": bounds, **timing_repeat(row.frequency)}}


def medication_request(context: RequestContext, row: Medication) -> Json:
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
        "medicationCodeableConcept": context.concept(row.code, row.name),
        "subject": context.patient(row.patient_id),
        "authoredOn": (row.written or row.start).isoformat(),
        "requester": context.provider(row.provider_id),
        "reasonCode": [context.diagnosis(row.diagnosis)],
        "note": notes(row.comment),
        "dosageInstruction": [dosage],
    }


def category(kind: str) -> Json:
    """Return the category of an order or a procedure whose concept is of this kind."""
    names = [kind, "laboratory"] if kind == "lab" else [kind]
    return {"coding": [{"system": SNOMED, "code": _SERVICES[kind]}, *({"system": LOCAL, "code": n} for n in names)]}


def service_request(context: RequestContext, row: Order) -> Json:
    resources, references = contained(context, row.patient_id, row.findings)
    return {
        "contained": resources,
        "status": "revoked" if row.status == "cancelled" else row.status,
        "intent": "order",
        "category": [category(context.get(Concept, row.code).kind)],
        "priority": row.priority,
        "code": context.concept(row.code),
        "subject": context.patient(row.patient_id),
        "occurrenceDateTime": day_or_instant(row.date, row.time),
        "authoredOn": instant(row.ordered),
        "requester": context.provider(row.provider_id),
        "reasonCode": [context.diagnosis(row.diagnosis)],
        "supportingInfo": references,
        "note": notes(row.comment),
    }


def billed_service(service: Service) -> Json:
    """Return a billable service as a CodeableConcept, in CPT or HCPCS."""
    return coded(CPT if service.id[0].isdigit() else HCPCS, service.id) | {"text": service.name}


def referral(context: RequestContext, row: Referral) -> Json:
    """Return a billing referral as a ServiceRequest."""
    services = [billed_service(context.get(Service, line.code)) for line in row.lines]
    facility = {"reference": f"Organization/{row.facility_id}", "display": context.get(Facility, row.facility_id).name}
    return {
        "status": {"performed": "completed", "on-hold": "on-hold"}.get(row.status, "active"),
        "intent": "order",
        "category": [coded(LOCAL, "billing-referral")],
        "priority": row.priority,
        "code": services[0],
        "orderDetail": services[1:],
        "subject": context.patient(row.patient_id),
        "occurrencePeriod": {"start": row.date.isoformat(), "end": max(row.date, row.through).isoformat()},
        "authoredOn": row.ordered.isoformat(),
        "requester": context.provider(row.provider_id),
        "performer": [facility],
        "reasonCode": [context.diagnosis(code) for code in row.diagnoses],
        "insurance": [{"reference": f"Coverage/{row.coverage_id}"}],
        "note": notes(row.comment, row.dosing, f"Authorization: {row.status} {row.auth_number}".strip()),
    }


def procedure(context: RequestContext, row: Procedure) -> Json:
    return {
        "status": row.status,
        "category": category(context.get(Concept, row.code).kind),
        "code": context.concept(row.code),
        "subject": context.patient(row.patient_id),
        "performedDateTime": row.date.isoformat(),
        "performer": [{"actor": context.provider(row.provider_id)}],
        "note": notes(row.comment),
    }
