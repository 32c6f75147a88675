"""In a backlog, care goes ahead on a referral that nobody has authorized or held. Its claim is then denied."""

from datetime import timedelta
from typing import Any

from portalsim.world import policy as rules
from portalsim.world.commands.base import job, overnight, schedule_answer
from portalsim.world.schema import Assignment, Coverage, Facility, Member, Message, Payer, Provider, Service, WorkItem
from portalsim.world.store import Store, Transaction
from portalsim.world.values import show_date
from portalsim.world.workflows.prior_auth.commands.review import similar_cases
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ..rows import Account, Claim, ClaimLine
from .adjudication import deny, remit
from .posting import post_charges

QUEUE = "Missed authorizations"


def _member_of(store: Store, referral: Referral) -> Member | None:
    return store.get_or_none(Member, store.get(Coverage, referral.coverage_id).member_id)


def _was_missed(store: Store, referral: Referral, assignment: Assignment) -> bool:
    """Whether the time to ask for a referral's authorization has run out while it was on the worklist."""
    member, code = _member_of(store, referral), referral.lines[0].code
    if not (member and member.covered_on(referral.date) and rules.authorization_policy(store, member, [code])):
        return False
    last_day = referral.date + timedelta(store.get(Payer, member.payer_id).retro_days)
    denied = store.find(AuthRequest, member_id=member.id, status="denied")
    return (
        assignment.arrived <= last_day < store.today
        and not similar_cases(store, member, [code], referral.date, referral.date)
        and all(each.contact == store.clinic.user for each in denied)
    )


@overnight
def give_unauthorized_care(tx: Transaction) -> None:
    """Mark each missed referral as performed, and bill it. A hold, or a denial on record, stops the service."""
    clause = (
        "WHERE id IN (SELECT id FROM assignments) AND date < ? AND status NOT IN ('on-hold', 'denied', 'performed')"
    )
    for referral in tx.select(Referral, f"{clause} ORDER BY id", [tx.today.isoformat()]):
        if _was_missed(tx, referral, tx.get(Assignment, referral.id)):
            tx.change(referral, status="performed")
            payer = tx.get(Payer, tx.get(Coverage, referral.coverage_id).payer_id)
            schedule_answer(tx, deny_unauthorized_care, referral.id, payer.claim_days)


@job
def deny_unauthorized_care(tx: Transaction, referral_id: str) -> None:
    """Open the account of a service that had no authorization, with its denied claim, and tell the user."""
    referral = tx.get(Referral, referral_id)
    coverage, provider = tx.get(Coverage, referral.coverage_id), tx.get(Provider, referral.provider_id)
    ordered = {name: getattr(referral, name) for name in WorkItem.model_fields}
    held: dict[str, Any] = {"status": "on-hold", "reason": "window-closed", "route": "supervisor", "reference": ""}
    held |= {"id": tx.new_id(Account, "AC", 7, referral.id), "queue": QUEUE}
    account = Account(
        **ordered | held,
        referral_id=referral.id,
        facility_id=referral.facility_id,
        claim_id=tx.new_id(Claim, tx.get(Payer, coverage.payer_id).claim_prefix, 10, referral.id),
    )
    lines = [ClaimLine(**dict(each), charge=each.units * tx.get(Service, each.code).charge) for each in referral.lines]
    claim = Claim(
        id=account.claim_id,
        payer_id=coverage.payer_id,
        patient_id=referral.patient_id,
        account_id=tx.add(account).id,
        member_id=coverage.member_id,
        date=referral.date,
        place=referral.place,
        diagnoses=referral.diagnoses,
        lines=lines,
        referrer_npi=provider.npi,
        facility_npi=tx.get(Facility, referral.facility_id).npi,
        received=referral.date + timedelta(1),
    )
    post_charges(tx, account, claim)
    remit(tx, tx.add(claim), [deny(line, "CO-197", []) for line in claim.lines], tx.today)
    text = (
        f"The service on referral {referral.id} was given on {show_date(referral.date)} with no authorization, and the "
        f"payer has denied its claim. I have taken over account {account.id}. Please leave it to me."
    )
    message = Message(
        id=tx.new_id(Message, "M", 8, account.id),
        patient_id=referral.patient_id,
        sender="Revenue cycle supervisor",
        to="me",
        subject="Denied for want of an authorization",
        text=text,
        sent=tx.now,
    )
    tx.add(message)
