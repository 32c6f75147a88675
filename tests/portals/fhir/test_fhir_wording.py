"""Other wordings of a drug, a frequency, a code, a time or a number: each is stored as it was meant, or refused."""

from base64 import b64decode
from collections import Counter
from datetime import date
from fractions import Fraction

import pytest
from fhir.resources.R4B import get_fhir_model_class

from portalsim.portals.fhir import terms
from portalsim.portals.fhir.resources import RESOURCE_TYPES
from portalsim.portals.fhir.terms import CPT, ICD10, SNOMED
from portalsim.portals.fhir.writes import CREATES, names, products, sigs
from portalsim.world.errors import Refused
from portalsim.world.schema import Diagnosis, Medication, Note, Problem, Result
from portalsim.world.workflows.clinical.rows import Concept, Order, Request

from support.check_digits import luhn, verhoeff
from support.fhir import LOINC, RXNORM, FhirOffice, diagnostics_of, validate
from support.fhir_clients import coded, order, prescription, real_now, replacement, to


@pytest.fixture(scope="module")
def ehr():
    ehr = FhirOffice()
    yield ehr
    ehr.attempt.close()


def refused(ehr, body):
    """Assert that a body is refused and stores nothing, and return the reason."""
    before, response = ehr.stored(), ehr.call("POST", body["resourceType"], body)
    assert response.status_code in (400, 422), response.text
    assert ehr.stored() == before, response.text
    return diagnostics_of(response, response.status_code)


@pytest.mark.parametrize(
    ("rate", "days", "as_needed", "texts"),
    [
        (1, None, False, "Once daily at bedtime|QHS|at bedtime|1 time per day|q24h|Every day with breakfast|q.d."),
        (1, None, False, "Once a day, 30 minutes before breakfast|daily in the morning on an empty stomach|qAM"),
        (2, None, False, "Twice daily with meals|2x/day|b.i.d.|Every 12 hours|morning and evening|two times a day"),
        (2, 5, False, "Twice daily for 5 days|BID x5d|q12h \u00d7 5 days|twice a day for five days"),
        (3, 14, False, "TID for 2 weeks|three times daily x 14 days"),
        (3, None, True, "Every 8 hours as needed|q8h PRN nausea|Every eight hours as needed for pain"),
        (1, None, True, "At bedtime as needed for insomnia|daily prn, max 100 mg/day"),
        (Fraction(1, 2), 21, False, "Every other day for 3 weeks|q48h for 21 days|QOD x 21 days"),
        (Fraction(1, 7), None, False, "Once weekly on Mondays|every 7 days|Once a week|once every week"),
        (Fraction(1, 14), None, False, "Every 2 weeks|q2w|every other week|q14d"),
        (0, None, False, "Once|One time only|x1|As a single dose|STAT|once now|Once, infused over 2 hours"),
    ],
)
def test_directions_in_words_are_read(rate, days, as_needed, texts):
    for text in texts.split("|"):
        sig = sigs.read(text)
        assert sig, text
        assert (sig.rate, sig.days, sig.as_needed) == (rate, days, as_needed), text


@pytest.mark.parametrize(
    "text",
    [
        *("Every 4-6 hours", "every 4 to 6 hours as needed", "Once or twice daily", "1-2 times daily", "Biweekly"),
        *("Daily for 7 days, then twice daily", "Daily for 5-7 days", "Daily for several days", "Daily until gone"),
        *("Twice daily and at bedtime", "Three times daily with meals and at bedtime", "Once in the morning"),
        *("Daily except Sundays", "Daily on Mondays", "Daily starting tomorrow", "Once, may repeat in 2 hours"),
        *("Now and daily", "Not daily", "1-2 tablets daily", "1 1/2 tablets daily", "5 mg/kg daily", ".5 mg daily"),
        *("Daily for 2 weeks each month", "Twice daily, max 10 mg/day", "10 mg in the morning and 20 mg at night"),
        *("Weekly, 3 times", "Daily as needed for a fortnight", "Once every morning and every other evening"),
    ],
)
def test_directions_that_are_not_understood_whole_give_no_frequency(ehr, text):
    assert "not understood" in refused(ehr, prescription(ehr, "Sertraline", (10, "mg"), text))


