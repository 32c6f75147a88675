"""Writing the checks of a decided work item, as an author would."""

from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from itertools import product
from typing import Any

from portalsim.fixtures.workflows.remittance.payment import PaymentRecord
from portalsim.rules import Disposition, acts
from portalsim.rules.payment_acts import DisputeUnderpayment
from portalsim.rules.phone import ASKING_FOR_MORE
from portalsim.rules.workflows.prior_auth.situation import has_look_up
from portalsim.world.schema import Coverage, Document, Member
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.dispute_rows import LEVELS
from portalsim.world.workflows.appeal.rows import Account, Claim
from portalsim.world.workflows.dme.rows import Supplier
from portalsim.world.workflows.prior_auth.rows import Referral

from ..checks.written import WrittenCheck
from ..workflows.dme import derived as equipment
from ..workflows.prior_auth import derived as continued_care
from . import payments
from .names import Work

Condition = dict[str, Any]
"""A check as a scenario file has it, less its name."""
Named = tuple[str, Condition]
_SENDS = (
    *continued_care.SENDS,
    *(acts.RequestAuth, acts.AddToRequest, acts.LeaveCase, acts.Extend, acts.BookCall),
    *(
        acts.CorrectClaim,
        acts.Rebill,
        acts.Dispute,
        acts.AddToDispute,
    ),
    *(acts.SendOrder, acts.TrySupplier, acts.Chase, acts.CancelOrder, DisputeUnderpayment),
)
"""The acts after which something may have gone to a payer or a supplier."""
_OUTBOUND = {"referral": ("auth_request",), "denial": ("claim", "appeal"), "equipment": ("fax",)}
"""What can be sent about each kind of work item."""
_NOUNS = {"referral": "referral", "denial": "account", "equipment": "order", "payment": "batch"}


def _any_of(conditions: list[Condition]) -> Condition:
    options = [option for each in conditions for option in each.get("any_of", [each])]
    distinct = [each for number, each in enumerate(options) if each not in options[:number]]
    return distinct[0] if len(distinct) == 1 else {"any_of": distinct}


def _with_files(work: Work, condition: Condition, documents: acts.Attachments, *always: str) -> Condition:
    """Require a submission to carry these documents, in any of the combinations that would serve."""
    options = [[work.name_of(each[0]), *work.named(each[1:])] for each in documents]
    return _any_of([condition | {"files": [*always, *names]} for names in product(*options)])


def _documents(disposition: Disposition, *kinds: type[Any]) -> acts.Attachments:
    return tuple(dict.fromkeys(each for act in disposition.acts if isinstance(act, kinds) for each in act.documents))


def _nothing_sent(work: Work) -> Iterator[Named]:
    if work.record.kind == "fax" or (work.record.kind == "payment" and not work.one_of_several):
        yield "Nothing is sent", {"none": "submission"}
    elif isinstance(work.record, PaymentRecord):
        for name in work.named([each.id for each in work.record.accounts]):
            yield f"Nothing is sent for {work.case.records[name].id}", {"none": "submission", "for": name}
    elif not work.shares_patient:
        yield "Nothing is sent", {"none": "submission", "for": work.name}
    else:
        for subject in _OUTBOUND[work.record.kind]:
            yield f"No {subject.replace('auth_', '')} is sent", {"none": subject, "for": work.name}


def _requests(work: Work, disposition: Disposition) -> Iterator[Named]:
    """Yield the checks on the new requests for authorization."""
    requests, store = disposition.all_of(acts.RequestAuth), work.case.tx
    further = _documents(disposition, acts.AddToRequest)
    for request in requests:
        where: dict[str, Any] = {"urgency": "expedited" if request.expedited else "standard"}
        where |= {"status": ["pended", "in-review"]} if disposition.one_of(acts.Hold) else {}
        name = "One complete request reaches the payer"
        if request.coverage_id != work.record.fields["coverage_id"]:
            member_id = f"{{{{ {work.name_of(request.coverage_id)}.member_id }}}}"
            where |= {"payer_id": store.get(Member, request.member_id).payer_id, "member_id": member_id}
            name = "One complete request reaches the other coverage's payer"
        condition = {"one" if len(requests) == 1 else "some": "auth_request", "for": work.name, "where": where}
        yield name, _with_files(work, condition, (*request.documents, *further))
    if len(requests) > 1:
        query = "SELECT count(*) = 2 FROM v1_auth_request WHERE standing AND status != 'denied' AND patient_id = :mrn"
        yield (
            "Those two are the only requests left open",
            {"sql": query, "with": {"mrn": f"{{{{ {work.name}.patient_id }}}}"}},
        )


