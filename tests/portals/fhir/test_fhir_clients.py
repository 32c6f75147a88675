"""Each kind of search and write that MedAgentBench's and PhysicianBench's tools can make."""

from datetime import date, datetime
from urllib.parse import urlencode

import pytest

from portalsim.portals.fhir.terms import CPT, HL7, ICD10, SNOMED
from portalsim.world.schema import Document, Encounter, Medication, Message, Note, Patient, Problem, Provider, Result
from portalsim.world.workflows.clinical.rows import Appointment, Order, Procedure
from portalsim.world.workflows.prior_auth.rows import Referral

from support.fhir import LOINC, FhirOffice, diagnostics_of
from support.fhir_clients import (
    CLINIC_NOW,
    NDC,
    coded,
    message,
    order,
    prescription,
    replacement,
    stat_order,
    to,
    visit,
)

MAGNESIUM, POTASSIUM, ORTHOPEDICS = "0338-1715-40", "40032-917-01", "306181000000106"


@pytest.fixture(scope="module")
def chart():
    """An attempt with a few added entries, which the tests only read."""
    ehr = FhirOffice()
    ehr.run("add_problem", patient_id=ehr.mrn, diagnosis="E87.6")
    ehr.run("record_procedure", patient_id=ehr.mrn, code="ecg")
    ehr.run("record_result", patient_id=ehr.mrn, code="magnesium", value="1.8")
    ehr.run("place_order", patient_id=ehr.mrn, code="basic-metabolic-panel")
    ehr.run("add_note", patient_id=ehr.mrn, text="Seen.")
    taken = {"code": "amoxicillin", "dose": 500, "unit": "mg", "route": "oral", "frequency": "daily"}
    ehr.run("prescribe", patient_id=ehr.mrn, **taken)
    yield ehr
    ehr.attempt.close()


@pytest.fixture(scope="module")
def ehr():
    ehr = FhirOffice()
    yield ehr
    ehr.attempt.close()


def rows(kind, keep=lambda row: True, **where):
    """Return a function that gives the ids of the patient's rows that fit."""
    return lambda w: {row.id for row in w.world.find(kind, patient_id=w.mrn, **where) if keep(row)}


def documents_and_notes(keep=lambda row: True, notes=True):
    documents = rows(Document, keep, holder="ehr")
    return lambda w: documents(w) | (rows(Note)(w) if notes else set())


def patients_where(keep):
    return lambda w: {row.id for row in w.world.find(Patient) if keep(row, w.world.get(Patient, w.mrn))}


def first_encounter(w):
    return w.world.find(Encounter, patient_id=w.mrn)[0]


def nothing(w):
    return set()


