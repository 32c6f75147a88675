"""The coded catalogue, and the histories of clinical patients."""

import re
from collections import Counter
from datetime import date, timedelta
from functools import cache
from itertools import pairwise

import pytest

from portalsim.fixtures import background
from portalsim.fixtures.charts.body import egfr
from portalsim.fixtures.charts.profiles import plan
from portalsim.fixtures.content import data
from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.world.schema import Diagnosis, Document, Encounter, Medication, Page, Problem, Result
from portalsim.world.store import World
from portalsim.world.values import age_on, parse_diagnosis, show_date
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order, Procedure, Request

TABLES = (Result, Medication, Order, Procedure, Appointment, Encounter, Problem, Document)
CONDITIONS = list(plan().conditions)
REQUEST = {"is": "request", "subject": "Review", "text": "Please review.", "patient": "patient"}


@cache
def empty_clinic():
    return background.build(0)


@cache
def concepts():
    return {each.id: each for each in World.load(empty_clinic()).find(Concept)}


class Chart:
    def __init__(self, seed=0, others=None, **options):
        self.world = World.load(empty_clinic())
        written = {"patient": {"is": "patient", **options}, "request": REQUEST, **(others or {})}
        with self.world.transaction() as tx:
            self.records = CaseBuilder(tx, str(seed), written).build()
        self.patient, self.today = self.records["patient"], self.world.today

    def rows(self, table, order="id", **equal):
        return self.world.find(table, order, patient_id=self.patient.id, **equal)

    def values(self, code):
        standing = (each for each in self.rows(Result, "date", code=code) if each.status != "entered-in-error")
        return [terminology.in_usual_unit(concepts()[code], each.value, each.unit) for each in standing]

    def text(self, **equal):
        blocks = [block for page in self.rows(Page, **equal) for block in page.recipe.blocks]
        return " ".join(words for block in blocks for words in (block.text, *map(" ".join, block.rows)))


@pytest.fixture(scope="module")
def charts():
    """Each condition is in three of them, at every age, and the last eight are drawn by default."""
    made = []
    for seed in range(len(CONDITIONS)):
        conditions = [CONDITIONS[(seed + step) % len(CONDITIONS)] for step in (0, 2, 7)]
        allergy = ("Penicillin (hives)", "ACE inhibitors; Statins (aches)", "Sulfa drugs; Doxycycline")[seed % 3]
        made.append(Chart(seed, conditions=conditions, allergies=allergy, age=18 + 5 * seed))
    return made + [Chart(seed) for seed in range(8)]


def luhn(code):
    digits = code.replace("-", "")[::-1]
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits)) % 10 == 0


def verhoeff(code):
    check = 0
    for place, digit in enumerate(map(int, reversed(code))):
        for _ in range(place % 8):
            digit = (1, 5, 7, 6, 2, 8, 3, 0, 9, 4)[digit]
        check = (check + digit if check < 5 else check - digit) % 5 + 5 * ((check < 5) != (digit < 5))
    return check == 0


def test_codes_are_well_formed_and_pass_their_check_digits():
    assert not luhn("2823-4") and not verhoeff("183545007")
    valid = {"loinc": luhn, "snomed": verhoeff, "rxnorm": str.isdecimal, "cpt": re.compile(r"\d{5}").fullmatch}
    assert [each.id for each in concepts().values() if not valid.get(each.system, bool)(each.code)] == []
    assert all(parse_diagnosis(code) == code for code in data("codes")["diagnoses"])


def test_a_code_or_a_name_belongs_to_one_concept():
    used = Counter((each.system, each.code) for each in concepts().values())
    for each in concepts().values():
        used.update((each.kind, name) for name in {name.lower() for name in (each.name, *each.aliases)})
    assert [key for key, count in used.items() if count > 1] == []


def test_a_panel_lists_real_tests_and_like_orders_count_as_each_other():
    assert {test for each in concepts().values() if each.panel for test in each.classes} <= concepts().keys()
    for one, other in (("creatinine", "egfr"), ("ldl", "lipid-panel")):
        assert concepts()[one].counts_as(other) and concepts()[other].counts_as(one)
    assert not concepts()["potassium"].counts_as("basic-metabolic-panel")
    assert concepts()["cbc"].counts_as("hemoglobin") and not concepts()["hemoglobin"].counts_as("cbc")


