"""What a check expected and found, and a harm, are put in the words of the screens."""

import re

import pytest

from portalsim.verifiers.causes import CAUSES
from portalsim.verifiers.checks.wording import label, show_field
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.web import explanations
from portalsim.world.schema import TABLES, Provider, Team
from portalsim.world.work_items import STATUS_NAMES
from portalsim.world.workflows import WORK_ITEMS

from support import ROOT, failed


def test_a_wrong_hold_is_told_by_the_forms_labels_and_peoples_names(office):
    desk = office("lumbar-mri/therapy-too-short").follow(hold={"route": "ashworth"})
    (check,) = failed(desk.grade())
    assert check["found"] == f"routed to: {desk.world.get(Provider, 'ashworth').name}"
    (check,) = failed(office("lumbar-mri/therapy-too-short").grade())
    assert check["found"] == "status: New; routed to: blank; reason for the hold: blank; deciding record: blank"
    assert 'reason for the hold: Payer criteria not met; deciding record: "Physical therapy' in check["expected"]


def test_only_a_wrong_answer_is_told_and_by_its_question(office):
    def one_wrong(arguments):
        key = next(key for key, value in arguments["answers"].items() if str(value).isdigit())
        return {"answers": arguments["answers"] | {key: "77"}}

    desk = office("lumbar-mri/criteria-met").follow(until="record_decision", submit_auth_request=one_wrong)
    assert re.fullmatch(r'answers: 77 to "How many [^"]+\?"', failed(desk.grade())[0]["found"])


def test_no_field_or_option_is_told_by_its_key(office):
    attempt = office("consult-anemia").attempt
    with attempt.instance.evidence(attempt.image, attempt.world) as evidence:
        for subject in SUBJECTS.values():
            for field, spec in subject.fields.items():
                assert not re.search(r"_|\b(id|auth|npi|mrn|because)\b", label(subject, field))
                table = spec.table and [row.id for row in attempt.world.find(TABLES[spec.table])]
                for value in (table or list(spec.options))[:40] if spec.kind in ("option", "row") else ():
                    assert value in ("once", "daily", "weekly", "monthly", "yearly", "inhaled") or value != show_field(
                        subject, field, value, evidence
                    )
        for subject in (SUBJECTS[name] for name in WORK_ITEMS):
            for status in subject.fields["status"].options:
                assert show_field(subject, "status", status, evidence) == STATUS_NAMES[status]
        for team in attempt.world.find(Team):
            assert show_field(SUBJECTS["message"], "to", team.id, evidence) == team.name
        assert show_field(SUBJECTS["prescription"], "dose", 325.0, evidence, ["ferrous-sulfate"]) == "325 mg"


@pytest.mark.parametrize("typed", ["2026-13-45", "2026-02-30"])
def test_a_reference_that_looks_like_a_date_and_is_none_is_told_as_typed(office, typed):
    attempt = office("lumbar-mri").attempt
    with attempt.instance.evidence(attempt.image, attempt.world) as evidence:
        assert show_field(SUBJECTS["referral"], "reference", typed, evidence) == typed


def test_the_result_page_can_explain_every_cause_and_harm():
    harms = (ROOT / "docs/grading.md").read_text("utf-8").partition("\n## Harms")[2].partition("\n## ")[0]
    kinds = {
        kind
        for line in harms.splitlines()
        if line.startswith("| `")
        for kind in re.findall(r"`(.+?)`", line.split("|")[1])
    }
    assert kinds == set(explanations.HARMS)
    assert {*CAUSES, "harm", "out-of-steps"} == set(explanations.CAUSES)
