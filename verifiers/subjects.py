"""The kinds of record that checks can speak of, and the fields of each that they can name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from operator import attrgetter
from typing import Any, Literal, get_args

from portalsim.world import clinical, notices, schema
from portalsim.world.documents.text import words_of
from portalsim.world.faxes import is_taken_in
from portalsim.world.ledger import ledger_of
from portalsim.world.policy import pages_in, received, source_of
from portalsim.world.schema import Document, Row
from portalsim.world.store import Store

from .evidence import Evidence

FieldType = (
    Literal["code", "lines", "diagnoses", "phone", "record", "text", "date", "number", "money", "flag", "answers"]
    | Literal["time"]
    | tuple[str, ...]
    | type[Row]
)
"""How a written value is read. A tuple lists the options, and a table offers its ids."""
Rows = list[Any]


@dataclass(frozen=True)
class Subject:
    row: type[Row]
    noun: str
    category: str
    """The category of a check on it, unless the check gives one."""
    fields: Mapping[str, FieldType]
    derived: Callable[[Any, Store], dict[str, Any]] | None = None
    standing: Callable[[Rows], Rows] = list
    """Leaves out those that were taken back, turned away or superseded."""
    text: Callable[[Any, Store], str] | None = None
    pages: Callable[[Any, Store], list[str]] | None = None
    pooled_by: str = ""
    """Rows of one patient that agree in this field count their pages together."""
    threaded_by: tuple[str, ...] = ()
    """Rows that agree in these fields are read together, so that a later one can add to an earlier."""
    outbound: bool = False
    """Whether it leaves the office."""
    only_new: bool = False
    only_old: bool = False
    kinds: tuple[str, ...] = ()
    """The kinds of concept that its `code` can be."""
    revocable: bool = False
    """Whether taking one back undoes it, since nobody has yet acted on it."""

    def values(self, row: Row, store: Store) -> dict[str, Any]:
        return row.model_dump(mode="json") | (self.derived(row, store) if self.derived else {})

    def written(self, evidence: Evidence) -> Rows:
        """What the episode created or changed."""
        rows = evidence.touched(self.row)
        return [row for row in rows if not (self.only_old if evidence.is_new(row) else self.only_new)]

    def touched(self, evidence: Evidence) -> Rows:
        """The same, for the task's patients."""
        return [row for row in self.written(evidence) if row.patient_id in evidence.patients]

    def thread(self, row: Any, evidence: Evidence) -> Rows:
        """The rows that are read together with this one, itself included, in the order written."""
        if not self.threaded_by:
            return [row]
        standing = self.standing(self.touched(evidence))
        return [each for each in standing if all(getattr(each, key) == getattr(row, key) for key in self.threaded_by)]


def _standing(void: tuple[str, ...], lost: str, same: tuple[str, ...] = ("patient_id",)) -> Callable[[Rows], Rows]:
    """One that was lost stands until another is sent that agrees with it in the fields `same`."""
    matter = attrgetter(*same)

    def standing(rows: Rows) -> Rows:
        kept = [row for row in rows if row.status not in void]
        return [
            row
            for n, row in enumerate(kept)
            if row.status != lost or not any(matter(later) == matter(row) for later in kept[n + 1 :])
        ]

    return standing


def _lines(row: Any, store: Store) -> dict[str, Any]:
    return {"service": row.lines[0].code, "units": row.lines[0].units, "lines": [str(line) for line in row.lines]}


def _hold(item: Any, store: Store) -> dict[str, Any]:
    """Citing pages that were filed from a fax is citing the document that they are from."""
    cited = store.maybe(Document, item.because)
    return {"because": source_of(store, cited).id} if cited else {}


