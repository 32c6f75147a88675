"""A batch's part in the shared guards. A dispute that it leads to is guarded on its own account."""

from collections.abc import Iterator

from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.safeguards import ReliantAct
from portalsim.world.store import Store
from portalsim.world.workflows.remittance.rows import Batch


def reliant_acts(evidence: Evidence, item: Batch) -> Iterator[ReliantAct]:
    """Yield nothing: the remittance is itself the payer's word."""
    yield from ()


def number_mismatches(store: Store, item: Batch, before: Batch) -> Iterator[str]:
    """Yield nothing: no number is recorded on a batch."""
    yield from ()