@pytest.mark.parametrize(
    ("allergy", "barred", "allowed"),
    [
        ("Penicillin", "amoxicillin-clavulanate", "doxycycline"),
        ("Sulfa drugs", "sulfamethoxazole-trimethoprim", "ferrous-sulfate"),
        ("Codeine", "codeine", "acetaminophen"),
        ("NSAIDs", "naproxen", "acetaminophen"),
        ("ACE inhibitors", "lisinopril", "losartan"),
        ("Tetracyclines", "doxycycline", "azithromycin"),
        ("Metoprolol", "metoprolol-succinate", "diltiazem"),
    ],
)
def test_an_allergy_rules_out_its_drugs(allergy, barred, allowed):
    [found] = terminology.allergies_in(f"{allergy} (hives)")
    assert found.rules_out(concepts()[barred]) and not found.rules_out(concepts()[allowed])


def test_a_history_is_deep_and_ends_120_days_ago_with_nothing_open(charts):
    for chart in charts:
        rows = [row for table in TABLES for row in chart.rows(table)]
        days = [value for row in rows for value in vars(row).values() if isinstance(value, date)]
        assert max(day.toordinal() for day in days) <= (chart.today - timedelta(120)).toordinal()
        assert {row.status for row in chart.rows(Order)} <= {"completed"}
        assert not chart.rows(Appointment, status="booked")
        assert chart.rows(Document, topic="")
        assert chart.patient.fields["age"] < 23 or 130 <= len(chart.rows(Result)) <= 450
        assert chart.values("weight")[-1] == chart.patient.fields["weight"]
        assert chart.world.sql("PRAGMA foreign_key_check") == []


def test_visits_orders_and_results_agree(charts):
    for chart in charts:
        kept = [each.start.date() for each in chart.rows(Appointment, "start", status="fulfilled")]
        assert kept == [each.date for each in chart.rows(Encounter, "date")]
        done = {(each.code, each.date) for each in (*chart.rows(Result), *chart.rows(Procedure))}
        for order in chart.rows(Order):
            concept = concepts()[order.code]
            assert order.ordered.date() <= order.date
            assert (
                concept.kind == "referral" or (concept.classes[0] if concept.panel else order.code, order.date) in done
            )
        for result in chart.rows(Result, code="egfr"):
            [creatinine] = chart.rows(Result, code="creatinine", date=result.date.isoformat())
            age = age_on(chart.patient.fields["born"], result.date)
            assert int(result.value) == round(egfr(float(creatinine.value), age, chart.patient.fields["sex"]))


def test_egfr_matches_published_ckd_epi_2021_values():
    cases = [(1.0, 50, "male"), (1.0, 50, "female"), (0.6, 30, "female"), (2.0, 70, "male")]
    assert [round(egfr(*each)) for each in cases] == [92, 69, 124, 35]


def test_prescriptions_never_overlap_or_meet_an_allergy(charts):
    for chart in charts:
        drugs, allergies = (
            chart.rows(Medication, "code, start"),
            terminology.allergies_in(chart.patient.fields["allergies"]),
        )
        assert all(one.end and one.end <= two.start for one, two in pairwise(drugs) if one.code == two.code)
        for drug in drugs:
            assert not any(each.rules_out(concepts()[drug.code]) for each in allergies)
            assert (drug.status == "active") == (drug.end is None)
            assert (drug.status == "stopped") == bool(drug.stopped_for)
            assert drug.start <= (drug.end or chart.today)
    assert all(chart.rows(Medication, status="active") for chart in charts[-8:])


