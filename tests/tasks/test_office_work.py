"""Office work that a scenario states with `expect`: triage with a note, a remark code, and payers that disagree."""

from contextlib import closing

import pytest

from portalsim.proof.prove import Draw, prove
from portalsim.rules.office import words_of
from portalsim.tasks.instance import build
from portalsim.tasks.spec import ScenarioError
from portalsim.world.schema import OfficeRule

from support.authored import scenario, task_in

HEAD = "format: 2\ntitle: Mine\nworkflow: appeal\ndifficulty: easy\ngoal: Work {{ item.id }}.\ncase:"
TRIAGE = """
  nurses: {is: team, code: nurses, name: Clinical appeals}
  why: {is: hold_reason, code: review, name: Nurse review, route: nurses, when: An office rule says so.}
  rule: {is: rule, items: denial, remarks: N519, then: hold review, note: [claim, reason, remark]}
  patient: {is: patient}
  item: {is: denial, service: "99214", reason: CO-16, remarks: [REMARK]}
"""


def built(case, expect):
    found = build(task_in(f"{HEAD}{case}variants:\n  only: {{expect: {expect}}}\n"), 0)
    return closing(found.world), found


def test_a_rule_on_a_remark_routes_to_a_team_of_ones_own_and_asks_for_a_note():
    world, found = built(TRIAGE.replace("REMARK", "N519"), "hold review")
    with world:
        when, then = words_of(found.world, found.world.find(OfficeRule)[0])
    (noted,), (held,) = (
        [each for each in found.instance.checks if each.subject == name] for name in ("note", "denial")
    )
    assert (when, "gives the claim number and" in then) == ("A denial with remark N519", True)
    assert [each.value for each in noted.mentions] == [found.records["item"].claim.id, "CO-16", "N519"]
    assert held.where["route"].any_of == ["nurses"]


def test_that_rule_passes_over_another_remark():
    with pytest.raises(ScenarioError, match="is `correct`, and not `hold review`"):
        built(TRIAGE.replace("REMARK", "N286"), "hold review")


def test_a_claim_that_each_payer_sends_to_the_other_is_held():
    case = """
  patient: {is: patient, payer: a, age: 70}
  second: {is: coverage, payer: b}
  item: {is: denial, service: "99214", reason: CO-22}
  before: {is: other_denial, reason: CO-109}
"""
    world, found = built(case, "hold payers-disagree")
    with world:
        assert "denied it with CO-109" in found.instance.explanations[0].grounds[0].finding


def test_a_check_that_the_payer_was_asked_is_not_vacuous():
    case = "  patient: {is: patient}\n  item: {is: referral, service: '70553', signed: no}"
    steps = "[{payer.verify: item}, {ehr.hold: {record: item, reason: order-unsigned, because: item.order}}]"
    held = "{name: Held, record: item, where: {status: on-hold, reason: order-unsigned, because: item.order}}"
    checks = f"[{held}, {{name: Asked, some: inquiry, for: item, where: {{kind: eligibility}}}}]"
    (found,) = prove([task_in(scenario(case, steps, checks))], Draw(0), False)
    assert found.faults == []
