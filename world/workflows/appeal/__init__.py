"""Appeals and other work on denied claims: correcting, rebilling, disputing and writing off."""

from ..base import Workflow
from . import benefits, contracts, dispute_rows, payments  # noqa: F401  Importing them adds their tables.
from .rows import Account

WORKFLOW = Workflow(
    name="appeal",
    title="Denials",
    summary="Find out why a claim was not paid, and correct it, dispute it or close it.",
    item=Account,
    item_kind="denial",
    queue="Denials",
    deadline="Dispute by",
)
