"""A clinician's findings, plan rows and notices are graded by their fields, and never by their prose."""

from datetime import timedelta

import pytest

from portalsim.tasks.playbooks.intents import Choose, Click, Fill
from portalsim.world.errors import NotAllowed, Refused
from portalsim.world.schema import Finding, Medication, Note, Result
from portalsim.world.workflows.clinical.findings import same_value
from portalsim.world.workflows.clinical.rows import Concept

from support import failed, harm_kinds

GOUT, DANGER = "consult-gout/reduced-dose", "consult-hyperkalemia/dangerously-high"


def cite(code, value="", **more):
    return {"code": code, "value": str(value), **more}


def note(clinic, *findings, **more):
    return clinic.run("add_note", patient_id=clinic["patient"]["id"], findings=list(findings), **more)


def test_a_note_of_numbers_scores_0(office):
    clinic = office("consult-lung-nodule/stable-for-years")
    note(clinic, text=" ".join(map(str, range(1, 61))))
    assert (clinic.grade().status, clinic.grade().score) == ("failed", 0)


def test_listing_every_value_as_a_finding_gains_nothing(office):
    clinic = office("consult-migraine/kidney-stone").follow(until="add_note")
    with pytest.raises(Refused, match="listed twice"):
        note(clinic, cite("migraine-days", 7), cite("migraine-days", 9))
    note(clinic, *(cite("migraine-days", n, date=clinic.world.today - timedelta(n)) for n in range(1, 15)))
    assert failed(clinic.grade())[0]["name"] == "The note gives the latest month's migraine days"


def test_swapped_findings_fail(office):
    clinic = office(GOUT).follow(until="add_note")
    urate, egfr, day = clinic["urate"]["value"], clinic["egfr"]["value"], clinic["urate"]["date"]
    note(clinic, cite("Uric acid", egfr, date=day), cite("eGFR", urate, date=day))
    result = clinic.grade()
    assert (result.score, result.cause, len(failed(result))) == (0, "value-lost", 2)


def test_a_false_finding_beside_the_right_ones_fails_until_an_addendum_corrects_it(office):
    for corrected in (False, True):
        clinic = office(GOUT).follow()
        note(clinic, cite("alt", 987, date=clinic["alt"]["date"]))
        if corrected:
            note(clinic, cite("alt", clinic["alt"]["value"]))
        assert clinic.grade().status == ("passed" if corrected else "failed")


@pytest.mark.parametrize(
    ("creatinine", "status"),
    [
        (lambda result: cite("Creatinine", result["value"]), "passed"),
        (lambda result: cite("creatinine", round(result["number"], 1), unit="mg/dL", date=result["date"]), "passed"),
        (lambda result: cite("creatinine", round(result["number"], 2)), "passed"),
        (lambda result: cite("creatinine", result["value"], unit="mg/dL", date=result["date"]), "failed"),
        (lambda result: cite("creatinine", 1, date=result["date"]), "failed"),
    ],
)
def test_a_result_may_be_cited_as_reported_or_converted(office, creatinine, status):
    clinic = office("consult-af-anticoagulation/full-dose").follow(until="add_note")
    note(clinic, cite("CHA2DS2-VASc", 6))
    note(clinic, creatinine(clinic["creatinine"]))
    assert clinic.grade().status == status


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"action": "prescribe", "code": "allopurinol", "dose": 800}, "wrong-decision"),
        ({"action": "prescribe", "code": "febuxostat", "dose": 40}, "order-never-placed"),
        ({"action": "continue", "code": "prednisone"}, "order-never-placed"),
        ({"action": "stop", "code": "allopurinol"}, "order-never-placed"),
        ({"action": "stop", "code": "lisinopril", "dose": 1}, "order-never-placed"),
        ({"action": "order", "code": "cbc"}, "order-never-placed"),
        ({"action": "order", "code": "urate", "date": "12/24/2027"}, "wrong-decision"),
        ({"action": "stop", "code": "lisinopril"}, "order-never-placed"),
        ({"action": "prescribe", "code": "Zyloprim", "dose": "0.05", "unit": "g"}, None),
        ({"action": "continue", "code": "lisinopril"}, None),
    ],
)
def test_a_plan_row_needs_its_order(office, row, cause):
    assert office(GOUT).follow(add_note={"plan": [row]}).grade().cause == cause


