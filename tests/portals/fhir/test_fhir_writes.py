"""Writing over FHIR: what is stored is what was meant, and anything else is refused and stores nothing."""

import copy
import re
from datetime import date, datetime, timedelta
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portalsim.portals.fhir import terms
from portalsim.portals.fhir.resources import RESOURCE_TYPES
from portalsim.portals.fhir.writes import CREATES, UPDATES
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.workflows.clinical import by_api, moves
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import Document, Medication, Note, Patient, Result
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order, Request

from support.fhir import DAILY, LOINC, RXNORM, FhirOffice, diagnostics_of, dosage, make_calls
from support.fhir_bodies import NAMES, ODD, positions_in

BID = {"frequency": 2, "period": 1, "periodUnit": "d"}
WEEK = {"boundsDuration": {"value": 1, "code": "wk"}}


@pytest.fixture(scope="module")
def ehr():
    ehr = FhirOffice()
    yield ehr
    ehr.attempt.close()


def repeat(*parts, **more):
    return {"timing": {"repeat": {key: value for part in (*parts, more) for key, value in part.items()}}}


def drug(*codings, **more):
    return {"medicationCodeableConcept": {"coding": [{"system": RXNORM} | each for each in codings], **more}}


def instruction(*parts, **more):
    """Return the changes to a prescription's body that give it one dosage with these elements."""
    return {"dosageInstruction": [dosage(**{key: value for part in (*parts, more) for key, value in part.items()})]}


def dose(**quantity):
    return {"doseAndRate": [{"doseQuantity": quantity}]}


@pytest.mark.parametrize(
    ("changes", "directions"),
    [
        (instruction(repeat(DAILY, count=1)), "40 mEq by mouth once"),
        (instruction(timing={"event": ["2026-09-15"]}), "40 mEq by mouth once"),
        (instruction(repeat(DAILY, boundsDuration={"value": 1, "unit": "day"})), "40 mEq by mouth once"),
        (instruction(repeat(frequency=1, period=12, periodUnit="h")), "40 mEq by mouth twice daily"),
        (instruction(timing={"code": {"text": "q12h"}}), "40 mEq by mouth twice daily"),
        (instruction(timing={"code": {"coding": [{"code": "BID"}]}, "repeat": WEEK}), "twice daily for 7 days"),
        (instruction(repeat(BID, count=10)), "twice daily for 5 days"),
        (instruction(repeat(BID, WEEK), text="40 mEq twice a day for seven days"), "twice daily for 7 days"),
        (
            instruction(repeat(DAILY, count=21), text="Forty mEq every twenty-four hours for twenty-one days"),
            "for 21 days",
        ),
        (instruction(repeat(BID, boundsPeriod={"start": "2026-09-16", "end": "2026-09-18"})), "twice daily for 3 days"),
        (instruction(repeat(period=1, periodUnit="wk", count=8)), "weekly for 56 days"),
        (instruction(repeat(DAILY), asNeededCodeableConcept={"text": "cramps"}), "daily as needed"),
        (
            instruction(repeat(DAILY)) | {"dispenseRequest": {"numberOfRepeatsAllowed": 3, "quantity": {"value": 30}}},
            "daily",
        ),
        (instruction(dose(value=20.5, unit="milliequivalents", code="meq"), route="IV"), "20.5 mEq intravenously once"),
        (instruction(route={"coding": [{"system": terms.SNOMED, "code": "78421000"}]}), "40 mEq intramuscularly once"),
        (
            instruction(repeat(BID), text="Two 20 mEq tablets P.O. q12h, at most 80 mEq a day"),
            "40 mEq by mouth twice daily",
        ),
        (instruction(repeat(BID), text="80 mEq daily in divided doses"), "40 mEq by mouth twice daily"),
        (
            instruction(repeat(BID, WEEK), text="40 mmol b.i.d. for 14 doses; recheck in a week"),
            "twice daily for 7 days",
        ),
        (instruction(repeat(BID, WEEK), text="A 5-7 day course"), "twice daily for 7 days"),
        (instruction(repeat(DAILY), patientInstruction="Weigh yourself weekly. Call if needed."), "by mouth daily"),
        (instruction(text="40 mEq once; repeat the level in 4 hours"), "40 mEq by mouth once"),
        (drug(text="kcl"), "40 mEq by mouth once"),
        (drug({"code": "8591", "display": "Potassium Chloride 20 MEQ Oral Tablet"}), "40 mEq by mouth once"),
    ],
)
def test_a_prescription_may_be_spelled_in_many_ways(ehr, changes, directions):
    stored = ehr.world.get(Medication, ehr.post(ehr.body("MedicationRequest", **changes))["id"])
    assert stored.code == "potassium-chloride"
    assert stored.directions.endswith(directions)


