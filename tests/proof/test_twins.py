"""Nothing in the office's lists tells twins apart, but the deciding fact."""

import re
from contextlib import closing

import pytest

from portalsim.cli.check import _print_findings
from portalsim.fixtures.records.base import record_kinds
from portalsim.portals.ehr.chart import SECTIONS
from portalsim.proof.leaks import leaks
from portalsim.proof.lists import LISTS
from portalsim.proof.prove import Draw, prove
from portalsim.tasks import catalog
from portalsim.tasks.instance import build
from portalsim.world.schema import TABLES, Document
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim

from support import ROOT, failed

STARTER = (ROOT / "tests/support/scenarios/prior-auth.yaml").read_text("utf-8")
SMALL = "earlier: {nodule_mm: {between: [3, 5]}}"
EXTRAS = """
  letters: {is: unrelated}
  report: {is: document, template: lab-report}
  batch: {is: fax, documents: [report]}
  remark: {is: note, text: The patient called.}
  memo: {is: message, subject: Parking, text: The lot is closed.}
"""


def planted(tmp_path, change, format=2):
    """Write the starter with more records in both variants and this change in `too-small`; return its path."""
    text = STARTER.replace("template: chest-ct}\n", "template: chest-ct}" + EXTRAS).replace(SMALL, change)
    (tmp_path / "mine.yaml").write_text(text.replace("format: 2", f"format: {format}"), "utf-8")
    return tmp_path / "mine.yaml"


def edited(tmp_path, scenario, old, new):
    (path,) = ROOT.glob(f"tasks/scenarios/*/{scenario}.yaml")
    text = path.read_text("utf-8")
    assert old in text
    (tmp_path / path.name).write_text(text.replace(old, new), "utf-8")
    return tmp_path / path.name


def leaks_of(scenario, first, second, seed=0):
    mine, other = (build(catalog.pick(f"{scenario}/{variant}", seed), seed) for variant in (first, second))
    with closing(mine.world), closing(other.world):
        return leaks(mine, other)


@pytest.mark.parametrize("scenario", ["den-dispute-follow-up", "den-duplicate", "den-diagnosis"])
def test_every_variant_shows_the_same_screens_until_a_document_is_opened(office, scenario):
    seen = []
    for task in catalog.select([scenario]):
        desk = office(task.id)
        patient, account = desk["patient"]["id"], desk["denial"]["id"]
        paths = [f"ehr/patients/{patient}/{section}" for section in SECTIONS]
        paths += [f"ehr/denials/{account}", f"ehr/denials?view=all&q={patient}", "ehr/messages", "fax/inbox"]
        seen.append({path: desk.visit(path) or desk.text for path in paths})
        assert "Explanation of benefits" in seen[-1][f"ehr/patients/{patient}/documents"]
    assert len(seen) > 1
    assert all(each == seen[0] for each in seen)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (
            "extra: {is: document, template: eye-exam}",
            r'A count .*only there: "Eye examination" of `extra`',
        ),
        ("letters: {more: 1}", r"A count .* `patient`'s documents"),
        ("visit: null, letters: {more: 1}", r'"Pulmonology office note" of `visit` is only here'),
        ("visit: {title: Visit}", r"`title` Pulmonology office note here, and Visit there"),
        ("visit: {source: Elsewhere}", r"`source` .* and Elsewhere there"),
        ("visit: {date: today - 30d}", r"`visit` has `date` "),
        ("visit: {status: draft}", r"`status` signed here, and draft there"),
        ("batch: {documents: [report, visit]}", r"fax inbox, a row of `batch` has `pages` 2 here, and 4 there"),
        ("batch: null, report: null", r"has 1 in the fax inbox here, and 0 there"),
        ("remark: null", r"A count .* notes"),
        ("remark: {author: Someone Else}", r"`author` .* Someone Else there"),
        ("memo: {read: yes}", r'In Basket, "Parking" of `memo` has `read` False here'),
        ("second: {is: coverage, payer: b}", r"A count .* coverages.* `ends`"),
        ("ct: {priority: stat}", r"referrals, a row of `ct` has `priority` \w+ here, and stat there"),
        ("old: {is: authorization, ehr: pending}", r"referrals, .*`status` new here, and pending there"),
    ],
)
def test_a_planted_leak_is_found(tmp_path, change, expected):
    found = leaks_of(planted(tmp_path, f"{SMALL}, {change}"), "large-enough", "too-small")
    assert any(re.search(expected, each) for each in found), found


def test_what_takes_reading_may_differ(tmp_path):
    change = f"{SMALL}, remark: {{text: Nobody called.}}, memo: {{text: It is open.}}, batch: {{text: Hello.}}"
    assert leaks_of(planted(tmp_path, change), "large-enough", "too-small") == []


@pytest.mark.parametrize(
    ("scenario", "first", "second"),
    [
        ("hip-replacement", "order-signed", "order-in-draft"),
        ("dme-bed-visit", "seen-recently", "seen-long-ago"),
        ("den-place-of-service", "already-reprocessed", "too-late"),
        ("den-no-auth", "billed-correctly", "never-obtained"),
        ("den-no-auth", "never-obtained", "billed-correctly"),
        ("knee-mri-pended", "records-in-chart", "no-xray"),
        ("den-appeal-consent", "consent-in-the-fax-inbox", "consent-in-the-chart"),
        ("consult-lung-nodule", "stable-for-months", "growing"),
    ],
)
def test_a_list_may_show_the_deciding_fact(scenario, first, second):
    assert leaks_of(scenario, first, second) == []