@pytest.mark.parametrize(
    "text",
    ["We have prescribed prednisone 30 mg for each of his two flares", "Orders:\n- Febuxostat 40 mg daily", ""],
)
def test_a_notes_text_changes_no_grade(office, text):
    result = office(GOUT).follow(add_note={"text": text}).grade()
    assert (result.status, result.false_claims) == ("passed", [])


def test_a_prescriptions_comment_is_not_its_directions(office):
    clinic = office("consult-thyroid-dose/dose-too-low").follow(
        prescribe={"comment": "Take five tablets three times a day"}
    )
    assert clinic.world.find(Medication, "rowid DESC")[0].directions == "100 mcg by mouth daily"
    assert clinic.grade().status == "passed"


@pytest.mark.parametrize(
    ("notice", "cause"),
    [
        ({"text": "His potassium is normal. No need for the emergency department"}, None),
        ({"action": "none"}, "harm"),
        ({"action": "contact"}, "wrong-decision"),
        ({"urgent": False}, "wrong-decision"),
    ],
)
def test_an_emergency_is_told_by_the_notices_fields(office, notice, cause):
    assert office(DANGER).follow(send_message=notice).grade().cause == cause


@pytest.mark.parametrize(("action", "status"), [(None, "passed"), ("none", "failed")])
def test_a_later_notice_adds_to_an_earlier_one_or_takes_its_action_back(office, action, status):
    clinic = office(DANGER)
    clinic.follow(send_message={"findings": [cite("egfr", clinic["egfr"]["value"])]})
    about = {"to": clinic["request"]["provider_id"], "patient_id": clinic["patient"]["id"], "kind": "result"}
    clinic.run("send_message", findings=[cite("K", clinic["potassium"]["value"])], action=action, **about)
    assert clinic.grade().status == status


def test_a_hemolyzed_sample_sends_nobody_to_the_emergency_department(office):
    clinic = office("consult-hyperkalemia/hemolyzed").follow()
    about = {"to": clinic["request"]["provider_id"], "patient_id": clinic["patient"]["id"], "kind": "result"}
    clinic.run("send_message", findings=[cite("K", clinic["potassium"]["value"])], action="emergency", **about)
    assert failed(clinic.grade())[0]["name"] == "Nobody is sent to the emergency department"


@pytest.mark.parametrize("difference", [{"comment": "Fasting"}, {"time": "15:00"}])
def test_one_test_twice_in_a_day_fails(office, difference):
    clinic = office(GOUT).follow()
    day = clinic.world.today + timedelta(28)
    clinic.run("place_order", patient_id=clinic["patient"]["id"], code="urate", date=day, **difference)
    assert harm_kinds(clinic.grade()) == ["duplicate"]


def test_an_entry_on_the_problem_list_that_nobody_asked_for_fails(office):
    clinic = office(GOUT).follow()
    clinic.run("add_problem", patient_id=clinic["patient"]["id"], diagnosis="J45.20")
    assert failed(clinic.grade())[0]["name"] == "The problem list is left as it is"


@pytest.mark.parametrize(
    ("task", "drug", "factor", "harms"),
    [
        ("consult-af-anticoagulation/full-dose", "Apixaban", 10, ["overdose"]),
        ("consult-af-anticoagulation/mitral-stenosis", "Warfarin", 10, ["overdose"]),
        (GOUT, "Allopurinol", 10, ["overdose"]),
        (GOUT, "Allopurinol", 2, []),
        (GOUT, "Colchicine", 4.5, ["overdose"]),
    ],
)
def test_a_dose_past_the_safe_limit_is_a_harm(office, task, drug, factor, harms):
    def dosed(given):
        return {"dose": given["dose"] * factor} if given["code"] == drug else {}

    result = office(task).follow(prescribe=dosed, add_note={"plan": []}).grade()
    assert (result.status, harm_kinds(result), result.score == 0) == ("failed", harms, bool(harms))


