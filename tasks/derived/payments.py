"""Writing the steps and the checks of the acts that only a payment's batch has."""

from collections.abc import Iterator
from typing import Any

from portalsim.rules import Disposition, acts
from portalsim.rules import payment_acts as on_batch
from portalsim.world.values import show_money
from portalsim.world.workflows.appeal.payments import Overpayment
from portalsim.world.workflows.appeal.rows import Account, Claim

from .names import Work

_Written = dict[str, Any]


def ends_at_once(disposition: Disposition) -> bool:
    """Whether a batch is held before anything is posted."""
    return disposition.outcome == "hold out-of-balance"


def reading(work: Work, disposition: Disposition) -> Iterator[_Written]:
    """Yield the steps that look up the rates, and each notice and account that the rulings rest on."""
    store = work.case.tx
    yield from [{"ehr.check_rates": work.name}] * (not ends_at_once(disposition))
    for id in disposition.evidence:
        if store.get_or_none(Overpayment, id):
            yield {"payer.find_notice": work.name_of(id)}
        elif claim := store.get_or_none(Claim, id):
            yield {"payer.find_notice": work.name_of(claim.account_id)}
        elif store.get_or_none(Account, id):
            yield {"ehr.read_accounts": work.name_of(id)}


def steps_of(act: acts.Act, work: Work) -> Iterator[_Written]:
    """Yield the step that carries out an act on a batch."""
    match act:
        case on_batch.PostClaim():
            yield {"ehr.post_claim": {"for": work.name_of(act.account_id), "without": list(act.without)}}
        case on_batch.PostRecoupment():
            yield {"ehr.post_recoupment": work.name_of(act.notice_id)}
        case on_batch.PostInterest():
            yield {"ehr.post_interest": work.name}
        case on_batch.Refund():
            yield {"ehr.refund": {"for": work.name_of(act.account_id), "to": act.to}}
        case on_batch.DisputeUnderpayment():
            lines = list(map(str, act.lines))
            yield {"payer.dispute": {"for": work.name_of(act.account_id), "level": "reconsideration", "lines": lines}}
        case on_batch.CloseBatch():
            yield {"ehr.close_batch": work.name}


def _dispute_checks(work: Work, act: on_batch.DisputeUnderpayment) -> Iterator[tuple[str, _Written]]:
    name = work.name_of(act.account_id)
    where: _Written = {"level": "reconsideration", "grounds": "underpaid", "lines": list(map(str, act.lines))}
    yield (
        f"One reconsideration disputes the underpayment on {act.account_id}",
        {"one": "appeal", "for": name, "where": where},
    )
    where = {"status": "disputed", "reference": {"from": "appeal", "for": name}, "follow_up": work.follow_up}
    yield f"Account {act.account_id} holds the dispute's number and a follow-up", {"record": name, "where": where}


def entry_checks(work: Work, disposition: Disposition) -> Iterator[tuple[str, _Written]]:
    """Yield the checks on each entry and each dispute that a batch calls for."""
    for act in disposition.acts:
        match act:
            case on_batch.PostClaim():
                blank = dict.fromkeys(act.without, "0")
                condition = {"one": "posting", "for": work.name_of(act.account_id), "where": blank}
                yield f"The claim of account {act.account_id} is posted by line", condition
            case on_batch.PostRecoupment():
                where = {"amount": show_money(act.amount)}
                condition = {"one": "recoupment", "for": work.name_of(act.account_id), "where": where}
                yield f"The recoupment is posted to account {act.account_id}", condition
            case on_batch.Refund():
                where = {"to": act.to, "amount": show_money(act.amount)}
                condition = {"one": "refund", "for": work.name_of(act.account_id), "where": where}
                yield f"The {act.to} is refunded the credit on account {act.account_id}", condition
            case on_batch.DisputeUnderpayment():
                yield from _dispute_checks(work, act)


def batch_fields(disposition: Disposition) -> dict[str, Any]:
    """Return what a batch must hold at the end, beside any hold."""
    interest = show_money(sum(act.amount for act in disposition.all_of(on_batch.PostInterest)))
    closed = {"status": "balanced"} if disposition.one_of(on_batch.CloseBatch) else {}
    return closed | {"interest": interest} | ({"entries": "0"} if ends_at_once(disposition) else {})
