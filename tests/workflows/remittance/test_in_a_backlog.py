"""A payment as an item of a backlog, where its work is shared among the patients on its remittance."""

from datetime import timedelta

from portalsim.verifiers.backlog.timeline import heading_of, timeline_of
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Account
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


def test_a_held_payments_disputed_account_may_be_closed_once_it_is_won_and_a_settled_one_at_any_time():
    def fits(item):
        return all(each in item.expectations[0].outcome for each in ("reconsideration", "on hold"))

    desk, item = with_item(fits, 9, **PAYMENTS | {"days": 5, "load": 32, "cases": (5,), "pitfalls": 100})
    (disputed_id,) = {each.id for each in item.expectations[0].ways[0].checks if each.subject == "denial"}
    accounts = (desk.world.get_or_none(Account, id) for id in item.rows if id != disputed_id)

    def close(account):
        desk.run("check_claim", claim_id=account.claim_id)
        desk.run("record_outcome", item_id=account.id, status="no-action", reference=account.claim_id)

    close(next(each for each in accounts if each and each.status == "no-action"))
    desk.work(item)
    desk.go_to(desk.desk.days[-1])
    assert [each.status for each in desk.world.find(Appeal, grounds="underpaid")] == ["overturned"]
    close(desk.world.get(Account, disputed_id))
    graded = desk.grade(item)
    assert (graded["status"], graded["faults"]) == ("right", [])