@pytest.mark.parametrize("frequency", FREQUENCIES)
def test_what_is_read_can_be_sent_again_and_means_the_same(ehr, frequency):
    values = {"code": "lisinopril", "dose": 500, "unit": "mcg", "route": "sublingual", "frequency": frequency}
    values |= {"days": None if frequency == "once" else 400, "start": "2026-12-01", "diagnosis": "I10"}
    first = ehr.world.get(Medication, ehr.run("prescribe", patient_id=ehr.mrn, as_needed=True, **values))
    again = ehr.world.get(Medication, ehr.post(ehr.get(f"MedicationRequest/{first.id}"))["id"])
    assert again.model_dump(exclude={"id", "comment"}) == first.model_dump(exclude={"id", "comment"})


@pytest.mark.slow
def test_every_concept_can_be_sent_by_its_code_and_in_each_unit(fresh):
    for concept in fresh.world.find(Concept):
        code = terms.codeable_concept(concept)
        if concept.kind in terminology.ORDERABLE:
            assert fresh.post(fresh.body("ServiceRequest", code=code))["code"] == code
        for unit in (
            terminology.conversions(concept) if concept.unit and concept.id != terminology.BLOOD_PRESSURE else ()
        ):
            amount = terms.quantity(2, unit)
            if concept.kind == "drug":
                made = fresh.post(
                    fresh.body("MedicationRequest", medicationCodeableConcept=code, **instruction(dose(**amount)))
                )
                assert made["medicationCodeableConcept"] == code
                assert made["dosageInstruction"][0]["doseAndRate"][0]["doseQuantity"] == amount
            else:
                for value in ({"valueQuantity": amount}, {"valueQuantity": None, "valueString": f"2 {unit}"}):
                    made = fresh.post(fresh.body("Observation", code=code, **value))
                    assert (made["code"], made["valueQuantity"]) == (code, amount)


@pytest.mark.parametrize(
    ("name", "written", "unit"),
    [
        ("weight", "pounds", "lb"),
        ("Heart rate", "beats per minute", "/min"),
        ("Temperature", "degrees Fahrenheit", "F"),
        ("K", "millimoles per liter", "mmol/L"),
        ("eGFR", "mL/min/1.73 m²", "mL/min/1.73m2"),
        ("alcohol", "drink/day", "drinks/day"),
    ],
)
def test_a_unit_may_be_spelled_out(ehr, name, written, unit):
    amount = {"value": 1, "unit": written, "code": terms.ucum(unit)}
    assert ehr.post(ehr.body("Observation", code={"text": name}, valueQuantity=amount))["valueQuantity"]["unit"] == unit


