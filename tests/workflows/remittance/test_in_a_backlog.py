"""A payment as an item of a backlog, where its work is shared among the patients on its remittance."""

from datetime import timedelta

from portalsim.verifiers.backlog.timeline import heading_of, timeline_of
from portalsim.world.workflows.remittance.rows import PostedClaim

from support.backlogs import with_item

PAYMENTS = {"workflows": ("remittance",), "days": 3, "minutes": 240, "load": 40}


def disputed():
    return with_item(lambda item: "reconsideration" in item.expectations[0].outcome, **PAYMENTS)


def test_a_disputed_payment_is_right_and_its_timeline_has_the_payers_answer():
    desk, item = disputed()
    desk.work(item)
    graded = desk.grade(item)
    assert (graded["status"], graded["faults"]) == ("right", [])
    assert heading_of(item, desk.world).patient == "Several patients"
    assert {"user", "payer"} <= {each.who for each in timeline_of(item, desk.world)}


def test_a_follow_up_counts_from_the_day_on_which_a_payment_was_worked():
    desk, item = disputed()
    desk.go_to(item.arrived + timedelta(1))
    desk.work(item)
    assert desk.grade(item)["status"] == "right"


def test_a_payment_with_a_posting_reversed_is_wrong_and_the_others_are_untouched():
    desk, item = disputed()
    desk.work(item)
    desk.run("reset", item_id=item.id)
    desk.run("reverse_entry", item_id=item.id, entry_id=desk.world.find(PostedClaim, batch_id=item.id)[0].id)
    statuses = {each["id"]: each["status"] for each in desk.attempt.finish().items}
    assert statuses.pop(item.id) == "wrong"
    assert set(statuses.values()) == {"untouched"}
