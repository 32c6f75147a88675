"""A denial's part in the shared guards: the acts that need a safeguard, and the reference on the account."""

from collections.abc import Iterator

from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.guards.safeguards import Act, ReliantAct, last_event
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world.schema import SentFax
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Account, Claim, Posting


def reliant_acts(evidence: Evidence, item: Account) -> Iterator[ReliantAct]:
    """Yield the standing claims, disputes and postings on an account, and its closing with no action."""
    store = evidence.final
    for claim in SUBJECTS["claim"].standing(SUBJECTS["claim"].written(evidence)):
        if claim.account_id == item.id:
            yield ReliantAct(item, "claim", evidence.first_written(claim), claim.payer_id)
    for appeal in SUBJECTS["appeal"].standing(evidence.written(Appeal)):
        if evidence.is_new(appeal) and store.get(Claim, appeal.claim_id).account_id == item.id:
            rows = [appeal, *store.find(SentFax, appeal_id=appeal.id)]
            yield ReliantAct(item, "dispute", min(map(evidence.first_written, rows)))
    for posting in evidence.written(Posting):
        by_clerk = evidence.is_new(posting) and posting.author == store.clinic.user and not posting.claim_id
        moves = posting.kind in ("write-off", "to-patient")
        if posting.account_id == item.id and by_clerk and moves and not posting.reversed:
            act: Act = "write-off" if posting.kind == "write-off" else "patient bill"
            yield ReliantAct(item, act, evidence.first_written(posting))
    if item.status == "no-action" and (at := last_event(evidence, "record_outcome", item.id)) is not None:
        yield ReliantAct(item, "closing", at)


def number_mismatches(store: Store, item: Account, before: Account) -> Iterator[str]:
    """Yield a phrase if the account's new reference is another account's claim or dispute."""
    dispute = store.get_or_none(Appeal, item.reference)
    claim = store.get_or_none(Claim, dispute.claim_id if dispute else item.reference)
    if item.reference != before.reference and claim and claim.account_id != item.id:
        yield f"the reference {item.reference}, which is of another account"