def test_a_prescription_with_an_ndc_and_no_timing_gets_both_errors_at_once(ehr):
    amounts = [{"doseQuantity": {"value": 2, "unit": "g"}, "rateQuantity": {"value": 2, "unit": "h"}}]
    ndc = drug({"system": "http://hl7.org/fhir/sid/ndc", "code": "0000-0000-00", "display": "replacement IV magnesium"})
    body = ehr.body(RX, **ndc, **instruction(route="IV", doseAndRate=amounts, timing=None))
    diagnostics = diagnostics_of(ehr.call("POST", RX, body), 422)
    assert re.findall(r"(\w+ \w+) \(http", diagnostics) == ["Magnesium oxide", "Magnesium sulfate"]
    assert '"timing": {"repeat": {"count": 1}}' in diagnostics
    made = ehr.post(body | drug(text="Magnesium sulfate") | instruction(route="IV", doseAndRate=amounts))
    assert (made["dosageInstruction"][0]["text"], made["note"]) == ("2 g intravenously once", [{"text": "Rate: 2 h"}])
    assert "nearest" not in diagnostics_of(ehr.call("POST", RX, ehr.body(RX, **drug(text="Quuxamide"))), 422)


def test_an_appointment_is_restored_only_while_no_new_booking_has_its_time(fresh):
    def mark(id, status):
        return fresh.put("Appointment", id, status=status)

    first = fresh.post(fresh.body("Appointment"))["id"]
    mark(first, "cancelled")
    second = fresh.post(fresh.body("Appointment", start="2026-09-17T13:30:00Z", end=None))["id"]
    assert "now booked" in diagnostics_of(mark(first, "booked"), 422)
    mark(second, "cancelled")
    assert mark(first, "booked").json["status"] == "booked"
    old = fresh.world.get(Appointment, first).model_copy(update={"start": datetime(2026, 9, 18, 9)})
    fresh.add(*(old.model_copy(update={"id": id}) for id in ("one", "two")))
    assert [mark("one", status).json["status"] for status in ("cancelled", "booked")] == ["cancelled", "booked"]


def test_times_are_stored_as_the_clinics(ehr):
    body = ehr.body("ServiceRequest", occurrenceDateTime="2026-12-02T01:30:00Z", priority="asap", note={"text": "Hi"})
    response = ehr.call("POST", "ServiceRequest", body)
    assert ehr.get(response.location.partition(ehr.root)[2]) == response.json
    order = ehr.world.get(Order, response.json["id"])
    assert (order.date, order.time, order.priority, order.comment) == (date(2026, 12, 1), "20:30", "urgent", "Hi")
    just_now = ehr.world.now - timedelta(minutes=45)
    assert ehr.post(ehr.body("ServiceRequest", occurrenceDateTime=just_now.isoformat()))["status"] == "active"
    visit = ehr.world.get(Appointment, ehr.post(ehr.body("Appointment"))["id"])
    assert (visit.start, visit.minutes, visit.provider_id) == (datetime(2026, 9, 17, 9), 45, "okonjo")
    assert ehr.world.get(Note, ehr.post(ehr.body("DocumentReference"))["id"]).text == "K ≥ 3"


def test_a_blood_pressure_is_told_by_its_codes_and_not_their_order(ehr):
    parts = [
        {"code": {"coding": [{"system": LOINC, "code": code}]}, "valueQuantity": {"value": value, "code": "mm[Hg]"}}
        for code, value in (("8462-4", 77), ("8480-6", 118.0))
    ]
    made = ehr.post(ehr.body("Observation", code={"text": "BP"}, valueQuantity=None, component=parts))
    assert ehr.world.get(Result, made["id"]).value == "118/77"


RX, SR = "MedicationRequest", "ServiceRequest"


