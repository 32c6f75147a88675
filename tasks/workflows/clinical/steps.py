"""A clinician's work. Each step can be done on the screens and over FHIR."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from portalsim.fixtures.workflows.clinical.request import RequestRecord
from portalsim.tasks.findings import written_finding
from portalsim.tasks.playbooks.base import Name, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.fhir_calls import Calls
from portalsim.tasks.playbooks.intents import Intents
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import Medication, NoticeAction, Patient
from portalsim.world.values import listed
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import plan_row_of, todays_records
from portalsim.world.workflows.clinical.rows import Guideline, Request

from . import by_api, on_screen
from .moves import Enter, FindPatient, Look, Move, OpenRequest, ReadDocument, ReadGuideline, Section, Trend

_ROW = 10
"""A generous count of the actions that one finding or plan row takes."""
Words = Annotated[list[str], BeforeValidator(listed)]


class ChartStep(Step):
    def moves(self, context: SolutionContext) -> Iterator[Move]:
        raise NotImplementedError

    def play(self, context: SolutionContext) -> Intents:
        for move in self.moves(context):
            yield from on_screen.perform(context, move)

    def calls(self, context: SolutionContext) -> Calls:
        for move in self.moves(context):
            yield from by_api.perform(context, move)

    def request(self, context: SolutionContext) -> Request:
        if name := getattr(self, "item", ""):
            return context.record(name, RequestRecord).row
        requests = [record.row for record in context.records.values() if isinstance(record, RequestRecord)]
        if len(requests) != 1:
            raise ValueError("say which request with `for`")
        return requests[0]


# Each class lists it last, since a bare value goes to the first key.
For = Annotated[Name, Field(alias="for", description="The request. Needed only if there are several.")]


class ReadRequest(ChartStep):
    """Open a request and read it."""

    verb, actions = "chart.request", 5
    item: For

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        yield OpenRequest(self.request(context).id)


class Find(ChartStep):
    """Search for patients by name."""

    verb, actions = "chart.find", 6
    patient: Name
    """Whose name to search for."""

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        patient = context.row(self.patient, Patient)
        yield FindPatient(patient.first, patient.last)


class Review(ChartStep):
    """Look over sections of the chart."""

    verb = "chart.review"
    sections: Annotated[list[Section], BeforeValidator(listed)]
    item: For = ""

    @property
    def cost(self) -> int:
        return 5 + 6 * len(self.sections)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        return (Look(self.request(context).patient_id, section) for section in self.sections)


class Results(ChartStep):
    """Look at the trend of each of these results."""

    verb = "chart.results"
    of: Words
    item: For = ""

    @property
    def cost(self) -> int:
        return 3 + 7 * len(self.of)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        for name in self.of:
            yield Trend(
                self.request(context).patient_id, terminology.find_concept(context.world, name, terminology.MEASURED).id
            )


class Read(ChartStep):
    """Read documents of the chart, every page."""

    verb = "chart.read"
    documents: Names

    @property
    def cost(self) -> int:
        return 3 + 11 * len(self.documents)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        return (ReadDocument(context.id_of(name)) for name in self.documents)


class Consult(ChartStep):
    """Read one of the clinic's guidelines."""

    verb, actions = "chart.guideline", 7
    id: str

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        yield ReadGuideline(context.world.get(Guideline, self.id).id)


class Entry(ChartStep):
    """Its keys are those of its command, with `of` for the concept."""

    command: ClassVar[str]

    def values(self, context: SolutionContext) -> dict[str, Any]:
        written = self.model_dump(exclude={"item", "inputs", "continues"}, exclude_defaults=True)
        if "findings" in written:
            written["findings"] = [written_finding(each, context.names, context.value) for each in written["findings"]]
        values = {key: context.text(value) if isinstance(value, str) else value for key, value in written.items()}
        named = {{"of": "code", "provider": "provider_id"}.get(key, key): value for key, value in values.items()}
        return {"patient_id": self.request(context).patient_id, **named}

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        inputs = getattr(self, "inputs", None)
        command = COMMANDS[self.command].parse(self.values(context))
        yield Enter(command, None if inputs is None else tuple(context.text(each) for each in inputs))


Findings = Annotated[
    list[Any],
    BeforeValidator(listed),
    Field(description="Results or procedures of the case to cite, or `{of, value, unit, date}`."),
]
From = Annotated[Words | None, Field(alias="from", description="The values seen, if its numbers are worked out.")]