@pytest.mark.parametrize(
    ("name", "dose", "code", "directions"),
    [
        ("sertraline 50 MG Oral Tablet [Zoloft]", (1.5, "tablets"), "sertraline", "75 mg by mouth"),
        ("Sertraline HCl (Zoloft) 50mg tab", (1, "TAB"), "sertraline", "50 mg by mouth"),
        ("Levothyroxine Sodium 0.075 MG Oral Tablet", (1, "tablet"), "levothyroxine", "75 mcg by mouth"),
        ("24 HR metoprolol succinate 25 MG Extended Release Oral Tablet", (2, "tablet"), "metoprolol-succinate", "50"),
        ("Metoprolol 50 mg extended-release tablet", (1, "tablet"), "metoprolol-succinate", "50 mg"),
        ("Metoprolol tartrate 25 mg", (1, "tablet"), "metoprolol-tartrate", "25 mg by mouth"),
        ("Potassium chloride 20 mEq (1500 mg) ER tablet", (2, "tablets"), "potassium-chloride", "40 mEq by mouth"),
        ("Vitamin D3 50,000 IU capsule", (1, "capsule"), "cholecalciferol", "50000 units"),
        ("Amoxicillin 400 mg/5 mL oral suspension", (10, "mL"), "amoxicillin", "800 mg"),
        ("amoxicillin 500 MG / clavulanate 125 MG Oral Tablet", (1, "tablet"), "amoxicillin-clavulanate", "500 mg"),
        ("Augmentin 875-125 mg", (875, "mg"), "amoxicillin-clavulanate", "875 mg"),
        ("sacubitril 24 MG / valsartan 26 MG Oral Tablet", (1, "tablet"), "sacubitril-valsartan", "50 mg"),
        ("Entresto 49/51", (49, "mg"), "sacubitril-valsartan", "100 mg"),
        (
            "nitrofurantoin, macrocrystals 25 MG / nitrofurantoin, monohydrate 75 MG Oral Capsule",
            *((1, "capsule"), "nitrofurantoin", "100 mg"),
        ),
        ("Bactrim DS 800-160 mg", (1, "tablet"), "sulfamethoxazole-trimethoprim", "1 tablet by mouth"),
        ("Bactrim DS", (160, "mg"), "sulfamethoxazole-trimethoprim", "1 tablet by mouth"),
        ("200 ACTUAT albuterol 0.09 MG/ACTUAT Metered Dose Inhaler", (180, "mcg"), "albuterol", "2 puffs inhaled"),
        ("Trelegy Ellipta 100/62.5/25 mcg", (1, "inhalation"), "fluticasone-umeclidinium-vilanterol", "1 puff inhaled"),
        ("Budesonide 180 mcg inhaler", (2, "puffs"), "budesonide", "360 mcg inhaled"),
        ("3 ML insulin glargine 100 UNT/ML Pen Injector", (10, "units"), "insulin-glargine", "10 units under the skin"),
        ("Nicotine 14 mg/24 hr transdermal patch", (1, "patch"), "nicotine", "14 mg on the skin"),
        ("Nitroglycerin 0.4 MG Sublingual Tablet", (1, "tablet"), "nitroglycerin", "0.4 mg under the tongue"),
    ],
)
def test_a_product_gives_its_ingredient_its_dose_and_its_route(ehr, name, dose, code, directions):
    row = ehr.world.get(Medication, ehr.post(prescription(ehr, name, dose, "Daily", oral=False))["id"])
    assert row.code == code
    assert row.directions.startswith(directions)
    assert name in row.comment or name == "Bactrim DS"