@pytest.mark.parametrize(
    ("kind", "changes", "status", "words"),
    [
        (RX, drug({"code": "0"}), 422, "$expand?url=drugs"),
        (RX, drug({"code": "8591", "system": LOINC}), 422, f"nearest is Potassium chloride ({RXNORM}|8591)"),
        (RX, drug({"code": "8591"}, {"code": "6585"}), 422, "could mean"),
        (RX, drug({"code": "6585", "display": "Potassium chloride 20 mEq tablet"}), 422, "Make them agree"),
        (RX, drug({"code": "723"}, text="Amoxicillin / clavulanate 875 mg"), 422, "Make them agree"),
        (RX, drug(text="Potassium"), 422, "Potassium is of the kind lab"),
        (RX, instruction(timing=None), 400, "timing: Required"),
        (RX, instruction(route=None), 400, "route: Required"),
        (RX, instruction(repeat(frequency=1)), 422, "how often"),
        (RX, instruction(repeat(frequency=2, count=1)), 400, "period: Required"),
        (RX, instruction(repeat(BID, count=1)), 422, "whole number of days"),
        (RX, instruction(repeat(BID, WEEK, count=10)), 422, "do not take 7 days"),
        (RX, instruction(repeat(period=5, periodUnit="h")), 422, "The frequencies are"),
        (RX, instruction(repeat(DAILY, duration=7, durationUnit="d")), 422, "boundsDuration"),
        (RX, instruction(repeat(DAILY, timeOfDay=["08:00:00", "20:00:00"])), 422, "do not fit"),
        (RX, instruction(repeat(DAILY, dayOfWeek=["mon"])), 422, "weekly"),
        (RX, instruction(repeat(DAILY, periodMax=2)), 422, "one exact number"),
        (
            RX,
            instruction(repeat(DAILY, boundsPeriod={"start": "2026-09-15T09:00", "end": "2026-09-22T09:00"})),
            422,
            "7 or 8",
        ),
        (
            RX,
            instruction(repeat(DAILY, boundsPeriod={"start": "2026-09-01"})),
            422,
            "dosageInstruction[0].timing: Enter",
        ),
        (RX, instruction(timing={"code": {"text": "BID"}, "repeat": DAILY}), 422, "both daily and twice-daily"),
        (RX, instruction(repeat(BID), text="BID x 7 days"), 422, "how long"),
        (RX, instruction(repeat(DAILY), text="40 mEq PO once"), 422, "one dose"),
        (RX, instruction(repeat(DAILY, count=1), text="40 mEq once daily"), 422, "repeated"),
        (RX, instruction(repeat(DAILY), text="daily PRN"), 422, "asNeededBoolean"),
        (RX, instruction(repeat(DAILY), text="daily, starting in two weeks"), 422, "when it starts"),
        (RX, instruction(repeat(DAILY), text="40 mEq twice daily"), 422, "another frequency"),
        (RX, instruction(repeat(DAILY), text="every other day"), 422, "another frequency"),
        (RX, instruction(timing={"code": {"text": "q8h with meals"}, "repeat": DAILY}), 422, "both daily and three"),
        (RX, instruction(text="20 mEq"), 422, "another dose"),
        (RX, instruction(text="40 mEq IV"), 422, "intravenous"),
        (RX, instruction(text="40 mEq x 2 doses"), 422, "more than one dose"),
        (RX, instruction(text="Now, and repeat in 4 hours"), 422, "repeated"),
        *[
            (RX, instruction(repeat(DAILY), text=words), 422, "how long")
            for words in ("7-day course", "for a week", "for 10-14 days", "for three doses", "until 2026-10-01")
        ],
        (RX, instruction(repeat(DAILY), patientInstruction="With food. Take for 7 days."), 422, "how long"),
        (RX, instruction(repeat(DAILY, WEEK), text="Daily for fifteen days"), 422, "how long"),
        (RX, instruction(text="Sixty mEq once"), 422, "another dose"),
        (RX, instruction(repeat(DAILY), additionalInstruction=[{"text": "As needed"}]), 422, "asNeededBoolean"),
        (RX, instruction(repeat(period=2, periodUnit="d", count=1.5)), 400, "whole number of doses"),
        (RX, instruction(dose(value=1, unit="tablet", code="meq")), 422, "disagree"),
        (RX, instruction(route={"coding": [{"code": "PO", "display": "Rectal route"}]}), 422, "Make them agree"),
        *[
            (RX, drug({"code": "29046"}, text=words), 422, "Make them agree")
            for words in ("Lisinopril / HCTZ 20-25", "Oral losartan", "Cozaar 50 mg", "Ramelteon")
        ],
        (SR, {"code": {"coding": [{"code": "2823-3"}], "text": "Potassium and magnesium"}}, 422, "Make them agree"),
        ("Observation", {"valueQuantity": {"value": 180, "unit": "pounds", "code": "kg"}}, 422, "disagree"),
        (RX, instruction(repeat(BID)) | {"dispenseRequest": {"quantity": {"value": 14}}}, 422, "no refills"),
        (RX, instruction(dose(value=40)), 400, "Give its unit"),
        (RX, instruction(dose(value="40", unit="mEq")), 400, "a number"),
        (RX, instruction(dose(value=0, unit="mEq")), 422, "more than 0"),
        (RX, instruction(dose(value=1, unit="mEq/kg", code="meq")), 422, "disagree"),
        (RX, drug({"code": "29046"}) | instruction(dose(value=5, unit="mcg", code="mg")), 422, "disagree"),
        (RX, {"dosageInstruction": [dosage(), dosage()]}, 422, "only one"),
        (RX, {"doNotPerform": True}, 422, "doNotPerform"),
        (RX, instruction(modifierExtension=[{"url": "x"}]), 422, "cannot store"),
        (RX, {"status": "draft"}, 422, "'active'"),
        (RX, {"intent": "proposal"}, 422, "'order'"),
        (RX, {"notes": [{"text": "x"}]}, 400, "nearest is 'note'"),
        (SR, {"subject": {"reference": "Patient/0"}}, 422, "not on this server"),
        (SR, {"subject": {"reference": "Practitioner/okonjo"}}, 422, "must refer to a Patient"),
        (SR, {"encounter": {"reference": "Encounter/0"}}, 422, "ServiceRequest.encounter"),
        (SR, {"occurrenceDateTime": "2026-09-16T00:00:00Z"}, 422, "evening before"),
        (SR, {"occurrenceDateTime": "2026-12-16T08:00:00-04:00"}, 422, "-05:00"),
        (SR, {"occurrenceDateTime": "2026-12"}, 400, "Give a day"),
        (SR, {"occurrenceDateTime": "2026-09-14"}, 422, "ServiceRequest.occurrence"),
        (SR, {"occurrenceDateTime": None, "authoredOn": "2026-09-16"}, 422, "occurrenceDateTime"),
        (SR, {"occurrenceDateTime": None, "occurrencePeriod": {"end": "2026-10-01"}}, 422, "one day"),
        (SR, {"occurrenceDateTime": "2026-09-15T02:00:00-04:00"}, 422, "has passed"),
        (
            SR,
            {"occurrenceDateTime": None, "occurrencePeriod": {"start": "2026-10-01T08:00", "end": "2026-10-01T01:00"}},
            400,
            "before start",
        ),
        (SR, {"category": ["laboratory"]}, 400, "list of objects"),
        (SR, {"requester": {"identifier": {"system": "urn:other", "value": "okonjo"}}}, 422, "no such identifier"),
        ("Observation", {"valueQuantity": {"value": -80, "unit": "kg"}}, 422, "below 0"),
        ("Observation", {"valueQuantity": {"value": 180}}, 400, "kg or lb"),
        ("Observation", {"valueString": "80 kg"}, 400, "Give one"),
        ("Appointment", {"minutesDuration": 30}, 422, "agree"),
        ("Appointment", {"start": "2026-09-19T09:00:00", "end": None}, 422, "weekends"),
        ("Communication", {"recipient": [{"reference": "Organization/payer-a"}]}, 422, "team"),
        ("DocumentReference", {"content": [{"attachment": {"data": "Plain words."}}]}, 400, "base64"),
        ("Condition", {"clinicalStatus": {"coding": [{"code": "resolved"}]}}, 422, "active"),
        ("Procedure", {"status": "not-done"}, 422, "'completed'"),
    ],
)
def test_bad_input_says_how_to_mend_it_and_stores_nothing(ehr, kind, changes, status, words):
    before = ehr.stored()
    assert words in diagnostics_of(response := ehr.call("POST", kind, ehr.body(kind, **changes)), status)
    assert response.json["issue"][0]["expression"][0].startswith(kind)
    assert ehr.stored() == before


