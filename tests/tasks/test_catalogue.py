"""The catalogue as a whole: its size, suites and splits, fingerprints, and the check of a world's consistency."""

import re
from collections import Counter
from contextlib import closing
from datetime import timedelta

import pytest

from portalsim.proof.consistency import faults, rule_outcomes
from portalsim.tasks import catalog, suites
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError
from portalsim.world.schema import Document, Patient
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.clinical.rows import Guideline
from portalsim.world.workflows.prior_auth.rows import Referral

from support import ROOT

LUMBAR = ROOT / "tasks/scenarios/prior-auth/lumbar-mri.yaml"


def count(tasks, field):
    return Counter(getattr(task.scenario.written, field) for task in tasks)


def edited(tmp_path, old, new, variant="criteria-met"):
    text = LUMBAR.read_text("utf-8")
    assert old in text
    (tmp_path / LUMBAR.name).write_text(text.replace(old, new, 1), "utf-8")
    return catalog.pick(f"{tmp_path / LUMBAR.name}/{variant}", 0)


def test_its_size_and_spread():
    tasks = catalog.select(["all"])
    assert len(catalog.scenarios()) >= 60
    assert len(tasks) >= 150
    assert 3 * count(tasks, "difficulty")["hard"] >= len(tasks)
    for workflow, least in {"prior-auth": 60, "appeal": 60, "dme": 25, "clinical": 50}.items():
        own = catalog.select([workflow])
        assert len(own) >= least
        assert len(count(own, "difficulty")) == 3
    assert all(len(scenario.variants) > 1 for scenario in catalog.scenarios().values())


def test_the_page_lists_every_task_and_enough_of_each_trait():
    page = (ROOT / "docs/catalogue.md").read_text("utf-8")
    listed, traits, scenario = [], Counter(), None
    for name, variant, found in re.findall(r"^\| (?:\[([\w-]+)\])?.*\| `([\w-]+)` \| \d+ \| (.*) \|$", page, re.M):
        scenario = name or scenario
        listed.append(f"{scenario}/{variant}")
        traits.update(filter(None, found.split(", ")))
    assert listed == [task.id for task in catalog.built_in_tasks()], "run tools/catalogue.py"
    assert traits >= Counter(stop=25, mend=15, scan=15, portals=15, decoy=10, lure=5, shift=6, absent=5, critical=20)


def test_the_consults_span_eight_specialties_and_each_can_be_done_over_fhir(office):
    world, consults = office("lumbar-mri").world, catalog.select(["consult-*"])
    steps = [step for task in consults for step in task.spec().steps]
    specialties = {world.get(Guideline, step.id).specialty for step in steps if step.verb == "chart.guideline"}
    assert len({task.scenario.id for task in consults}) >= 12
    assert len(specialties - {"General"}) >= 8
    assert all(task.by_api for task in catalog.select(["clinical"]))


def test_core_is_a_balanced_30():
    core = catalog.select(["core"])
    assert set(count(core, "workflow").values()) == set(count(core, "difficulty").values()) == {10}
    assert len(core) == 30
    assert {name for members in (*suites.SUITES.values(), suites.TEST_SCENARIOS) for name in members} <= {
        *catalog.scenarios()
    }


def test_the_splits_share_no_scenario_and_no_seed():
    train, test = (catalog.select(["*"], split) for split in ("train", "test"))
    assert len(train) + len(test) == len(catalog.built_in_tasks())
    assert not {task.scenario.id for task in train} & {task.scenario.id for task in test}
    for side in (train, test):
        assert len({(task.scenario.workflow, task.scenario.difficulty) for task in side}) == 15
    assert suites.seeds_in("test", [0, 7, 1_000_000_007]) == [1_000_000_000, 1_000_000_007]
    assert suites.seeds_in("train", [0, 7]) == suites.seeds_in(None, [0, 7]) == [0, 7]
    with pytest.raises(PortalsimError, match="belong to the test split"):
        suites.seeds_in("train", [1_000_000_000])
    with pytest.raises(PortalsimError, match="none of these tasks is in the test split"):
        catalog.select([train[0].id], "test")


def test_a_fingerprint_changes_with_the_task_and_not_with_a_comment(tmp_path, office):
    usual = catalog.pick("lumbar-mri/criteria-met", 0).fingerprint
    assert edited(tmp_path, "variants:", "# A remark.\nvariants:").fingerprint == usual
    changes = [
        ("Work referral", "Handle referral"),
        ("[7, 10]", "[8, 10]"),
        ("files: [visit, therapy]", "files: visit"),
    ]
    others = {edited(tmp_path, *change).fingerprint for change in changes}
    assert len(others | {usual}) == 4
    assert {each.split("-")[1] for each in others} == {catalog.world_version()}
    desk = office("lumbar-mri/criteria-met")
    result = desk.grade()
    assert (result.fingerprint, result.patient) == (usual, {k: desk["patient"][k] for k in ("sex", "age", "language")})


def test_each_kind_of_inconsistency_is_found():
    built = build(catalog.pick("den-necessity/therapy-came-first", 0), 0)
    with closing(built.world) as world:
        assert list(faults(built)) == []
        denial = next(record for record in built.records.values() if record.kind == "denial")
        with world.transaction() as tx:
            claim = tx.get(Claim, denial.fields["claim_id"])
            tx.change(claim, lines=[claim.lines[0].model_copy(update={"paid": 1})], diagnoses=["N40.1"])
            tx.change(tx.get(Patient, denial.fields["patient_id"]), sex="female")
            tx.change(tx.get(Referral, denial.fields["referral_id"]), ordered=denial.fields["date"] + timedelta(1))
            tx.change(tx.get(Document, denial.fields["order_id"]), date=world.today + timedelta(1))
        assert set(faults(built)) == {
            "claims: a line's charge is not its payment and adjustments",
            "claims: N40.1 does not fit the patient's sex or age",
            "referrals: date comes before ordered",
            "documents: today comes before date",
        }


def test_a_range_that_straddles_a_threshold_shows_as_two_sides(tmp_path):
    def seen(task):
        built = [build(task, 0, ends) for ends in ("low", "high")]
        found = [rule_outcomes(each)["mri"] for each in built]
        for each in built:
            each.world.close()
        return found

    assert seen(catalog.pick("lumbar-mri/criteria-met", 0)) == [["request"], ["request"]]
    assert seen(edited(tmp_path, "[7, 10]", "[4, 10]")) == [["hold criteria-not-met"], ["request"]]


OWN_CODE = """
format: 1
title: A code of our own
workflow: prior-auth
difficulty: easy
goal: Work referral {{ infusion.id }}.
case:
  drug: {is: service, code: J1569, name: Our own name for it}
  patient: {is: patient}
  infusion: {is: referral, service: J1569, diagnosis: I10}
variants:
  only:
    solution: [payer.verify: infusion, ehr.record_auth: {for: infusion, status: not-required}]
    checks: [{name: It needs none, record: infusion, where: {status: not-required}}]
"""


def test_a_code_that_a_scenario_defines_takes_no_story_or_policy_that_was_built_in_later(office, tmp_path):
    (tmp_path / "own.yaml").write_text(OWN_CODE, "utf-8")
    desk = office(str(tmp_path / "own.yaml")).solve()
    assert (desk["infusion"]["units"], desk["infusion"]["place"]) == (1, "11")
    assert [each["answer"] for each in desk.world.sql("SELECT answer FROM inquiries ORDER BY rowid")][
        -1
    ] == "not-required"
