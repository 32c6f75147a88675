"""The playbooks of a clinician's work. Each can be carried out on the screens and over FHIR."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from portalsim.fixtures.workflows.clinical.request import RequestRecord
from portalsim.tasks.checks.findings import written_finding
from portalsim.tasks.playbooks.base import Name, Names, Step
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.fhir_calls import Calls
from portalsim.tasks.playbooks.intents import Intents
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import Medication, NoticeAction, Patient
from portalsim.world.values import as_list
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.findings import plan_row_of, todays_records
from portalsim.world.workflows.clinical.rows import Guideline, Request

from . import by_api, on_screen
from .moves import (
    FindPatient,
    Move,
    OpenRequest,
    ReadDocument,
    ReadGuideline,
    ReadResults,
    ReadSection,
    Section,
    WriteToChart,
)

_ACTIONS_PER_ROW = 10
"""A generous count of the actions that one finding or plan row takes."""
TextList = Annotated[list[str], BeforeValidator(as_list)]


class ChartStep(Step):
    """A clinician's step. It yields moves, which are then carried out on the screens or over FHIR."""

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        raise NotImplementedError

    def play(self, context: SolutionContext) -> Intents:
        for move in self.moves(context):
            yield from on_screen.perform(context, move)

    def calls(self, context: SolutionContext) -> Calls:
        for move in self.moves(context):
            yield from by_api.perform(context, move)

    def request(self, context: SolutionContext) -> Request:
        """Return the request that the step's `for` names, or the case's only one."""
        if name := getattr(self, "item", ""):
            return context.record(name, RequestRecord).row
        requests = [record.row for record in context.records.values() if isinstance(record, RequestRecord)]
        if len(requests) != 1:
            raise ValueError("say which request with `for`")
        return requests[0]


# A playbook lists this key last, since a bare value goes to the first key.
ForRequest = Annotated[
    Name, Field(alias="for", description="The name of the request. Needed only if the case has several.")
]


class ReadRequest(ChartStep):
    """Open a request and read it."""

    verb, actions = "chart.request", 5
    item: ForRequest

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        yield OpenRequest(self.request(context).id)


class Find(ChartStep):
    """Search for patients by name."""

    verb, actions = "chart.find", 6
    patient: Name
    """The patient's record whose name to search for."""

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        patient = context.row(self.patient, Patient)
        yield FindPatient(patient.first, patient.last)


class Review(ChartStep):
    """Look over sections of the chart."""

    verb = "chart.review"
    sections: Annotated[list[Section], BeforeValidator(as_list)]
    """The sections to read."""
    item: ForRequest = ""

    @property
    def cost(self) -> int:
        return 5 + 6 * len(self.sections)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        return (ReadSection(self.request(context).patient_id, section) for section in self.sections)


class ReviewResults(ChartStep):
    """Look at the patient's results of some tests or vital signs, over time."""

    verb = "chart.results"
    of: TextList
    """The concepts, such as `potassium`."""
    item: ForRequest = ""

    @property
    def cost(self) -> int:
        return 3 + 7 * len(self.of)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        for name in self.of:
            yield ReadResults(
                self.request(context).patient_id, terminology.find_concept(context.world, name, terminology.MEASURED).id
            )


class Read(ChartStep):
    """Read documents of the chart, every page."""

    verb = "chart.read"
    documents: Names
    """The names of the documents."""

    @property
    def cost(self) -> int:
        return 3 + 11 * len(self.documents)

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        return (ReadDocument(context.id_of(name)) for name in self.documents)


class ConsultGuideline(ChartStep):
    """Read one of the clinic's guidelines."""

    verb, actions = "chart.guideline", 7
    id: str
    """The guideline's id, such as `gout`."""

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        yield ReadGuideline(context.world.get(Guideline, self.id).id)


class CommandStep(ChartStep):
    """A step that writes in the chart by running one command. Its keys are the command's, with `of` for the concept."""

    command: ClassVar[str]
    """The command's verb."""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        """Return the command's values: the step's keys, resolved and under the command's names."""
        written = self.model_dump(exclude={"item", "inputs", "continues"}, exclude_defaults=True)
        if "findings" in written:
            written["findings"] = [written_finding(each, context.names, context.value) for each in written["findings"]]
        values = {key: context.text(value) if isinstance(value, str) else value for key, value in written.items()}
        named = {{"of": "code", "provider": "provider_id"}.get(key, key): value for key, value in values.items()}
        return {"patient_id": self.request(context).patient_id, **named}

    def moves(self, context: SolutionContext) -> Iterator[Move]:
        inputs = getattr(self, "inputs", None)
        command = COMMANDS[self.command].parse(self.values(context))
        yield WriteToChart(command, None if inputs is None else tuple(context.text(each) for each in inputs))


Findings = Annotated[
    list[Any],
    BeforeValidator(as_list),
    Field(description="Results or procedures of the case to cite, or `{of, value, unit, date}`."),
]
WorkedOutFrom = Annotated[
    TextList | None,
    Field(alias="from", description="If its numbers are worked out and not copied, the values that they come from."),
]


