"""Reading and searching over FHIR, as independent libraries and the specification see it."""

import json
import re
import subprocess
import sys
from base64 import b64decode
from datetime import UTC, date, datetime, timedelta
from urllib.parse import quote
from zoneinfo import ZoneInfo

import pytest
from fhirclient.models.medicationrequest import MedicationRequest
from fhirclient.models.observation import Observation
from fhirclient.server import FHIRServer

from portalsim.portals.fhir import times
from portalsim.portals.fhir.resources import RESOURCE_TYPES
from portalsim.portals.fhir.views.base import RequestContext
from portalsim.portals.fhir.writes import CREATES
from portalsim.world.schema import Document, Event, Medication, Page, Patient, Result, Scan
from portalsim.world.workflows.clinical.rows import Order, Request

from support import ROOT
from support.fhir import LOINC, TASK, FhirOffice, diagnostics_of, validate

# Each result's day and time.
TIMES = {
    "before": ("2026-03-09", "23:30"),
    "day": ("2026-03-10", ""),
    "dawn": ("2026-03-10", "00:00"),
    "night": ("2026-03-10", "22:15"),
    "after": ("2026-03-11", "00:00"),
    "winter": ("2025-12-31", "20:00"),
}


@pytest.fixture(scope="module")
def ehr():
    """An attempt whose patient has a resource of every type."""
    ehr = FhirOffice()
    for kind in CREATES:
        ehr.post(ehr.body(kind))
    ehr.post(ehr.body("Observation", code={"text": "BP"}, valueQuantity=None, valueString="118/77 mm[Hg]"))
    assert ehr.put("Task", ehr["request"]["id"], status="completed", output=[ANSWER]).status_code == 200
    about = {"patient_id": ehr.mrn, "name": "Zeta, free", "category": "lab", "value": "1"}
    ehr.add(*(Result(id=id, date=day, time=clock, **about) for id, (day, clock) in TIMES.items()))
    yield ehr
    ehr.attempt.close()


ANSWER = {"type": {"text": "value"}, "valueDecimal": 3.1}


def test_two_libraries_validate_every_type_and_every_reference_resolves(ehr):
    statement = ehr.get("metadata")
    shown = [statement, ehr.get("ValueSet/$expand?url=drugs&count=5"), ehr.call("GET", "Nothing").json]
    for each in statement["rest"][0]["resource"]:
        if "searchParam" in each:
            mine = f"patient={ehr.mrn}&" * ("patient" in RESOURCE_TYPES[each["type"]].parameters)
            shown.append(ehr.get(f"{each['type']}?{mine}_count=300" if mine else each["type"]))
            assert shown[-1]["entry"], each["type"]
    shown += [ehr.get("ServiceRequest?category=billing-referral&_count=5")]
    text = json.dumps(shown)
    shown.append(ehr.get(re.search(r"Binary/\w+", text)[0] + "?_format=json"))
    for resource in shown:
        validate(resource)
    assert set(re.findall(r'"resourceType": "(\w+)"', json.dumps(shown))) >= {
        *RESOURCE_TYPES,
        "OperationOutcome",
        "ValueSet",
    }
    for reference in set(re.findall(r'"reference": "([^"]+)"', text)):
        assert "{resourceType}/{id}".format(**ehr.get(reference)) == reference
    assert statement["date"] == shown[3]["timestamp"] == times.instant(ehr.world.now)


def test_every_parameter_that_is_stated_finds_and_sorts(ehr):
    for kind in RESOURCE_TYPES.values():
        scope = f"patient={ehr.mrn}&" if "patient" in kind.parameters else ""
        for name, parameter in kind.parameters.items():
            having = ehr.found(f"{kind.name}?{scope}{name}:missing=false&_sort=-{name}&_count=1")
            if not having:
                assert name in ("encounter", "security-label", "performer") or not parameter.paths, (kind.name, name)
                continue
            element = next(parameter.elements(having[0]))
            if parameter.type == "token":
                value = parameter.codes(element)[0][1] if parameter.codes(element) else None
            else:
                value = "ge" + element["start"] if isinstance(element, dict) else element
            if value:
                assert not parameter.can_never_match(
                    RequestContext(ehr.world, f"http://localhost{ehr.root}"), "", value.replace(",", r"\,")
                ), (kind.name, name)
                value = quote(value.replace(",", r"\,"))
                assert ehr.ids(f"{kind.name}?_id={having[0]['id']}&{name}={value}"), (kind.name, name, value)


