"""Recording in the EHR where a referral's authorization stands. The EHR cannot check it with the payer."""

from itertools import zip_longest
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from portalsim.world.commands.base import Input, Outcome
from portalsim.world.commands.work_items import OnItem
from portalsim.world.coordination import plans_without_portal
from portalsim.world.schema import Coverage
from portalsim.world.store import Store, Transaction
from portalsim.world.values import Count, Day, Identifier, parse_count
from portalsim.world.work_items import STATUS_NAMES

from ..rows import ApprovedLine, Referral

_APPROVAL = ("auth_number", "auth_start", "auth_end", "auth_units")


class ApprovedLineInput(Input):
    """What was approved for a line after the first, as it is typed. A line left blank was approved as ordered."""

    units: Annotated[int, BeforeValidator(parse_count), Field(ge=0, le=9999)]
    start: Day | None = None
    end: Day | None = None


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
    auth_lines: list[ApprovedLineInput | None] = []
    second_auth_number: Identifier = ""

    def problems(self, store: Store) -> dict[str, str]:
        if self.status != "authorized":
            problems = {n: "Only for the status Authorized." for n in _APPROVAL if getattr(self, n)}
            problems |= {
                f"auth_lines.{n}.units": "Only for the status Authorized." for n, it in enumerate(self.auth_lines) if it
            }
            if not (self.reference or self._may_lack_reference(store)):
                problems["reference"] = "Required for this status."
            return problems
        problems = {n: "Required for the status Authorized." for n in _APPROVAL if not getattr(self, n)}
        if self.auth_start and self.auth_end and self.auth_end < self.auth_start:
            problems["auth_end"] = "Must not be before the start date."
        return problems | self._line_problems(len(store.get(Referral, self.item_id).lines) - 1)

    def _may_lack_reference(self, store: Store) -> bool:
        """Whether it says that none is required, for a patient who has a plan with no portal to give a reference."""
        patient_id = store.get(Referral, self.item_id).patient_id
        return self.status == "not-required" and any(
            store.count(Coverage, patient_id=patient_id, payer_id=each.id) for each in plans_without_portal(store)
        )

    def _line_problems(self, further: int) -> dict[str, str]:
        """Say what is wrong with the values for a referral that has this many lines after its first."""
        if len(self.auth_lines) > further:
            return {"auth_lines": "The referral has no such line."}
        problems = {}
        for n, line in enumerate(self.auth_lines):
            start, end = (line.start or self.auth_start, line.end or self.auth_end) if line else (None, None)
            if start and end and end < start:
                problems[f"auth_lines.{n}.end"] = "Must not be before the start date."
        return problems

    def run(self, tx: Transaction) -> Outcome:
        decision = {name: getattr(self, name) for name in ("status", "reference", "second_auth_number", *_APPROVAL)}
        further = tx.get(Referral, self.item_id).lines[1:] if self.status == "authorized" else []
        decision["auth_lines"] = [
            ApprovedLine(**dict(typed)) if typed else ApprovedLine(units=line.units, start=line.date)
            for line, typed in zip_longest(further, self.auth_lines[: len(further)])
        ]
        return self.update_item(
            tx, tx.get(Referral, self.item_id), f"Status set to {STATUS_NAMES[self.status]}.", **decision
        )