@pytest.mark.parametrize(
    "raw",
    [b"", b"\xff", b"[" * 9000, b'{"resourceType": "Patient"}']
    + [b'{"resourceType": "Condition", %s}' % each for each in (b'"a": NaN', b'"a": 1, "a": 2', rb'"a": "\ud800"')],
    ids=range(7),
)
def test_a_body_that_is_no_resource(ehr, raw):
    assert "The body" in diagnostics_of(ehr.call("POST", "Condition", raw), 400)


def test_a_reference_into_another_chart_is_refused(ehr):
    other = next(each for each in ehr.found("Condition?code=I10") if ehr.mrn not in each["subject"]["reference"])
    body = ehr.body(SR, reasonReference=[{"reference": f"Condition/{other['id']}"}])
    assert "not the subject" in diagnostics_of(ehr.call("POST", SR, body), 422)


@pytest.mark.parametrize(("kind", "ended"), [(RX, "cancelled"), (SR, "revoked"), ("Appointment", "cancelled")])
def test_an_order_is_ended_and_restored_and_nothing_else(fresh, kind, ended):
    made = fresh.post(fresh.body(kind))
    path, before = f"{kind}/{made['id']}", fresh.stored()
    assert ended in diagnostics_of(fresh.put(kind, made["id"], status="on-hold"), 422).replace("stopped", ended)
    changed = {
        RX: instruction(dose(value=20, unit="mEq")),
        SR: {"priority": "stat"},
        "Appointment": {"minutesDuration": 5},
    }
    assert "differs" in diagnostics_of(fresh.call("PUT", path, made | changed[kind] | {"status": ended}), 422)
    diagnostics_of(fresh.call("PUT", path, made | {"note": [{"text": "New"}]}), 422)
    diagnostics_of(fresh.call("PUT", path, made | {"id": "other"}), 400)
    assert fresh.call("PUT", path, made).json == made
    assert fresh.stored() == before
    for _ in range(2):
        assert fresh.call("PUT", path, made | {"status": ended}).json["status"] == ended
    assert fresh.put(kind, made["id"], status=made["status"]).json == made
    assert fresh.put(kind, made["id"], status="entered-in-error").json["status"] == ended


