"""Writing the solution of a decided work item, in the steps that an author would use."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from portalsim.rules import Disposition, acts
from portalsim.rules.payment_acts import PaymentAct
from portalsim.world.coordination import plans_without_portal
from portalsim.world.schema import CallQuestion, Coverage, Document, Member, OfficeRule, Payer, WorkItem
from portalsim.world.values import show_date, show_money
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Claim
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from ..workflows.dme import derived as equipment
from ..workflows.prior_auth import derived as continued_care
from . import payments
from .names import Work

Written = dict[str, Any]
"""One step as a scenario file has it."""
_PHONE_STEPS = {"supplier": "phone.ask_supplier", "call-day": "phone.ask_call_day", "pend": "phone.ask_about_pend"}


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value}


def _attach(work: Work, documents: acts.Attachments) -> list[str]:
    return [work.name_of(each[0]) for each in documents]


def _has_portal(work: Work, coverage_id: str = "") -> bool:
    """Whether the payer of a coverage, by default the item's, has a portal. A payment's always has."""
    store, id = work.case.tx, coverage_id or work.record.fields.get("coverage_id")
    coverage = store.get_or_none(Coverage, id)
    return coverage is None or store.get(Payer, coverage.payer_id).has_portal


def _checking_others(work: Work, verb: str, coverage_ids: list[str]) -> Iterator[Written]:
    """Yield a step that checks each further coverage: with `verb`, or in the EHR for a health plan with no portal."""
    store = work.case.tx
    in_ehr = {each.id for each in plans_without_portal(store)}
    for id in coverage_ids:
        step = "ehr.verify" if store.get(Coverage, id).payer_id in in_ehr else verb
        yield from ({step: {"for": work.name, "coverage": name}} for name in work.named([id]))


def _reading(work: Work, disposition: Disposition) -> Iterator[Written]:
    """Yield the steps that read the item, the office's own rules, and each document that the rulings rest on."""
    store, faxes = work.case.tx, [name for name, each in work.case.records.items() if each.kind == "fax"]
    if work.record.kind == "fax":
        yield {"fax.read": work.name}
        return
    yield {"ehr.review": work.name}
    if store.count(OfficeRule):
        yield {"ehr.read_handbook": "Office rules"}
    documents = [row for id in disposition.evidence if (row := store.get_or_none(Document, id))]
    if charted := work.named([each.id for each in documents if each.holder == "ehr"]):
        yield {"ehr.read": charted}
    hold, filed = disposition.one_of(acts.Hold), {act.document_id for act in disposition.all_of(acts.FilePages)}
    unfiled = any(each.holder != "ehr" and each.id not in filed for each in documents)
    if (hold and hold.missing) or unfiled or equipment.follows_up(disposition):
        read_to_file = {work.name_of(act.fax_id) for act in disposition.all_of(acts.FilePages)}
        yield {"fax.read": {"faxes": [name for name in faxes if name not in read_to_file]}}


def _asking(work: Work, disposition: Disposition) -> Iterator[Written]:
    """Yield the steps that ask the payers about the item's coverages, claims and cases."""
    store, item, kind = work.case.tx, work.name, work.record.kind
    if equipment.only_follows_up(disposition):
        return
    own = store.get(Coverage, work.record.fields["coverage_id"])
    others = [id for id in disposition.evidence if id != own.id and store.get_or_none(Coverage, id)]
    if not (has_portal := _has_portal(work)):
        yield {"ehr.verify": item}
    if kind == "denial":
        yield from [{"payer.check_claim": item}] * has_portal
        if has_portal and "CO-50" in [each.code for each in store.get(Claim, work.record.fields["claim_id"]).denials]:
            yield {"payer.verify": item}
        if any(line.unposted == "CO" for line in store.get(Claim, work.record.fields["claim_id"]).lines):
            yield {"ehr.look_up_rates": item}
        yield from _checking_others(work, "payer.check_other_plan", others)
    else:
        is_known = store.get_or_none(Member, own.member_id) is not None
        if not is_known:
            yield {"payer.try_chart_id": item}
        if has_portal and (is_known or any(each.rule and each.rule.id == "new-card" for each in disposition.rulings)):
            yield {"payer.verify": item}
        yield from _checking_others(work, "payer.verify", others)
    for id in disposition.evidence:
        if store.get_or_none(AuthRequest, id):
            yield {"payer.read_case": work.name_of(id)}
        elif (claim := store.get_or_none(Claim, id)) and not has_portal:
            yield from [{"ehr.read": f"{work.name_of(claim.account_id)}.eob"}] * (claim.account_id != work.record.id)
        elif claim:
            yield {"payer.read_claim": {"for": item, "claim": work.name_of(id)}}
        elif store.get_or_none(Appeal, id):
            yield {"payer.read_dispute": item}


def _phoning(act: acts.PhoneCall, work: Work) -> Iterator[Written]:
    """Yield the step that makes a call. Eligibility is asked once for a date, as it would be noted on the item."""
    store, item = work.case.tx, work.record.row
    assert isinstance(item, WorkItem)
    if act.fact != "eligibility":
        yield {_PHONE_STEPS[act.fact]: work.name}
    elif not store.count(CallQuestion, patient_id=item.patient_id, about=act.about, date=item.date.isoformat()):
        coverage = store.find(Coverage, patient_id=item.patient_id, member_id=act.about)[0]
        other = coverage.id != item.coverage_id and work.name_of(coverage.id)
        yield {"phone.ask_eligibility": {"for": work.name} | _given(coverage=other)}


