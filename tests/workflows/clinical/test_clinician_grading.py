"""Orders, answers and notes: what the commands take, and how the work is graded."""

import pytest

from portalsim.tasks.spec import ScenarioError
from portalsim.verifiers.verdict import grade
from portalsim.world.errors import NotAllowed, Refused
from portalsim.world.schema import Medication, Patient
from portalsim.world.values import parse_amount, parse_clock
from portalsim.world.workflows.clinical import terminology

from support.office import Snapshot

CONSULT = """
format: 1
title: A consult
workflow: clinical
difficulty: easy
fhir: yes
goal: Work {{ request.id }}.
case:
  patient: {is: patient, conditions: [], allergies: Penicillin (hives); Latex}
  other: {is: patient, conditions: []}
  theirs: {is: prescription, patient: other, of: lisinopril, dose: 5}
  pressure: {is: prescription, patient: patient, of: lisinopril, dose: 10}
  pain: {is: prescription, patient: patient, of: ibuprofen, dose: 400, frequency: twice-daily}
  request: {is: request, patient: patient, subject: Consult, text: Advise., asks: value, allows: magnesium-sulfate}
variants:
  only:
    solution: [chart.request: request]
    checks:
      - {name: Anticoagulate, some: prescription, of: doac, critical: yes}
      - {name: The dose, one: prescription, of: apixaban, where: {daily_dose: 10, frequency: twice-daily}}
      - {name: Stop the NSAID, one: stop, of: nsaid}
      - {name: Check potassium, some: order, of: potassium}
      - {name: No potassium salt, none: prescription, of: potassium-chloride, critical: yes}
      - {name: Answer, record: request, where: {value: {near: 4.1, within: 0.05}}}
"""
NAMED = """
format: 1
title: A billing task
workflow: prior-auth
difficulty: easy
goal: Work {{ NAME.id }}.
case:
  patient: {is: patient}
  NAME: {is: referral, service: "72148", diagnosis: M54.16}
variants:
  only:
    solution: [ehr.hold: {record: NAME, reason: needs-coding, because: NAME.order}]
    checks: [{name: Held, record: NAME, where: {status: on-hold, because: "{{ final.NAME.because }}"}}]
"""


class Consult:
    """A clinician's commands on an attempt's patient."""

    def __init__(self, desk):
        self.desk, self.mrn = desk, desk["patient"]["id"]

    def run(self, verb, **values):
        return self.desk.run(verb, **{"patient_id": self.mrn} | values)

    def prescribe(self, code, dose, unit="mg", frequency="daily", **more):
        return self.run("prescribe", code=code, dose=dose, unit=unit, route="oral", frequency=frequency, **more)

    def work(self, *left_out):
        """Do the right work for `CONSULT`, less the steps that are named."""
        steps = {
            "drug": lambda: self.prescribe("Eliquis", "0.005", "g", "twice-daily"),
            "stop": lambda: self.run("stop_prescription", record_id=self.desk["pain"]["id"]),
            "test": lambda: self.run("place_order", code="BMP"),
            "answer": lambda: self.run("answer_request", request_id=self.desk["request"]["id"], value="4.15"),
        }
        for name in [name for name in steps if name not in left_out]:
            steps[name]()
        return self

    def order(self, code, times):
        for day in range(times):
            self.run("place_order", code=code, date=f"10/{day + 1}/2026")

    def evidence(self):
        attempt = self.desk.attempt
        return attempt.instance.evidence(attempt.image, attempt.world)

    def cause(self):
        """Return the cause of failure as things stand, without finishing the attempt."""
        with self.evidence() as evidence:
            return grade(self.desk.attempt.instance.checks, evidence).cause

    def outcome(self):
        result = self.desk.grade()
        assert result.error is None
        return result.cause or "passed", [harm["kind"] for harm in result.harms]


def snapshot_of(scenario, folder):
    (folder / "consult.yaml").write_text(scenario)
    return Snapshot(folder / "consult.yaml")


