"""In a backlog, a payer closes a pended request or dispute that was not answered in time."""

from ..schema import Assignment
from ..store import Transaction
from ..values import show_date
from ..workflows.appeal.dispute_rows import Appeal
from ..workflows.prior_auth.rows import AuthRequest
from .base import overnight
from .payer_cases import C, update_case

_UNANSWERED = (
    f"WHERE status = 'pended' AND respond_by < ? AND patient_id IN (SELECT patient_id FROM {Assignment.table})"
)


def _expire(tx: Transaction, case: C) -> None:
    reasons = [f"We had no complete answer by {show_date(case.respond_by)}.", *case.reasons]
    update_case(tx, case, "Closed for want of an answer.", status="expired", reasons=reasons, respond_by=None)


@overnight
def expire_pends(tx: Transaction) -> None:
    today = [tx.today.isoformat()]
    for request in tx.select(AuthRequest, f"{_UNANSWERED} ORDER BY id", today):
        _expire(tx, request)
    for dispute in tx.select(Appeal, f"{_UNANSWERED} ORDER BY id", today):
        _expire(tx, dispute)