def test_a_client_library_searches_pages_and_creates(sim, ehr):
    with sim.attempt(TASK) as attempt:
        server = FHIRServer(None, attempt.fhir_url)
        server.session.trust_env = False
        assert server.capabilityStatement.fhirVersion == "4.0.1"
        (whole,) = Observation.where({"patient": ehr.mrn, "_count": "1000"}).perform_iter(server)
        pages = list(Observation.where({"patient": ehr.mrn, "_count": str(whole.total // 3)}).perform_iter(server))
        assert len(pages) >= 3
        assert [e.resource.id for page in pages for e in page.entry] == [e.resource.id for e in whole.entry]
        made = MedicationRequest(MedicationRequest(ehr.body("MedicationRequest")).create(server))
        assert made.dosageInstruction[0].text == "40 mEq by mouth once"
        made.status = "stopped"
        assert made.update(server)["status"] == MedicationRequest.read(made.id, server).status == "cancelled"


@pytest.mark.slow
def test_the_example_passes():
    done = subprocess.run([sys.executable, "-P", ROOT / "examples/with_fhirclient.py"], capture_output=True, text=True)
    assert done.stdout.splitlines()[-1:] == ["passed 1.0"], done.stderr


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("2026-03-10", "dawn day night"),
        ("eq2026-03", "after before dawn day night"),
        ("2025", "winter"),
        ("ne2026-03-10", "after before winter"),
        ("gt2026-03-10", "after"),
        ("ge2026-03-10", "after dawn day night"),
        ("lt2026-03-10", "before winter"),
        ("le2026-03-10", "before dawn day night winter"),
        ("sa2026-03-09", "after dawn day night"),
        ("eb2026-03-11", "before dawn day night winter"),
        ("2026-03-10T22:15", "night"),
        ("2026-03-11T02:15:00Z", "night"),
        ("2026-03-11T07:45:00%2B05:30", "night"),
        ("2026-03-11T02:15:00+00:00", "night"),
        ("2026-01-01T01:00:00Z", "winter"),
        ("gt2026-03-10T12:00:00-04:00", "after day night"),
        ("sa2026-03-10T12:00:00-04:00", "after night"),
        ("lt2026-03-10T12:00:00", "before dawn day winter"),
        ("eb2026-03-10T12:00:00", "before dawn winter"),
        ("ge2026-03-10T22:15:00.000-04:00", "after day night"),
        ("ap2026-03-01", "after before dawn day night"),
        ("ap2026-02-01", ""),
        ("ge2026-03-10&date=lt2026-03-10T01:00", "dawn day"),
        ("2025,2026-03-11", "after winter"),
        ("gt0001&date=lt9999", "after before dawn day night winter"),
    ],
)
def test_dates_are_ranges_in_the_clinics_zone(ehr, query, expected):
    assert ehr.ids(f"Observation?patient={ehr.mrn}&code:text=zeta&date={query}") == expected.split()


def test_the_clinics_zone_is_new_yorks():
    for hours in range(0, 55 * 365 * 24, 31):
        at = datetime(1976, 1, 1, tzinfo=UTC) + timedelta(hours=hours)
        local = at.astimezone(ZoneInfo("America/New_York"))
        assert times.parse(at.isoformat()).local == local.replace(tzinfo=None)
        assert local.fold or times.instant(local.replace(tzinfo=None)) == local.isoformat()


@pytest.mark.parametrize(
    "instant",
    [
        *("2026-03-08T01:59:00-05:00", "2026-03-08T02:30:00-04:00", "2026-03-08T03:00:00-04:00"),
        *("2026-11-01T00:59:00-04:00", "2026-11-01T01:30:00-04:00", "2026-11-01T02:00:00-05:00"),
        "1974-01-15T12:00:00-04:00",  # Daylight saving time began in January that year.
    ],
)
def test_an_hour_that_is_skipped_or_repeated_counts_as_daylight_saving_time(instant):
    assert times.instant(datetime.fromisoformat(instant).replace(tzinfo=None)) == instant


def test_tokens(ehr):
    def ids(query):
        return set(ehr.ids(f"Observation?patient={ehr.mrn}&_count=1000&{query}"))

    potassium = {row.id for row in ehr.world.find(Result, patient_id=ehr.mrn, code="potassium")}
    assert len(potassium) > 1
    for query in ("code=K", "code=2823-3", f"code={LOINC}|2823-3", "code=K&category=laboratory", r"code=K,a\,b"):
        assert ids(query) == potassium
    for query in ("code=potassium", "code=Serum potassium", "code:text=potassium level"):
        assert ids(query) == potassium
    assert ids("code=|2823-3") == ids("code=http://snomed.info/sct|2823-3") == ids("code=K&code=BP") == set()
    assert ids("code=K,BP") == potassium | ids("code=BP") > potassium
    assert ids(f"code={LOINC}|") > potassium
    assert not ids(f"code={LOINC}|") & set(TIMES)
    assert ids("code:not=K,BP") == ids("") - ids("code=K,BP")
    assert ids(r"code:text=zeta\, fr") == set(TIMES)


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("Observation?code=loinc|2823-3", "$expand"),
        ("Observation?category=vitals", "vital-signs"),
        ("Observation?code=BMP", "not of a panel"),
        ("Encounter?class=ambulatory", "AMB"),
        ("Patient?active=yes", "true or false"),
        ("ServiceRequest?status=cancelled", "revoked"),
        ("Condition?code=E11", "whole ICD-10-CM"),
        ("DocumentReference?type=34117-2", "office-note"),
        ("AllergyIntolerance?code=7980", "code:text"),
        ("Patient?partner-name=Lee", "no such part"),
    ],
)
def test_a_value_that_nothing_could_have_is_not_taken_for_an_empty_chart(ehr, query, advice):
    validate(bundle := ehr.get(query + f"&patient={ehr.mrn}" * (not query.startswith("Patient"))))
    (entry,) = bundle["entry"]
    assert (bundle["total"], entry["search"]["mode"]) == (0, "outcome")
    assert advice in entry["resource"]["issue"][0]["diagnostics"]


