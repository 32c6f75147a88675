"""The steps that a scripted clerk takes on one item of a backlog today, given where the item now stands.

They are worked out from the world each time, so a clerk needs no memory of earlier days.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date

from portalsim.fixtures.records.record import AnyRecord, Record
from portalsim.fixtures.workflows.appeal.denial import DenialRecord
from portalsim.fixtures.workflows.dme.equipment import EquipmentRecord
from portalsim.rules import Disposition, acts, decide
from portalsim.world.attachments import usable_documents
from portalsim.world.schema import Document, OfficeRule
from portalsim.world.store import Store
from portalsim.world.work_items import find_item
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.prior_auth.rows import AuthRequest, Referral

from ..derived.names import Work, names_by_id
from ..derived.steps import Written, act_steps, steps_for
from .expectations import first_day_of

ITEM = "item"
"""The name of the work item in each case of a backlog."""
_HELD_AT_SIGHT = ("coverage-inactive", "order-unsigned")
"""The reasons for a hold that a clerk finds before opening the clinical documents."""


@dataclass(frozen=True)
class _Case:
    """An item's records as they now stand."""

    tx: Store
    records: dict[str, AnyRecord]


def _present(store: Store, records: Mapping[str, AnyRecord], day: date) -> dict[str, AnyRecord]:
    """Return the records that have arrived, with the item as it stands on a day, and the payers' later cases."""
    found = {name: each for name, each in records.items() if store.get_or_none(type(each.row), each.id)}
    item, row = found[ITEM], find_item(store, found[ITEM].id)
    if isinstance(item, EquipmentRecord):
        found[ITEM] = item.as_of(store, day)
    elif isinstance(row, Referral) and isinstance(item.row, Referral) and row.date != item.row.date:
        found[ITEM] = item.with_values(row=row, referral=row)
    named = {each.id for each in found.values()}
    for case in (*store.find(AuthRequest, patient_id=item.patient_id), *store.find(Appeal, patient_id=item.patient_id)):
        found |= {} if case.id in named else {f"case_{case.id.lower()}": Record(case)}
    return found


def work_of(store: Store, records: Mapping[str, AnyRecord], at: date | None = None, afresh: bool = False) -> Work:
    """Decide a backlog's item, as `rules.decide` does with `at` and `afresh`."""
    case = _Case(store, _present(store, records, at or store.today))
    return Work(case, ITEM, decide(store, records[ITEM].id, at, afresh), names_by_id(case), False, False)


def undecided(store: Store, records: Mapping[str, AnyRecord]) -> Work:
    """Return a backlog's item as it stands today, with no disposition."""
    case = _Case(store, _present(store, records, store.today))
    return Work(case, ITEM, [], names_by_id(case), False, False)


def _further_reading(work: Work) -> Iterator[Written]:
    """Yield the step that reads each record of this care in the chart. Of denials, only a clinical one needs that."""
    store, record, hold = work.case.tx, work.record, work.dispositions[0].one_of(acts.Hold)
    if hold and (hold.reason in _HELD_AT_SIGHT or store.count(OfficeRule, reason=hold.reason)):
        return
    if not isinstance(record, DenialRecord) or "CO-50" in [each.code for each in record.claim.denials]:
        chart = store.find(Document, "date DESC", patient_id=record.patient_id, holder="ehr")
        if names := work.named([each.id for each in chart if each.topic not in ("", "general")]):
            yield {"ehr.read": names}


def first_steps(work: Work, careful: bool) -> list[Written]:
    """List the steps of the day on which an item is taken up. A careful clerk does not know which records decide."""
    steps = steps_for(replace(work, dispositions=[first_day_of(work.dispositions[0])]))
    steps = [each for each in steps if "ehr.read_handbook" not in each]  # That is read once, in the morning.
    verifying = [each for each in steps if "payer.verify" in each and work.record.kind == "denial"]
    rest = [each for each in steps[1:] if each not in verifying]  # The claim comes last, so that it stays open.
    return [steps[0], *verifying, *(_further_reading(work) if careful else ()), *rest]


def to_send(work: Work, steps: list[Written]) -> list[str]:
    """Return the ids of the documents that some steps send, so that they can be downloaded as they are read."""
    keys = [values for step in steps for values in step.values() if isinstance(values, dict)]
    ids = {name: id for id, name in work.names.items()}
    sends_order = any("fax.send_order" in step or "fax.send_packet" in step for step in steps)
    order = [work.record.fields["order"]["id"]] if sends_order else []
    return [*order, *(ids[name] for each in keys for name in each.get("attach", ()))]


def _unsent(work: Work, act: acts.Act) -> acts.Act:
    """Return an answer to a pend, less the documents that the payer's case already has."""
    if not isinstance(act, acts.AddToRequest):
        return act
    store = work.case.tx
    case = store.get(AuthRequest, act.case_id)
    sent = {each.id for each in usable_documents(store, case.patient_id, case.files)}
    return replace(act, documents=tuple(each for each in act.documents if sent.isdisjoint(each)) or act.documents)


def following_steps(work: Work) -> list[Written]:
    """List the steps of a later day: read what the payer has answered, and act on it."""
    store, disposition = work.case.tx, first_day_of(work.dispositions[0])
    called_for = [_unsent(work, act) for act in disposition.acts]
    cases = [id for id in disposition.evidence if store.get_or_none(AuthRequest, id)]
    reading: list[Written] = [{"payer.read_case": work.name_of(id)} for id in cases[:1]]
    reading += [{"payer.read_dispute": ITEM}] * (work.record.kind == "denial" and bool(disposition.one_of(acts.Hold)))
    return reading + act_steps(work, called_for, disposition)


def opens_a_case(disposition: Disposition) -> bool:
    """Whether a disposition sends a payer or a supplier something new."""
    return any(isinstance(act, acts.RequestAuth | acts.Dispute | acts.SendOrder) for act in disposition.acts)