def test_a_note_gives_the_pressure_and_the_drugs_of_its_day(charts):
    for chart in charts[::2]:
        drugs = chart.rows(Medication)
        for visit in chart.rows(Encounter):
            text = chart.text(document_id=visit.document_id)
            [pressure] = chart.rows(Result, code="blood-pressure", date=visit.date.isoformat())
            assert f"{pressure.value} mmHg" in text
            going = [each for each in drugs if each.start < visit.date < (each.end or date.max) and not each.days]
            said = re.findall(r"Continue (.*?)\.(?!\d)", text)
            if "Same-day" not in chart.world.get(Document, visit.document_id).title:
                assert sorted(said) == sorted(f"{each.name.lower()} {each.directions}" for each in going)
            assert all(each.directions in text for each in drugs if each.start == visit.date)
        report = chart.patient.fields["lab_report"]
        [sodium] = chart.rows(Result, code="sodium", date=report["date"].isoformat())
        assert f"Sodium {sodium.value} mmol/L" in chart.text(document_id=report["id"])


def test_values_answer_to_treatment():
    falls = []
    for chart in (Chart(seed, conditions=["type-2-diabetes"], history=6) for seed in range(4)):
        first, last = chart.rows(Medication, "start", code="metformin")
        for result in chart.rows(Result, code="hba1c", unit="%"):
            assert float(result.value) > 7.9 if result.date < first.start else True
            assert float(result.value) < 7.2 if result.date > last.start else float(result.value) > 7.2
        falls.append(max(chart.values("hba1c")) - chart.values("hba1c")[-1])
    assert max(falls) > 1


def test_each_kind_of_mess_occurs(charts):
    seen = Counter()
    for chart in charts:
        for wrong in chart.rows(Result, status="entered-in-error"):
            [right] = chart.rows(Result, code=wrong.code, date=wrong.date.isoformat(), status="corrected")
            seen["corrected"] += right.value != wrong.value and right.time == wrong.time
        for spoiled, repeated in pairwise(chart.rows(Result, "date", code="potassium")):
            seen["hemolyzed"] += "is hemolyzed" in spoiled.comment and (spoiled.flag, repeated.flag) == ("High", "")
        seen["other unit"] += bool(chart.rows(Result, code="creatinine", unit="umol/L"))
        visits = [each.date for each in chart.rows(Encounter, "date")]
        seen["gap"] += any((two - one).days > 400 for one, two in pairwise(visits))
        seen["no-show"] += bool(chart.rows(Appointment, status="noshow"))
        seen["antibiotic"] += any(concepts()[each.code].counts_as("antibiotic") for each in chart.rows(Medication))
        seen["switch"] += bool(chart.rows(Medication, stopped_for="Not enough effect"))
        latest = {each.code: each for each in chart.rows(Result, "date, status", category="lab")}
        assert not any(each.comment for each in latest.values())
    assert len(seen) == 7 and min(seen.values()) >= 2, seen


def test_a_history_has_the_gaps_that_a_cases_own_rows_have(charts):
    drugs = [bool(each.diagnosis) for chart in charts for each in chart.rows(Medication)]
    assert 0.5 < sum(drugs) / len(drugs) < 0.8
    draws = [
        bool(chart.rows(Order, date=each.date.isoformat()))
        for chart in charts
        for each in chart.rows(Result, code="sodium")
    ]
    assert 0.4 < sum(draws) / len(draws) < 0.7


def test_unrelated_documents_vary_and_suit_the_age(charts):
    seen = [(each.title, chart.patient.fields["age"]) for chart in charts for each in chart.rows(Document, topic="")]
    titles = Counter(title for title, _ in seen)
    assert len(titles) >= 6 and max(titles.values()) < len(charts) / 2
    assert all(age >= 50 for title, age in seen if title == "Dermatology consult")


def test_a_days_results_share_a_time_and_a_creatinine_gives_its_egfr():
    values = {"creatinine": "1.00", "egfr": "{{ creatinine.egfr }}", "platelets": "200"}
    others = {name: {"is": "result", "of": name, "value": v, "date": "today - 1d"} for name, v in values.items()}
    records = Chart(others=others, born="today - 50y - 9d", sex="female", history=0).records
    assert len({records[name].row.time for name in values}) == 1 and records["egfr"].fields["value"] == "69"


