"""What an author can do from YAML alone."""

import json
import re
from io import BytesIO

import jsonschema
import pypdf
import pytest
import yaml
from PIL import Image
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from portalsim.proof.prove import Draw, prove
from portalsim.tasks import catalog
from portalsim.tasks.format.json_schema import json_schema
from portalsim.tasks.instance import validate_scenario
from portalsim.verifiers.checks import sql
from portalsim.world.documents import files
from portalsim.world.errors import PortalsimError

from support import ROOT, TOKEN, failed, http, serving

WRITTEN = (ROOT / "tests/support/scenarios/own-payer.yaml").read_text("utf-8")
"""A scenario with its own payer, codes and policy, whose solutions and checks are written out."""
GUIDE = "".join(re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/authoring.md").read_text("utf-8"), re.S))
STARTERS = sorted(path for path in (ROOT / "tasks/starters").glob("*.yaml") if path.stem != "backlog")
"""The starters of single cases. A backlog has proofs of its own."""
SAFE_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
OWN_TEXT = WRITTEN[WRITTEN.index("    text: |") : WRITTEN.index("variants:")]


@pytest.fixture
def write(tmp_path):
    """A function that writes that scenario with some edits. Renaming its payer is slow, so it is optional."""

    def write_file(*edits, rename_payer=False):
        text = WRITTEN if rename_payer else WRITTEN.replace("name: Harborlight Mutual, ", "")
        for old, new in edits:
            assert old in text
            text = text.replace(old, new, 1)
        (tmp_path / "mine.yaml").write_text(text, "utf-8")
        return tmp_path / "mine.yaml"

    return write_file


def errors(path):
    with pytest.raises(PortalsimError) as caught:
        validate_scenario(catalog.load_file(path))
    return str(caught.value).replace(str(path), "FILE").splitlines()


@pytest.mark.parametrize("starter", [*STARTERS, None], ids=lambda path: path.stem if path else "guide")
@pytest.mark.slow
def test_each_starter_and_the_guides_scenario_is_proven(tmp_path, starter):
    (tmp_path / "mine.yaml").write_text(GUIDE, "utf-8")
    found = prove(catalog.select([str(starter or tmp_path / "mine.yaml")]), Draw(0), browser=False)
    assert [each.faults for each in found] == [[], []]
    assert all(each.killed > 5 for each in found)
    assert len(GUIDE.splitlines()) < 40


def test_an_own_payers_rules_reach_the_portal_the_handbook_and_the_deadline(office, write):
    path = write(("case:", "case:\n  rules: {is: office, write_off_limit: 250.00}"), rename_payer=True)
    desk = office(f"{path}/long-enough")
    assert (desk["denial"]["deadline"] - desk["denial"]["denied"]).days == 120
    assert desk["denial"]["balance"] == "$640.00"
    desk.sign_in()
    for path, words in [
        (f"payer-a/policies/{desk['policy']['id']}", "Days of standard wound care must be at least 30"),
        ("ehr/handbook/denials", "up to $250.00"),
        (
            "ehr/handbook/corrections-and-disputes",
            "Harborlight Mutual 90 days from the service 180 days from the remittance 120 days",
        ),
    ]:
        desk.visit(path)
        assert words in desk.text
    assert desk.world.sql("SELECT id FROM pages WHERE instr(recipe, 'Northvale Health')") == []
    assert office(f"{write()}/too-short").dispute("appeal", ["visit", "wound"], letter={}).status == "upheld"


@pytest.mark.parametrize(("name", "count"), [("wound.pdf", 2), ("wound.png", 1)])
def test_an_own_pdf_or_image_is_a_document_like_any_other(office, write, tmp_path, name, count):
    (tmp_path / "scans").mkdir()
    Image.new("RGB", (600, 800), "navy").save(tmp_path / "scans/wound.png")
    canvas = Canvas(str(tmp_path / "scans/wound.pdf"))
    for words in ("Wound care", "45 days"):
        canvas.drawString(100, 700, words)
        canvas.showPage()
    canvas.save()
    desk = office(f"{write((OWN_TEXT, f'    file: scans/{name}' + chr(10)))}/long-enough")
    pages = pypdf.PdfReader(BytesIO(files.pdf_of(files.pages_of(desk.world, desk["wound"]["id"])))).pages
    assert len(pages) == count
    assert len(pages[0].images) == 1
    assert desk["patient"]["last"] in pages[0].extract_text()
    assert desk.solve().grade().status == "passed"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent.pdf", "No such file"), ("../outside.pdf", "in the scenario's folder"), ("mine.yaml", "not a PDF")],
)
def test_a_bad_own_file_is_one_error(write, name, cause):
    (line,) = errors(write((OWN_TEXT, f"    file: {name}\n")))
    assert cause in line


