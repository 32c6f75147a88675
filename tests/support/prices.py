"""Fixing what a denial's claims are paid, so that a test can state its amounts."""

from portalsim.world.schema import Member
from portalsim.world.workflows.appeal.benefits import MemberTerms, visit_kind
from portalsim.world.workflows.appeal.contracts import Contract, contract_of
from portalsim.world.workflows.appeal.rows import Account


def at_rate(desk, cents):
    """Have each of the patient's payers allow `cents` for the denial's service, with only coinsurance to pay."""
    with desk.world.transaction() as tx:
        account = tx.get(Account, desk["denial"]["id"])
        code = account.lines[0].code
        for member in tx.find(Member, patient_id=account.patient_id):
            contract = tx.get_or_none(Contract, member.payer_id) or tx.add(contract_of(tx, member.payer_id))
            tx.change(contract, rates={code: cents}, amendments=[])
            tx.add(MemberTerms(id=member.id, deductible=0, copays={visit_kind(code): 0}))
    return desk
