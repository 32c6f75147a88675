"""Recording in the EHR where a referral's authorization stands. The EHR cannot check it with the payer."""

from typing import Literal

from portalsim.world.commands.base import Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Count, Day, Identifier
from portalsim.world.work_items import STATUS_NAMES

from ..rows import Referral

_APPROVAL = ("auth_number", "auth_start", "auth_end", "auth_units")


class RecordDecision(OnItem):
    """Record a payer's answer on a referral: pending, authorized, not required or denied."""

    verb = "record_decision"
    writes = Referral
    status: Literal["pending", "authorized", "not-required", "denied"]
    reference: Identifier = ""
    auth_number: Identifier = ""
    auth_start: Day | None = None
    auth_end: Day | None = None
    auth_units: Count | None = None
    second_auth_number: Identifier = ""

    def problems(self, store: Store) -> dict[str, str]:
        if self.status != "authorized":
            problems = {n: "Only for the status Authorized." for n in _APPROVAL if getattr(self, n)}
            return problems if self.reference else problems | {"reference": "Required for this status."}
        problems = {n: "Required for the status Authorized." for n in _APPROVAL if not getattr(self, n)}
        if self.auth_start and self.auth_end and self.auth_end < self.auth_start:
            problems["auth_end"] = "Must not be before the start date."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        decision = {name: getattr(self, name) for name in ("status", "reference", "second_auth_number", *_APPROVAL)}
        return self.update_item(
            tx, tx.get(Referral, self.item_id), f"Status set to {STATUS_NAMES[self.status]}.", **decision
        )
