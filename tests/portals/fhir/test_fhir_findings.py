"""Findings, plan rows and result notices over FHIR: what is stored, what is shown, and what is refused."""

import copy
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from portalsim.portals.fhir import terms
from portalsim.world import notices
from portalsim.world.schema import Finding, Medication, Message, Note, Result
from portalsim.world.schema.messages import NOTICE_ACTIONS
from portalsim.world.workflows.clinical.findings import CITABLE, describe_finding, describe_plan_row
from portalsim.world.workflows.clinical.rows import Concept, Order, Request

from support.fhir import DAILY, FhirOffice, diagnostics_of, dosage, validate
from support.fhir_bodies import NAMES, ODD, positions_in

NOTE, NOTICE, ORDER = "DocumentReference", "Communication", "ServiceRequest"
ROWS = {NOTE: Note, NOTICE: Message, ORDER: Order}
VOID = {"status": "entered-in-error"}


def with_rows_to_cite(ehr):
    """Let any concept be a finding, and put aspirin and warfarin on the medication list."""
    request = ehr.world.get(Request, ehr["request"]["id"])
    ehr.change(request, reports=[each.id for each in ehr.world.find(Concept) if each.id != "potassium"])
    for code in ("aspirin", "warfarin"):
        about = {"patient_id": ehr.mrn, "start": date(2025, 1, 1), "provider_id": "tsai", "directions": "As directed"}
        ehr.add(Medication(id=code, name=code, code=code, **about))
    return ehr


@pytest.fixture(scope="module")
def ehr():
    ehr = with_rows_to_cite(FhirOffice())
    yield ehr
    ehr.attempt.close()


def observation(name, value=None, unit=None, **more):
    quantity = {} if value is None else {"valueQuantity": {"value": value, "unit": unit}}
    return {"resourceType": "Observation", "code": {"text": name}, **quantity, **more}


def dose(value, unit="mg", **more):
    return [{"doseAndRate": [{"doseQuantity": {"value": value, "unit": unit}}], **more}]


def statement(name, **more):
    return {"resourceType": "MedicationStatement", "medicationCodeableConcept": {"text": name}, **more}


def planned(name, **more):
    return {"resourceType": "MedicationRequest", "medicationCodeableConcept": {"text": name}, **more}


def citing(ehr, kind, *rows, **changes):
    """Return a body that cites these rows, each a reference or a resource to contain."""
    contained = [row | {"id": f"r{n}"} for n, row in enumerate(rows) if isinstance(row, dict)]
    references = [{"reference": f"#r{n}" if isinstance(row, dict) else row} for n, row in enumerate(rows)]
    place = {NOTE: {"context": {"related": references}}, NOTICE: {"about": references}}
    return ehr.body(kind, **{"contained": contained} | place.get(kind, {"supportingInfo": references}) | changes)


def stored(ehr, body):
    """Post a body, and return the row that it made."""
    return ehr.world.get(ROWS[body["resourceType"]], ehr.post(body)["id"])


def described(ehr, row):
    """List a row's findings and plan rows as the screens word them."""
    plan = [describe_plan_row(ehr.world, each) for each in getattr(row, "plan", ())]
    return [describe_finding(ehr.world, each) for each in row.findings] + plan


SCORE, DAY = observation("CHADS-VASc", 6, "points"), "2026-03-02"
FINDINGS = {
    "CHA2DS2-VASc score 6 points": SCORE,
    "Lung nodule mean diameter 1.1 cm on 03/02/2026": observation("Nodule size", 1.1, "cm", effectiveDateTime=DAY),
    "Blood pressure 120/80 mmHg": observation("BP", valueString="120/80"),
    "H. pylori stool antigen on 03/02/2026": observation("H. pylori stool antigen", effectiveDateTime=DAY),
    "Knee MRI on 03/02/2026": observation("Knee MRI", effectiveDateTime=DAY),
    "Colonoscopy Normal on 03/02/2026": {
        "resourceType": "Procedure",
        "code": {"text": "Colonoscopy"},
        "performedDateTime": DAY,
        "outcome": {"text": "Normal"},
    },
    "Azathioprine 100 mg a day": statement("Azathioprine", dosage=dose(50, timing={"code": {"text": "BID"}})),
    "Prednisone 7.5 mg a day": statement("Prednisone", dosage=dose(7.5)),
    "Warfarin 5 mg a day": observation("Warfarin", 5, "mg"),
}
PLAN = {
    "Prescribe: Levothyroxine 100 mcg daily": planned(
        "Levothyroxine", dosageInstruction=dose(100, "mcg", timing={"repeat": DAILY}, route={"text": "oral"})
    ),
    "Prescribe: Prednisone 5 mg, from 10/01/2026": planned(
        "Prednisone", dosageInstruction=dose(5, timing={"event": ["2026-10-01"]})
    ),
    "Prescribe: Amoxicillin 2 g once": planned(
        "Amoxicillin", dosageInstruction=dose(2, "g", timing={"repeat": {"count": 1}})
    ),
    "Stop: Aspirin": planned("Aspirin", status="stopped"),
    "Continue: Warfarin": planned("Warfarin", category=[{"text": "Continue"}]),
    "Order: Knee MRI, for 10/01/2026": {
        "resourceType": ORDER,
        "code": {"text": "Knee MRI"},
        "occurrenceDateTime": "2026-10-01",
    },
}