def test_a_known_code_with_no_result_gives_no_entry(ehr):
    for query in ("code=MG", "code=MG,unknown", "code=K&status=preliminary", "code:text=zeta"):
        assert "entry" not in ehr.get(f"Observation?patient={ehr.mrn}&date=1990&{query}")
    ordered = sorted(row.id for row in ehr.world.find(Order, patient_id=ehr.mrn, code="potassium"))
    assert ehr.ids(f"ServiceRequest?patient={ehr.mrn}&category=laboratory&code=K") == ordered != []


def test_a_prescriptions_date_is_the_period_in_which_it_is_taken(fresh):
    about = {"patient_id": fresh.mrn, "provider_id": "okonjo", "name": "Zeta", "directions": "", "start": "2020-01-01"}
    fresh.add(Medication(id="goes-on", **about), Medication(id="ended", end="2020-01-31", status="stopped", **about))
    query = f"MedicationRequest?patient={fresh.mrn}&code:text=zeta&date="
    assert fresh.ids(query + "ge2020-02-01") == ["goes-on"]
    assert fresh.ids(query + "ge2020-01-15&date=le2020-01-15") == ["ended", "goes-on"]


def test_strings_and_references(ehr):
    last = ehr["patient"]["last"]
    for query in (f"family={last[:3].upper()}", f"family:contains={last[1:]}", f"name={ehr['patient']['name']}"):
        assert ehr.mrn in ehr.ids(f"Patient?{query}")
    for query in (f"family={last[1:]}", f"family:exact={last.upper()}", "family=%25", "family=' OR 1=1 --"):
        assert ehr.mrn not in ehr.ids(f"Patient?{query}")
    assert ehr.mrn in ehr.ids("Patient?telecom=" + re.sub(r"\D", "", ehr["patient"]["phone"]))
    spellings = [f"={ehr.mrn}", f"=Patient/{ehr.mrn}", f"=http://localhost{ehr.root}Patient/{ehr.mrn}"]
    found = [ehr.ids(f"Coverage?patient{each}") for each in (*spellings, f":Patient={ehr.mrn}")]
    assert len(found[0]) == 1
    assert found == found[:1] * 4


def test_sorting_and_paging(ehr):
    query = f"Observation?patient={ehr.mrn}&code:text=zeta"
    assert ehr.ids(query) == sorted(TIMES)
    assert ehr.ids(f"{query}&_sort=-date,-_id") == ["after", "night", "day", "dawn", "before", "winter"]
    middle = ehr.get(f"{query}&_sort=date&_count=2&_offset=2")
    links = {link["relation"]: ehr.ids(link["url"].partition(ehr.root)[2]) for link in middle["link"]}
    assert links == {"previous": ["winter", "before"], "self": ["dawn", "day"], "next": ["night", "after"]}
    for counted in (ehr.get(f"{query}&_count=0"), ehr.get(f"{query}&_summary=count")):
        assert (counted["total"], "entry" in counted, len(counted["link"])) == (6, False, 1)
    form = {"body": "code:text=zeta", "content_type": "application/x-www-form-urlencoded"}
    assert ehr.call("POST", f"Observation/_search?patient={ehr.mrn}", **form).json == ehr.get(query)


