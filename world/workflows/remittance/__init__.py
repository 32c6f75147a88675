"""Remittances: posting a payer's payment for many claims, and acting on what it got wrong."""

from ..base import Workflow
from .rows import Batch

WORKFLOW = Workflow(
    name="remittance",
    title="Payments",
    summary="Post and balance a payer's payment, dispute what it underpaid, and refund what was overpaid.",
    item=Batch,
    item_kind="payment",
    queue="Payments",
    deadline="Deposited",
)