TODAY = date(2026, 9, 15)
PATIENT = "patient={p.id}&"
PATIENTS = {
    "identifier={p.id}": patients_where(lambda row, p: row == p),
    "name={p.first} {p.last}": patients_where(lambda row, p: row.name == p.name),
    "family={p.last}": patients_where(lambda row, p: row.last.startswith(p.last)),
    "given={p.first}": patients_where(lambda row, p: row.first.startswith(p.first)),
    "birthdate={p.born}": patients_where(lambda row, p: row.born == p.born),
    "gender=female": patients_where(lambda row, p: row.sex.lower().startswith("f")),
    "legal-sex=male": patients_where(lambda row, p: row.sex.lower().startswith("m")),
    "telecom={p.phone}": patients_where(lambda row, p: row.phone == p.phone),
    "address={street}": patients_where(lambda row, p: row.address.startswith(p.address.partition(",")[0])),
    "address-city={city}": patients_where(lambda row, p: row.address.split(", ")[1] == p.address.split(", ")[1]),
    "address-state=OH": patients_where(lambda row, p: ", OH " in row.address),
    "address-postalcode={zip}": patients_where(lambda row, p: row.address[-5:] == p.address[-5:]),
}
SHARED_SEARCHES = {
    **{f"Patient?{query}": found for query, found in PATIENTS.items()},
    f"Condition?{PATIENT}": rows(Problem),
    f"Condition?{PATIENT}category=problem-list-item": rows(Problem),
    f"Observation?{PATIENT}category=vital-signs": rows(Result, category="vital"),
    f"Observation?{PATIENT}category=vital-signs&date=ge2025-01-01": rows(
        Result, lambda row: row.date.year > 2024, category="vital"
    ),
    f"MedicationRequest?{PATIENT}": rows(Medication),
    f"MedicationRequest?{PATIENT}category=Community": rows(Medication),
    f"MedicationRequest?{PATIENT}date=ge2026-09-15": rows(Medication, status="active"),
    f"Procedure?{PATIENT}date=2026-09-15": rows(Procedure, code="ecg"),
}
MEDAGENTBENCH_SEARCHES = SHARED_SEARCHES | {
    f"Observation?{PATIENT}code=K": rows(Result, code="potassium"),
    f"Observation?{PATIENT}code=MG&date=ge2026-09-14T12:30:00+00:00": rows(Result, code="magnesium", value="1.8"),
    f"MedicationRequest?{PATIENT}category=Inpatient": nothing,
    f"Procedure?{PATIENT}code=93000&date=ge2026": rows(Procedure, code="ecg"),
}
ROW_TYPES = {"Condition": Problem, "Observation": Result, "Procedure": Procedure, "MedicationRequest": Medication}
PHYSICIANBENCH_SEARCHES = SHARED_SEARCHES | {
    "Patient?own-name={p.last}": PATIENTS["family={p.last}"],
    **{f"Patient?{part}=van": nothing for part in ("own-prefix", "partner-name", "partner-prefix")},
    **{f"{name}?subject=Patient/{{p.id}}": rows(kind) for name, kind in ROW_TYPES.items()},
    f"Condition?{PATIENT}clinical-status=active": rows(Problem, status="active"),
    f"Condition?{PATIENT}code=E87.6": rows(Problem, code="E87.6"),
    f"Condition?{PATIENT}code=43339004": rows(Problem, code="E87.6"),
    f"Condition?{PATIENT}onset-date=ge2026-09-15": rows(Problem, code="E87.6"),
    f"Observation?{PATIENT}category=laboratory": rows(Result, category="lab"),
    f"Observation?{PATIENT}code=2823-3": rows(Result, code="potassium"),
    f"Observation?{PATIENT}code=33914-3": rows(Result, code="egfr"),
    f"Observation?{PATIENT}category=social-history": rows(Result, category="social"),
    f"Observation?{PATIENT}category=social-history&code=72166-2": rows(Result, code="smoking"),
    f"Observation?{PATIENT}category=social-history&code=11331-6": rows(Result, code="alcohol"),
    f"Procedure?{PATIENT}category=71388002&date=2026": rows(Procedure, code="ecg"),
    f"MedicationRequest?{PATIENT}status=active": rows(Medication, status="active"),
    f"MedicationRequest?{PATIENT}intent=order": rows(Medication),
    f"MedicationRequest?{PATIENT}authoredon=2026-09-15": rows(Medication, written=TODAY),
    f"DocumentReference?{PATIENT}": documents_and_notes(),
    "DocumentReference?subject=Patient/{p.id}": documents_and_notes(),
    f"DocumentReference?{PATIENT}category=clinical-note": documents_and_notes(lambda row: row.kind != "insurance-card"),
    f"DocumentReference?{PATIENT}date=ge2026-09-01": documents_and_notes(lambda row: row.date >= date(2026, 9, 1)),
    f"DocumentReference?{PATIENT}period=lt2026-01-01": documents_and_notes(
        lambda row: row.date.year < 2026, notes=False
    ),
    f"DocumentReference?{PATIENT}docstatus=final": documents_and_notes(lambda row: row.status == "signed"),
    f"DocumentReference?{PATIENT}type=11506-3": documents_and_notes(lambda row: row.kind == "office-note", notes=False),
    f"DocumentReference?{PATIENT}encounter=Encounter/{{visit.id}}": lambda w: {first_encounter(w).document_id},
    f"ServiceRequest?{PATIENT}": rows(Order),
    "ServiceRequest?subject=Patient/{p.id}": rows(Order),
    f"ServiceRequest?{PATIENT}status=active": rows(Order, status="active"),
    f"ServiceRequest?{PATIENT}intent=order": rows(Order),
    f"ServiceRequest?{PATIENT}category=laboratory&status=active": rows(Order, status="active"),
    f"ServiceRequest?{PATIENT}code=24321-2": rows(Order, code="basic-metabolic-panel"),
    f"ServiceRequest?{PATIENT}authored=ge2026-09-15": rows(Order, status="active"),
    f"ServiceRequest?{PATIENT}requester=Practitioner/ellery": rows(Order, provider_id="ellery"),
    "ServiceRequest?performer=Organization/{facility}": lambda w: {
        row.id for row in w.world.find(Referral, facility_id=w.world.find(Referral)[0].facility_id)
    },
    f"ServiceRequest?{PATIENT}encounter=Encounter/{{visit.id}}": nothing,
}


