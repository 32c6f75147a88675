"""A scenario that gives only its case and the outcome, and one whose own solution departs from the handbook."""

from contextlib import closing

import pytest

from portalsim.proof.by_rules import differences
from portalsim.tasks import catalog
from portalsim.tasks.derived import checks
from portalsim.tasks.instance import build
from portalsim.world.errors import PortalsimError

from support.scenario_text import one_variant, proven, tasks_in

ORDER = """
patient: {is: patient}
item: {is: equipment, service: E2103, signed: no}
visit: {is: document, template: office-note, for: item}
"""
WRONG_HOLD = (
    "{solution: [ehr.hold: {record: item, reason: needs-coding}], checks: [{name: Held, record: item, "
    "where: {status: on-hold, reason: needs-coding}}]}"
)


def built_from(case, variant):
    built = build(tasks_in(one_variant("dme", case, variant))[0], 0)
    built.world.close()
    return built


def test_an_outcome_alone_is_proven_and_explained():
    (found,) = proven(one_variant("dme", ORDER, "{expect: hold order-unsigned}"))
    assert (found.faults, found.remarks, found.killed > 3) == ([], [], True)
    (why,) = built_from(ORDER, "{expect: hold}").instance.explanations
    assert why.outcome == "Put it on hold: Order not signed"
    assert [(each.rule, each.page) for each in why.grounds] == [
        ("Order not signed. The order is still a draft.", "Holds")
    ]


@pytest.mark.parametrize(
    ("more", "expect", "words"),
    [
        (
            "",
            "send",
            "FILE:11: by the handbook, the outcome of `item` is `hold order-unsigned`, and not `send`. The order",
        ),
        ("", "hold order-conflict", "and not `hold order-conflict`"),
        ("", "sent", "did you mean 'send'"),
        ("", "{itme: send}", "did you mean 'item'"),
        ("", "leave", "nothing to do"),
        ("other: {is: equipment, service: E0260}", "hold", "say which work item has which outcome"),
        (
            'odd: {is: denial, service: "99214", reason: CO-151}',
            "{odd: correct}",
            "no rule of the handbook applies to `odd`",
        ),
        ("own: {is: rule, items: equipment, then: bill-patient}", "hold", "unknown outcome 'bill-patient'"),
        ("own: {is: rule, items: equipment, under: 5, then: hold needs-coding}", "hold", "`under` is for a denial"),
        ("own: {is: rule, items: equipment, fact: far, then: hold needs-coding}", "hold", "needs `fact`, `document`"),
    ],
)
def test_an_outcome_that_the_rules_do_not_give_is_refused_with_the_reason(more, expect, words):
    with pytest.raises(PortalsimError) as caught:
        built_from(ORDER + more, f"{{expect: {expect}}}")
    assert words in str(caught.value)


def test_several_items_are_worked_or_left():
    more = "stranger: {is: patient}\nlater: {is: equipment, patient: stranger, service: E0260}"
    case = ORDER.replace("is: equipment,", "is: equipment, patient: patient,") + more
    (found,) = proven(one_variant("dme", case, "{expect: {item: hold, later: leave}}"))
    assert found.faults == []
    assert [each.mode for each in built_from(case, "{expect: {item: hold, later: leave}}").spec.checks].count(
        "unchanged"
    ) == 1


def test_a_solution_that_contradicts_the_handbook_is_rejected_and_is_not_explained_by_it():
    (found,) = proven(one_variant("dme", ORDER, WRONG_HOLD))
    assert [proof for proof, _ in found.faults] == ["solution"]
    assert "the outcome of `item` is `hold order-unsigned`" in found.faults[0][1]
    assert built_from(ORDER, WRONG_HOLD).instance.explanations == []


def test_in_the_released_format_a_contradiction_is_a_warning():
    (found,) = proven(one_variant("dme", ORDER, WRONG_HOLD).replace("format: 2", "format: 1"))
    assert found.faults == []
    assert "hold order-unsigned" in found.warnings[0][1]