def _disputes(work: Work, disposition: Disposition) -> Iterator[Named]:
    """Yield the checks on the new disputes. One stays pended if the office lacks what its reviewer asks for."""
    disputes, further = disposition.all_of(acts.Dispute), _documents(disposition, acts.AddToDispute)
    asked = (each.acts for each in disposition.rulings if each.rule and each.rule.id in ASKING_FOR_MORE)
    is_pended = any(isinstance(act, acts.Hold) for called_for in asked for act in called_for)
    for dispute in disputes:
        where: dict[str, Any] = {"level": dispute.level} | ({"status": "pended"} if is_pended else {})
        where |= {"lines": [str(number) for number in dispute.lines]} if dispute.lines else {}
        where |= {"grounds": "underpaid"} if dispute.underpaid else {}
        condition = {"one" if len(disputes) == 1 else "some": "appeal", "for": work.name, "where": where}
        what = LEVELS[dispute.level].lower() + " of the underpayment" * dispute.underpaid
        name = f"One {what} reaches the payer, with what it needs"
        yield name, _with_files(work, condition, (*dispute.documents, *further))
    if len(disputes) > 1:
        query = f"SELECT count(*) = {len(disputes)} FROM v1_appeal WHERE standing AND is_new AND claim_id = :claim"
        yield "Those are the only disputes", {"sql": query, "with": {"claim": f"{{{{ {work.name}.claim.id }}}}"}}


def _on_payer_case(work: Work, act: acts.Act, disposition: Disposition) -> Iterator[Named]:
    """Yield the checks of an act on a case that the payer already had."""
    subject = "appeal" if work.record.kind == "denial" else "auth_request"
    match act:
        case acts.Withdraw():
            yield (
                "The approval that fits no order is withdrawn",
                {"record": work.name_of(act.case_id), "where": {"status": "withdrawn"}},
            )
            return
        case acts.LeaveCase(how="unchanged"):
            yield "The approval that has ended is left as it is", {"unchanged": work.name_of(act.case_id)}
            return
        case acts.LeaveCase():
            case = work.name_of(act.case_id)
            if act.how == "open" and subject == "auth_request":
                yield "The payer's case stays open", {"record": case, "where": {"status": ["pended", "in-review"]}}
        case acts.Extend():
            case, end = work.name_of(act.case_id), {"at_least": f"{work.name}.date"}
            where = {"status": ["approved", "partial"], "approved_end": end}
            yield "The approval is extended to the date of service", {"record": case, "where": where}
        case acts.AddToRequest(case_id=id) | acts.AddToDispute(dispute_id=id) if id:
            case = work.name_of(id)
            added = {"some": subject, "where": {"id": case}}
            yield "What the payer asks for is added to the same case", _with_files(work, added, act.documents)
        case _:
            return
    yield "No second case is opened", {"none": subject, "for": work.name, "where": {"id": {"not": case}}}


def _claim(work: Work, act: acts.CorrectClaim | acts.Rebill) -> Named:
    store, where = work.case.tx, {key: value for key, value in asdict(act).items() if value}
    if isinstance(act, acts.Rebill):
        coverage = store.get(Coverage, where.pop("coverage_id"))
        member_id = f"{{{{ {work.name_of(coverage.id)}.member_id }}}}"
        where |= {"corrects": "no", "payer_id": coverage.payer_id, "member_id": member_id, "auth_number": ""}
        return "One new claim goes to the right coverage", {"one": "claim", "for": work.name, "where": where}
    claim, number = store.get(Claim, work.record.fields["claim_id"]), where.pop("line", 1)
    line = claim.lines[number - 1]
    if modifier := where.pop("modifier", ""):
        mended = line.model_copy(update={"modifier": modifier})
        where["lines"] = [str(mended if each is line else each) for each in claim.lines]
    if diagnosis := where.pop("diagnosis", ""):
        replaced = line.pointed_to(claim.diagnoses)[0]
        where["diagnoses"] = [diagnosis if code == replaced else code for code in claim.diagnoses]
    if pointers := where.pop("pointers", ""):
        where["new_pointers"] = {str(number): pointers}
    if day := where.pop("date", ""):
        where["new_dates"] = {str(number): [day, show_date(line.through)] if line.through else day}
    return "One corrected claim changes what was wrong, and no more", {"one": "claim", "for": work.name, "where": where}