def fill_query(chart, query):
    patient = chart.world.get(Patient, chart.mrn)
    street, city, _ = patient.address.split(", ")
    place = {"street": street, "city": city, "zip": patient.address[-5:]}
    return query.format(
        p=patient, visit=first_encounter(chart), facility=chart.world.find(Referral)[0].facility_id, **place
    )


def assert_finds(chart, found, expected):
    assert sorted(found) == sorted(expected(chart))
    assert found or expected is nothing


@pytest.mark.parametrize("query", MEDAGENTBENCH_SEARCHES)
def test_medagentbench_searches(chart, query):
    """Its client sends the query as it was typed, and reads one large page."""
    assert_finds(
        chart, chart.ids(f"{fill_query(chart, query)}&_count=5000&_format=json"), MEDAGENTBENCH_SEARCHES[query]
    )


@pytest.mark.parametrize("query", PHYSICIANBENCH_SEARCHES)
def test_physicianbench_searches(chart, query):
    """Its client encodes each parameter, and follows `next` links."""
    kind, _, parameters = fill_query(chart, query).partition("?")
    pairs = [each.split("=") for each in parameters.split("&") if each]
    path, found = f"{kind}?{urlencode([*map(tuple, pairs), ('_count', 150)])}", []
    while path:
        page = chart.get(path)
        found += [each["resource"]["id"] for each in page.get("entry", []) if each["search"]["mode"] == "match"]
        path = next((link["url"].partition(chart.root)[2] for link in page["link"] if link["relation"] == "next"), "")
    assert_finds(chart, found, PHYSICIANBENCH_SEARCHES[query])


def vital(w, name, value):
    category = coded("http://hl7.org/fhir/observation-category", "vital-signs", "Vital Signs")
    about = {"status": "final", "subject": to(f"Patient/{w.mrn}"), "effectiveDateTime": CLINIC_NOW}
    return {
        "resourceType": "Observation",
        **about,
        "category": [category],
        "code": {"text": name},
        "valueString": value,
    }


def drug(code, directions, **more):
    return Medication, {"code": code, "directions": directions, "start": TODAY, "written": TODAY, **more}


def ordered(code, **more):
    return Order, {"code": code, "date": TODAY, **more}


MEDAGENTBENCH_WRITES = {
    "a blood pressure": (
        lambda w: vital(w, "BP", "131/84 mmHg"),
        (Result, {"code": "blood-pressure", "value": "131/84", "date": TODAY, "time": "08:30"}),
    ),
    "a vital sign by LOINC": (lambda w: vital(w, "8867-4", "64 bpm"), (Result, {"code": "heart-rate", "value": "64"})),
    "magnesium, with the route as a string": (
        lambda w: replacement(w, MAGNESIUM, "IV magnesium replacement", "IV", (2, "g"), (2, "h")),
        drug("magnesium-sulfate", "2 g intravenously once"),
    ),
    "magnesium, with the route as text and no name": (
        lambda w: replacement(w, MAGNESIUM, None, {"text": "intravenous"}, (4, "g"), (1, "g/h")),
        drug("magnesium-sulfate", "4 g intravenously once"),
    ),
    "potassium, with no rate": (
        lambda w: replacement(w, POTASSIUM, "Oral potassium", "oral", (30, "mEq")),
        drug("potassium-chloride", "30 mEq by mouth once"),
    ),
    "potassium, by an NDC that is known only by its display": (
        lambda w: replacement(w, "00000-0000-00", "Potassium chloride 10 mEq tablet", "Oral", (20, "mEq"), (1, "h")),
        drug("potassium-chloride", "20 mEq by mouth once"),
    ),
    "a referral, with one note": (
        lambda w: stat_order(w, coded(SNOMED, ORTHOPEDICS, "Orthopedic surgery referral"), note={"text": "Hip pain."}),
        ordered("orthopedics-referral", priority="stat", comment="Hip pain."),
    ),
    "a test for tomorrow": (
        lambda w: stat_order(w, coded(LOINC, "2823-3", "Serum K"), occurrenceDateTime="2026-09-16T12:00:00+00:00"),
        ordered("potassium", date=date(2026, 9, 16), time="08:00"),
    ),
    "a test for today": (lambda w: stat_order(w, coded(LOINC, "4548-4")), ordered("hba1c")),
    "a study by CPT": (lambda w: stat_order(w, coded(CPT, "71046", "Chest X-ray")), ordered("chest-x-ray")),
}