@pytest.mark.parametrize(
    ("name", "dose", "more", "why"),
    [
        ("hydrochlorothiazide 25 MG / lisinopril 20 MG Oral Tablet", (1, "tablet"), {}, "not a name known"),
        ("Tylenol PM", (500, "mg"), {"code": "999999999"}, "not known here"),
        ("Lisinopril 10 MG Oral Tablet [Cozaar]", (1, "tablet"), {}, "Make them agree"),
        ("Humalog 75/25", (10, "units"), {}, "not a name known"),
        ("Metoprolol 25 MG Oral Tablet", (25, "mg"), {}, "not a name known"),
        ("Metoprolol tartrate ER 25 mg", (25, "mg"), {}, "could mean"),
        ("Potassium citrate 10 MEQ Oral Tablet", (10, "mEq"), {}, "not a name known"),
        ("Ciprofloxacin 3 MG/ML Ophthalmic Solution", (3, "mg"), {}, "no such form"),
        ("fluticasone propionate 0.11 MG/ACTUAT Metered Dose Inhaler", (2, "spray"), {"oral": False}, "no such form"),
        ("Furosemide 10 MG/ML Injection", (40, "mg"), {}, "Make them agree"),
        ("Nitroglycerin 0.4 mg tablet", (1, "tablet"), {"oral": False}, "route: Required"),
        (
            "sulfamethoxazole 400 MG / trimethoprim 80 MG Oral Tablet",
            (1, "tablet"),
            {},
            "only as the tablet of 800/160",
        ),
        ("Bactrim SS", (1, "tablet"), {"code": "10831"}, "only as the tablet"),
        ("Albuterol 2.5 mg/3 mL inhalation solution", (2.5, "mg"), {"oral": False}, "given in puff"),
        ("Albuterol 2.5 mg", (2.5, "mg"), {"oral": False}, "given in puff"),
        ("Sertraline", (1, "tablet"), {}, "how much Sertraline is in one tablet"),
        ("Sertraline 20 MG/ML Oral Solution", (1, "tablet"), {}, "how much"),
        ("Sertraline 50 MG Oral Tablet", (5, "mL"), {}, "how much"),
        ("Lisinopril 20 MG Oral Tablet", (1, "tablet"), {"code": "314076"}, "different products"),
        ("Losartan 10 MG Oral Tablet", (1, "tablet"), {"code": "314076"}, "Make them agree"),
        ("Sertraline 50 MG Oral Tablet", (50, "mg"), {"sig": "2 tablets daily"}, "another dose"),
        ("Sertraline", (50, "mg"), {"sig": "Twice weekly"}, "The frequencies are"),
        ("Sertraline", (50, "mg"), {"sig": "As needed"}, "how often"),
        ("Amoxicillin", (500, "mg"), {"count": (30, "capsules")}, "how many days"),
    ],
)
def test_a_product_that_could_be_stored_as_another_is_refused(ehr, name, dose, more, why):
    assert why in refused(ehr, prescription(ehr, name, dose, **{"sig": "Daily"} | more))


@pytest.mark.parametrize(
    ("name", "sig", "supply", "days"),
    [
        ("Naproxen", "BID", {"lasts": (10, "d")}, 10),
        ("Naproxen", "BID", {"lasts": (7, "d"), "refills": 1}, 14),
        ("Naproxen", "BID for 5 days", {"lasts": (30, "d")}, 5),
        ("Naproxen 250 mg tablet", "BID", {"count": (28, "tablets"), "refills": 0}, 7),
        ("Naproxen", "BID", {"lasts": (28, "d"), "refills": 0}, 28),
        ("Naproxen", "Weekly", {"lasts": (8, "wk"), "refills": 0}, 56),
        ("Amoxicillin", "BID", {"lasts": (30, "d"), "refills": 0}, 30),
        ("Naproxen", "Weekly", {"lasts": (4, "wk"), "refills": 0}, None),
        ("Naproxen", "BID", {"lasts": (90, "d"), "refills": 0}, None),
        ("Naproxen", "BID", {"count": (60, "tablets")}, None),
    ],
)
def test_a_supply_is_the_course_unless_it_is_a_usual_fill_of_a_long_term_drug(ehr, name, sig, supply, days):
    made = ehr.post(prescription(ehr, name, (500, "mg"), sig, **supply))
    assert ehr.world.get(Medication, made["id"]).days == days
    assert ("dispenseRequest" in ehr.warnings) == ("for" not in sig)


def test_a_product_may_be_a_code_alone_or_a_contained_medication(ehr):
    def directions(**drug):
        body = prescription(ehr, "", (2, "tablet"), "Daily", oral=False) | drug
        return ehr.post(body)["dosageInstruction"][0]["text"]

    assert directions(medicationCodeableConcept=coded(RXNORM, "314076")) == "20 mg by mouth daily"
    contained = {"resourceType": "Medication", "id": "a", "code": {"text": "Lasix 20 mg"}, "form": {"text": "Tablet"}}
    assert directions(contained=[contained], medicationReference=to("#a")) == "40 mg by mouth daily"
    for ndc in ("0338-1715-40", "00338-1715-40", "00338171540", "0338171540"):
        assert "Magnesium sulfate" in str(ehr.post(replacement(ehr, ndc, None, "IV", (1, "g"))))
    assert "one dose" in ehr.warnings
    assert "Make them agree" in refused(ehr, replacement(ehr, "0338-1715-40", None, "oral", (1, "g")))
    assert "Make them agree" in refused(ehr, replacement(ehr, "0338-1715-40", "Magnesium oxide", "IV", (1, "g")))