def test_a_prescription_takes_a_known_diagnosis():
    drug = {"is": "prescription", "of": "warfarin", "dose": 5}
    assert Chart(others={"a": drug | {"diagnosis": "I48.91"}}, history=0).records["a"].fields["diagnosis"] == "I48.91"
    with pytest.raises(CaseError, match="unknown diagnosis") as caught:
        Chart(others={"a": drug | {"diagnosis": "I48.99"}}, history=0)
    assert caught.value.where == ("a", "diagnosis")


def test_screenings_go_by_age_and_sex():
    def done(**options):
        return {each.code for each in Chart(conditions=[], history=4, **options).rows(Procedure)}

    assert done(age=30, sex="male") == set()
    assert done(age=55, sex="male") == {"colonoscopy"}
    assert done(age=72, sex="female") == {"colonoscopy", "mammogram", "dxa"}


@pytest.mark.parametrize("seed", range(3))
def test_without_keeps_things_out_of_the_rows_and_the_notes(seed):
    names = ["creatinine", "lipid-panel", "antihypertensive", "antibiotic", "colonoscopy", "smoking", "weight", "lvef"]
    names += ["blood-pressure", "cardiology-referral", "metformin", "hba1c", "potassium"]
    chart = Chart(seed, conditions=CONDITIONS, age=70, history=3, without=names)
    gone = [each for each in concepts().values() if any(map(each.counts_as, names))]
    gone += [concepts()[id] for id in ("egfr", "bmi", "hdl")]
    held = {row.code for table in (Result, Medication, Order, Procedure) for row in chart.rows(table)}
    assert held.isdisjoint(each.id for each in gone) and {"sodium", "apixaban", "echocardiogram"} <= held
    text = chart.text().lower()
    assert [each.id for each in gone if f" {each.name.lower()}" in text] == []


def test_without_can_take_every_drug_or_only_the_egfr():
    chart = Chart(conditions=["gout"], without=["drug", "egfr"])
    assert not chart.rows(Medication) and not chart.values("egfr") and chart.values("creatinine")


@pytest.mark.parametrize("seed", range(4))
def test_a_history_stays_near_its_baselines(seed):
    near = {"creatinine": 1.9, "weight": 58, "hba1c": 9.4, "potassium": 4.9, "ferritin": 212, "ldl": 162}
    words = {"smoking": "Current every day smoker", "blood-pressure": "168/98"}
    chart = Chart(seed, conditions=["ckd", "type-2-diabetes"], age=80, sex="female", baselines=near | words)
    for code, value in near.items():
        assert len(chart.values(code)) > 2 and chart.values(code) == pytest.approx(
            [value] * len(chart.values(code)), rel=0.042
        )
    assert all(25 <= each <= 29 for each in chart.values("egfr"))
    assert all(each > 170 for each in chart.values("glucose"))
    assert {each.value for each in chart.rows(Result, code="smoking")} == {words["smoking"]}
    assert all(162 <= int(each.value[:3]) <= 174 for each in chart.rows(Result, code="blood-pressure"))
    assert chart.rows(Problem, code="N18.4") and chart.patient.fields["weight"] == 58


def test_a_baseline_of_egfr_sets_the_creatinine():
    chart = Chart(baselines={"egfr": 40}, age=60, sex="male")
    assert all(38 <= each <= 42 for each in chart.values("egfr")) and min(chart.values("creatinine")) > 1.7


def test_one_option_changes_little_else_and_other_records_change_nothing():
    def differing(one, other):
        rows = [{repr(row): row for table in TABLES for row in each.rows(table)} for each in (one, other)]
        return {
            getattr(row, "code", "paper")
            for key, row in (rows[0] | rows[1]).items()
            if (key in rows[0]) != (key in rows[1])
        }

    options = {"conditions": ["hypertension", "hypothyroidism"], "allergies": "None known"}
    plain = Chart(**options)
    assert differing(plain, Chart(**options | {"allergies": "Codeine (nausea)"})) == set()
    assert differing(plain, Chart(**options, baselines={"creatinine": 1.2})) == {"creatinine", "egfr", "bun"}
    others = {"a": {"is": "patient"}, "b": {"is": "prescription", "of": "warfarin", "dose": 5, "patient": "patient"}}
    assert differing(plain, Chart(others=others, **options)) == {"warfarin"}


