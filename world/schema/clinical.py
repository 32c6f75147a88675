"""What clinicians work with: coded things, orders, guidelines, and the requests that they are sent."""

import datetime as dt
from typing import Annotated, Literal

from .base import Ref, Row
from .chart import Finding, PatientId, ProviderId
from .paper import Block

ConceptKind = Literal["lab", "vital", "social", "drug", "imaging", "procedure", "referral"]
Priority = Literal["routine", "urgent", "stat"]
Asked = Literal["value", "date", "mrn"]
ConceptId = Annotated[str, Ref("concepts")]


class Concept(Row):
    """A test, a measurement, a drug or a service. Its id is a word, such as `potassium`."""

    table = "concepts"
    kind: ConceptKind
    system: Literal["loinc", "rxnorm", "snomed", "cpt", "local"]
    code: str
    name: str
    aliases: list[str] = []
    """Other names, and the clinic's own short codes."""
    unit: str = ""
    """The usual unit of a result or a dose."""
    units: dict[str, tuple[float, float]] = {}
    """Other units. A value times the first number, plus the second, is in the usual unit."""
    low: float | None = None
    high: float | None = None
    max_daily: float | None = None
    """The most of a drug that is safe for any adult in one day, in its usual unit."""
    classes: list[str] = []
    """What it also counts as: a drug's classes, or the tests of a panel."""
    panel: bool = False
    """It can be ordered, and has no result of its own."""
    translations: list[str] = []
    """Other codes that mean it, each after its system, as `loinc 24321-2`."""
    products: dict[str, str] = {}
    """A drug's products, as `rxnorm 314076` and `lisinopril 10 MG Oral Tablet`."""
    routes: list[str] = []
    """Those by which a drug is given, if they are known."""
    strength: list[float] = []
    """The mg of each ingredient in one tablet, for a drug whose dose is counted in tablets."""
    dose_is_sum: bool = False
    """A combination's dose is that of all its ingredients, and not of the largest."""

    def counts_as(self, name: str) -> bool:
        return name == self.id or name in self.classes


class Order(Row):
    """ServiceRequest: a test, a study, a procedure or a referral."""

    table = "orders"
    patient_id: PatientId
    code: ConceptId
    priority: Priority = "routine"
    date: dt.date
    """When it is to be done."""
    time: str = ""
    comment: str = ""
    diagnosis: str = ""
    ordered: dt.datetime
    provider_id: ProviderId
    status: Literal["active", "completed", "cancelled"] = "active"
    findings: list[Finding] = []
    """What whoever carries it out is told."""


class Procedure(Row):
    """Procedure."""

    table = "procedures"
    patient_id: PatientId
    code: ConceptId
    date: dt.date
    provider_id: ProviderId
    comment: str = ""
    status: Literal["completed", "entered-in-error"] = "completed"


class Appointment(Row):
    """Appointment."""

    table = "appointments"
    patient_id: PatientId
    provider_id: ProviderId
    start: dt.datetime
    minutes: int = 30
    comment: str = ""
    status: Literal["booked", "fulfilled", "noshow", "cancelled"] = "booked"

    @property
    def end(self) -> dt.datetime:
        return self.start + dt.timedelta(minutes=self.minutes)


class Request(Row):
    """Task: a colleague's question or consult, and the answer that closes it."""

    table = "requests"
    patient_id: PatientId
    named: bool = True
    """Whether the request is tied to the chart. If not, nothing may show `patient_id`."""
    provider_id: ProviderId
    subject: str
    text: str
    sent: dt.datetime
    asks: list[Asked] = []
    unit: str = ""
    """Of the value that it asks for."""
    reports: list[str] = []
    """Concepts that may be findings with no row behind them: values to work out, or to read in a document."""
    status: Literal["open", "completed"] = "open"
    value: float | None = None
    date: dt.date | None = None
    mrn: str = ""
    absent: bool = False
    """The answer is that the record holds none."""
    comment: str = ""


class Guideline(Row):
    """Library: one of the clinic's own clinical rules."""

    table = "guidelines"
    title: str
    specialty: str
    blocks: list[Block]
