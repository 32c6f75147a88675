"""What an office can do on an approved case while the care goes on: ask for more, and report a discharge."""

from typing import Annotated

from portalsim.world.commands.base import Outcome, schedule_answer
from portalsim.world.commands.form_fields import FilePart
from portalsim.world.commands.payer_cases import update_case
from portalsim.world.errors import Refused
from portalsim.world.shared_fields import FREE_TEXT
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Count, Day, OptionalText, show_date

from ..grants import continued_policy, latest_review
from ..rows import AuthRequest, ContinuedReview
from .continued_review import add_to_approval, noun_of, review_continued_care
from .requests import OnRequest


def can_ask_for_more(store: Store, case: AuthRequest) -> bool:
    """Whether a case is approved, is from before today, has begun, and has a policy with terms for continued care."""
    has_begun = case.start <= store.today and case.submitted.date() < store.today
    return case.granted and has_begun and continued_policy(store, case) is not None


def review_to_withdraw(store: Store, case: AuthRequest) -> ContinuedReview | None:
    """Return a case's newest request for more, if it is open or if it was granted today and is unused."""
    review = latest_review(store, case) if case.granted else None
    if review is None or not review.blocks_another(store.today):
        return None
    return review if case.days or case.used_units <= (case.approved_units or 0) - review.approved_units else None


def can_report_discharge(store: Store, case: AuthRequest) -> bool:
    """Whether a case is an approved stay that began before today."""
    return case.granted and bool(case.days) and case.start < store.today


class RequestMore(OnRequest, FilePart):
    """Ask on an approved case for more days of a stay, or more units. The payer reviews it a minute later."""

    verb = "request_more"
    writes = ContinuedReview
    units: Count
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def run(self, tx: Transaction) -> Outcome:
        case = self.request(tx)
        if not can_ask_for_more(tx, case):
            raise Refused("More can be added only to an earlier day's case that has begun, if its policy allows it.")
        review = ContinuedReview(
            id=tx.new_id(ContinuedReview, "CR", 8, case.id),
            payer_id=case.payer_id,
            patient_id=case.patient_id,
            request_id=case.id,
            units=self.units,
            comment=self.comment,
            files=list(dict.fromkeys(self.files)),
            submitted=tx.now,
        )
        tx.add(review)
        update_case(tx, case, f"Request for more {noun_of(case)} received, as review {review.id}.")
        schedule_answer(tx, review_continued_care, review.id, 1)
        return Outcome(case.id, f"Request for more {noun_of(case)} received. This is not an approval.")


class WithdrawReview(OnRequest):
    """Withdraw a case's newest request for more, and give back what it added. The case itself stays."""

    verb = "withdraw_continued_review"

    def run(self, tx: Transaction) -> Outcome:
        case = self.request(tx)
        if (review := review_to_withdraw(tx, case)) is None:
            raise Refused("Only a request for more that is open, or that was granted today, can be withdrawn.")
        case = add_to_approval(tx, case, -review.approved_units) if review.granted else case
        tx.change(review, status="withdrawn", reasons=[], respond_by=None, approved_units=0)
        update_case(tx, case, f"Review {review.id} withdrawn by the office.")
        return Outcome(case.id, f"Review {review.id} was withdrawn. The earlier approval stands.")


class ReportDischarge(OnRequest):
    """Tell a payer the day on which a stay ended. A later report corrects an earlier one."""

    verb = "report_discharge"
    writes = AuthRequest
    discharged: Day

    def run(self, tx: Transaction) -> Outcome:
        case = self.request(tx)
        if not can_report_discharge(tx, case):
            raise Refused("A discharge can be reported only on an approved stay that has begun.")
        if not case.start < self.discharged <= tx.today:
            raise Refused({"discharged": f"Enter a date after {show_date(case.start)}, and no later than today."})
        if self.discharged == case.discharged:
            raise Refused({"discharged": "This discharge has already been reported."})
        text = f"Discharge on {show_date(self.discharged)} reported."
        update_case(tx, case, text, discharged=self.discharged)
        return Outcome(case.id, text)
