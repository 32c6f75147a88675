"""Bodies in the shapes that MedAgentBench's and PhysicianBench's tools send, with this clinic's values."""

from datetime import UTC, datetime

from portalsim.portals.fhir.terms import SNOMED, UCUM

from support.fhir import LOINC, RXNORM

NDC = "http://hl7.org/fhir/sid/ndc"
CLINIC_NOW = "2026-09-15T12:30:00+00:00"


def real_now():
    return datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def coded(system, code, display=None):
    return {"coding": [{"system": system, "code": code, "display": display}]}


def to(reference):
    return {"reference": reference}


def _order(ehr, kind, authored):
    about = {"status": "active", "intent": "order", "subject": to(f"Patient/{ehr.mrn}"), "authoredOn": authored}
    return {"resourceType": kind, **about}


def replacement(ehr, ndc, display, route, dose, rate=None):
    """Return MedAgentBench's prescription: an NDC, a route, a dose and perhaps a rate, and no timing."""
    amounts = {"doseQuantity": {"value": dose[0], "unit": dose[1]}}
    amounts |= {"rateQuantity": {"value": rate[0], "unit": rate[1]}} if rate else {}
    return _order(ehr, "MedicationRequest", CLINIC_NOW) | {
        "medicationCodeableConcept": coded(NDC, ndc, display) | {"text": display},
        "dosageInstruction": [{"route": route, "doseAndRate": [amounts]}],
    }


def stat_order(ehr, code, **more):
    """Return MedAgentBench's order."""
    return _order(ehr, "ServiceRequest", CLINIC_NOW) | {"code": code, "priority": "stat", **more}


def prescription(ehr, name, dose=None, sig=None, *, code=None, oral=True, lasts=None, count=None, refills=None, **more):
    """Return PhysicianBench's prescription: frequency in words, duration in the supply, and the sender's time."""
    dosage = {
        "text": sig,
        "timing": {"code": {"text": sig}},
        "doseAndRate": dose and [{"doseQuantity": {"value": dose[0], "unit": dose[1]}}],
        "route": coded(SNOMED, "26643006", "Oral route") if oral is True else oral or None,
    }
    supply = {
        "expectedSupplyDuration": lasts and {"value": lasts[0], "unit": lasts[1], "system": UCUM, "code": lasts[1]},
        "quantity": count and {"value": count[0], "unit": count[1]},
        "numberOfRepeatsAllowed": refills,
    }
    return _order(ehr, "MedicationRequest", real_now()) | {
        "medicationCodeableConcept": {"text": name} | (coded(RXNORM, code, name) if code else {}),
        "requester": to("Practitioner/ellery"),
        "dosageInstruction": [dosage],
        "dispenseRequest": supply,
        **more,
    }


def order(ehr, code, display, system=LOINC, **more):
    """Return PhysicianBench's order, whose category is the laboratory's unless another is given."""
    return _order(ehr, "ServiceRequest", real_now()) | {
        "category": [coded(SNOMED, "108252007", "Laboratory procedure")],
        "code": coded(system, code, display),
        "requester": to("Practitioner/ellery"),
        **more,
    }


def message(ehr, **more):
    """Return PhysicianBench's message."""
    about = {"status": "in-progress", "subject": to(f"Patient/{ehr.mrn}"), "sent": real_now()}
    return {"resourceType": "Communication", **about, "payload": [{"contentString": "Please review."}], **more}


def visit(ehr, **more):
    """Return PhysicianBench's appointment."""
    actors = [{"actor": to(each), "status": "accepted"} for each in (f"Patient/{ehr.mrn}", "Practitioner/okonjo")]
    about = {"status": "booked", "description": "Recheck", "participant": actors, "created": real_now()}
    return {"resourceType": "Appointment", **about, **more}