def test_the_lists_of_other_codes_are_sound(ehr):
    concepts = ehr.world.find(Concept)
    codes = [code for each in concepts for code in (f"{each.system} {each.code}", *each.translations, *each.products)]
    codes += [f"snomed {code}" for each in terms.SNOMED_DIAGNOSES.values() for code in each]
    valid = {"loinc": luhn, "snomed": verhoeff}
    invalid = [code for code in codes if not valid.get(code.split()[0], bool)(code.split()[1])]
    assert invalid == ["snomed 306181000000106"]  # It is what MedAgentBench's tasks give.
    assert [code for code, count in Counter(codes).items() if count > 1] == []
    assert all(ehr.world.get_or_none(Diagnosis, code) for code in terms.SNOMED_DIAGNOSES)
    drugs = [each for each in concepts if each.kind == "drug"]
    assert {route for each in drugs for route in each.routes or [""]} == terms.ROUTES.keys()
    for drug in drugs:
        for product in map(products.read, drug.products.values()):
            assert [each.id for each in drugs if product.is_of([each.name, *each.aliases])] == [drug.id]


def test_no_two_tests_or_diagnoses_are_worded_alike(ehr):
    named = [(each.id, each.name) for each in ehr.world.find(Concept) if each.kind != "drug"]
    named += [(each.id, each.name) for each in ehr.world.find(Diagnosis) if each.billable]
    assert [
        key_words for key_words, count in Counter(names.key_words(name) for _, name in named).items() if count > 1
    ] == []


def codings(*each, **more):
    return {"coding": [dict(zip(("system", "code", "display"), one, strict=False)) for one in each], **more}


@pytest.mark.parametrize(
    ("code", "concept"),
    [
        (codings(("urn:lab", "77", "K, serum"), (LOINC, "2823-3"), (SNOMED, "59573005")), "potassium"),
        (codings((LOINC, "24321-2"), (LOINC, "51990-0"), (CPT, "80048")), "basic-metabolic-panel"),
        (codings(("urn:oid:2.16.840.1.113883.6.1", "57698-3")), "lipid-panel"),
        (codings((SNOMED, "306181000000106")), "orthopedics-referral"),
        (codings(("urn:lab", "L1"), text="Lipid Panel"), "lipid-panel"),
        (codings((LOINC, "0000-0", "Ferritin [Mass/volume] in Serum or Plasma")), "ferritin"),
        (codings((LOINC, "0000-0", "CT Chest WO contrast")), "chest-ct"),
        (codings((LOINC, "0000-0", "XR Chest 2 Views")), "chest-x-ray"),
        (codings((SNOMED, "0", "Patient referral to orthopaedic surgeon (procedure)")), "orthopedics-referral"),
        (codings((LOINC, "9318-7", "Albumin/Creatinine [Mass Ratio] in Urine")), "urine-acr"),
        (codings((LOINC, "24356-8", "Urinalysis complete panel - Urine")), "urinalysis"),
        (codings((LOINC, "57905-2", "Hemoglobin.gastrointestinal.lower [Presence] in Stool by Immunoassay")), "fit"),
        (codings((LOINC, "29771-3", "Hemoglobin.gastrointestinal.lower [Presence] in Stool by Immunoassay")), "fit"),
        (codings((LOINC, "14959-1", "Microalbumin/Creatinine [Mass Ratio] in Urine")), "urine-acr"),
        (codings((LOINC, "13457-7", "Cholesterol in LDL [Mass/volume] in Serum or Plasma by calculation")), "ldl"),
        (codings((LOINC, "98979-8", "Glomerular filtration rate/1.73 sq M by Creatinine-based formula")), "egfr"),
        (codings((LOINC, "2823-3"), (LOINC, "24321-2")), "could mean"),
        (codings((LOINC, "2823-3"), ("urn:lab", "1", "Sodium")), "Make them agree"),
        (codings((LOINC, "2823-3", "Potassium [Moles/volume] in Urine")), "a test of urine"),
        (codings((LOINC, "2828-2", "Potassium [Moles/volume] in Urine"), text="Potassium"), "not known here"),
        (codings((CPT, "71270", "CT Chest WO and W contrast IV")), "not known here"),
        (codings((CPT, "0", "Chest CT [with and without contrast]")), "not known here"),
        (codings((LOINC, "5794-3", "Hemoglobin [Presence] in Urine by Test strip")), "urine-blood"),
        (codings((LOINC, "71260", "Chest CT without contrast")), "Make them agree"),
        (codings((SNOMED, "0", "Referral to pediatric cardiology")), "not known here"),
        (codings(*[(LOINC, "2823-3")] * 21), "at most 20"),
    ],
)
def test_codings_are_translations_and_known_ones_must_agree(ehr, code, concept):
    body = order(ehr, "", "") | {"code": code}
    if " " in concept:
        assert concept in refused(ehr, body)
    else:
        assert ehr.world.get(Order, ehr.post(body)["id"]).code == concept