@pytest.mark.parametrize("kind", ROWS)
def test_rows_are_stored_shown_sent_again_and_taken_back(ehr, kind):
    rows, charted = FINDINGS | (PLAN if kind == NOTE else {}), ehr.world.count(Result)
    first = stored(ehr, citing(ehr, kind, *rows.values()))
    assert described(ehr, first) == list(rows)
    assert ehr.world.count(Result) == charted
    validate(shown := ehr.get(f"{kind}/{first.id}"))
    references = shown.get("about") or shown.get("supportingInfo") or shown["context"]["related"]
    assert references == [
        {"reference": f"#{each['id']}", "display": words} for each, words in zip(shown["contained"], rows, strict=True)
    ]
    assert described(ehr, stored(ehr, shown)) == list(rows)
    ended = {"status": "revoked"} if kind == ORDER else VOID
    other = shown | ended | {"contained": [shown["contained"][0] | {"valueQuantity": {"value": 2}}]}
    assert "differs" in diagnostics_of(ehr.call("PUT", f"{kind}/{first.id}", other), 422)
    assert ehr.call("PUT", f"{kind}/{first.id}", shown | ended).json == shown | ended
    assert first.id in ehr.ids(f"{kind}?patient={ehr.mrn}&status={ended['status']}")


def test_the_longest_note_can_be_put_back(ehr):
    days = [f"2026-08-{day:02}" for day in range(1, 31)]
    findings = [observation("BP", valueString="120/80", effectiveDateTime=day) for day in days]
    plan = [planned("Aspirin", dosageInstruction=dose(n + 1, timing={"repeat": DAILY})) for n in range(30)]
    made = ehr.post(citing(ehr, NOTE, *findings, *plan))
    assert ehr.call("PUT", f"{NOTE}/{made['id']}", made | VOID).status_code == 200
    assert "at most 30 findings" in diagnostics_of(ehr.call("POST", NOTE, citing(ehr, NOTE, *findings, SCORE)), 422)


def test_a_stored_result_or_study_is_cited_from_each_element(ehr):
    latest = ehr.world.get(Result, ehr["latest"]["id"])
    result, study = f"Observation/{latest.id}", f"Procedure/{ehr.post(ehr.body('Procedure'))['id']}"
    both = [{"reference": result}, {"reference": study}]
    cited = [Finding(**latest.model_dump(include={"code", "value", "unit", "date"}))]
    cited.append(Finding(code="ecg", date=ehr.world.today))
    for body in (
        *(citing(ehr, kind, result, study) for kind in ROWS),
        citing(ehr, NOTICE, result, reasonReference=both),
        ehr.body(NOTICE, payload=[{"contentReference": each} for each in both]),
        ehr.body(ORDER, reasonReference=both),
    ):
        assert stored(ehr, body).findings == cited


def test_a_result_in_error_is_stored_and_fails_the_task(fresh):
    wrong = fresh.post(fresh.body("Observation", code={"text": "K"}, valueQuantity={"value": 9.9, "unit": "mmol/L"}))
    fresh.put("Observation", wrong["id"], **VOID)
    assert stored(fresh, citing(fresh, NOTE, f"Observation/{wrong['id']}")).findings[0].value == "9.9"
    assert any("Potassium 9.9" in each["found"] for each in fresh.attempt.finish().checks if not each["passed"])