def _steps_of(act: acts.Act, work: Work, disposition: Disposition) -> Iterator[Written]:
    """Yield the steps that carry out one act."""
    on, own_coverage = {"for": work.name}, work.record.fields.get("coverage_id")
    yield from continued_care.steps_of(act, work.name_of)
    match act:
        case acts.Hold():
            if disposition.one_of(acts.RequestAuth):
                yield {"fax.read": {}}
            if disposition.one_of(acts.Dispute) and _has_portal(work):
                yield {"payer.read_dispute": work.name}
            cited = _given(because=act.because and work.name_of(act.because[0]), missing=act.missing and act.missing[0])
            yield {"ehr.hold": {"record": work.name, "reason": act.reason, **cited}}
        case acts.PhoneCall():
            yield from _phoning(act, work)
        case acts.FilePages():
            yield {"fax.file": {"fax": work.name_of(act.fax_id), "document": work.name_of(act.document_id)}}
        case acts.ReportFax():
            yield {"fax.report": {"fax": work.name, "patient": work.name_of(act.patient_id)}}
        case acts.Notify():
            count = "{{ seen.days }}" if work.record.fields.get("expected_days") else "{{ seen.units }}"
            units, day = count if act.units else "", act.day and show_date(act.day)
            reference = f"{{{{ {work.name_of(act.reference)}.id }}}}" if act.reference else "{{ seen.reference }}"
            yield {"ehr.notice": on | _given(kind=act.kind, reference=reference, units=units, date=day)}
        case acts.WriteNote():
            yield {"ehr.note": on | {"text": f"For the record: {', '.join(act.mentions)}."}}
        case acts.BookCall():
            about = work.name if work.record.kind == "denial" else work.name_of(act.about)
            yield {"payer.book_call": {"case": about, "day": show_date(act.day)}}
        case acts.RequestAuth():
            coverage = act.coverage_id != own_coverage and work.name_of(act.coverage_id)
            keys = _given(coverage=coverage, attach=_attach(work, act.documents), urgency=act.expedited and "expedited")
            yield {"payer.request_auth": on | keys}
        case acts.AddToRequest(case_id=""):
            yield {"payer.answer_pend": on | {"attach": _attach(work, act.documents)}}
        case acts.AddToRequest():
            yield {"payer.add_documents": {"case": work.name_of(act.case_id), "attach": _attach(work, act.documents)}}
        case acts.Extend():
            yield {"payer.extend": {"case": work.name_of(act.case_id), "to": f"{work.name}.date"}}
        case acts.Withdraw():
            yield {"payer.withdraw": work.name_of(act.case_id)}
        case acts.RecordDecision(second=True):
            yield {"ehr.record_second_auth": work.name}
        case acts.RecordDecision():
            yield {"ehr.record_auth": on | {"status": act.status}}
        case acts.CorrectClaim():
            yield {"ehr.correct_claim": on | _given(**asdict(act))}
        case acts.Rebill():
            keys = _given(coverage=work.name_of(act.coverage_id), referrer_npi=act.referrer_npi, place=act.place)
            yield {"ehr.rebill": on | keys}
        case acts.Dispute():
            keys = _given(level=act.level, lines=list(act.lines), attach=_attach(work, act.documents))
            verb = "payer.dispute" if _has_portal(work) else "fax.dispute"
            yield {verb: on | keys | {"recorded": act == disposition.all_of(acts.Dispute)[-1]}}
        case acts.AddToDispute():
            yield from [{"payer.read_dispute": work.name}] * (not act.dispute_id)
            yield {"payer.add_to_dispute": on | {"attach": _attach(work, act.documents)}}
        case acts.WriteOff() if disposition.all_of(acts.WriteOff)[1:]:
            yield from ({"ehr.write_off": on | {"reason": act.reason, "line": number}} for number in act.lines)
        case acts.WriteOff():
            yield {"ehr.write_off": on | {"reason": act.reason, "amount": show_money(act.amount)}}
        case acts.BillPatient():
            yield {"ehr.bill_patient": on | {"amount": show_money(act.amount)}}
        case acts.NoAction():
            yield {
                "ehr.no_action": on | _given(reference=act.reference and f"{{{{ {work.name_of(act.reference)}.id }}}}")
            }
        case acts.FollowUp():
            yield {"ehr.follow_up": work.name}
        case _ if isinstance(act, PaymentAct):
            yield from payments.steps_of(act, work)
        case _ if isinstance(act, acts.EquipmentAct):
            yield equipment.step_of(act, work.name, _attach(work, getattr(act, "documents", ())), disposition)


def act_steps(work: Work, called_for: list[acts.Act], disposition: Disposition) -> list[Written]:
    """List the steps that carry out some acts of a disposition."""
    return [step for act in called_for for step in _steps_of(act, work, disposition)]


def reading_steps(work: Work, disposition: Disposition) -> list[Written]:
    """List the steps that read all that a disposition rests on."""
    if work.record.kind == "payment":
        return [{"ehr.review": work.name}, *payments.reading(work, disposition)]
    return [*_reading(work, disposition), *(() if work.record.kind == "fax" else _asking(work, disposition))]


def steps_for(work: Work) -> list[Written]:
    """List the steps of an item's first disposition: all the reading that it rests on, and then its acts."""
    disposition = work.dispositions[0]
    return reading_steps(work, disposition) + act_steps(work, disposition.acts, disposition)