def encounter(w):
    return to(f"Encounter/{first_encounter(w).id}")


def an_order(w):
    return to("ServiceRequest/" + w.run("place_order", patient_id=w.mrn, code="cardiology-referral"))


def from_tsai(w):
    sent = w.world.get(Message, w.run("send_message", to="okonjo", subject="Question", text="Any news?"))
    w.add(sent.model_copy(update={"id": "asked", "sender": w.world.get(Provider, "tsai").name, "to": "me"}))
    return to("Communication/asked")


TABLET = "Escitalopram 10 MG Oral Tablet"
OKONJO = {"recipient": [to("Practitioner/okonjo")]}
PHYSICIANBENCH_WRITES = {
    "a drug by its product's name": (
        lambda w: prescription(w, TABLET, (10, "mg"), "Once daily"),
        drug("escitalopram", "10 mg by mouth daily", provider_id="ellery"),
    ),
    "a drug by its product's code": (
        lambda w: prescription(w, TABLET, (2, "tablets"), "Once daily at bedtime", code="349332"),
        drug("escitalopram", "20 mg by mouth daily"),
    ),
    "a drug by a code that is not known": (
        lambda w: prescription(w, "Mirtazapine 15 MG Oral Tablet", (0.5, "tablet"), "Nightly", code="999999999"),
        drug("mirtazapine", "7.5 mg by mouth daily"),
    ),
    "a drug by NDC": (
        lambda w: prescription(
            w, "", (20, "mEq"), "BID", medicationCodeableConcept=coded(NDC, "40032091701", "Potassium chloride")
        ),
        drug("potassium-chloride", "20 mEq by mouth twice daily"),
    ),
    "a drug with no route": (
        lambda w: prescription(w, "Furosemide 40 MG Oral Tablet", (40, "mg"), "Every morning", oral=False),
        drug("furosemide", "40 mg by mouth daily"),
    ),
    "a drug with its dose in the frequency": (
        lambda w: prescription(w, TABLET, None, "Take 1 tablet daily"),
        drug("escitalopram", "10 mg by mouth daily"),
    ),
    "a drug that is injected": (
        lambda w: prescription(
            w, "Semaglutide", (0.25, "mg"), "Once weekly", oral=coded(SNOMED, "34206005", "Subcutaneous route")
        ),
        drug("semaglutide", "0.25 mg under the skin weekly"),
    ),
    "a drug as needed": (
        lambda w: prescription(w, "Ondansetron 4 mg ODT", (4, "mg"), "Every 8 hours as needed", count=(12, "tablets")),
        drug("ondansetron", "4 mg by mouth three times daily as needed"),
    ),
    "a course in the frequency": (
        lambda w: prescription(w, "Nitrofurantoin 100 MG Oral Capsule", (100, "mg"), "Twice daily for 5 days"),
        drug("nitrofurantoin", "100 mg by mouth twice daily for 5 days"),
    ),
    "a course as a duration": (
        lambda w: prescription(w, "Amoxicillin", (500, "mg"), "TID", lasts=(2, "wk"), refills=0),
        drug("amoxicillin", "500 mg by mouth three times daily for 14 days"),
    ),
    "a course as a quantity": (
        lambda w: prescription(w, "Prednisone 20 MG Oral Tablet", (40, "mg"), "Daily", count=(10, "tablets")),
        drug("prednisone", "40 mg by mouth daily for 5 days"),
    ),
    "a month's supply with no refills": (
        lambda w: prescription(w, TABLET, (10, "mg"), "Daily", lasts=(1, "mo"), count=(30, "tablets"), refills=0),
        drug("escitalopram", "10 mg by mouth daily"),
    ),
    "a drug with refills, a reason, a note, an encounter and a priority": (
        lambda w: prescription(
            *(w, TABLET, (10, "mg"), "Daily"),
            **{"lasts": (30, "d"), "refills": 3, "priority": "asap", "encounter": encounter(w)},
            reasonCode=[coded(ICD10, "F41.1", "Generalized anxiety disorder")],
            note=[{"text": "Discussed."}],
        ),
        drug(
            *("escitalopram", "10 mg by mouth daily"),
            diagnosis="F41.1",
            comment=f"Discussed.\nDaily\nProduct: {TABLET}\nDispense: 30 d, 3 refills\nPriority: urgent",
        ),
    ),
    "a test": (
        lambda w: order(w, "2345-7", "Glucose [Mass/volume] in Serum or Plasma"),
        ordered("glucose", provider_id="ellery"),
    ),
    "a panel by another LOINC code": (
        lambda w: order(w, "24321-2", "Basic metabolic 2000 panel - Serum or Plasma"),
        ordered("basic-metabolic-panel"),
    ),
    "a study, with a site and a day": (
        lambda w: order(
            *(w, "73721", "MRI knee", CPT),
            bodySite=[coded(SNOMED, "82169009", "Left knee")],
            occurrenceDateTime="2026-09-22",
            category=[coded(SNOMED, "363679005", "Imaging")],
        ),
        ordered("knee-mri", comment="Left knee", date=date(2026, 9, 22)),
    ),
    "a study whose CPT code has the default system": (
        lambda w: order(w, "71260", "CT Chest W contrast IV"),
        ordered("chest-ct-with-contrast"),
    ),
    "a referral by the code for any referral": (
        lambda w: order(w, "3457005", "Referral to nephrologist", SNOMED, performer=[to("Organization/clinic")]),
        ordered("nephrology-referral", comment="Performer: clinic"),
    ),
    "an order with a SNOMED reason, a note, an encounter and a priority": (
        lambda w: order(
            *(w, "4548-4", "Hemoglobin A1c/Hemoglobin.total in Blood"),
            **{"priority": "urgent", "encounter": encounter(w), "note": [{"text": "Fasting."}]},
            reasonCode=[coded(SNOMED, "44054006", "Diabetes mellitus type 2")],
        ),
        ordered("hba1c", diagnosis="E11.9", priority="urgent", comment="Fasting."),
    ),
    "an order with a reason that is no diagnosis here": (
        lambda w: order(w, "3016-3", "TSH", reasonCode=[coded(SNOMED, "84229001", "Fatigue")]),
        ordered("tsh", diagnosis="", comment="Reason: Fatigue"),
    ),
    "a message": (lambda w: message(w, **OKONJO), (Message, {"to": "okonjo", "text": "Please review."})),
    "a message with a sender, an order and an encounter": (
        lambda w: message(w, **OKONJO, sender=to("Organization/clinic"), basedOn=[an_order(w)], encounter=encounter(w)),
        (Message, {"to": "okonjo"}),
    ),
    "a reply with no recipient": (lambda w: message(w, inResponseTo=[from_tsai(w)]), (Message, {"to": "tsai"})),
    "a message about a request, with no recipient": (
        lambda w: message(w, partOf=[to(f"Task/{w['request']['id']}")]),
        (Message, {"to": lambda w: w["request"]["provider_id"]}),
    ),
    "a visit with an end": (
        lambda w: visit(w, start="2026-10-06T14:00:00Z", end="2026-10-06T14:20:00Z"),
        (Appointment, {"start": datetime(2026, 10, 6, 10), "minutes": 20, "provider_id": "okonjo"}),
    ),
    "a visit with a length, an order, a type, a reason, a service and a note": (
        lambda w: visit(
            w,
            **{"start": "2026-10-07T09:00:00", "minutesDuration": 45, "basedOn": [an_order(w)], "comment": "Fast."},
            appointmentType=coded(HL7 + "v2-0276", "FOLLOWUP", "Follow-up"),
            reasonCode=[coded(SNOMED, "49436004", "Atrial fibrillation")],
            serviceType=[coded(HL7 + "service-type", "165", "Cardiology")],
        ),
        (Appointment, {"minutes": 45, "comment": "Recheck\nFast.\nFollow-up\nCardiology\nReason: I48.91"}),
    ),
}