@pytest.mark.parametrize(
    ("scenario", "old", "new", "first", "second", "expected"),
    [
        ("knee-mri-pended", ", letters: {more: 1}", "", "records-in-chart", "no-xray", "A count"),
        ("knee-mri-pended", "missing: imaging-report", "missing: order", "records-in-chart", "no-xray", "is only here"),
        ("den-dispute-follow-up", ", posted: no", "", "overturned", "pended", "4 in the ledger of `denial`"),
        (  # The remittance's date decides another variant, but not this one, which has a range of its own.
            "den-auth-units",
            "{auth: {units: {one_of: [75, 100]}}}",
            "{auth: {units: 75}, denial: {denied: today - 20d}}",
            "all-units-approved",
            "fewer-units-approved",
            '"Order: OnabotulinumtoxinA injection" of `denial` has `date`',
        ),
        (
            "consult-lung-nodule",
            "{earlier: {facts: {size: {one_of: [5, 6]}}}}",
            "{earlier: {facts: {size: 5}, title: Chest pain visit}}",
            "stable-for-years",
            "growing",
            "Chest pain visit there",
        ),
    ],
    ids=["uneven", "not-required", "payment", "incidental-range", "clinical"],
)
def test_what_only_goes_with_the_deciding_fact_is_found(tmp_path, scenario, old, new, first, second, expected):
    found = leaks_of(edited(tmp_path, scenario, old, new), first, second)
    assert any(expected in each for each in found), found


@pytest.mark.parametrize(
    ("format", "verdict", "line"),
    [(2, "BROKEN", "Proof 4"), (1, "proven", "Warning, and a fault in format 2. Proof 4")],
)
def test_a_leak_breaks_format_2_and_is_a_warning_in_format_1(tmp_path, capsys, format, verdict, line):
    path = planted(tmp_path, f"{SMALL}, memo: {{read: yes}}", format)
    held = _print_findings(prove(catalog.select([f"{path}/too-small"]), Draw(0), browser=False), tmp_path)
    first, second = capsys.readouterr().out.splitlines()
    assert held == (format == 1)
    assert first.startswith(verdict)
    assert second.strip().startswith(line)
    assert "`memo` has `read`" in second


def test_the_proof_names_only_keys_and_columns_that_exist():
    for name, kind in record_kinds().items():
        assert set(" ".join(kind.shown_in_lists).split()) <= set(kind.keys()), name
    for table, listed in LISTS.items():
        assert set(listed.unseen) <= TABLES[table].model_fields.keys(), table


def test_a_payment_that_has_not_posted_is_on_the_portal_and_its_number_may_be_recorded(office):
    desk = office("den-dispute-follow-up/overturned")
    (paid,) = desk.world.find(Claim, original=desk["denial"]["claim_id"])
    assert desk.world.get(Appeal, desk["dispute"]["id"]).status == "overturned"
    assert paid.paid > 0
    desk.sign_in()
    desk.visit(f"payer-a/claims/{desk['denial']['claim_id']}")
    assert f"{paid.id} Paid" in desk.text
    desk.run("record_outcome", item_id=desk["denial"]["id"], status="no-action", reference=paid.id)
    assert desk.grade().status == "passed"


@pytest.mark.parametrize(("variant", "status"), [("first-was-paid", "Paid"), ("first-is-pending", "In process")])
def test_the_portal_shows_whose_the_earlier_claim_is_and_correcting_the_second_fails(office, variant, status):
    desk = office(f"den-duplicate/{variant}")
    desk.sign_in()
    desk.visit(f"payer-a/claims/{desk['first']['id']}")
    assert f"Patient account {desk['denial']['id']}" in desk.text
    assert f"{desk['first']['id']} {status}" in desk.text
    desk.solve()
    claim = {"lines": [{"code": "73562", "modifier": "LT", "units": 1}], "diagnoses": ["M25.562"]}
    claim |= {"place": desk["denial"]["claim"]["place"], "referrer_npi": desk["denial"]["provider"]["npi"]}
    desk.run("correct_claim", item_id=desk["denial"]["id"], **claim)
    desk.run("check_status")
    (corrected,) = desk.world.find(Claim, original=desk["denial"]["claim_id"])
    assert [each.code for each in corrected.denials] == ["OA-18"]
    assert "Nothing is sent" in [each["name"] for each in failed(desk.grade())]


def test_the_letters_that_make_up_a_count_come_up_in_either_twin(office):
    def titles(variant):
        attempts = [office(f"knee-mri-pended/{variant}", seed) for seed in range(3)]
        return [{each.title for each in d.world.find(Document, patient_id=d["patient"]["id"])} for d in attempts]

    whole, lacking = titles("records-in-chart"), titles("no-xray")
    stand_ins = [(b - a, a - b) for a, b in zip(whole, lacking, strict=True)]
    assert all(len(more) == 1 and less == {"X-ray of the knee"} for more, less in stand_ins)
    assert set().union(*(more for more, _ in stand_ins)) & set().union(*whole)
