"""Refusing the records of a case that only a portal could show or settle, where the payer has none."""

from collections.abc import Iterator

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.world.coordination import plans_without_portal
from portalsim.world.policy import authorization_policy
from portalsim.world.schema import Member, Payer
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import Referral

_ONLY_ON_A_PORTAL = {
    "authorization": "no screen would show this authorization",
    "earlier_claim": "no screen would show this claim; give the denial a `first_claim`",
    "dispute": "no screen would show where an earlier dispute stands",
    "reviewer": "no step can answer its reviewer",
    "overpayment": "no screen would show this notice",
    "payment": "the overpayment notices that a batch is checked against cannot be looked up",
}
"""Why each of these kinds of record needs its payer's portal."""


def _obstacle(store: Store, record: AnyRecord, payer: Payer) -> str:
    """Say why a record needs this payer's portal, or return ""."""
    row = record.row
    if record.kind in _ONLY_ON_A_PORTAL:
        return _ONLY_ON_A_PORTAL[record.kind] if record.fields["payer_id"] == payer.id else ""
    if isinstance(record, DenialRecord) and record.claim.payer_id == payer.id:
        if store.count(Claim, original=record.claim.id, channel="payer"):
            return "no screen would show that the claim was `reprocessed`"
        for code in (each.code for each in record.claim.denials if each.reason in ("197", "198")):
            return f"no screen would show the approvals that decide a {code} denial"
    if isinstance(row, Referral) and record.kind == "referral":
        for member in store.find(Member, patient_id=row.patient_id, payer_id=payer.id):
            policy = authorization_policy(store, member, [each.code for each in row.lines])
            if policy and member.covered_on(store.get(Referral, row.id).date):
                return f'the authorization that "{policy.title}" needs cannot be requested; write `authorization: no`'
    return ""


def portal_problems(case: CaseBuilder) -> Iterator[CaseError]:
    """Yield a problem for each record of a case that needs the portal of a payer that has none."""
    for payer in plans_without_portal(case.tx):
        for name, record in case.records.items():
            if why := _obstacle(case.tx, record, payer):
                yield CaseError(f"{payer.name} has no portal, so {why}", "case", name)
