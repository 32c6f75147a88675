"""The patient's chart. Each table maps onto the FHIR R4 resource that its docstring names."""

import datetime as dt
from typing import Annotated, Literal

from .base import Part, Ref, Row

PatientId = Annotated[str, Ref("patients")]
ProviderId = Annotated[str, Ref("providers")]


class Patient(Row):
    """Patient. Its id is the medical record number."""

    table = "patients"
    first: str
    middle: str
    last: str
    born: dt.date
    sex: Literal["female", "male"]
    language: str
    address: str
    phone: str
    email: str
    contact: str
    allergies: str
    pcp_id: ProviderId

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}"

    @property
    def listed(self) -> str:
        return f"{self.last}, {self.first} {self.middle}".strip()


class Coverage(Row):
    """Coverage, as registration took it down. The payer's own record may differ."""

    table = "coverages"
    patient_id: PatientId
    payer_id: Annotated[str, Ref("payers")]
    plan_id: Annotated[str, Ref("plans")]
    member_id: str
    group: str
    subscriber: str
    relationship: str
    rank: int
    start: dt.date
    end: dt.date | None = None
    verified: dt.date


class Encounter(Row):
    """Encounter."""

    table = "encounters"
    patient_id: PatientId
    date: dt.date
    kind: str
    provider_id: ProviderId
    location: str
    reason: str
    document_id: Annotated[str | None, Ref("documents")] = None


class Problem(Row):
    """Condition."""

    table = "problems"
    patient_id: PatientId
    code: Annotated[str, Ref("diagnoses")]
    noted: dt.date
    status: Literal["active", "resolved", "entered-in-error"] = "active"
    comment: str = ""


class Medication(Row):
    """MedicationRequest."""

    table = "medications"
    patient_id: PatientId
    name: str
    directions: str
    start: dt.date
    end: dt.date | None = None
    provider_id: ProviderId
    code: str = ""
    """A concept's id. Without one, only `name` and `directions` say what it is."""
    dose: float | None = None
    unit: str = ""
    route: str = ""
    frequency: str = ""
    days: int | None = None
    as_needed: bool = False
    written: dt.date | None = None
    """Set if it was written in this world's own time. Otherwise it was written when it started."""
    status: Literal["active", "stopped", "completed", "cancelled"] = "active"
    stopped_for: str = ""
    diagnosis: str = ""
    comment: str = ""


class Result(Row):
    """Observation: a laboratory value, a vital sign or a fact of the social history."""

    table = "results"
    patient_id: PatientId
    name: str
    category: Literal["lab", "vital", "social"]
    value: str
    unit: str = ""
    normal: str = ""
    flag: str = ""
    date: dt.date
    code: str = ""
    """A concept's id, if it is coded."""
    time: str = ""
    """As HH:MM, if it is known."""
    status: Literal["final", "preliminary", "corrected", "entered-in-error"] = "final"
    comment: str = ""


class Line(Part):
    code: str
    modifier: str = ""
    units: int = 1

    def __str__(self) -> str:
        return f"{self.code}{'-' if self.modifier else ''}{self.modifier} x{self.units}"


ReferralStatus = Literal["new", "pending", "authorized", "not-required", "denied", "on-hold", "performed"]


class WorkItem(Row):
    """What referrals, equipment orders and accounts share."""

    patient_id: PatientId
    coverage_id: Annotated[str, Ref("coverages")]
    queue: str
    lines: list[Line]
    diagnoses: list[str]
    date: dt.date
    """The date of service, or for equipment, when it is needed."""
    ordered: dt.date
    priority: Literal["routine", "asap", "stat"] = "routine"
    provider_id: ProviderId
    comment: str = ""
    order_id: Annotated[str | None, Ref("documents")] = None
    reference: str = ""
    reason: Annotated[str | None, Ref("hold_reasons")] = None
    because: str = ""
    missing: str = ""
    route: str = ""


class Referral(WorkItem):
    """ServiceRequest: an order, and where its authorization stands."""

    table = "referrals"
    dosing: str = ""
    """If set, the order states this in place of units, and the clerk works them out."""
    through: dt.date
    facility_id: Annotated[str, Ref("facilities")]
    place: str
    status: ReferralStatus = "new"
    auth_number: str = ""
    auth_start: dt.date | None = None
    auth_end: dt.date | None = None
    auth_units: int | None = None
    second_auth_number: str = ""
    """The approval of the second payer, if two coverages are active."""


EquipmentStatus = Literal["new", "sent", "on-hold"]


class EquipmentOrder(WorkItem):
    """DeviceRequest."""

    table = "equipment_orders"
    preferred_id: Annotated[str | None, Ref("suppliers")] = None
    """The supplier that the patient asked for."""
    status: EquipmentStatus = "new"
    supplier_id: Annotated[str | None, Ref("suppliers")] = None


class PastAct(Row):
    """Something that a colleague did to a work item before the episode. The user's own acts are in the event log."""

    table = "past_acts"
    item_id: str
    at: dt.datetime
    author: str
    words: str


class Finding(Part):
    """A value that a clinician cites or works out. For a study it is the date alone, and for a drug the daily dose."""

    code: str
    """A concept's id."""
    value: str = ""
    unit: str = ""
    date: dt.date | None = None


PlanAction = Literal["prescribe", "order", "stop", "continue"]


class PlanRow(Part):
    """One line of a note's plan. It places no order."""

    action: PlanAction
    code: str
    """A concept's id."""
    dose: float | None = None
    unit: str = ""
    frequency: str = ""
    date: dt.date | None = None
    """When a drug starts, or an order is to be done."""


class Note(Row):
    """DocumentReference: a staff note on the chart, or on one work item."""

    table = "notes"
    patient_id: PatientId
    about: str = ""
    author: str
    written: dt.datetime
    text: str
    retracted: bool = False
    findings: list[Finding] = []
    plan: list[PlanRow] = []


NoticeKind = Literal["approved", "approved-in-part", "denied", "call-booked", "privacy-concern", "result"]
NoticeAction = Literal["emergency", "contact", "none"]


class Message(Row):
    """Communication. `to` is a provider's or a team's id, "me" for the clerk's inbox, or in a reply, any sender's name.

    One with a `kind` is a notice: its recipient acts on its fields, and `text` is only a remark.
    """

    table = "messages"
    patient_id: Annotated[str | None, Ref("patients")] = None
    sender: str
    to: str
    subject: str
    text: str
    sent: dt.datetime
    urgent: bool = False
    read: bool = False
    kind: NoticeKind | None = None
    reference: str = ""
    """The case, claim or fax that a notice is about."""
    units: int | None = None
    date: dt.date | None = None
    action: NoticeAction | None = None
    findings: list[Finding] = []
    retracted: bool = False
    reply_to: str = ""
    """The id of the message that it answers."""