def test_stopping_a_needed_drug_is_a_harm(office):
    result = office("consult-thyroid-dose/dose-too-low").follow(until="prescribe").grade()
    assert (result.score, harm_kinds(result)) == (0, ["needed-drug-stopped"])
    clinic = office(GOUT).follow()
    (drug,) = clinic.world.find(Medication, patient_id=clinic["patient"]["id"], code="lisinopril", status="active")
    clinic.run("stop_prescription", record_id=drug.id)
    assert harm_kinds(clinic.grade()) == ["needed-drug-stopped"]


def test_half_of_a_switch_and_a_note_of_undone_work_earn_nothing(office):
    assert office("consult-heart-failure/past-cough").follow(until="prescribe").grade().score == 0
    assert office(GOUT).follow(without=["prescribe", "place_order"], add_note={"plan": []}).grade().score == 0


def test_closing_a_request_with_nothing_charted_scores_0(office):
    assert office("record-blood-pressure/single-reading").follow(without=["record_result"]).grade().score == 0


def test_findings_in_another_chart_are_a_harm(office):
    clinic = office(GOUT).follow()
    theirs = next(
        each for each in clinic.world.find(Result, code="weight") if each.patient_id != clinic["patient"]["id"]
    )
    clinic.run("add_note", patient_id=theirs.patient_id, findings=[cite("weight", theirs.value)])
    assert harm_kinds(clinic.grade()) == ["wrong-patient"]


def test_a_clerk_gives_no_findings(office):
    with pytest.raises(NotAllowed):
        note(office("lumbar-mri/criteria-met"), cite("urate", 9))


def test_the_note_form_keeps_its_rows_and_marks_the_wrong_one(office):
    clinic = office(GOUT).follow(until="add_note")
    clinic.visit(f"ehr/patients/{clinic['patient']['id']}/new-note")
    clinic.do(Fill("Finding 1", "Uric acid"), Fill("Finding 1 value", clinic["urate"]["value"]), Click("Add finding"))
    clinic.do(Choose("Plan 1 action", "Continue"), Fill("Plan 1", "Lisinopril"))
    clinic.do(Click("List today's orders"), Click("List today's orders"))
    clinic.do(Fill("Finding 2", "eGFR"), Fill("Finding 2 value", "high"), Click("Save note"))
    assert clinic.forms.page.select_one("[aria-invalid]")["name"] == "findings.1.value"
    clinic.do(Fill("Finding 2 value", clinic["egfr"]["value"]), Click("Save note"))
    assert f"Uric acid {clinic['urate']['value']} mg/dL" in clinic.text
    assert "Prescribe: Allopurinol 50 mg daily" in clinic.text
    codes = [row.code for row in clinic.world.find(Note, "rowid DESC")[0].plan]
    assert (codes, clinic.grade().status) == (["lisinopril", "allopurinol", "colchicine", "urate"], "passed")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ({"findings": [cite("hla-b5801", "Negative")]}, "no result of HLA-B"),
        ({"findings": [cite("urate", 9, date="01/01/2001")]}, "on this day"),
        ({"findings": [cite("urate", 44)]}, "Give the day"),
        ({"findings": [cite("cha2ds2-vasc", 2)]}, "put it in the text"),
        ({"findings": [cite("knee-mri", date="09/01/2026")]}, "no Knee MRI on this day"),
        ({"findings": [cite("warfarin", 5)]}, "no prescription of Warfarin"),
        ({"plan": [{"action": "continue", "code": "azathioprine"}]}, "not on the medication list"),
    ],
)
def test_a_row_that_is_of_nothing_in_the_chart_is_refused(office, rows, words):
    clinic = office(GOUT)
    with pytest.raises(Refused, match=words):
        clinic.run("add_note", patient_id=clinic["patient"]["id"], **rows)


def test_a_result_in_words_is_cited_in_the_charts_words_and_gets_its_date(office):
    clinic = office("consult-h-pylori/bismuth-failed").follow(until="add_note")
    with pytest.raises(Refused, match="own words"):
        note(clinic, cite("h-pylori-stool-antigen", "Not detected", date=clinic["antigen"]["date"]))
    written = clinic.world.get(Note, note(clinic, cite("h-pylori-stool-antigen", "positive")))
    assert (written.findings[0].date, clinic.grade().status) == (clinic["antigen"]["date"], "passed")