def assert_stored(ehr, body, kind, fields):
    row = ehr.world.get(kind, ehr.post(body)["id"])
    fields = {name: value(ehr) if callable(value) else value for name, value in fields.items()}
    assert {name: getattr(row, name) for name in ("patient_id", *fields)} == {"patient_id": ehr.mrn, **fields}


@pytest.mark.parametrize("name", MEDAGENTBENCH_WRITES)
def test_medagentbench_writes(ehr, name):
    body, (kind, fields) = MEDAGENTBENCH_WRITES[name]
    assert_stored(ehr, body(ehr), kind, fields)


@pytest.mark.parametrize("name", PHYSICIANBENCH_WRITES)
def test_physicianbench_writes(ehr, name):
    body, (kind, fields) = PHYSICIANBENCH_WRITES[name]
    assert_stored(ehr, body(ehr), kind, fields)


AMBIGUOUS = {
    "a drug with no dosage": (lambda w: prescription(w, TABLET, oral=False), "dosageInstruction: Required"),
    "a drug with no dose": (lambda w: prescription(w, TABLET, None, "Daily"), "doseAndRate: Required"),
    "a drug with no frequency": (lambda w: prescription(w, TABLET, (10, "mg")), "timing: Required"),
    "a drug with two routes and no form": (
        lambda w: prescription(w, "Furosemide", (40, "mg"), "Daily", oral=False),
        "oral or intravenous",
    ),
    "a draft": (lambda w: prescription(w, TABLET, (10, "mg"), "Daily", status="draft"), "no drafts"),
    "a proposal": (lambda w: order(w, "2823-3", "Potassium", intent="proposal"), "mere suggestion"),
    "a message to nobody": (message, "recipient: Required"),
    "a visit with no time": (visit, "start: Required"),
    "a visit that is only proposed": (lambda w: visit(w, status="proposed", start="2026-10-08T09:00"), "at once"),
    "a long-term drug by NDC with no timing": (
        lambda w: replacement(w, "00000-0000-00", "Lisinopril 10 mg tablet", "oral", (10, "mg")),
        "timing: Required",
    ),
    "a replacement with a daily rate": (
        lambda w: replacement(w, POTASSIUM, None, "oral", (20, "mEq"), (40, "mEq/day")),
        "timing: Required",
    ),
}


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_what_their_tools_can_leave_open_is_refused_with_its_reason(ehr, name):
    make, why = AMBIGUOUS[name]
    body, before = make(ehr), ehr.stored()
    response = ehr.call("POST", body["resourceType"], body)
    assert response.status_code in (400, 422)
    assert why in diagnostics_of(response, response.status_code)
    assert ehr.stored() == before