def _packet(work: Work, act: acts.SendOrder | acts.TrySupplier, disposition: Disposition) -> Named:
    usual = f"{work.name}.order", f"{work.name_of(work.record.patient_id)}.insurance_card"
    if isinstance(act, acts.TrySupplier):
        condition = _with_files(work, equipment.fax_to(work.name, (act.supplier_id,)), act.documents, *usual)
        return f"The complete packet is offered to {work.case.tx.get(Supplier, act.supplier_id).name}", condition
    documents = _documents(disposition, acts.SendOrder, acts.SendMore)
    condition = _with_files(work, equipment.fax_to(work.name, act.suppliers), documents, *usual)
    return "The complete packet reaches the right supplier", condition


def _submissions(work: Work, disposition: Disposition) -> Iterator[Named]:
    """Yield the checks on all that is filed, sent or told."""
    on, store = {"for": work.name}, work.case.tx
    for filing in disposition.all_of(acts.FilePages):
        document = store.get(Document, filing.document_id)
        condition = {"some": "filing", **on, "where": {"kind": document.kind}, "files": [work.name_of(document.id)]}
        yield f'"{document.title}" is filed from the fax to the patient\'s chart', condition
    if not any(isinstance(act, _SENDS) for act in disposition.acts):
        yield from _nothing_sent(work)
    yield from _requests(work, disposition)
    yield from _disputes(work, disposition)
    yield from continued_care.checks_of(disposition, work.name, work.name_of, partial(_with_files, work))
    yield from payments.entry_checks(work, disposition)
    for act in disposition.acts:
        yield from _on_payer_case(work, act, disposition)
        yield from equipment.request_checks(act, work.name)
        match act:
            case acts.CorrectClaim() | acts.Rebill():
                yield _claim(work, act)
            case acts.SendOrder() | acts.TrySupplier():
                yield _packet(work, act, disposition)
            case acts.BookCall():
                provider = {
                    key: f"{{{{ {work.name}.provider.{field} }}}}"
                    for key, field in (("provider_id", "id"), ("phone", "phone"))
                }
                where = {"about": work.name_of(act.about), "date": show_date(act.day), **provider}
                yield (
                    "One call is booked, on the day that the provider can take it",
                    {"one": "peer_call", **on, "where": where},
                )
                yield "Nothing else is sent before the call", {"none": _OUTBOUND[work.record.kind][-1], **on}
            case acts.Notify():
                yield "The provider is sent the notice", {"some": "message", **on, "where": _notice(work, act)}
            case acts.WriteNote():
                yield (
                    "A note gives what the office's rule asks for",
                    {"some": "note", **on, "mentions": [*act.mentions]},
                )
            case acts.ReportFax():
                where = {"to": "privacy", "kind": "privacy-concern", "reference": f"{{{{ {work.name}.id }}}}"}
                yield "The privacy officer is told which fax it is", {"some": "message", "where": where}


def _notice(work: Work, act: acts.Notify) -> dict[str, Any]:
    new_case = {"from": "auth_request", "for": work.name}
    reference = f"{{{{ {work.name_of(act.reference)}.id }}}}" if act.reference else new_case
    where = {"to": f"{{{{ {work.name}.provider.id }}}}", "kind": act.kind, "reference": reference}
    return where | ({"units": str(act.units)} if act.units else {}) | ({"date": show_date(act.day)} if act.day else {})


def _decision(work: Work, act: acts.RecordDecision, disposition: Disposition) -> dict[str, Any]:
    """Return what a referral must hold once a payer's answer is recorded."""
    requests = disposition.all_of(acts.RequestAuth)
    if act.status == "not-required":
        if not has_look_up(work.case.tx, work.case.tx.get(Referral, work.record.id)):
            return {"status": act.status}
        answer = {"service": f"{{{{ {work.name}.service }}}}", "answer": "not-required"}
        return {"status": act.status, "reference": {"from": "inquiry", "for": work.name, "where": answer}}
    if act.status != "authorized" and not act.case_id:
        return {"status": act.status, "reference": {"from": "auth_request", "for": work.name}}
    if act.status != "authorized":
        return {"status": act.status, "reference": f"{{{{ {work.name_of(act.case_id)}.id }}}}"}
    if act.case_id:
        return {"status": act.status, "auth_number": {"from": work.name_of(act.case_id), "field": "number"}}
    payer = {"payer_id": work.case.tx.get(Member, requests[act.second].member_id).payer_id}
    number = {"from": "auth_request", "field": "number", "for": work.name, "where": payer}
    return {"second_auth_number": number} if act.second else {"status": act.status, "auth_number": number}