@pytest.mark.parametrize(
    ("case", "remark"),
    [
        (
            'patient: {is: patient}\nitem: {is: denial, service: "99214", reason: CO-151}',
            "No rule of the handbook applies",
        ),
        (ORDER + "page: {is: handbook_page, title: Drafts, text: Hold a draft for coding.}", "No rule reads your page"),
    ],
)
def test_where_the_rules_cannot_tell_the_proof_says_so(case, remark):
    (found,) = proven(one_variant("dme", case, WRONG_HOLD))
    assert found.faults == []
    assert remark in found.remarks[0]


def test_the_comparison_with_the_rules_finds_a_check_that_is_too_strict():
    steps = (
        "[ehr.hold: {record: item, reason: order-unsigned, because: item.order}, ehr.note: {for: item, text: Held.}]"
    )
    variant = f"{{solution: {steps}, checks: [{{name: Noted, some: note}}]}}"
    built = build(tasks_in(one_variant("dme", ORDER, variant))[0], 0)
    with closing(built.world):
        (difference,) = differences(built)
    assert difference.startswith("The solution that the rules give does not pass")


def test_a_written_task_is_explained_by_the_rules():
    built = build(catalog.pick("lumbar-mri/therapy-too-short", 0), 0)
    built.world.close()
    ((_, outcome, (ground,)),) = (tuple(dict(each).values()) for each in built.instance.explanations)
    assert outcome == "Put it on hold: Payer criteria not met"
    assert f"therapy: {built.records['therapy'].fields['weeks']}" in ground.finding


def test_a_deciding_fact_that_no_text_states_is_named():
    stay = "stay: {is: document, kind: discharge-summary, text: Discharged., facts: {home: yes}}"
    text = one_variant("dme", ORDER.replace(", signed: no", "") + stay, "{expect: send}")
    found = proven(text + "  moved: {case: {stay: {facts: {home: no}}}, expect: hold patient-in-facility}\n")
    assert all("See that the text of `stay` states" in each.faults[0][1] for each in found)


def test_an_explanation_names_what_is_sent_before_a_hold():
    built = build(catalog.pick("den-appeal-consent/no-consent", 0), 0)
    built.world.close()
    assert built.instance.explanations[0].outcome == "Appeal. Put it on hold: Required document missing"


TWO_HOLDS = """
patient: {is: patient, payer: b}
item: {is: equipment, service: E0601, ordered: today - 20d}
visit: {is: document, template: office-note, for: item}
study: {is: document, template: home-sleep-test, for: item, ahi: 3}
batch: {is: fax, documents: [study]}
stay: {is: document, kind: discharge-summary, date: today - 2d, facts: {home: no}, text: Moved to a nursing facility.}
"""


def test_each_acceptable_hold_passes_with_only_the_filing_that_it_needs():
    (found,) = proven(one_variant("dme", TWO_HOLDS, "{expect: hold}"))
    assert found.faults == []
    filed, moved = "fax.file: {fax: batch, document: study}", "reason: patient-in-facility, because: stay"
    short = "reason: criteria-not-met, because: study"
    for steps, passes in [
        (f"ehr.hold: {{record: item, {moved}}}", True),
        (f"{filed}, ehr.hold: {{record: item, {moved}}}", True),
        ("ehr.hold: {record: item, reason: criteria-not-met, because: visit}", False),
        (f"{filed}, ehr.hold: {{record: item, {short}}}", True),
    ]:
        (found,) = proven(one_variant("dme", TWO_HOLDS, f"{{expect: hold, solution: [{steps}]}}"))
        assert dict(found.faults).keys() & {"solution", "file"} == (set() if passes else {"solution"}), steps


def test_the_proof_finds_checks_that_fail_another_acceptable_outcome(monkeypatch):
    monkeypatch.setattr(checks, "_either", lambda ways: ways[0])
    (found,) = proven(one_variant("dme", TWO_HOLDS, "{expect: hold}"))
    assert "The handbook allows another outcome" in found.faults[0][1]


def test_a_line_that_the_patient_owes_gives_a_dispute_no_other_grounds():
    case = """
    patient: {is: patient}
    item: {is: denial, service: "99214", reason: CO-252, also: [{code: 97810, reason: PR-204, charge: 90}]}
    visit: {is: document, template: office-note, for: item, date: item.date}
    """
    (found,) = proven(one_variant("appeal", case, "{expect: reconsideration}"))
    assert found.faults == []