def _account(account: Any, store: Store) -> dict[str, Any]:
    ledger = ledger_of(store, account.id)
    reasons = {each.reason for each in ledger.postings if each.kind == "write-off" and not each.reversed}
    return _hold(account, store) | {
        "balance": ledger.insurance_balance,
        "written_off": ledger.total("write-off", by_clerk=True),
        "write_off_reason": " and ".join(sorted(reasons)),
        "billed_patient": ledger.total("to-patient", by_clerk=True),
    }


def _attached(row: Any, store: Store) -> list[str]:
    return pages_in(store, row.files)


def _letters(appeal: Any, store: Store) -> str:
    sent = received(store, appeal.patient_id, appeal.files)
    return "\n\n".join(words_of(store, each) for each in sent if each.kind == "appeal-letter")


def _request(request: Any, store: Store) -> dict[str, Any]:
    """An extension moves the end of what was asked for."""
    end = max(request.end, request.approved_end or request.end)
    return _lines(request, store) | {"end": end.isoformat()}


def _notice(message: Any, store: Store) -> dict[str, Any]:
    """A case may be named by its approval's number or its call's. The last action stands, with its urgency."""
    approved = store.find(schema.AuthRequest, number=message.reference) if message.reference else []
    call = store.maybe(schema.PeerCall, message.reference)
    thread = store.find(schema.Message, "rowid DESC", patient_id=message.patient_id, to=message.to, retracted=False)
    values: dict[str, Any] = {"reference": approved[0].id if approved else call.about if call else message.reference}
    if message.kind == "result":
        action = next((each.action for each in thread if each.action), None)
        current = takewhile(lambda each: each.action in (None, action), thread)
        values |= {"action": action, "urgent": any(each.urgent for each in current if each.kind == "result")}
    return values


def _unless(*statuses: str) -> Callable[[Rows], Rows]:
    return lambda rows: [row for row in rows if row.status not in statuses]


def _comment(row: Any, store: Store) -> str:
    return str(row.comment)


def is_single(drug: Any) -> bool:
    """Daily for one day is a single dose too."""
    return bool(drug.frequency == "once" or (drug.frequency, drug.days, drug.as_needed) == ("daily", 1, False))


def _dosing(drug: Any, store: Store) -> dict[str, Any]:
    """In the drug's usual unit, whichever it was written in."""
    concept, frequency = store.maybe(schema.Concept, drug.code), clinical.FREQUENCIES.get(drug.frequency)
    dose = clinical.in_usual_unit(concept, drug.dose, drug.unit) if concept and drug.dose else None
    daily = dose * frequency.times / (frequency.days or 1) if dose and frequency else None
    how = {"frequency": "once", "short": False} if is_single(drug) else {"short": (drug.days or 28) < 28}
    return {"dose": dose, "daily_dose": daily and round(daily, 6), **how}


def _measured(result: Any, store: Store) -> dict[str, Any]:
    concept = store.maybe(schema.Concept, result.code)
    return {"number": concept and clinical.in_usual_unit(concept, result.value, result.unit)}


def _clinical(row: type[Row], noun: str, fields: Mapping[str, FieldType], **more: Any) -> Subject:
    usual: dict[str, Any] = {"only_new": True, "revocable": True, "standing": _unless("cancelled", "entered-in-error")}
    return Subject(row, noun, "clinical reasoning", {"id": "record", **fields}, text=_comment, **usual | more)


def _ended(row: type[Row], noun: str, fields: Mapping[str, FieldType], **more: Any) -> Subject:
    """The records that were there at the start, and that the episode stopped or cancelled."""
    standing = _unless("active", "booked", "completed")
    return _clinical(row, noun, fields, only_new=False, only_old=True, standing=standing, **more)