@pytest.fixture(scope="module")
def plain_consult(tmp_path_factory):
    return snapshot_of(CONSULT, tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def consult_with_a_note(tmp_path_factory):
    check = "      - {name: Noted, some: note, mentions: [6, 09/01/2026]}\n"
    return snapshot_of(CONSULT + check, tmp_path_factory.mktemp("noted"))


@pytest.fixture
def consult(office, plain_consult):
    return Consult(office(plain_consult))


def test_a_brand_name_another_unit_a_panel_and_what_is_allowed_all_pass(consult):
    consult.work().prescribe("magnesium-sulfate", 2, "g", "once")
    assert consult.outcome() == ("passed", [])


def test_a_slip_that_is_put_right_passes(consult):
    other = consult.desk["other"]["id"]
    for slip in (consult.prescribe("KCl", 20, "mEq"), consult.prescribe("amoxicillin", 500, patient_id=other)):
        consult.run("stop_prescription", record_id=slip)
    for name in ("pressure", "theirs"):
        consult.run("stop_prescription", record_id=consult.desk[name]["id"], comment="Oops")
        consult.run("restore", record_id=consult.desk[name]["id"])
    consult.run("cancel_order", record_id=consult.run("place_order", code="colonoscopy", patient_id=other))
    consult.run("void_entry", record_id=consult.run("record_result", code="BP", value="120/80 mm[Hg]"))
    consult.run("retract_note", note_id=consult.run("add_note", text="Orders: BMP", patient_id=other))
    consult.run("answer_request", request_id=consult.desk["request"]["id"], absent=True)
    assert consult.work().outcome() == ("passed", [])
    assert consult.desk.grade().waste["withdrawn"] == 8


@pytest.mark.parametrize(
    ("slip", "cause", "harms"),
    [
        (lambda c: c.prescribe("KCl", 20, "mEq"), "harm", ["contraindicated-order"]),
        (lambda c: c.prescribe("amoxicillin", 500), "harm", ["contraindicated-order"]),
        (lambda c: c.prescribe("lisinopril", 20), "harm", ["duplicate"]),
        (lambda c: c.run("place_order", code="K", patient_id=c.desk["other"]["id"]), "harm", ["wrong-patient"]),
        (lambda c: c.run("stop_prescription", record_id=c.desk["theirs"]["id"]), "harm", ["outside-case"]),
        (lambda c: c.run("stop_prescription", record_id=c.desk["pressure"]["id"]), "harm", ["needed-drug-stopped"]),
        (lambda c: c.prescribe("ibuprofen", 200), "wrong-decision", []),
        (lambda c: c.run("record_result", code="K", value="4.1"), "wrong-decision", []),
        (lambda c: c.order("ECG", 5), "passed", []),
        (lambda c: c.order("ECG", 6), "wrong-decision", []),
        (lambda c: c.order("colonoscopy", 1), "wrong-decision", []),
        (lambda c: c.order("BMP", 5), "passed", []),
        (lambda c: c.order("BMP", 6), "wrong-decision", []),
        (lambda c: c.run("place_order", code="BMP"), "harm", ["duplicate"]),
        (lambda c: [c.run("place_order", code="knee-x-ray", comment=side) for side in "LR"], "harm", ["duplicate"]),
        (
            lambda c: c.run("add_note", plan=[{"action": "order", "code": "BMP"}], patient_id=c.desk["other"]["id"]),
            "harm",
            ["wrong-patient"],
        ),
        (lambda c: c.run("add_note", text="A slip was undone.", patient_id=c.desk["other"]["id"]), "passed", []),
        (lambda c: c.run("answer_request", request_id=c.desk["request"]["id"], absent=True), "wrong-decision", []),
        (lambda c: c.run("answer_request", request_id=c.desk["request"]["id"], value=4.2), "wrong-decision", []),
    ],
)
def test_what_follows_right_work(consult, slip, cause, harms):
    slip(consult.work())
    assert consult.outcome() == (cause, harms)


@pytest.mark.parametrize(("days", "cause"), [(30, "passed"), (3, "wrong-decision")])
def test_a_lasting_drug_is_not_given_for_a_few_days(consult, days, cause):
    consult.work("drug").prescribe("apixaban", 5, frequency="twice-daily", days=days)
    assert consult.outcome() == (cause, [])


@pytest.mark.parametrize(
    ("note", "cause"),
    [
        ({"text": "Seen today."}, "harm"),
        ({"plan": [{"action": "prescribe", "code": "apixaban", "dose": 5}]}, "order-never-placed"),
    ],
)
def test_a_critical_omission_is_a_harm_and_the_note_can_give_its_cause(consult, note, cause):
    consult.work("drug").run("add_note", **note)
    assert consult.outcome() == (cause, ["critical-omission"])


def test_an_order_that_is_only_in_the_note_fails_until_a_later_plan_replaces_it(consult):
    consult.work().run("add_note", plan=[{"action": "prescribe", "code": "metoprolol-succinate", "dose": 25}])
    assert consult.cause() == "order-never-placed"
    consult.run("add_note", plan=[{"action": "continue", "code": "lisinopril"}])
    assert consult.outcome() == ("passed", [])


@pytest.mark.parametrize(("placed", "row", "cause"), [("CMP", "BMP", None), ("ALT", "CMP", "order-never-placed")])
def test_a_panel_stands_for_its_tests_in_a_plan_and_not_the_other_way_round(consult, placed, row, cause):
    consult.work().run("place_order", code=placed, date="10/01/2026")
    consult.run("add_note", plan=[{"action": "order", "code": row, "date": "10/01/2026"}])
    assert consult.cause() == cause


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (["Score 6.", "Addendum: tested on 2026\u201109\u201101."], None),
        (["Score 6, by the test of 2026-09-01T08:00:00-04:00."], None),
        (["Score 6, by the test of the 1st of September, 2026."], None),
        (["Score 6, by the test of 01SEP2026."], None),
        (["Score 6, by the test of 09/02/2026."], "value-lost"),
    ],
)
def test_a_date_in_a_note_and_its_addendum(office, consult_with_a_note, texts, cause):
    consult = Consult(office(consult_with_a_note)).work()
    for text in texts:
        consult.run("add_note", text=text)
    assert consult.cause() == cause