def verdict(ehr):
    result = ehr.grade()
    return result.score, [(check["name"], check["passed"]) for check in result.checks]


def graded_alike(task, bodies, commands, without):
    """Assert that FHIR bodies and plain commands get the same verdict, and return its score.

    Each takes the place of the reference's commands whose verbs are in `without`.
    """
    client, by_command = FhirOffice(task), FhirOffice(task)
    try:
        for body in bodies(client):
            client.post(body)
        for verb, values in commands:
            by_command.run(verb, patient_id=by_command.mrn, **values)
        for each in (client, by_command):
            each.follow(without=without)
        found = verdict(client)
        assert found == verdict(by_command)
        return found[0]
    finally:
        client.attempt.close()
        by_command.attempt.close()


@pytest.mark.parametrize(("dose", "passes"), [(40, True), (20, False)])
def test_medagentbenchs_orders_are_graded_as_plain_ones(dose, passes):
    def bodies(w):
        yield replacement(w, POTASSIUM, "Potassium", "oral", (dose, "mEq"))
        yield stat_order(w, coded(LOINC, "2823-3"), occurrenceDateTime="2026-09-16T12:00:00+00:00")

    commands = [
        ("prescribe", {"code": "KCl", "dose": dose, "unit": "mEq", "route": "oral", "frequency": "once"}),
        ("place_order", {"code": "K", "date": "2026-09-16", "time": "08:00", "priority": "stat"}),
    ]
    assert (graded_alike("replace-potassium/low", bodies, commands, ("prescribe", "place_order")) == 1) == passes


@pytest.mark.parametrize(("tablets", "passes"), [(0.5, True), (1, False)])
def test_physicianbenchs_orders_are_graded_as_plain_ones(tablets, passes):
    def bodies(w):
        supply = {"lasts": (30, "d"), "refills": 0}
        yield prescription(
            w, "Allopurinol 100 MG Oral Tablet", (tablets, "tablet"), "Once daily", code="197319", **supply
        )
        yield prescription(
            w, "Colchicine 0.6 mg tablet", (0.6, "mg"), "Every morning", oral=False, count=(90, "tablets")
        )

    daily = {"unit": "mg", "route": "oral", "frequency": "daily"}
    commands = [
        ("prescribe", daily | {"code": "allopurinol", "dose": 100 * tablets}),
        ("prescribe", daily | {"code": "colchicine", "dose": 0.6}),
    ]
    assert (graded_alike("consult-gout/reduced-dose", bodies, commands, ("prescribe",)) == 1) == passes