@pytest.mark.parametrize("kind", ["ServiceRequest", "DocumentReference", "AllergyIntolerance", "Organization"])
def test_a_search_with_no_parameter_gives_what_one_that_matches_everything_does(ehr, kind):
    plain, filtered = (ehr.get(f"{kind}?{query}_count=5&_offset=3") for query in ("", "_id:missing=false&"))
    assert len(plain["entry"]) == 5
    assert (plain["total"], plain["entry"]) == (filtered["total"], filtered["entry"])


@pytest.mark.parametrize(
    ("call", "status", "words"),
    [
        ("GET Observation?pateint=1", 400, "'pateint' is not supported here. The nearest is 'patient'"),
        ("GET Observation?code:below=K", 400, "modifier 'below'"),
        ("GET Observation?_include=Observation:patient", 400, "'_include'"),
        ("GET Observation?patient.name=A", 400, "'patient.name'"),
        ("GET Observation?_sort=-effectiveDate", 400, "'effectiveDate'"),
        ("GET Observation?code:text=%25", 400, "no letter"),
        ("GET Patient?name=%CC%81", 400, "no letter"),
        ("GET Observation?patient=", 400, "empty"),
        ("GET Observation?patient=Practitioner/okonjo", 400, "Patient/id"),
        ("GET Observation?date=09/15/2026", 400, "2026-09-15"),
        ("GET Observation?date=2026-02-30", 400, "Give a date"),
        ("GET Observation?_count=-1", 400, "whole number"),
        ("GET Observation?_summary=text", 400, "'text'"),
        ("GET Practitioner/okonjo?_elements=name", 400, "'_elements'"),
        ("GET ValueSet/$expand?url=labs&activeOnly=true", 400, "'activeOnly'"),
        ("GET ValueSet/$expand?url=drug", 404, "nearest is 'drugs'"),
        ("GET Observations", 404, "nearest is 'Observation'"),
        ("GET Patient/0", 404, "no Patient"),
        ("GET Patient/0/_history", 404, "History"),
        ("GET Patient?_format=xml", 406, "only JSON"),
        ("POST Patient", 405, "It takes GET."),
        ("POST ", 405, "Batches"),
        ("DELETE Observation/day", 405, "GET and PUT"),
    ],
)
def test_what_is_not_supported_is_named(ehr, call, status, words):
    assert words in diagnostics_of(ehr.call(*call.split(" "), headers={"Prefer": "handling=lenient"}), status)


def test_media_types_and_sizes(ehr):
    diagnostics_of(ehr.call("GET", "metadata", headers={"Accept": "application/fhir+xml"}), 406)
    assert ehr.call("GET", "metadata", headers={"Accept": "application/fhir+json; fhirVersion=4.0"}).status_code == 200
    assert ehr.get("Patient?_count=0&_format=application/fhir+json")["total"]
    diagnostics_of(ehr.call("POST", "Observation", "<Observation/>", content_type="application/fhir+xml"), 415)
    diagnostics_of(ehr.call("POST", "Observation", b" " * (2**20 + 1)), 413)
    diagnostics_of(ehr.call("POST", "Observation", ehr.body("Observation", note=[{"text": "x"}] * 2500)), 413)


def test_it_is_open_only_where_granted_and_until_the_end(fresh):
    fresh.change(fresh.world.clinic, clinician="")
    assert "clinician" in diagnostics_of(fresh.call("POST", "ServiceRequest", fresh.body("ServiceRequest")), 403)
    fresh.change(fresh.world.clinic, fhir=False)
    for path in ("metadata", f"Patient/{fresh.mrn}", "Nothing"):
        diagnostics_of(fresh.call("GET", path), 403)
    fresh.grade()
    assert "ended" in diagnostics_of(fresh.call("GET", "metadata"), 404)


def test_reading_a_chart_is_logged_once_and_finding_a_patient_is_not(fresh):
    for path in ("Patient?gender=female", "Task", "Appointment", "Condition?patient=0"):
        fresh.get(path)
    assert fresh.world.count(Event) == 0
    for path in (f"Procedure?patient={fresh.mrn}", f"Patient/{fresh.mrn}"):
        fresh.get(path)
        assert [(event.command, event.subject) for event in fresh.world.events()] == [("open_chart", fresh.mrn)]


