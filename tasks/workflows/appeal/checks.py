"""What a check on a claim or a dispute implies, when it is `for` a denial."""

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.tasks.checks.implied import Matches, equal
from portalsim.world.workflows.appeal.disputed_lines import lines_at_issue
from portalsim.world.workflows.appeal.rows import Claim


def defaults_for(subject: str, case: CaseBuilder, item: AnyRecord) -> tuple[Matches, Matches] | None:
    """Count only the account's own claims and disputes.

    Require a claim to be a correction of nothing else, and a dispute to be about the lines at issue.
    """
    if subject not in ("appeal", "claim") or not isinstance(item, DenialRecord):
        return None
    claim = case.tx.get(Claim, item.claim.id)
    if subject == "appeal":
        numbers = lines_at_issue(case.tx, claim)
        return equal(account_id=item.id), equal(lines=numbers) if numbers else {}
    same = claim.model_dump(include={"payer_id", "member_id", "diagnoses", "place", "auth_number", "referrer_npi"})
    where = equal(corrects=True, new_dates=[], new_pointers=[], lines=[str(line) for line in claim.lines], **same)
    return equal(account_id=item.id), where