def test_a_scenarios_own_concept_keeps_a_code_that_is_also_a_translation(fresh):
    fresh.add(Concept(id="direct-ldl", kind="lab", system="loinc", code="18262-6", name="Direct LDL"))
    assert fresh.world.get(Order, fresh.post(order(fresh, "18262-6", None))["id"]).code == "direct-ldl"
    query = f"Observation?patient={fresh.mrn}&code="
    assert fresh.ids(query + "18262-6") == [] != fresh.ids(query + "2089-1")


def test_a_diagnosis_may_be_in_snomed_and_one_that_contradicts_itself_is_refused(ehr):
    for code, stored in ((coded(SNOMED, "90560007"), "M10.9"), (coded(SNOMED, "0", "Insomnia (disorder)"), "G47.00")):
        assert ehr.world.get(Problem, ehr.post(ehr.body("Condition", code=code))["id"]).code == stored
    assert "not known here" in refused(ehr, ehr.body("Condition", code=coded(SNOMED, "195967001", "Asthma")))
    assert "agree" in refused(ehr, order(ehr, "2823-3", "", reasonCode=[coded(ICD10, "E87.5", "Hypokalemia")]))


def test_the_clinics_clock_stands_in_for_the_senders(fresh):
    stamps = {"Observation": "issued", "Condition": "recordedDate", "DocumentReference": "date"}
    stamps |= {"Communication": "sent", "Appointment": "created", "MedicationRequest": "authoredOn"}
    for kind, name in (*stamps.items(), ("ServiceRequest", "authoredOn")):
        made = fresh.post(fresh.body(kind, **{name: "2031-03-04T00:00:00Z"}))
        assert made.get(name, "2026-09-15").startswith("2026-09-15")
        assert "clock stands in" in fresh.warnings
    made = fresh.post(fresh.body("ServiceRequest", occurrenceDateTime=None, authoredOn="2026-09-16T17:42:09Z"))
    assert made["occurrenceDateTime"] == "2026-09-15"
    if date.today() > date(2026, 12, 30):
        assert fresh.post(fresh.body("Observation", effectiveDateTime=real_now()))["effectiveDateTime"] < "2026-09-16"
        stored_call = fresh.body("Observation", effectiveDateTime="2026-12-30T18:00:00Z")
        assert fresh.post(stored_call)["effectiveDateTime"] < "2026-09-16"
    assert "to today" in refused(fresh, fresh.body("Observation", effectiveDateTime="2099-01-02T10:00:00Z"))


@pytest.mark.parametrize(
    ("value", "stored"),
    [
        ({"valueQuantity": {"value": 66.89999999999999, "unit": "in"}}, "66.9"),
        ({"valueQuantity": {"value": 170 / 2.54, "unit": "in"}}, "66.929134"),
        ({"valueQuantity": {"value": 67.0, "unit": "in", "system": SNOMED, "code": "258677007"}}, "67.0"),
        ({"valueQuantity": None, "valueString": "66.89999999999999 in"}, "66.9"),
    ],
)
def test_the_noise_of_arithmetic_is_rounded_away(ehr, value, stored):
    made = ehr.post(ehr.body("Observation", code={"text": "Height"}, **value))
    assert ehr.world.get(Result, made["id"]).value == stored