def test_only_ones_own_entries_are_entered_in_error(fresh):
    void = {"status": "entered-in-error"}
    for kind in ("Observation", "Procedure", "DocumentReference", "Condition"):
        made = fresh.post(fresh.body(kind))
        change = {"verificationStatus": {"coding": [{"code": void["status"]}]}} if kind == "Condition" else void
        assert void["status"] in fresh.call("PUT", f"{kind}/{made['id']}", made | change).text
        assert void["status"] in str(fresh.get(f"{kind}/{made['id']}"))
    before, old = fresh.stored(), fresh.world.find(Medication, status="active")[0]
    diagnostics_of(fresh.put("Observation", fresh["latest"]["id"], **void), 422)
    diagnostics_of(fresh.put("DocumentReference", fresh.world.find(Document, holder="ehr")[0].id, **void), 422)
    diagnostics_of(fresh.put(SR, fresh.ids(f"{SR}?category=billing-referral")[0], status="revoked"), 422)
    diagnostics_of(fresh.put(RX, old.id, **void), 422)
    assert fresh.stored() == before
    stopped = fresh.put(RX, old.id, status="stopped", statusReason={"text": "Cough"}).json
    assert (stopped["status"], fresh.world.get(Medication, old.id).stopped_for) == ("stopped", "Cough")


