"""A clinician's moves, on the EHR's screens. Each starts from the top bar, so from any page."""

from datetime import date
from math import ceil

from portalsim.world import clinical, notices
from portalsim.world.commands import Command, chart, charting, messages, orders
from portalsim.world.commands.note_parts import read_findings, read_plan
from portalsim.world.findings import PLAN_ACTIONS, plan_row_of, todays_records
from portalsim.world.schema import TABLES, Concept, Document, Guideline, Provider, Request, Result
from portalsim.world.values import show_date

from .base import Desk
from .ehr import click_document
from .intents import Choose, Click, Fill, Play, Study, Tab, Tick
from .moves import Enter, FindPatient, Look, Move, OpenRequest, ReadDocument, ReadGuideline, Trend

Inputs = tuple[str, ...] | None
_ROWS, _NOTES = 50, 10
"""How many a page of the chart lists."""


def perform(desk: Desk, move: Move) -> Play:
    yield Tab("ehr")
    match move:
        case OpenRequest(id):
            yield Fill("Find", id, enter=True)
            yield Study()
        case FindPatient(first, last):
            yield Fill("Find", f"{last}, {first}", enter=True)
            yield Study()
        case Look(patient_id, section):
            yield from _open(patient_id, section)
            yield from _pages(_page_count(desk, patient_id, section), "Next")
        case Trend(patient_id, code):
            yield from _open(patient_id, "results")
            name = desk.world.get(Concept, code).name
            if desk.world.count(Result, patient_id=patient_id, code=code):
                yield Click(name)
            else:
                yield Fill("Search results", name, enter=True, inputs=())
            yield Study()
        case ReadDocument(id):
            document = desk.world.get(Document, id)
            yield from _open(document.patient_id or "", "documents")
            if _page_count(desk, document.patient_id or "", "documents") > 1:
                yield Fill("Search documents", show_date(document.date), enter=True, inputs=())
            yield click_document(desk, document)
            yield from _pages(document.page_count, "Next page")
        case ReadGuideline(id):
            title = desk.world.get(Guideline, id).title
            yield Click("Guidelines")
            yield Fill("Search guidelines", title, enter=True, inputs=())
            yield Click(title)
            yield Study()
        case Enter(command, inputs):
            yield from _enter(desk, command, inputs)


def _open(patient_id: str, section: str = "") -> Play:
    yield Fill("Find", patient_id, enter=True)
    if section:
        yield Click(section.capitalize())


def _page_count(desk: Desk, patient_id: str, section: str) -> int:
    if section in ("demographics", "allergies"):
        return 1
    ours = {"holder": "ehr"} if section == "documents" else {}
    rows = desk.world.count(TABLES[section], patient_id=patient_id, **ours)
    return max(1, ceil(rows / (_NOTES if section == "notes" else _ROWS)))


def _pages(count: int, onward: str) -> Play:
    for number in range(count):
        if number:
            yield Click(onward)
        yield Study()


def _fill(values: dict[str, object], inputs: Inputs = ()) -> Play:
    """Type those that are given. By default they are the clinician's own choice, and need not have been seen."""
    for label, value in values.items():
        if isinstance(value, float):
            yield Fill(label, clinical.plain(value), inputs=inputs)
        elif value:
            yield Fill(label, show_date(value) if isinstance(value, date) else str(value), inputs=inputs)


def _provider(desk: Desk, id: str) -> Choose:
    provider = desk.world.get(Provider, id)
    return Choose("Provider", f"{provider.last}, {provider.first} *")


def _row(desk: Desk, record_id: str, button: str) -> Play:
    """Press a button in the row of a prescription, an order or an appointment."""
    for section in ("medications", "orders", "appointments"):
        if row := desk.world.maybe(TABLES[section], record_id):
            yield from _open(dict(row)["patient_id"], section)
            yield Click(button, row=record_id)
            return
    raise ValueError(f"there is no prescription, order or appointment {record_id}")


def _findings(desk: Desk, command: chart.AddNote | messages.SendMessage | orders.PlaceOrder, inputs: Inputs) -> Play:
    for number, finding in enumerate(read_findings(desk.world, command.patient_id, command.findings), 1):
        concept = desk.world.get(Concept, finding.code)
        if number > 1:
            yield Click("Add finding")
        yield from _fill({f"Finding {number}": concept.name})
        yield from _fill({f"Finding {number} value": finding.value, f"Finding {number} date": finding.date}, inputs)
        yield from _fill({f"Finding {number} unit": finding.unit * bool(concept.units)})


def _plan(desk: Desk, command: chart.AddNote) -> Play:
    """One button lists today's orders, and any further row is typed."""
    rows = read_plan(desk.world, command.patient_id, command.plan)
    todays = [plan_row_of(desk.world, each) for each in todays_records(desk.world, command.patient_id)]
    listed = len(todays) if rows[: len(todays)] == todays else 0
    if listed:
        yield Click("List today's orders")
    for number, row in enumerate(rows[listed:], listed + 1):
        if number > 1:
            yield Click("Add plan row")
        yield Choose(f"Plan {number} action", PLAN_ACTIONS[row.action])
        yield from _fill({f"Plan {number}": desk.world.get(Concept, row.code).name, f"Plan {number} dose": row.dose})
        yield from _fill({f"Plan {number} unit": row.unit, f"Plan {number} date": row.date})
        if row.frequency:
            yield Choose(f"Plan {number} frequency", clinical.FREQUENCIES[row.frequency].words.capitalize())