class Prescribe(Entry):
    """Prescribe a drug."""

    verb, command, actions = "chart.prescribe", "prescribe", 24
    of: str
    dose: str
    unit: str = ""
    """By default, the drug's usual one."""
    route: str = "oral"
    frequency: str = "daily"
    days: str = ""
    as_needed: bool = False
    start: str = ""
    comment: str = ""
    inputs: From = None
    item: For = ""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values = super().values(context)
        usual = terminology.find_concept(context.world, values["code"], ("drug",)).unit
        return {"unit": usual, "route": self.route, "frequency": self.frequency} | values


class Stop(Entry):
    """Stop the patient's one active prescription of a drug or a class."""

    verb, command, actions = "chart.stop", "stop_prescription", 10
    of: str
    comment: str = ""
    item: For = ""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values = super().values(context)
        codes = [each.id for each in terminology.concepts_of(context.world, [values["code"]])]
        active = context.world.find(Medication, patient_id=values["patient_id"], status="active", written=None)
        found = [drug for drug in active if drug.code in codes]
        if len(found) != 1:
            raise ValueError(f"the patient has {len(found)} active prescriptions of {self.of}")
        return values | {"record_id": found[0].id}


class Order(Entry):
    """Order a test, a study, a procedure or a referral."""

    verb, command, actions = "chart.order", "place_order", 16
    of: str
    priority: str = "routine"
    date: str = ""
    time: str = ""
    findings: Findings = []
    comment: str = ""
    inputs: From = None
    item: For = ""

    @property
    def cost(self) -> int:
        return self.actions + _ROW * len(self.findings)


class Cancel(Entry):
    """Cancel an order of the case."""

    verb, command, actions = "chart.cancel", "cancel_order", 8
    order: Name

    def values(self, context: SolutionContext) -> dict[str, Any]:
        return {"record_id": context.id_of(self.order)}


class Record(Entry):
    """Chart a measurement."""

    verb, command, actions = "chart.record", "record_result", 18
    of: str
    value: str
    unit: str = ""
    date: str = ""
    time: str = ""
    comment: str = ""
    inputs: From = None
    item: For = ""


class AddProblem(Entry):
    """Add a diagnosis to the problem list."""

    verb, command, actions = "chart.problem", "add_problem", 10
    diagnosis: str
    item: For = ""


class Book(Entry):
    """Book an appointment."""

    verb, command, actions = "chart.book", "book_appointment", 16
    provider: str
    """A provider's last name, in lower case."""
    date: str
    time: str
    comment: str = ""
    item: For = ""


class Note(Entry):
    """Write a note in the chart. Its plan lists what the solution has so far stopped, prescribed and ordered."""

    verb, command, actions = "chart.note", "add_note", 14
    text: str = ""
    findings: Findings = []
    continues: Words = []
    """Drugs that the plan says to go on with, as they are prescribed."""
    inputs: From = None
    item: For = ""

    @property
    def cost(self) -> int:
        return self.actions + _ROW * (len(self.findings) + len(self.continues))

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values, store = super().values(context), context.world
        records = todays_records(store, values["patient_id"])
        for name in self.continues:
            code = terminology.find_concept(store, name, ("drug",)).id
            if not (active := store.find(Medication, patient_id=values["patient_id"], code=code, status="active")):
                raise ValueError(f"the patient has no active prescription of {name}")
            records += active
        return values | {"plan": [plan_row_of(store, each).model_dump(exclude_defaults=True) for each in records]}


class Message(Entry):
    """Send a message about the patient. With `findings` it is a notice of a result."""

    verb, command, actions = "chart.message", "send_message", 18
    text: str = ""
    findings: Findings = []
    action: NoticeAction | None = None
    """What a notice asks its recipient to do."""
    to: str = ""
    """A provider's or a team's id. By default, whoever sent the request."""
    subject: str = ""
    urgent: bool = False
    inputs: From = None
    item: For = ""

    @property
    def cost(self) -> int:
        return self.actions + _ROW * len(self.findings)

    def values(self, context: SolutionContext) -> dict[str, Any]:
        request = self.request(context)
        usual = {"kind": "result"} if self.findings else {"subject": request.subject}
        return {"to": request.provider_id, **usual} | super().values(context)


class Answer(Entry):
    """Complete a request, with what it asks for."""

    verb, command, actions = "chart.answer", "answer_request", 12
    item: For = ""
    value: str = ""
    date: str = ""
    mrn: str = ""
    absent: bool = False
    """The record holds no answer."""
    comment: str = ""
    inputs: From = None

    def values(self, context: SolutionContext) -> dict[str, Any]:
        return super().values(context) | {"request_id": self.request(context).id}