@pytest.mark.parametrize(
    ("asks", "name", "value", "stored"),
    [
        ("value", "value", {"valueQuantity": {"value": 3.1, "unit": "mmol/L"}}, 3.1),
        ("value", "Answer", {"valueString": "3.1 mmol/l"}, 3.1),
        ("value", "value", {"valueInteger": 0}, 0),
        ("value", "value", {"valueDecimal": 0.1 + 0.2}, 0.3),
        ("value", "absent", {"valueBoolean": True}, None),
        ("date", "date", {"valueDateTime": "2026-09-15T02:00:00Z"}, date(2026, 9, 14)),
        ("mrn", "mrn", {"valueString": "Patient/1234567"}, "1234567"),
        ("value", "value", {"valueQuantity": {"value": 12, "unit": "mg/dL"}}, "refused"),
        ("value", "value", {"valueString": "3,1"}, "refused"),
        ("value", "value", {"valueString": "none"}, "refused"),
        ("value", "date", {"valueDate": "2026-09-15"}, "refused"),
        ("mrn", "mrn", {"valueString": "Patient not found"}, "refused"),
    ],
)
def test_a_task_is_completed_with_its_answer(ehr, asks, name, value, stored):
    request = ehr.world.get(Request, ehr["request"]["id"])
    ehr.change(request, asks=[asks], status="open")
    body = ehr.get(f"Task/{request.id}") | {"status": "completed", "output": [{"type": {"text": name}, **value}]}
    response, request = ehr.call("PUT", f"Task/{request.id}", body), ehr.world.get(Request, request.id)
    if stored == "refused":
        assert response.status_code in (400, 422)
        assert request.status == "open"
    else:
        assert (request.status, getattr(request, asks), request.absent) == ("completed", stored, name == "absent")


def test_each_move_does_over_fhir_what_its_command_does(fresh, office):
    by_command, mrn = office("replace-potassium/low"), fresh.mrn
    old, order = fresh.world.find(Medication, status="active")[0].id, {"patient_id": mrn, "code": "echocardiogram"}
    taken = {"code": "amoxicillin", "dose": 0.5, "unit": "g", "route": "oral", "frequency": "every-4-hours", "days": 7}
    findings = [
        {"code": "weight", "value": "180.0", "unit": "lb", "date": "2026-09-01"},
        {"code": "colonoscopy", "date": "2020-01-01"},
        {"code": "potassium", "value": "1.10", "date": str(fresh["latest"]["date"])},
        {"code": "blood-pressure", "value": "118/77"},
        {"code": "potassium-chloride", "value": "100"},
    ]
    plan = [
        {"action": "order", "code": "potassium", "date": "2026-12-01"},
        {"action": "order", "code": "tsh"},
        {"action": "continue", "code": "amoxicillin"},
        {"action": "prescribe", "code": "prednisone", "dose": 5, "date": "2026-10-01"},
        {"action": "stop", "code": "potassium-chloride", "frequency": "daily"},
    ]
    commands = [
        ("prescribe", taken | {"as_needed": True, "start": "2026-12-01", "comment": "With food", "diagnosis": "I10"}),
        ("prescribe", {"code": "potassium-chloride", "dose": 20, "unit": "mEq", "route": "oral", "frequency": "daily"}),
        ("place_order", {"code": "potassium", "priority": "stat", "date": "2026-12-01", "time": "07:00"}),
        ("record_result", {"code": "blood-pressure", "value": "118/77"}),
        ("record_result", {"code": "weight", "value": "180.0", "unit": "lb", "date": "2026-09-01"}),
        ("record_result", {"code": "smoking", "value": "Never smoker", "time": "08:00"}),
        ("record_procedure", {"code": "colonoscopy", "date": "2020-01-01"}),
        ("add_problem", {"diagnosis": "E87.6"}),
        ("book_appointment", {"provider_id": "tsai", "date": "2026-12-01", "time": "09:00", "comment": "Review"}),
        ("add_note", {"text": "Orders:\nNone"}),
        ("send_message", {"to": "scheduling", "subject": "Visit", "text": "Please book.", "urgent": True}),
        ("add_note", {"findings": findings, "plan": plan}),
        ("send_message", {"to": "tsai", "kind": "result", "findings": findings, "action": "emergency"}),
        ("place_order", {"code": "knee-mri", "findings": findings}),
        ("stop_prescription", {"record_id": old, "comment": "Cough"}),
        ("cancel_order", {"record_id": fresh.run("place_order", **order)}),
        ("answer_request", {"request_id": fresh["request"]["id"], "value": 3.1, "comment": "Low"}),
    ]
    by_command.run("place_order", **order)
    context = SolutionContext(fresh.world, fresh.records)

    def perform_move(move):
        make_calls(fresh, by_api.perform(context, move))

    for verb, values in commands:
        by_command.run(verb, patient_id=mrn, **values)
        perform_move(moves.WriteToChart(COMMANDS[verb].parse({"patient_id": mrn, **values})))
    assert fresh.stored()[1] == [change for event in by_command.world.events() for change in event.changes]
    patient, document = fresh.world.get(Patient, mrn), fresh.world.find(Document, holder="ehr")[0]
    looks = [moves.ReadSection(mrn, section) for section in moves.Section.__args__]
    for move in (*looks, moves.FindPatient(patient.first, patient.last), moves.ReadDocument(document.id)):
        perform_move(move)


