"""Whether the numbers that are recorded on a work item belong together, and to that item."""

from collections.abc import Iterator
from operator import attrgetter

from portalsim.world.faxes import is_taken_in
from portalsim.world.schema import Account, Appeal, AuthRequest, Claim, EquipmentOrder, Referral, SentFax
from portalsim.world.store import Store

from ..causes import VALUE_LOST
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence

_RECORDED = attrgetter("auth_number", "auth_start", "auth_end", "auth_units")


def _approval(store: Store, patient_id: str, number: str) -> AuthRequest | None:
    return next(iter(store.find(AuthRequest, patient_id=patient_id, number=number) if number else ()), None)


def _on_referral(store: Store, item: Referral, before: Referral) -> Iterator[str]:
    first, second = (_approval(store, item.patient_id, each) for each in (item.auth_number, item.second_auth_number))
    if first and _RECORDED(item) != _RECORDED(before):
        start, end, units = first.approved_start, first.approved_end, first.approved_units
        if (start and (item.auth_start or start) < start) or (end and (item.auth_end or end) > end):
            yield f"dates that approval {first.number} does not cover"
        if (item.auth_units or 0) > (units or 0):
            yield f"more units than approval {first.number} gives"
    entered = item.second_auth_number != before.second_auth_number and any(map(str.isdigit, item.second_auth_number))
    if entered and not (second and second.granted and not (first and first.payer_id == second.payer_id)):
        yield f"{item.second_auth_number}, which is no second payer's authorization number"
    case = store.maybe(AuthRequest, item.reference) or _approval(store, item.patient_id, item.reference)
    if first and case and item.reference != before.reference and case not in (first, second):
        yield f"the reference {item.reference}, which is of another case than approval {first.number}"


def _on_account(store: Store, item: Account) -> Iterator[str]:
    dispute = store.maybe(Appeal, item.reference)
    claim = store.maybe(Claim, dispute.claim_id if dispute else item.reference)
    if claim and claim.account_id != item.id:
        yield f"the reference {item.reference}, which is of another account"


def _on_equipment(store: Store, item: EquipmentOrder) -> Iterator[str]:
    if item.status == "sent" and (fax := store.maybe(SentFax, item.reference)):
        theirs = store.find(SentFax, patient_id=item.patient_id, recipient=item.supplier_id)
        if fax.recipient != item.supplier_id:
            yield f"the confirmation {fax.id}, of a fax that did not go to that supplier"
        elif not any(each.files and is_taken_in(store, each) for each in theirs):
            yield "a supplier that was sent no order"


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    store, start, found = evidence.final, evidence.start, list[tuple[str, str]]()
    for referral in evidence.touched(Referral):
        before = start.get(Referral, referral.id)
        found += [(referral.id, each) for each in _on_referral(store, referral, before)]
    for account in evidence.touched(Account):
        if account.reference != start.get(Account, account.id).reference:
            found += [(account.id, each) for each in _on_account(store, account)]
    for order in evidence.touched(EquipmentOrder):
        found += [(order.id, each) for each in _on_equipment(store, order)]
    for id, what in found:
        yield Fault("numbers that agree with the payer's or the fax's own", f"{id} has {what}", "reference", VALUE_LOST)
