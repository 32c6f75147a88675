"""What a check on an entry of a batch implies, when it is `for` a claim."""

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord
from portalsim.fixtures.workflows.remittance.claim import ClaimRecord
from portalsim.tasks.checks.implied import Matches, equal
from portalsim.world.workflows.remittance.balance import as_remitted, totals


def defaults_for(subject: str, case: CaseBuilder, item: AnyRecord) -> tuple[Matches, Matches] | None:
    """Count only the account's own entries. Require a posted claim to have the remittance's amounts on each line."""
    if subject not in ("posting", "recoupment", "refund") or not isinstance(item, ClaimRecord):
        return None
    where = equal(by_line=True, **totals(as_remitted(item.remitted))) if subject == "posting" else {}
    return equal(account_id=item.id), where