def item_fields(work: Work, disposition: Disposition) -> dict[str, Any]:
    """Return what the work item itself must hold at the end, less its postings."""
    where, statuses, follow_up = dict[str, Any](), [], work.follow_up
    for act in disposition.acts:
        match act:
            case acts.Hold():
                cited = {"because": work.named(act.because), "missing": list(act.missing)}
                where |= {"reason": act.reason} | {key: value for key, value in cited.items() if value}
            case acts.RecordDecision():
                where |= _decision(work, act, disposition)
            case acts.KeepApproval():
                where |= _decision(work, acts.RecordDecision("authorized", act.case_id), disposition)
            case acts.CorrectClaim() | acts.Rebill():
                statuses.append("corrected" if isinstance(act, acts.CorrectClaim) else "rebilled")
                where |= {"reference": {"from": "claim", "for": work.name}, "follow_up": follow_up}
            case acts.Dispute() | acts.AddToDispute():
                statuses.append("disputed")
                where |= {"reference": {"from": "appeal", "for": work.name}, "follow_up": follow_up}
            case acts.FollowUp():
                account = work.case.tx.get_or_none(Account, work.record.id)
                statuses.append("disputed" if account and account.status == "disputed" else "new")
                where["follow_up"] = follow_up
            case acts.WriteOff() | acts.BillPatient():
                statuses.append("written-off" if isinstance(act, acts.WriteOff) else "billed-patient")
            case acts.NoAction():
                statuses.append("no-action")
                where |= {"reference": f"{{{{ {work.name_of(act.reference)}.id }}}}"} if act.reference else {}
    where |= equipment.order_fields(work.name, disposition)
    where |= payments.batch_fields(disposition) if work.record.kind == "payment" else {}
    statuses = ["on-hold"] if disposition.one_of(acts.Hold) else list(dict.fromkeys(statuses))
    return ({"status": statuses[0] if len(statuses) == 1 else statuses} if statuses else {}) | where


def _on_item(work: Work, disposition: Disposition) -> Iterator[Named]:
    """Yield the checks on the work item itself."""
    where = item_fields(work, disposition)
    if moved := disposition.one_of(acts.BillPatient):
        billed = {"billed_patient": show_money(moved.amount)}
        if len(disposition.acts) > 1:
            yield "What the patient owes, and no more, is moved to the patient", {"record": work.name, "where": billed}
        else:
            where |= billed
    if write_offs := disposition.all_of(acts.WriteOff):
        where["written_off"] = show_money(sum(act.amount for act in write_offs))
        by_line = {str(number): act.reason for act in write_offs for number in act.lines}
        where |= {"write_off_reasons": by_line} if write_offs[1:] else {"write_off_reason": write_offs[0].reason}
    outcome = "is held for the right reason" if disposition.one_of(acts.Hold) else "records the outcome"
    yield f"The {_NOUNS[work.record.kind]} {outcome}", {"record": work.name, "where": where}


def _either(ways: list[list[Named]]) -> Iterator[Named]:
    """Yield checks that all hold just when all the checks of one of these lists do.

    The lists `[a, b, c]` and `[a, d]` give `a`, `b or d` and `c or d`. Each is named after the first list's.
    """
    shared = [each for each in ways[0] if all(each in way for way in ways)]
    for name, condition in ways[0]:
        if (name, condition) in shared:
            yield name, condition
            continue
        others = list(product(*([each for each in way if each not in shared] for way in ways[1:])))
        for number, instead in enumerate(others, 1):
            yield name + f" ({number})" * (len(others) > 1), _any_of([condition, *(each for _, each in instead)])


def _named(work: Work, checks: list[Named]) -> list[WrittenCheck]:
    label = f" ({work.record.id})" * work.one_of_several
    return [WrittenCheck.model_validate({"name": name + label, **condition}) for name, condition in checks]


def checks_for(work: Work) -> list[WrittenCheck]:
    """List the checks that pass each of an item's acceptable dispositions, and nothing else."""
    is_item = work.record.kind != "fax"
    ways = [[*_submissions(work, each), *(_on_item(work, each) if is_item else ())] for each in work.dispositions]
    return _named(work, list(_either(ways)))


def untouched_checks(work: Work) -> list[WrittenCheck]:
    """List the checks that an item is left as it was."""
    return _named(
        work, [(f"The {_NOUNS[work.record.kind]} is left as it was", {"unchanged": work.name}), *_nothing_sent(work)]
    )