def test_a_case_takes_over_a_problem_of_the_history_but_not_one_of_its_own():
    problem = {"is": "problem", "code": "J30.2", "status": "resolved"}
    assert [each.status for each in Chart(others={"a": problem}, conditions="rhinitis").rows(Problem)] == ["resolved"]
    with pytest.raises(CaseError, match="already on"):
        Chart(others={"a": problem, "b": problem}, conditions="rhinitis")


def test_born_sets_the_age_and_history_0_gives_an_ordinary_chart():
    assert [Chart(born=f"today - 65y + {days}d", history=0).patient.fields["age"] for days in (0, 1)] == [65, 64]
    for chart in (Chart(seed, history=0) for seed in range(6)):
        assert len(chart.rows(Result)) == 9 and all(
            each.code for each in (*chart.rows(Result), *chart.rows(Medication))
        )
        assert max(each.date for each in chart.rows(Document)) <= chart.today - timedelta(120)


@pytest.mark.parametrize(
    ("options", "where", "words"),
    [
        ({"conditions": ["hypertenson"]}, "conditions", "hypertension"),
        ({"without": ["statn"]}, "without", "statin"),
        ({"baselines": {"creatinin": 1}}, "baselines", "Creatinine"),
        ({"baselines": {"creatinine": "high"}}, "baselines", "number"),
        ({"baselines": {"creatinine": 0}}, "baselines", "from 0.2 to 20"),
        ({"baselines": {"creatinine": 1, "egfr": 60}}, "baselines", "follows from"),
        ({"baselines": {"cbc": 1}}, "baselines", "panel"),
        ({"baselines": {"ldl": 99}, "without": "lipid-panel"}, "baselines", "rules it out"),
        ({"baselines": {"weight": 60}, "weight": 70}, "weight", "not both"),
        ({"history": 0, "conditions": []}, "conditions", "`history` is 0"),
        ({"history": 40}, "history", "15"),
        ({"born": "today - 3y"}, "born", "18 to 105"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(options, where, words):
    with pytest.raises(CaseError, match=words) as caught:
        Chart(**options)
    assert caught.value.where[:2] == ("patient", where)


def test_clinical_templates_carry_their_authors_words():
    written = {
        "visit": {"template": "progress-note", "seen_by": "nwosu", "reason": "Edema", "plan": "Limit salt."},
        "stay": {"template": "discharge-summary", "date": "today - 6d", "nights": 3, "course": "Diuresed well."},
        "scan": {"template": "imaging-report", "study": "Chest CT", "impression": "A 7 mm nodule."},
        "letter": {"template": "specialist-letter", "specialty": "Cardiology", "advice": "Stop in March."},
    }
    chart = Chart(others={name: {"is": "document", **fields} for name, fields in written.items()})
    said = ("Limit salt.", f"Admitted {show_date(chart.today - timedelta(9))}", "A 7 mm nodule.", "Stop in March.")
    assert all(words in chart.text(document_id=chart.records[n].id) for n, words in zip(written, said, strict=True))
    [visit] = chart.rows(Encounter, document_id=chart.records["visit"].id)
    assert (visit.provider_id, visit.reason) == ("nwosu", "Edema")
    assert chart.records["visit"].fields["author"] == "Emeka Nwosu, MD"


def test_the_background_has_deep_charts_and_open_clinical_work():
    world = World.load(background.background())
    deep = world.sql("SELECT patient_id FROM results GROUP BY patient_id HAVING count(*) > 120")
    assert len(deep) >= 30
    assert world.count(Request, status="open") > 4 and world.count(Order, status="active") > 4
    assert world.count(Appointment, status="booked") > 4
    assert world.count(Result, code="") == world.count(Medication, code="") == 0
    assert all(world.maybe(Diagnosis, each.code) for each in plan().illnesses if each.code)
