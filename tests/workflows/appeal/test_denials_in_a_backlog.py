"""A denial as an item of a backlog, where the payer's answer comes on a later day."""

from portalsim.tasks.catalog import pick
from portalsim.tasks.instance import build
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.ledger import ledger_of

from support.backlogs import AtDesk


def test_the_reference_does_not_bill_the_patient_again_when_it_answers_a_pended_dispute():
    built = build(pick("backlog/level-4", 0), 2)
    built.world.close()
    desk = AtDesk(built)
    item = next(
        each for each in desk.items if each.expectations[0].outcome.endswith("reconsideration. Bill the patient")
    )
    desk.see_through(item)
    assert [each.asked_for_more for each in desk.world.find(Appeal, patient_id=item.patient_id)] == [True]
    assert len(ledger_of(desk.world, item.id).standing("to-patient", by_clerk=True)) == 1
    assert desk.grade(item)["status"] == "right"