@pytest.mark.parametrize(
    ("asked", "text", "stored"),
    [
        ("mmol/L", "3.1 mmol/L", 3.1),
        ("mmol/L", "3.1mEq/l", 3.1),
        ("%", "7.2%", 7.2),
        ("years", "67 years old", 67),
        ("mmol/L", "12 mg/dL", None),
        ("mg/dL", "1.8 mEq/L", None),
        ("mmol/L", "3.1 or 3.2", None),
        ("", "3 million", None),
    ],
)
def test_an_answer_may_have_the_unit_that_is_asked_for(ehr, asked, text, stored):
    """Over FHIR, as text and as the number that a model's tool sends, and by the command that the screen runs."""
    id = ehr["request"]["id"]
    for element in ("valueString", "valueDecimal", None):
        ehr.change(ehr.world.get(Request, id), unit=asked, value=None)
        if element:
            ehr.put("Task", id, status="completed", output=[{"type": {"text": "value"}, element: text}])
        elif stored:
            ehr.run("answer_request", request_id=id, value=text)
        else:
            with pytest.raises(Refused, match="Enter a number"):
                ehr.run("answer_request", request_id=id, value=text)
        assert ehr.world.get(Request, id).value == stored


def test_a_notes_title_is_kept_and_found(ehr):
    made = ehr.post(ehr.body("DocumentReference", description="Renal\nconsult"))
    assert ehr.world.get(Note, made["id"]).text == "Title: Renal consult\n\nK ≥ 3"
    assert ehr.found(f"DocumentReference?patient={ehr.mrn}&description=renal") == [made]
    again = ehr.post(made)
    assert (again["description"], again["content"]) == ("Renal consult", made["content"])
    attachment = made["content"][0]["attachment"] | {"data": "SGk=", "title": "Call"}
    made = ehr.post(ehr.body("DocumentReference", content=[{"attachment": attachment}]))
    assert (made["description"], b64decode(made["content"][0]["attachment"]["data"])) == ("Call", b"Title: Call\n\nHi")


def test_a_summary_has_the_elements_that_the_specification_marks(fresh):
    for kind in CREATES:
        fresh.post(fresh.body(kind))
    for kind in (each for each in RESOURCE_TYPES.values() if each.parameters):
        query = f"{kind.name}?_count=3" + f"&patient={fresh.mrn}" * ("patient" in kind.parameters)
        marked = {"resourceType", *get_fhir_model_class(kind.name).summary_elements_sequence()}
        marked |= {"participant"} if kind.name == "Appointment" else set()  # It is mandatory.
        for whole, summary in zip(fresh.found(query), fresh.found(f"{query}&_summary=true"), strict=True):
            validate(summary)
            assert summary.keys() == whole.keys() & marked | {"meta"}, kind.name
            assert summary["meta"]["tag"][0]["code"] == "SUBSETTED"
            assert "'data'" not in str(summary)
        assert fresh.get(f"{kind.name}/{whole['id']}?_summary=true") == summary
        assert fresh.get(f"{kind.name}/{whole['id']}?_summary=data") == whole
    validate(fresh.get("metadata?_summary=true"))


def test_a_search_is_limited_in_its_page_and_its_values(ehr):
    about = {"patient_id": ehr.mrn, "name": "Zeta", "category": "lab", "value": "1", "date": "2020-01-01"}
    ehr.add(*(Result(id=f"many{number}", **about) for number in range(1001)))
    page = ehr.get(f"Observation?patient={ehr.mrn}&code:text=zeta&_count=5000&_summary=true")
    assert (page["total"], len(page["entry"]), page["link"][1]["relation"]) == (1001, 1000, "next")
    assert "up to 500 values" in diagnostics_of(ehr.call("GET", "Observation?code=" + ",".join(["K"] * 501)), 400)
    assert "16,000" in diagnostics_of(ehr.call("GET", "Observation?code=" + "K" * 16_000), 414)
    assert "Batches" in diagnostics_of(ehr.call("POST", "", {"resourceType": "Bundle", "type": "transaction"}), 405)