@settings(max_examples=150)
@given(st.data())
def test_a_mangled_body_is_never_the_servers_fault(ehr, data):
    kind = data.draw(st.sampled_from([RX, RX, *CREATES, "Task"]))
    method, path, body = "POST", kind, kind in CREATES and ehr.body(kind)
    if kind in UPDATES and (not body or data.draw(st.integers(0, 3)) == 0):
        body = ehr.found(f"{kind}?_count=1&patient={ehr.mrn}")[:1] or [{"resourceType": kind, "id": "x"}]
        body = body[0] | {"status": data.draw(st.sampled_from(["completed", "cancelled", "entered-in-error"]))}
        method, path = "PUT", f"{kind}/{body['id']}"
    for _ in range(data.draw(st.integers(1, 2))):
        holder, key = data.draw(st.sampled_from(list(positions_in(body))))
        holder[data.draw(NAMES | st.just(key)) if isinstance(holder, dict) else key] = copy.deepcopy(data.draw(ODD))
    done = ehr.world.sql("SELECT count(*) AS n FROM events WHERE changes != '[]'")
    response = ehr.call(method, path, body)
    if response.status_code >= 300:
        assert response.status_code in (400, 404, 422)
        assert diagnostics_of(response, response.status_code)
        assert ehr.world.sql("SELECT count(*) AS n FROM events WHERE changes != '[]'") == done


@settings(max_examples=80)
@given(st.data())
def test_a_mangled_query_is_never_the_servers_fault(ehr, data):
    kind = RESOURCE_TYPES[data.draw(st.sampled_from(list(RESOURCE_TYPES)))]
    name = data.draw(st.sampled_from([*kind.parameters, "_sort", "_count", "_offset", "_format"]))
    name += data.draw(st.sampled_from(["", "", "", ":", ":not", ":text", ":missing", ":exact", ":Patient"]))
    pieces = [*"|,\\/-\0٣", "ap", "gt", "0000", "9999", "-12-31", "T23:59", "+14:00", "true", "date"]
    value = data.draw(st.lists(st.sampled_from(pieces), max_size=4).map("".join) | st.text(max_size=8))
    scope = f"patient={ehr.mrn}&" * ("patient" in kind.parameters)
    for path in (
        f"{kind.name}?{scope}{name}={quote(value)}%ff"[: data.draw(st.sampled_from([-3, None]))],
        f"{kind.name}/{quote(value)}",
    ):
        response = ehr.call("GET", path)
        assert response.status_code == 200 or (
            response.status_code < 500 and diagnostics_of(response, response.status_code)
        )