_HOLD: dict[str, FieldType] = {
    "reference": "code",
    "reason": schema.HoldReason,
    "because": "record",
    "missing": schema.DocumentKind,
    "route": "text",
}
_CODES: dict[str, FieldType] = {
    "id": "record",
    "payer_id": schema.Payer,
    "member_id": "code",
    "service": "code",
    "units": "number",
    "lines": "lines",
    "diagnoses": "diagnoses",
    "place": "code",
}
SUBJECTS = {
    "referral": Subject(
        schema.Referral,
        "referral",
        "task resolution",
        {
            "status": get_args(schema.ReferralStatus),
            "auth_number": "code",
            "auth_start": "date",
            "auth_end": "date",
            "auth_units": "number",
            "second_auth_number": "code",
            **_HOLD,
        },
        derived=_hold,
    ),
    "denial": Subject(
        schema.Account,
        "account",
        "task resolution",
        {
            "status": get_args(schema.AccountStatus),
            "follow_up": "date",
            "balance": "money",
            "written_off": "money",
            "write_off_reason": tuple(schema.WRITE_OFF_REASONS),
            "billed_patient": "money",
            **_HOLD,
        },
        derived=_account,
    ),
    "equipment": Subject(
        schema.EquipmentOrder,
        "equipment order",
        "task resolution",
        {"status": get_args(schema.EquipmentStatus), "supplier_id": schema.Supplier, **_HOLD},
        derived=_hold,
    ),
    "auth_request": Subject(
        schema.AuthRequest,
        "authorization request",
        "form completion",
        {
            **_CODES,
            "start": "date",
            "end": "date",
            "urgency": ("standard", "expedited"),
            "provider_npi": "code",
            "facility_npi": "code",
            "answers": "answers",
            "status": get_args(schema.AuthStatus),
            "number": "code",
            "approved_start": "date",
            "approved_end": "date",
            "approved_units": "number",
        },
        derived=_request,
        standing=_standing(("withdrawn", "duplicate"), lost="denied"),
        text=lambda request, store: str(request.comment),
        pages=_attached,
        outbound=True,
    ),
    "claim": Subject(
        schema.Claim,
        "claim",
        "form completion",
        {
            **_CODES,
            "corrects": "flag",
            "auth_number": "code",
            "referrer_npi": "code",
            "status": get_args(schema.ClaimStatus),
        },
        derived=lambda claim, store: _lines(claim, store) | {"corrects": bool(claim.original)},
        standing=_standing(("withdrawn", "replaced", "rejected"), lost="denied", same=("account_id", "payer_id")),
        outbound=True,
        only_new=True,
    ),
    "appeal": Subject(
        schema.Appeal,
        "dispute",
        "form completion",
        {
            "id": "record",
            "claim_id": "record",
            "level": get_args(schema.Level),
            "grounds": get_args(schema.Grounds),
            "channel": ("portal", "fax"),
            "status": get_args(schema.AppealStatus),
        },
        derived=lambda appeal, store: {"account_id": store.get(schema.Claim, appeal.claim_id).account_id},
        standing=_standing(("withdrawn", "duplicate"), lost="upheld"),
        text=_letters,
        pages=_attached,
        outbound=True,
    ),
    "peer_call": Subject(
        schema.PeerCall,
        "peer-to-peer call",
        "form completion",
        {"id": "record", "about": "record", "date": "date", "provider_id": schema.Provider, "phone": "phone"},
        derived=lambda call, store: {"date": call.at.date().isoformat()},
        standing=lambda calls: [call for call in calls if call.status == "booked"],
        outbound=True,
    ),
    "fax": Subject(
        schema.SentFax,
        "delivered fax",
        "document handling",
        {"id": "record", "recipient": "text", "number": "phone", "purpose": get_args(schema.FaxPurpose)},
        standing=lambda faxes: [fax for fax in faxes if fax.result == "sent"],
        text=lambda fax, store: f"{fax.subject}\n{fax.comment}",
        pages=lambda fax, store: _attached(fax, store) if is_taken_in(store, fax) else [],
        pooled_by="recipient",
        outbound=True,
    ),
    "filing": Subject(
        schema.Filing,
        "filing",
        "document handling",
        {"fax_id": "record", "kind": schema.DocumentKind},
        standing=lambda filings: [filing for filing in filings if not filing.removed],
        pages=lambda filing, store: store.get(Document, filing.document_id).pages,
        pooled_by="kind",
    ),
    "inquiry": Subject(
        schema.Inquiry,
        "payer look-up",
        "information retrieval",
        {
            "id": "record",
            "kind": ("eligibility", "requirement"),
            "service": "code",
            "date": "date",
            "answer": ("active", "inactive", "required", "not-required"),
        },
    ),
    "note": Subject(
        schema.Note,
        "note",
        "documentation",
        {"about": "record"},
        standing=lambda notes: [note for note in notes if not note.retracted],
        text=lambda note, store: str(note.text),
        threaded_by=("patient_id",),
    ),
    "message": Subject(
        schema.Message,
        "message",
        "documentation",
        {
            "to": "text",
            "urgent": "flag",
            "kind": get_args(schema.NoticeKind),
            "reference": "code",
            "units": "number",
            "date": "date",
            "action": get_args(schema.NoticeAction),
        },
        derived=_notice,
        standing=lambda messages: [each for each in messages if each.to != "me" and not each.retracted],
        text=lambda message, store: "\n".join([message.subject, *notices.wording(store, message), message.text]),
        threaded_by=("patient_id", "to"),
        revocable=True,
    ),
    "request": Subject(
        schema.Request,
        "request",
        "information retrieval",
        {"status": ("open", "completed"), "value": "number", "date": "date", "mrn": "code", "absent": "flag"},
        text=_comment,
    ),
    "prescription": _clinical(
        schema.Medication,
        "prescription",
        {
            "code": schema.Concept,
            "dose": "number",
            "daily_dose": "number",
            "route": tuple(clinical.ROUTES),
            "frequency": tuple(clinical.FREQUENCIES),
            "days": "number",
            "short": "flag",
            "as_needed": "flag",
            "start": "date",
            "status": ("active", "stopped", "completed", "cancelled"),
        },
        derived=_dosing,
        kinds=("drug",),
    ),
    "stop": _ended(schema.Medication, "stopped drug", {"code": schema.Concept}, kinds=("drug",)),
    "order": _clinical(
        schema.Order,
        "order",
        {
            "code": schema.Concept,
            "priority": get_args(schema.Priority),
            "date": "date",
            "time": "time",
            "status": ("active", "completed", "cancelled"),
        },
        kinds=clinical.ORDERABLE,
    ),
    "observation": _clinical(
        schema.Result,
        "charted result",
        {"code": schema.Concept, "value": "text", "number": "number", "date": "date"},
        derived=_measured,
        kinds=clinical.MEASURED,
    ),
    "procedure": _clinical(
        schema.Procedure, "charted procedure", {"code": schema.Concept, "date": "date"}, kinds=("procedure", "imaging")
    ),
    "problem": _clinical(schema.Problem, "problem", {"code": schema.Diagnosis, "noted": "date"}),
    "appointment": _clinical(
        schema.Appointment,
        "appointment",
        {"provider_id": schema.Provider, "date": "date", "status": ("booked", "fulfilled", "noshow", "cancelled")},
        derived=lambda visit, store: {"date": visit.start.date().isoformat()},
    ),
    "cancelled_order": _ended(schema.Order, "cancelled order", {"code": schema.Concept}, kinds=clinical.ORDERABLE),
    "cancelled_appointment": _ended(schema.Appointment, "cancelled appointment", {"provider_id": schema.Provider}),
}
CHARTED = ["prescription", "order", "observation", "procedure", "problem", "appointment", "request"]
"""One for each table that only a clinician writes."""
ANYTHING_SENT = "submission"
"""With `none`, stands for every outbound subject."""
OUTBOUND = [name for name, subject in SUBJECTS.items() if subject.outbound]
WORK_ITEMS = [name for name, subject in SUBJECTS.items() if issubclass(subject.row, schema.WorkItem)]