def _enter(desk: Desk, command: Command, inputs: Inputs) -> Play:
    match command:
        case orders.OnChart():
            yield from _on_chart(desk, command, inputs)
        case orders.StopPrescription():
            yield from _row(desk, command.record_id, "Stop")
            yield from _fill({"Reason": command.comment}, inputs)
            yield Click("Stop medication")
        case orders.CancelOrder():
            yield from _row(desk, command.record_id, "Cancel order")
        case orders.CancelAppointment():
            yield from _row(desk, command.record_id, "Cancel appointment")
        case chart.AddNote():
            yield from _open(command.patient_id)
            yield Click("Add note")
            yield from _findings(desk, command, inputs)
            yield from _plan(desk, command)
            yield from _fill({"Note": command.text}, inputs)
            yield Click("Save note")
        case messages.SendMessage():
            yield from _open(command.patient_id)
            yield Click("Send message")
            if command.kind:
                yield Click(notices.TEMPLATES[command.kind].title)
            yield Choose("To", chart.recipients(desk.world)[command.to])
            yield from _findings(desk, command, inputs)
            if command.action:
                yield Choose("Action", notices.ACTIONS[command.action])
            yield from _fill(
                {"Subject": command.subject, "Remarks (optional)" if command.kind else "Message": command.text}, inputs
            )
            if command.urgent:
                yield Tick("Urgent")
            yield Click("Send")
        case charting.AnswerRequest():
            yield Fill("Find", command.request_id, enter=True)
            unit = desk.world.get(Request, command.request_id).unit
            value = f"Value ({unit})" if unit else "Value"
            yield from _fill({value: command.value, "Date": command.date, "MRN": command.mrn}, inputs)
            if command.absent:
                yield Tick("The record holds no answer")
            yield from _fill({"Comment": command.comment}, inputs)
            yield Click("Complete request")
        case _:
            raise ValueError(f"{command.verb} is not a clinician's move")


def _on_chart(desk: Desk, command: orders.OnChart, inputs: Inputs) -> Play:
    name = command.concept(desk.world).name if command.kinds else ""
    comment = "Comment"
    match command:
        case orders.Prescribe():
            yield from _open(command.patient_id)
            yield Click("Prescribe")
            yield from _fill({"Drug": name})
            yield from _fill({"Dose": command.dose}, inputs)
            yield from _fill({"Unit": command.unit})
            yield Choose("Route", command.route.capitalize())
            yield Choose("Frequency", clinical.FREQUENCIES[command.frequency].words.capitalize())
            if command.as_needed:
                yield Tick("As needed")
            yield from _fill({"Start date": command.start, "Diagnosis": command.diagnosis})
            yield from _fill({"Days": command.days}, inputs)
            button = "Sign prescription"
        case orders.PlaceOrder():
            yield from _open(command.patient_id)
            yield Click("New order")
            yield from _fill({"Order": name})
            if command.priority != "routine":
                yield Tick("STAT" if command.priority == "stat" else "Urgent", "Priority")
            yield from _fill({"Date to be done": command.date, "Time": command.time, "Diagnosis": command.diagnosis})
            yield from _findings(desk, command, inputs)
            button = "Sign order"
        case charting.RecordResult():
            yield from _open(command.patient_id, "results")
            yield Click("Record result")
            yield from _fill({"Test or vital sign": name})
            yield from _fill({"Value": command.value, "Date collected": command.date}, inputs)
            yield from _fill({"Unit": command.unit, "Time": command.time})
            button = "Save result"
        case charting.AddProblem():
            yield from _open(command.patient_id, "problems")
            yield Click("Add problem")
            yield from _fill({"Diagnosis": command.diagnosis})
            yield from _fill({"First noted": command.date}, inputs)
            button = "Save problem"
        case charting.RecordProcedure():
            yield from _open(command.patient_id, "procedures")
            yield Click("Record procedure")
            yield from _fill({"Procedure or study": name})
            yield from _fill({"Date done": command.date}, inputs)
            if command.provider_id:
                yield _provider(desk, command.provider_id)
            button = "Save procedure"
        case orders.BookAppointment():
            yield from _open(command.patient_id, "appointments")
            yield Click("Book appointment")
            yield _provider(desk, command.provider_id)
            yield from _fill({"Date": command.date, "Time": command.time})
            yield from _fill({"Minutes": command.minutes if "minutes" in command.model_fields_set else None})
            comment, button = "Reason", "Book"
        case _:
            raise ValueError(f"{command.verb} is not a clinician's move")
    yield from _fill({comment: command.comment}, inputs)
    yield Click(button)
