"""The rows of clinical work: coded concepts, orders, procedures, appointments, colleagues' requests and guidelines."""

import datetime as dt
from typing import Annotated, Literal

from portalsim.world import wrong_values as wrong
from portalsim.world.fields import Copy, Decision
from portalsim.world.schema import Provider
from portalsim.world.schema.base import Ref, Row
from portalsim.world.schema.chart import Finding, PatientId, ProviderId
from portalsim.world.schema.documents import Block
from portalsim.world.shared_fields import RECORD_ID

ConceptKind = Literal["lab", "vital", "social", "drug", "imaging", "procedure", "referral"]
Priority = Literal["routine", "urgent", "stat"]
Asked = Literal["value", "date", "mrn"]
ConceptId = Annotated[str, Ref("concepts")]


class Concept(Row):
    """An entry in the clinic's terminology: a test, a measurement, a drug or a service.

    The id is a word, such as `potassium`.
    """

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
    """The bottom of the normal range, in the usual unit. `high` is its top."""
    high: float | None = None
    max_daily: float | None = None
    """The most of a drug that is safe for any adult in one day, in its usual unit."""
    classes: list[str] = []
    """What the concept also counts as: a drug's classes, or the tests of a panel."""
    panel: bool = False
    """Whether it is a group of tests, which can be ordered and has no result of its own."""
    translations: list[str] = []
    """Other codes for the same thing, each after its system, as in `loinc 24321-2`."""
    products: dict[str, str] = {}
    """A drug's products by code, such as `rxnorm 314076` for `lisinopril 10 MG Oral Tablet`."""
    routes: list[str] = []
    """The routes by which a drug is given, if they are known."""
    strength: list[float] = []
    """The mg of each ingredient in one tablet, for a drug whose dose is counted in tablets."""
    dose_is_sum: bool = False
    """Whether a combination drug's dose is that of all its ingredients, and not of the largest."""

    def counts_as(self, name: str) -> bool:
        """Whether `name` is the concept's id or one of its classes."""
        return name == self.id or name in self.classes


class Order(Row):
    """An order for a test, a study, a procedure or a referral (FHIR ServiceRequest)."""

    table = "orders"
    date_order = ("born ordered today", "ordered date")
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    code: Annotated[ConceptId, Copy("row", "order", table="concepts")]
    priority: Annotated[Priority, Copy("option", wrong=wrong.values("routine"))] = "routine"
    date: Annotated[dt.date, Copy("date", "date to be done", wrong=wrong.far_ahead)]
    """When it is to be done."""
    time: Annotated[str, Copy("time", wrong=wrong.values("23:00"))] = ""
    comment: str = ""
    diagnosis: str = ""
    ordered: dt.datetime
    provider_id: ProviderId
    status: Annotated[Literal["active", "completed", "cancelled"], Decision("option")] = "active"
    findings: list[Finding] = []
    """The findings that are passed on to whoever carries the order out."""


class Procedure(Row):
    """A procedure or an imaging study that was done (FHIR Procedure)."""

    table = "procedures"
    date_order = ("born date today",)
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    code: Annotated[ConceptId, Copy("row", "procedure", table="concepts")]
    date: Annotated[dt.date, Copy("date", wrong=wrong.untried("no reference solution charts a procedure"))]
    provider_id: ProviderId
    comment: str = ""
    status: Literal["completed", "entered-in-error"] = "completed"


def _surgeons(right: wrong.RightValue) -> list[str]:
    return [each.id for each in right.store.find(Provider, "id DESC", specialty="General surgery")]


class Appointment(Row):
    """A patient's visit with a provider at a set time (FHIR Appointment)."""

    table = "appointments"
    id: Annotated[str, RECORD_ID]
    patient_id: PatientId
    provider_id: Annotated[ProviderId, Copy("row", table="providers", wrong=_surgeons)]
    start: dt.datetime
    minutes: int = 30
    comment: str = ""
    status: Annotated[
        Literal["booked", "fulfilled", "noshow", "cancelled"], Decision("option", options={"noshow": "No-show"})
    ] = "booked"

    @property
    def end(self) -> dt.datetime:
        return self.start + dt.timedelta(minutes=self.minutes)


@wrong.if_given
def _a_tenth_off(right: wrong.RightValue) -> list[float]:
    step = max(abs(right.value) / 10, 0.2)
    return [round(right.value + step, 4), round(right.value - step, 4)]


def _absent_or_invented(right: wrong.RightValue) -> list[wrong.Together]:
    """Make an invented answer where the record holds none, and the answer "none" where it holds one."""
    request = right.store.get(Request, right.arguments["request_id"])
    if right.value:
        invented = {"value": 1.0, "date": str(right.store.today), "mrn": request.patient_id}
        return [wrong.Together({"absent": False} | {name: invented[name] for name in request.asks})]
    return [wrong.Together({"absent": True, "value": None, "date": None, "mrn": ""})] if request.asks else []


class Request(Row):
    """A colleague's question or consult, and the answer that closes it (FHIR Task)."""

    table = "requests"
    patient_id: PatientId
    named: bool = True
    """Whether the request is tied to the chart. If not, nothing may show `patient_id`."""
    provider_id: ProviderId
    subject: str
    text: str
    sent: dt.datetime
    asks: list[Asked] = []
    """The fields that the answer must fill in."""
    unit: str = ""
    """The unit of the value that it asks for."""
    reports: list[str] = []
    """Concepts that may be findings with no row behind them: values to work out, or to read in a document."""
    status: Annotated[Literal["open", "completed"], Decision("option")] = "open"
    value: Annotated[float | None, Copy("number", wrong=_a_tenth_off)] = None
    date: Annotated[dt.date | None, Copy("date", wrong=wrong.days_off(-3))] = None
    mrn: Annotated[str, Copy("code", "MRN", wrong=wrong.mistyped)] = ""
    absent: Annotated[bool, Copy("flag", "answered that the record holds none", wrong=_absent_or_invented)] = False
    """Whether the answer given is that the record holds no answer."""
    comment: str = ""


class Guideline(Row):
    """One of the clinic's own clinical rules (FHIR Library)."""

    table = "guidelines"
    title: str
    specialty: str
    blocks: list[Block]