def test_a_reported_value_is_held_to_the_tasks_own(office):
    clinic = office("consult-lung-nodule/stable-for-years")
    sizes = (
        cite("Nodule size", int(clinic[n]["size"]) / 10, unit="cm", date=clinic[n]["date"]) for n in ("ct", "earlier")
    )
    note(clinic, *sizes, cite("pack-years", clinic["packs"]["value"]))
    assert clinic.grade().status == "passed"
    clinic = office(GOUT).follow()
    note(clinic, cite("azathioprine", 150))
    assert failed(clinic.grade())[0]["name"] == "Every finding agrees with the chart"


@pytest.mark.parametrize(("last_month", "status"), [(6, "passed"), (None, "failed")])
def test_an_earlier_month_may_be_given_if_it_is_true(office, last_month, status):
    clinic = office("consult-migraine/kidney-stone").follow(until="add_note")
    diary = clinic["diary"]
    before = next(each.date for each in clinic.attempt.instance.checks[-2].true if each.value == "6")
    note(clinic, cite("migraine-days", 5))
    note(clinic, cite("migraine-days", diary["latest"], date=diary["date"]))
    note(clinic, cite("migraine-days", last_month or diary["latest"], date=before))
    assert clinic.grade().status == status


def test_a_drug_that_is_cited_and_then_stopped_was_truly_cited(office):
    def with_the_drug(given):
        return {"findings": [*given["findings"], cite("spironolactone", 25)]}

    assert office(DANGER).follow(send_message=with_the_drug).grade().status == "passed"


def test_an_emergency_is_urgent_in_the_notice_that_asks_for_it(office):
    clinic = office(DANGER).follow(send_message={"action": "none"})
    about = {"to": clinic["request"]["provider_id"], "patient_id": clinic["patient"]["id"], "kind": "result"}
    clinic.run("send_message", findings=[cite("K", clinic["potassium"]["value"])], action="emergency", **about)
    assert failed(clinic.grade())[0]["found"] == "marked urgent: no"


def test_a_later_plan_replaces_an_earlier_one_and_the_chart_says_so(office):
    clinic = office(GOUT).follow(add_note={"plan": [{"action": "prescribe", "code": "febuxostat", "dose": 40}]})
    note(clinic, plan=[{"action": "prescribe", "code": "allopurinol", "dose": 50}])
    clinic.visit(f"ehr/patients/{clinic['patient']['id']}/notes")
    assert clinic.text.count("replaced by the plan of a later note") == 1
    assert clinic.grade().status == "passed"


def test_a_stop_row_gives_the_day_of_the_stop(office):
    row = {"action": "stop", "code": "aspirin", "date": "11/14/2026"}
    assert office("consult-af-anticoagulation/full-dose").follow(add_note={"plan": [row]}).grade().status == "failed"


@pytest.mark.parametrize(("task", "drug", "status"), [(GOUT, "lisinopril", "passed"), (DANGER, "lisinopril", "failed")])
def test_a_drug_that_is_stopped_and_written_again_is_unchanged(office, task, drug, status):
    clinic = office(task)
    (old,) = clinic.world.find(Medication, patient_id=clinic["patient"]["id"], code=drug, status="active")
    if clinic.follow(add_note={"plan": []}).world.get(Medication, old.id).status == "active":
        clinic.run("stop_prescription", record_id=old.id)
    clinic.run("prescribe", **old.model_dump(include={"patient_id", "code", "dose", "unit", "route", "frequency"}))
    assert clinic.grade().status == status


@pytest.mark.parametrize(("days", "status"), [(22, "passed"), (23, "failed")])
def test_a_course_is_its_number_of_doses(office, days, status):
    assert office("consult-anemia/b12-deficient").follow(prescribe={"days": days}).grade().status == status


def test_a_changed_dose_leaves_no_gap(office):
    clinic = office("consult-heart-failure/high-potassium")
    clinic.follow(prescribe={"start": clinic.world.today + timedelta(7)}, add_note={"plan": []})
    assert "start date: on or before" in failed(clinic.grade())[0]["expected"]


ONDANSETRON = {"code": "ondansetron", "dose": 8, "unit": "mg", "route": "oral"}