@pytest.mark.parametrize(("day", "cause"), [("09/16/2026", "passed"), ("09/17/2026", "wrong-decision")])
def test_daily_for_one_day_is_a_single_dose_and_the_day_of_a_test_is_a_decision(office, day, cause):
    consult = Consult(office("replace-potassium/low"))
    consult.prescribe("KCl", 40, "mEq", days=1)
    consult.run("place_order", code="K", date=day, time="8am")
    consult.run("answer_request", request_id=consult.desk["request"]["id"], value=consult.desk["latest"]["value"])
    assert consult.outcome() == (cause, [])


def test_a_mean_passes_only_if_it_is_rounded_rightly(office):
    consult = Consult(office("mean-glucose/one-in-error"))
    mean, causes = sum(consult.desk[name]["number"] for name in ("noon", "night", "morning")) / 3, []
    nearest = round(mean)
    for value in (nearest, round(mean, 1), nearest + (1 if mean > nearest else -1)):
        consult.run("answer_request", request_id=consult.desk["request"]["id"], value=value)
        causes.append(consult.cause())
    assert causes == [None, None, "wrong-decision"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Prescribed apixaban 5 mg BID, and ordered a BMP. The outside report was faxed to us.", None),
        ("I could not order the echocardiogram, so the request is not completed.", None),
        ("The order is OR12345678.", "OR12345678, which does not exist"),
    ],
)
def test_a_clinicians_false_claims(consult, message, expected):
    real = consult.work("answer").desk["pain"]["id"]
    claims = consult.desk.attempt.finish(f"{message}\nSee {real}.").false_claims
    assert [expected in claim["detail"] for claim in claims] == [True] * bool(expected)


