"""A check that names each field which format 1 knew, and none of the newer ones."""

import pytest

from portalsim.proof.prove import Draw, prove
from portalsim.tasks import catalog

CLAIM = """
title: A claim that is checked field by field
workflow: appeal
difficulty: easy
goal: Work the denial on account {{ item.id }}.
case:
  patient: {is: patient, payer: a}
  item: {is: denial, service: "99214", diagnosis: I10, reason: CO-16, facility: fenwick-inpatient}
variants:
  only:
    solution:
      - payer.check_claim: item
      - ehr.correct_claim: {for: item, referrer_npi: "{{ item.provider.npi }}"}
    checks:
      - name: The claim is corrected
        one: claim
        where: {referrer_npi: "{{ item.provider.npi }}", diagnoses: [I10], place: "21", auth_number: "", LINES}
      - name: The account has a follow-up
        record: item
        where:
          status: corrected
          reference: "{{ final.claim.id }}"
          follow_up: {at_least: today + 14d, at_most: today + 30d}
"""


@pytest.mark.parametrize(
    ("format", "lines", "faults", "warnings"),
    [(1, "lines: [99214 x1]", False, True), (2, "lines: [99214 x1]", True, False), (1, "corrects: yes", True, True)],
)
def test_a_lines_unchecked_date_is_a_warning_in_format_1_and_its_unchecked_units_a_fault(
    tmp_path, format, lines, faults, warnings
):
    path = tmp_path / "claim.yaml"
    path.write_text(f"format: {format}{CLAIM.replace('LINES', lines)}", "utf-8")
    (found,) = prove(catalog.select([str(path)]), Draw(0), browser=False)
    assert {words.split("another ")[-1] for _, words in found.faults + found.warnings} == {"`lines`."}
    assert (bool(found.faults), bool(found.warnings)) == (faults, warnings)
