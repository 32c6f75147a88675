"""Other forms of a row that come to the same thing, any of which may meet a check."""

from collections.abc import Iterator
from math import ceil

from portalsim.world.schema import Medication, Row
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.appeal.rows import Account, Appeal, Claim

from ..evidence import Evidence


def _mends_a_rebill(claim: Claim | None, evidence: Evidence) -> bool:
    """Whether it corrects a claim that the episode itself sent as a new one."""
    earlier = claim and evidence.final.maybe(Claim, claim.original)
    return bool(earlier and evidence.is_new(earlier) and (not earlier.original or _mends_a_rebill(earlier, evidence)))


def equivalents(row: Row, evidence: Evidence) -> Iterator[Row]:
    store = evidence.final
    match row:
        case Medication(days=int(days)) if (period := FREQUENCIES[row.frequency].days) > 1:
            # Every other day for 21 days is as many doses as for 22.
            yield from (row.model_copy(update={"days": ceil(days / period) * period - n}) for n in range(period))
        case Appeal(level="appeal"):
            # The handbook's next step after a reconsideration that was upheld.
            upheld = store.find(Appeal, claim_id=row.claim_id, level="reconsideration", status="upheld")
            if any(map(evidence.is_new, upheld)):
                yield row.model_copy(update={"level": "reconsideration"})
        case Claim() if _mends_a_rebill(row, evidence):
            yield row.model_copy(update={"original": ""})
        case Account(status="corrected") if _mends_a_rebill(store.maybe(Claim, row.reference), evidence):
            yield row.model_copy(update={"status": "rebilled"})
