"""Clinical work: answering a colleague's request from the chart, and placing orders."""

from ..base import Workflow
from .rows import Request

WORKFLOW = Workflow(
    name="clinical",
    title="Clinical requests",
    summary="Work as a physician: answer a colleague, and place the orders.",
    item=Request,
    item_kind="request",
    queue="Requests",
)