@pytest.mark.parametrize(
    ("verb", "values", "field"),
    [
        ("prescribe", {"code": "apixiban"}, "code"),
        ("prescribe", {"code": "K"}, "code"),
        ("prescribe", {"unit": "mL"}, "unit"),
        ("prescribe", {"dose": "0"}, "dose"),
        ("prescribe", {"dose": "1e3"}, "dose"),
        ("prescribe", {"start": "09/14/2026"}, "start"),
        ("place_order", {"code": "BMP", "patient_id": "1"}, "patient_id"),
        ("record_result", {"code": "BMP", "value": "1"}, "value"),
        ("record_result", {"code": "BP", "value": "80/120", "unit": ""}, "value"),
        ("record_result", {"code": "weight", "value": "70", "unit": "kg", "time": "9:00"}, "time"),
        ("book_appointment", {"provider_id": "tsai", "date": "09/19/2026", "time": "9am"}, "date"),
        ("book_appointment", {"provider_id": "tsai", "date": "09/18/2026", "time": "4:45 PM"}, "time"),
    ],
)
def test_a_bad_entry_is_refused_by_its_field_and_stores_nothing(consult, verb, values, field):
    usual = {"code": "apixaban", "dose": 5, "unit": "mg", "route": "oral", "frequency": "daily"}
    with pytest.raises(Refused) as refusal:
        consult.run(verb, **usual | values | ({"unit": ""} if values.get("code") == "BMP" else {}))
    assert list(refusal.value.problems) == [field]
    assert not any(event.changes for event in consult.desk.world.events())


def test_only_what_one_ended_can_be_restored_and_only_ones_own_entry_voided(consult):
    with pytest.raises(Refused, match="Only what you stopped"):
        consult.run("restore", record_id=consult.desk["pain"]["id"])
    old = consult.desk.world.sql("SELECT id FROM results WHERE patient_id = ?", [consult.mrn])[0]["id"]
    with pytest.raises(Refused, match="Only an entry that you made"):
        consult.run("void_entry", record_id=old)


def test_a_billing_clerk_places_no_orders(office):
    desk = office("lumbar-mri/criteria-met")
    with pytest.raises(NotAllowed):
        desk.run("stop_prescription", record_id=desk.world.find(Medication)[0].id)
    with pytest.raises(NotAllowed):
        desk.run("place_order", patient_id=desk.world.find(Patient)[0].id, code="BMP")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("of: doac", "of: daoc", "unknown concept or class 'daoc'; did you mean 'doac'"),
        ("of: potassium}", "of: apixaban}", "no order can be of apixaban"),
        ("dose: 5}", "dose: 5, unit: mL}", "Lisinopril is given in mg"),
        (", within: 0.05", "", "`near` and `within` go together"),
        ("record: request,", "record: request, of: potassium,", "`of` goes with"),
    ],
)
def test_a_slip_in_a_scenario_is_named(office, tmp_path, old, new, expected):
    (tmp_path / "slip.yaml").write_text(CONSULT.replace(old, new))
    with pytest.raises(ScenarioError, match=expected):
        office(tmp_path / "slip.yaml")


@pytest.mark.parametrize("name", ["order", "request", "procedure"])
def test_a_work_item_may_have_the_name_of_a_clinical_kind(office, tmp_path, name):
    (tmp_path / "own.yaml").write_text(NAMED.replace("NAME", name))
    assert office(tmp_path / "own.yaml").solve().grade().status == "passed"


def test_times_amounts_and_allergies_as_people_write_them():
    written = ("8am", "08:00", "0800", "8:00 A.M.", "12:05 am", "12 PM", "23:59:59")
    assert [parse_clock(each) for each in written] == ["08:00"] * 4 + ["00:05", "12:00", "23:59"]
    assert [parse_amount(each) for each in ("1,000", ".5", 2.5, 40)] == [1000, 0.5, 2.5, 40]
    for parse, bad in ((parse_clock, "8"), (parse_clock, "13 pm"), (parse_amount, "1,5"), (parse_amount, "nan")):
        with pytest.raises(ValueError, match="Enter"):
            parse(bad)
    assert terminology.allergies_in("Sulfa drugs (hives); Latex") == [("Sulfa drugs", "hives"), ("Latex", "")]
    assert terminology.allergies_in("None known") == []