def test_a_result_that_is_no_number_is_cited_by_its_date(ehr):
    about = {"name": "TSH", "code": "tsh", "category": "lab", "unit": "mIU/L", "date": date(2020, 1, 2)}
    ehr.add(Result(id="low", patient_id=ehr.mrn, value="<0.01", **about))
    assert stored(ehr, citing(ehr, NOTE, "Observation/low")).findings == [Finding(code="tsh", date=about["date"])]


def test_a_stored_prescription_or_order_is_a_plan_row_as_it_stands(fresh):
    taken = {"patient_id": fresh.mrn, "start": date(2025, 1, 1), "provider_id": "tsai", "directions": "As directed"}
    taken |= {"dose": 5, "unit": "mg", "frequency": "daily"}
    for code, status in (("warfarin", "active"), ("prednisone", "active"), ("aspirin", "completed")):
        fresh.add(Medication(id=code, name=code, code=code, status=status, **taken))
    fresh.put("MedicationRequest", "prednisone", status="stopped")
    new, order, revoked = (fresh.post(fresh.body(kind))["id"] for kind in ("MedicationRequest", ORDER, ORDER))
    fresh.put(ORDER, revoked, status="revoked")
    drugs = [f"MedicationRequest/{id}" for id in (new, "warfarin", "prednisone", "aspirin")]
    note = stored(fresh, citing(fresh, NOTE, *drugs, f"{ORDER}/{order}", f"{ORDER}/{revoked}", content=None))
    assert note.text == ""
    assert described(fresh, note) == [
        "Prescribe: Potassium chloride 40 mEq once",
        "Continue: Warfarin 5 mg daily",
        "Stop: Prednisone 5 mg daily",
        "Order: Potassium, for 09/16/2026",
    ]
    assert [n for n in range(6) if f"related[{n}]: This was not stored" in fresh.warnings] == [3, 5]
    validate(shown := fresh.get(f"{NOTE}/{note.id}"))
    assert stored(fresh, shown).plan == note.plan


@pytest.mark.parametrize("kind", ROWS)
def test_a_contained_resource_counts_with_no_reference_and_keeps_its_remark(ehr, kind):
    row = stored(ehr, ehr.body(kind, contained=[SCORE | {"note": [{"text": "Age and TIA"}]}]))
    assert row.findings == [Finding(code="cha2ds2-vasc", value="6", unit="points")]
    assert (row.comment if kind == ORDER else row.text).endswith("CHA2DS2-VASc score: Age and TIA")


def test_a_notice_takes_each_action_as_it_is_looked_up_or_worded(ehr):
    found = ehr.get("ValueSet/$expand?url=notice-actions")["expansion"]["contains"]
    assert {each["code"]: each["display"] for each in found} == NOTICE_ACTIONS
    for each in found:
        for spelling in (
            {"reasonCode": [{"text": "Hyperkalemia"}, {"coding": [each]}]},
            {"reasonCode": [{"text": each["display"]}]},
            {"category": [{"coding": [{"code": "alert"}]}, {"coding": [{"code": each["code"]}]}]},
        ):
            notice = stored(ehr, citing(ehr, NOTICE, SCORE, payload=None, **spelling))
            assert (notice.kind, notice.action, ehr.warnings) == ("result", each["code"], "")
        validate(shown := ehr.get(f"{NOTICE}/{notice.id}"))
        assert shown["reasonCode"] == [{"coding": [each]}]
        assert shown["topic"]["text"] == notices.title_of("result", each["code"])


def test_only_ones_own_message_is_retracted(ehr):
    about = {"sender": "Scheduling", "to": "me", "subject": "Call", "text": "", "sent": ehr.world.now}
    ehr.add(Message(id="theirs", kind="denied", reference="CS1", **about))
    assert "Only its sender" in diagnostics_of(ehr.put(NOTICE, "theirs", **VOID), 422)
    assert "denied case CS1" in ehr.get(f"{NOTICE}/theirs")["payload"][0]["contentString"]


def test_what_may_be_less_than_was_meant_is_stored_with_a_warning(ehr):
    request = f"Task/{ehr['request']['id']}"
    for body, words in (
        (ehr.body(NOTE), "context.related: This note has only text"),
        (ehr.body(NOTICE), "about: This is a plain message"),
        (
            citing(ehr, NOTICE, SCORE, reasonCode=[{"text": "Please ring him"}]),
            "reasonCode: This notice has no action",
        ),
        (citing(ehr, ORDER, request), "supportingInfo[0]: This was not stored"),
        (ehr.body(ORDER, supportingInfo=[{"display": "K 3.1"}]), "supportingInfo[0]: This was not stored"),
        (citing(ehr, NOTE, PLAN["Stop: Aspirin"]), "places no order"),
    ):
        validate(made := ehr.call("POST", body["resourceType"], body).json)
        [warning] = made["meta"]["extension"]
        assert words in warning["valueString"]
        assert "meta" not in ehr.get(f"{made['resourceType']}/{made['id']}")
    for body in (citing(ehr, NOTE, SCORE), ehr.body(ORDER), ehr.body("MedicationRequest")):
        assert ehr.post(body)
        assert not ehr.warnings