def test_all_errors_come_at_once_and_none_follows_from_another(write):
    edits = {
        "difficulty:": ("dificulty:", "'difficulty'"),
        "appeal_days": ("appeal_dys", "'appeal_days'"),
        "template: office-note": ("template: office-notes", "'office-note'"),
        "payer.dispute": ("payer.disput", "'payer.dispute'"),
        "status: disputed": ("status: dispute", "'disputed'"),
        "none: submission": ("non: submission", "'none'"),
    }
    found = errors(write(*((old, new) for old, (new, _) in edits.items())))
    expected = [
        (f"FILE:{WRITTEN[: WRITTEN.index(old)].count(chr(10)) + 1}", meant) for old, (_, meant) in edits.items()
    ]
    assert [(line.partition(": ")[0], line.rpartition("mean ")[2].rstrip("?")) for line in found] == expected


@pytest.mark.parametrize(
    ("fact", "cause"), [("day: 40", "did you mean 'days'?"), ("days: forty", "reads days as number")]
)
def test_a_fact_must_be_one_that_the_policy_can_read(write, fact, cause):
    (line,) = errors(write(("days: {between: [35, 60]}", fact)))
    assert cause in line


def test_a_policy_with_a_misspelt_limit_or_for_nobodys_payer_is_an_error(write):
    assert "did you mean 'at_least'?" in errors(write(("at_least: 30", "at_lest: 30")))[0]
    assert (
        "no patient of the case has this policy's payer, a"
        in errors(write(("is: patient, payer: a", "is: patient, payer: b")))[0]
    )


def test_a_code_that_yaml_would_misread_is_kept(office, write):
    path = write()
    text = path.read_text("utf-8")
    for code in ("00170", "1E10"):
        path.write_text(text.replace("G0277", code), "utf-8")
        assert office(f"{path}/too-short")["denial"]["service"] == code


@pytest.mark.parametrize(
    "text",
    [
        "{{ 9 ** 999999999 }}",
        "{{ 'x' * 999999999 }}",
        "{{ patient.name.__class__ }}",
        "{% include 'other' %}",
        "{{ lipsum(10) }}",
    ],
)
def test_a_template_cannot_get_out_or_run_away(write, text):
    (line,) = errors(write(("{{ days }}", text)))
    assert line.startswith("FILE:")
    assert "cannot be filled in" in line or "unknown" in line


def with_check(write, check):
    anchor = "      - name: The account holds"
    return write((anchor, f"      - {json.dumps({'name': 'Extra', **check})}\n{anchor}"))


def test_a_sql_check_reads_the_views(office, write):
    query = "SELECT balance = 0 FROM v1_denial WHERE id = :id AND (SELECT count(*) FROM v1_appeal WHERE is_new) = 1"
    task = f"{with_check(write, {'sql': query, 'with': {'id': '{{ denial.id }}'}})}/long-enough"
    assert "Extra" in [check["name"] for check in failed(office(task).grade())]
    assert office(task).solve().grade().status == "passed"


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("DELETE FROM v1_note", "may only read"),
        ("ATTACH ':memory:' AS other", "may only read"),
        ("SELECT * FROM patients", "no such table"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n", "ran for more than"),
    ],
)
def test_a_sql_check_only_reads_and_has_a_time_limit(write, monkeypatch, query, cause):
    monkeypatch.setattr(sql, "SECONDS", 0.05)
    assert cause in errors(with_check(write, {"sql": query}))[0]


@pytest.mark.parametrize("first", [True, False])
def test_a_check_can_ask_for_an_order(office, write, first):
    desk = office(f"{with_check(write, {'some': 'message', 'before': 'appeal'})}/long-enough")
    message = {"to": "supervisor", "patient_id": desk["patient"]["id"], "subject": "Appeal", "text": "About to send."}
    for sends_message in (first, not first):
        desk.run("send_message", **message) if sends_message else desk.solve()
    assert [check["found"] for check in failed(desk.grade())] == ([] if first else ["the dispute first"])


def test_the_json_schema_takes_every_scenario_and_catches_a_misspelt_key():
    validator = jsonschema.Draft7Validator(json_schema())
    validator.check_schema(json_schema())
    for text in [WRITTEN, *(path.read_text("utf-8") for path in (ROOT / "tasks").glob("**/*.yaml"))]:
        validator.validate(yaml.load(text, SAFE_LOADER))
    for right, wrong in [
        ("appeal_days", "appeal_dys"),
        ("payer.verify", "payer.verfy"),
        ("files:", "file:"),
        ("is: denial", "is: denail"),
    ]:
        assert not validator.is_valid(yaml.load(WRITTEN.replace(right, wrong), SAFE_LOADER))


@pytest.mark.slow
def test_serve_reloads_a_file_on_save_and_shows_its_errors(write, tmp_path, page):
    with serving(tmp_path, str(write())) as (url, _):
        page.goto(f"{url}/?token={TOKEN}")
        expect(page.get_by_role("cell", name="Hyperbaric oxygen denied")).to_be_visible()
        write(("reason: CO-50", "reasn: CO-50"))
        expect(page.get_by_role("alert")).to_contain_text("unknown key 'reasn'; did you mean 'reason'?", timeout=30_000)
        write(("Work the denial", "<b>Kindly</b> work the denial"))
        page.get_by_role("button", name="too-short").click()
        expect(page.locator("#goal")).to_contain_text("<b>Kindly</b> work")
        assert http(f"{url}/api/episodes", {"task": "mine/too-short", "browser": "external"})[0] == 200
