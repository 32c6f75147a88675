"""Prior authorization: getting a payer's approval for a referral before its service is given."""

from ..base import Workflow
from .rows import Referral

WORKFLOW = Workflow(
    name="prior-auth",
    title="Prior authorizations",
    summary="Get a payer's approval before a service is given.",
    item=Referral,
    item_kind="referral",
    queue="Referrals",
    deadline="Service date",
)