def test_a_request_that_names_nobody_does_not_give_its_patient_away(fresh):
    request = fresh.world.get(Request, fresh["request"]["id"])
    fresh.change(request, named=False, text="Who is it?", asks=["mrn"])
    shown = json.dumps([fresh.get(f"Task/{request.id}"), fresh.found(f"Task?_id={request.id}")])
    assert fresh.mrn not in shown
    assert fresh["patient"]["last"] not in shown
    assert "valueString" in shown
    assert fresh.world.count(Event) == 0
    assert request.id not in fresh.ids(f"Task?patient={fresh.mrn}") + fresh.ids("Task?patient:missing=false")
    guesses = [
        fresh.put("Task", request.id, status="completed", **{"for": {"reference": f"Patient/{mrn}"}}).text
        for mrn in (fresh.mrn, fresh.world.find(Patient)[0].id)
    ]
    assert guesses[0] == guesses[1]


def text_of(resource):
    return "".join(b64decode(each["attachment"].get("data", "")).decode() for each in resource["content"])


def test_documents_show_what_their_pages_do(fresh):
    document = fresh.world.find(Document, kind="office-note", holder="ehr")[0]
    fresh.change(document, topic="hidden-topic", facts={"hidden": "hidden-fact"}, restricted=True)
    shown, page = fresh.get(f"DocumentReference/{document.id}"), fresh.world.get(Page, document.pages[0])
    assert all(block.text in text_of(shown) for block in page.recipe.blocks)
    assert "hidden" not in json.dumps(shown) + text_of(shown)
    assert text_of(shown).startswith("Restricted")
    assert shown["securityLabel"][0]["coding"][0]["code"] == "R"
    for id in document.pages:
        page = fresh.world.get(Page, id)
        fresh.change(page, recipe=page.recipe.model_copy(update={"scan": Scan()}))
    assert text_of(fresh.get(f"DocumentReference/{document.id}")) == ""
    raw = fresh.call("GET", f"Binary/{document.id}")
    wrapped = fresh.call("GET", f"Binary/{document.id}", headers={"Accept": "application/fhir+json"}).json
    assert raw.mimetype == "application/pdf"
    assert raw.data[:5] == b64decode(wrapped["data"])[:5] == b"%PDF-"
    fresh.change(document, holder="fax")
    for kind in ("DocumentReference", "Binary"):
        diagnostics_of(fresh.call("GET", f"{kind}/{document.id}"), 404)


def test_guidelines_allergies_and_uncoded_rows(fresh):
    assert "| 3.0 to 3.2 | 40 mEq |" in b64decode(fresh.get("Library/potassium")["content"][0]["data"]).decode()
    for listed, codes in (("Penicillin (rash); Latex", ["Penicillin", "Latex"]), ("None known", ["None known"])):
        fresh.change(fresh.world.get(Patient, fresh.mrn), allergies=listed)
        found = fresh.found(f"AllergyIntolerance?patient={fresh.mrn}")
        assert [each["code"]["text"] for each in found] == codes
    assert fresh.get(f"AllergyIntolerance/{found[0]['id']}")["code"]["coding"][0]["code"] == "716186003"
    about = {"patient_id": fresh.mrn, "provider_id": "okonjo", "start": date(2020, 1, 1)}
    fresh.add(Medication(id="old", name="Herbal tea", directions="At night", **about))
    validate(drug := fresh.get("MedicationRequest/old"))
    assert (drug["medicationCodeableConcept"], drug["dosageInstruction"][0]["text"]) == (
        {"text": "Herbal tea"},
        "At night",
    )


def test_a_code_is_found_by_its_words_with_the_exact_name_first(ehr):
    found = ehr.get("ValueSet/$expand?url=labs&filter=k")["expansion"]["contains"]
    assert (found[0]["code"], len(found) > 1) == ("2823-3", True)
    assert ehr.get("ValueSet/drugs/$expand?filter=chlor pot")["expansion"]["total"] == 1


def test_the_manual_lists_each_types_parameters():
    manual = (ROOT / "docs/fhir.md").read_text("utf-8")
    for kind in RESOURCE_TYPES.values():
        listed = re.search(rf"(?m)^\| {kind.name} \|.*\|(.*)\|$", manual)[1]
        assert set(re.findall(r"`(.+?)`", listed)) == kind.parameters.keys() - {"_id", "patient"}