@pytest.mark.parametrize("where", ["note", "text", "patientInstruction", "additionalInstruction"])
def test_a_prescriptions_words_are_a_comment_and_never_its_directions(ehr, where):
    words = "Swallow five tablets"
    elements = {where: words if where in ("text", "patientInstruction") else [{"text": words}]}
    made = ehr.post(
        ehr.body("MedicationRequest", **elements if where == "note" else {"dosageInstruction": [dosage(**elements)]})
    )
    row = ehr.world.get(Medication, made["id"])
    assert (row.directions, row.comment) == ("40 mEq by mouth once", words)
    assert made["note"] == [{"text": words}]
    assert words not in str(made["dosageInstruction"])
    assert ("do not reach the patient" in ehr.warnings) == (where != "note")


@pytest.mark.parametrize(
    ("kind", "rows", "changes", "element", "words"),
    [
        (NOTE, [observation("Stroke risk", 6)], {}, "contained[0].code", "url=findings"),
        (NOTE, [observation("BMP", effectiveDateTime=DAY)], {}, "contained[0].code", "is a panel"),
        (NOTE, [SCORE, observation("K")], {}, "contained[1].value", "Give the value"),
        (NOTE, [observation("K", valueString="high")], {}, "contained[0].value", "Enter a number"),
        (NOTE, [observation("Nodule size", 10)], {}, "contained[0].valueQuantity", "mm or cm"),
        (NOTE, [SCORE | {"effectiveDateTime": "2027-01-01"}], {}, "contained[0].effectiveDateTime", "future"),
        (NOTE, [SCORE, observation("CHA2DS2-VASc", 5)], {}, "contained[1].effectiveDateTime", "listed twice"),
        (NOTE, [SCORE | VOID], {}, "contained[0].status", "'final'"),
        (NOTE, [SCORE | {"contained": [SCORE]}], {}, "contained[0].contained", "cannot store"),
        (NOTE, [{"resourceType": "Condition"}], {}, "contained[0].resourceType", "'Observation'"),
        (NOTE, [planned("Aspirin")], {}, "contained[0].dosageInstruction", "continue"),
        (NOTE, [planned("Aspirin", dosageInstruction=dose(0))], {}, "contained[0].dosageInstruction", "more than 0"),
        (NOTE, [planned("Aspirin", intent="proposal")], {}, "contained[0].intent", "note's text"),
        (NOTE, [planned("Aspirin", doNotPerform=True)], {}, "contained[0].doNotPerform", "'stopped'"),
        (NOTE, [PLAN["Continue: Warfarin"] | {"status": "stopped"}], {}, "contained[0].category", "stop with"),
        (NOTE, ["#lost"], {}, "context.related[0]", "has the id 'lost'"),
        (NOTE, ["Observation/0"], {}, "context.related[0]", "not on this server"),
        (NOTE, [], {"contained": [SCORE | {"id": "a"}] * 2}, "contained", "id of its own"),
        (NOTE, [], {"context": {"relates": [{"reference": "#a"}]}}, "context.relates", "'related'"),
        (
            NOTE,
            [],
            {"content": [{"attachment": {"contentType": "text/plain"}}]},
            "content[0].attachment.data",
            "finding",
        ),
        (NOTICE, [statement("Aspirin", dosage=[{"text": "81 mg"}])], {}, "contained[0].dosage[0].doseAndRate", "Give"),
        (NOTICE, [statement("Aspirin", dosage=dose(81, text="BID"))], {}, "contained[0].dosage[0].timing", "how often"),
        (NOTICE, [PLAN["Stop: Aspirin"]], {}, "contained[0].resourceType", "Only a note has plan rows"),
        (NOTICE, [], {"about": [SCORE]}, "about[0]", "Put the resource in `contained`"),
        (NOTICE, [SCORE], {"subject": None}, "subject", "Patient/MRN"),
        (NOTICE, [], {"reasonCode": [{"text": "contact"}]}, "about", "at least one finding"),
        (NOTICE, [SCORE], {"reasonCode": [{"text": "contact"}, {"text": "none"}]}, "reasonCode", "one action"),
        (NOTICE, [SCORE], {"reasonCode": [terms.coded(terms.NOTICE_ACTION, "call")]}, "reasonCode[0]", "emergency, "),
        (NOTICE, [SCORE], {"category": [terms.coded("", "none", "Contact the patient")]}, "category[0]", "agree"),
        ("MedicationRequest", [SCORE], {}, "contained", "Only a note, a notice"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(ehr, kind, rows, changes, element, words):
    before, response = ehr.stored(), ehr.call("POST", kind, citing(ehr, kind, *rows, **changes))
    assert response.status_code in (400, 422)
    assert words in diagnostics_of(response, response.status_code)
    assert response.json["issue"][0]["expression"][0].startswith(f"{kind}.{element}")
    assert ehr.stored() == before


@pytest.mark.parametrize("kind", ROWS)
def test_a_row_of_another_patient_is_refused(ehr, kind):
    other = next(each for each in ehr.world.find(Result, code="potassium") if each.patient_id != ehr.mrn)
    for row in (f"Observation/{other.id}", SCORE | {"subject": {"reference": f"Patient/{other.patient_id}"}}):
        assert "not the subject" in diagnostics_of(ehr.call("POST", kind, citing(ehr, kind, row)), 422)


@pytest.mark.parametrize("id", ["nodule-diameter", "knee-flexion", "cha2ds2-vasc", "migraine-days"])
def test_a_value_that_no_chart_holds_is_found_and_given_by_its_code_or_name(ehr, id):
    concept = ehr.world.get(Concept, id)
    entry = ehr.get(f"ValueSet/$expand?url=findings&filter={concept.name}")["expansion"]["contains"][0]
    amount = {"valueQuantity": terms.quantity(4, entry["extension"][0]["valueString"])}
    for code in ({"text": concept.name}, {"coding": [{key: entry[key] for key in ("system", "code")}]}):
        note = stored(ehr, citing(ehr, NOTE, observation("", code=code, **amount)))
        assert note.findings == [Finding(code=id, value="4", unit=concept.unit)]


@pytest.mark.parametrize(
    ("code", "stored_as"),
    [
        ({"text": "Calcitriol"}, "calcitriol"),
        ({"coding": [{"system": terms.SYSTEMS["rxnorm"], "code": "1894", "display": "Calcitriol"}]}, "calcitriol"),
        ({"text": "Calcitriol in serum"}, "calcitriol-level"),
    ],
)
def test_a_drug_is_not_taken_for_the_test_of_its_level(ehr, code, stored_as):
    note = stored(ehr, citing(ehr, NOTE, observation("", code=code, effectiveDateTime=DAY)))
    assert [each.code for each in note.findings] == [stored_as]


@pytest.mark.slow
def test_every_concept_is_cited_as_itself_and_read_back(fresh):
    reported = with_rows_to_cite(fresh).world.get(Request, fresh["request"]["id"]).reports
    every = fresh.world.find(Concept)
    concepts = [each for each in every if each.kind in CITABLE and not each.panel and each.id in reported]
    for start in range(0, len(concepts), 30):
        some = concepts[start : start + 30]
        rows = [observation("", code=terms.codeable_concept(each), effectiveDateTime=DAY) for each in some]
        note = stored(fresh, citing(fresh, NOTE, *rows))
        assert [each.code for each in note.findings] == [each.id for each in some]
        assert stored(fresh, fresh.get(f"{NOTE}/{note.id}")).findings == note.findings


@settings(max_examples=120)
@given(st.data())
def test_a_mangled_row_is_never_the_servers_fault(ehr, data):
    row = data.draw(st.sampled_from([*FINDINGS.values(), *PLAN.values(), f"Observation/{ehr['latest']['id']}"]))
    kind = data.draw(st.sampled_from([NOTE, *ROWS]))
    body = copy.deepcopy(citing(ehr, kind, row))
    holder, key = data.draw(st.sampled_from(list(positions_in(body))[::-1]))
    holder[data.draw(st.just(key) | NAMES) if isinstance(holder, dict) else key] = copy.deepcopy(data.draw(ODD))
    response = ehr.call("POST", kind, body)
    assert response.status_code in (201, 400, 422), response.text
    if response.status_code == 201:
        validate(response.json)