class Prescribe(CommandStep):
    """Prescribe a drug."""

    verb, command, actions = "chart.prescribe", "prescribe", 24
    of: str
    """The drug's concept."""
    dose: str
    """How much is taken at one time."""
    unit: str = ""
    """The dose's unit. By default, the drug's usual one."""
    route: str = "oral"
    """A route, as in the record `prescription`."""
    frequency: str = "daily"
    """A frequency, as in the record `prescription`."""
    days: str = ""
    """How many days the course lasts, if it ends."""
    as_needed: bool = False
    start: str = ""
    """The day on which it starts."""
    comment: str = ""
    inputs: WorkedOutFrom = None
    item: ForRequest = ""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values = super().values(context)
        usual = terminology.find_concept(context.world, values["code"], ("drug",)).unit
        return {"unit": usual, "route": self.route, "frequency": self.frequency} | values


class Stop(CommandStep):
    """Stop the patient's one active prescription of a drug or a class."""

    verb, command, actions = "chart.stop", "stop_prescription", 10
    of: str
    """The drug's concept, or its class."""
    comment: str = ""
    """The reason for stopping it."""
    item: ForRequest = ""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values = super().values(context)
        codes = [each.id for each in terminology.concepts_of(context.world, [values["code"]])]
        active = context.world.find(Medication, patient_id=values["patient_id"], status="active", written=None)
        found = [drug for drug in active if drug.code in codes]
        if len(found) != 1:
            raise ValueError(f"the patient has {len(found)} active prescriptions of {self.of}")
        return values | {"record_id": found[0].id}


class Order(CommandStep):
    """Order a test, a study, a procedure or a referral."""

    verb, command, actions = "chart.order", "place_order", 16
    of: str
    """The concept to order."""
    priority: str = "routine"
    """A priority, as in the record `order`."""
    date: str = ""
    """The day on which it is to be done."""
    time: str = ""
    findings: Findings = []
    comment: str = ""
    inputs: WorkedOutFrom = None
    item: ForRequest = ""

    @property
    def cost(self) -> int:
        return self.actions + _ACTIONS_PER_ROW * len(self.findings)


class Cancel(CommandStep):
    """Cancel an order of the case."""

    verb, command, actions = "chart.cancel", "cancel_order", 8
    order: Name
    """The name of the `order` record."""

    def values(self, context: SolutionContext) -> dict[str, Any]:
        return {"record_id": context.id_of(self.order)}


class RecordResult(CommandStep):
    """Chart a measurement."""

    verb, command, actions = "chart.record", "record_result", 18
    of: str
    """The concept that was measured."""
    value: str
    unit: str = ""
    """The value's unit. By default, the concept's usual one."""
    date: str = ""
    """The day on which it was measured."""
    time: str = ""
    comment: str = ""
    inputs: WorkedOutFrom = None
    item: ForRequest = ""


class AddProblem(CommandStep):
    """Add a diagnosis to the problem list."""

    verb, command, actions = "chart.problem", "add_problem", 10
    diagnosis: str
    """The diagnosis code."""
    item: ForRequest = ""


class Book(CommandStep):
    """Book an appointment."""

    verb, command, actions = "chart.book", "book_appointment", 16
    provider: str
    """A provider's last name, in lower case."""
    date: str
    time: str
    comment: str = ""
    """The reason for the visit."""
    item: ForRequest = ""


class Note(CommandStep):
    """Write a note in the chart. Its plan lists what the solution has so far stopped, prescribed and ordered."""

    verb, command, actions = "chart.note", "add_note", 14
    text: str = ""
    findings: Findings = []
    continues: TextList = []
    """Drugs that the plan says to go on with, as they are prescribed."""
    inputs: WorkedOutFrom = None
    item: ForRequest = ""

    @property
    def cost(self) -> int:
        return self.actions + _ACTIONS_PER_ROW * (len(self.findings) + len(self.continues))

    def values(self, context: SolutionContext) -> dict[str, Any]:
        values, store = super().values(context), context.world
        records = todays_records(store, values["patient_id"])
        for name in self.continues:
            code = terminology.find_concept(store, name, ("drug",)).id
            if not (active := store.find(Medication, patient_id=values["patient_id"], code=code, status="active")):
                raise ValueError(f"the patient has no active prescription of {name}")
            records += active
        return values | {"plan": [plan_row_of(store, each).model_dump(exclude_defaults=True) for each in records]}


class Message(CommandStep):
    """Send a message about the patient. With `findings` it is a notice of a result."""

    verb, command, actions = "chart.message", "send_message", 18
    text: str = ""
    findings: Findings = []
    action: NoticeAction | None = None
    """What a notice asks its recipient to do."""
    to: str = ""
    """A provider's or a team's id. By default, whoever sent the request."""
    subject: str = ""
    """By default, the request's subject."""
    urgent: bool = False
    inputs: WorkedOutFrom = None
    item: ForRequest = ""

    @property
    def cost(self) -> int:
        return self.actions + _ACTIONS_PER_ROW * len(self.findings)

    def values(self, context: SolutionContext) -> dict[str, Any]:
        request = self.request(context)
        usual = {"kind": "result"} if self.findings else {"subject": request.subject}
        return {"to": request.provider_id, **usual} | super().values(context)


class Answer(CommandStep):
    """Complete a request, with the answer that it asks for."""

    verb, command, actions = "chart.answer", "answer_request", 12
    item: ForRequest = ""
    value: str = ""
    """The answer, if it is a number."""
    date: str = ""
    """The answer, if it is a date."""
    mrn: str = ""
    """The answer, if it is a medical record number."""
    absent: bool = False
    """Whether to answer that the record holds no answer."""
    comment: str = ""
    inputs: WorkedOutFrom = None

    def values(self, context: SolutionContext) -> dict[str, Any]:
        return super().values(context) | {"request_id": self.request(context).id}