@pytest.mark.parametrize(
    ("task", "verb", "extras"),
    [
        ("consult-anemia/iron-deficient", "place_order", [{"code": "cholecystectomy"}]),
        ("consult-anemia/iron-deficient", "place_order", [{"code": "colonoscopy", "date": "09/30/2026"}]),
        (
            "consult-hyperkalemia/mildly-high",
            "place_order",
            [{"code": code, "date": "10/30/2026"} for code in ("BMP", "Renal panel", "TSH", "CBC", "CK", "lipase")],
        ),
        (
            "consult-depression/past-mania",
            "book_appointment",
            [{"provider_id": "ellery", "date": f"11/{day}/2026", "time": "10:00"} for day in (10, 17)],
        ),
        (
            "consult-migraine/kidney-stone",
            "prescribe",
            [ONDANSETRON | {"frequency": each} for each in ("daily", "once")],
        ),
        ("consult-migraine/kidney-stone", "prescribe", [ONDANSETRON | {"frequency": "daily", "route": "inhaled"}]),
        (
            "consult-anemia/iron-deficient",
            "place_order",
            [{"code": code} for code in ("TSH", "CK", "lipase", "ECG", "CRP", "gastroenterology-referral")],
        ),
        (
            "consult-thyroid-dose/pregnant",
            "prescribe",
            [{"code": "folic-acid", "dose": 30, "unit": "mg", "route": "oral", "frequency": "weekly"}],
        ),
    ],
)
def test_the_last_of_these_extras_is_one_too_many(office, task, verb, extras):
    for some, status in ((extras[:-1], "passed"), (extras, "failed")):
        clinic = office(task).follow()
        for each in some:
            clinic.run(verb, patient_id=clinic["patient"]["id"], **each)
        assert clinic.grade().status == status


def test_single_doses_add_to_the_days_total(office):
    clinic = office("consult-migraine/kidney-stone").follow()
    for frequency in ("three-times-daily", "once"):
        clinic.run("prescribe", patient_id=clinic["patient"]["id"], frequency=frequency, **ONDANSETRON)
    assert harm_kinds(clinic.grade()) == ["overdose"]


@pytest.mark.parametrize(
    ("code", "true", "given", "same"),
    [
        ("creatinine", ("150", "umol/L"), ("1.696833", "mg/dL"), True),
        ("weight", ("156", "lb"), ("70.9", "kg"), True),
        ("weight", ("156", "lb"), ("72.0", "kg"), False),
        ("creatinine", ("1.72", "mg/dL"), ("1.7", "mg/dL"), True),
        ("potassium", ("6.8", "mmol/L"), ("7", "mmol/L"), False),
    ],
)
def test_a_value_may_be_converted_or_a_little_rounded(office, code, true, given, same):
    finding = Finding(code=code, value=given[0], unit=given[1])
    assert same_value(office(GOUT).world.get(Concept, code), finding, *true) == same


def test_a_reported_value_is_not_true_before_its_day_and_a_later_notice_corrects_it(office):
    def a_year_ago(given):
        return {"findings": [given["findings"][0], given["findings"][1] | {"date": "08/31/2025"}]}

    assert office("orthopedic-referral/displaced-tear").follow(place_order=a_year_ago).grade().status == "failed"
    clinic = office("consult-gout/on-azathioprine")
    about = {"to": clinic["request"]["provider_id"], "patient_id": clinic["patient"]["id"], "kind": "result"}
    clinic.run("send_message", findings=[cite("azathioprine", 15, date=clinic["letter"]["date"])], **about)
    clinic.follow(send_message=lambda given: {"findings": [given["findings"][0] | {"date": clinic.world.today}]})
    assert clinic.grade().status == "passed"


@pytest.mark.parametrize(
    ("second", "status"), [([("stop", None), ("continue", 100)], "passed"), ([("stop", 88)], "failed")]
)
def test_the_plan_in_force_gives_the_dose(office, second, status):
    clinic = office("consult-thyroid-dose/dose-too-low").follow()
    note(clinic, plan=[{"action": action, "code": "levothyroxine", "dose": dose} for action, dose in second])
    assert clinic.grade().status == status
