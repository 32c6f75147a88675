"""Carrying out a clinician's moves on the EHR's screens. Each starts from the top bar, so it works from any page."""

from datetime import date
from math import ceil

from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.ehr import click_document
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Intents, ScrollPage, Tab, Tick
from portalsim.tasks.playbooks.paging import click_in_list
from portalsim.world.commands import messages, notes
from portalsim.world.commands.base import Command
from portalsim.world.schema import TABLES, Document, Provider, Result
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.schema.messages import NOTICE_ACTIONS, NOTICE_TEMPLATES
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.commands import chart_entries, orders
from portalsim.world.workflows.clinical.commands.answers import AnswerRequest
from portalsim.world.workflows.clinical.commands.note_fields import read_findings, read_plan
from portalsim.world.workflows.clinical.findings import PLAN_ACTIONS, plan_row_of, todays_records
from portalsim.world.workflows.clinical.rows import Concept, Guideline, Request

from .moves import FindPatient, Move, OpenRequest, ReadDocument, ReadGuideline, ReadResults, ReadSection, WriteToChart

Inputs = tuple[str, ...] | None
"""The values from which a typed value is worked out, or None if it is copied. See `Fill.inputs`."""
_ROWS_PER_PAGE, _NOTES_PER_PAGE = 50, 10
"""How many rows, and how many notes, one page of the chart lists."""


def perform(context: SolutionContext, move: Move) -> Intents:
    """Yield the intents that carry out a move."""
    yield Tab("ehr")
    match move:
        case OpenRequest(id):
            yield Fill("Find", id, enter=True)
            yield ScrollPage()
        case FindPatient(first, last):
            yield Fill("Find", f"{last}, {first}", enter=True)
            yield ScrollPage()
        case ReadSection(patient_id, section):
            yield from _open_chart(patient_id, section)
            yield from _read_pages(_page_count(context, patient_id, section), "Next")
        case ReadResults(patient_id, code):
            yield from _open_chart(patient_id, "results")
            name = context.world.get(Concept, code).name
            if context.world.count(Result, patient_id=patient_id, code=code):
                yield Click(name)
            else:
                yield Fill("Search results", name, enter=True, inputs=())
            yield ScrollPage()
        case ReadDocument(id):
            document = context.world.get(Document, id)
            yield from _open_chart(document.patient_id or "", "documents")
            yield from click_in_list(click_document(context, document))
            yield from _read_pages(document.page_count, "Next page")
        case ReadGuideline(id):
            title = context.world.get(Guideline, id).title
            yield Click("Guidelines")
            yield Fill("Search guidelines", title, enter=True, inputs=())
            yield Click(title)
            yield ScrollPage()
        case WriteToChart(command, inputs):
            yield from _enter(context, command, inputs)


def _open_chart(patient_id: str, section: str = "") -> Intents:
    yield Fill("Find", patient_id, enter=True)
    if section:
        yield Click(section.capitalize())


def _page_count(context: SolutionContext, patient_id: str, section: str) -> int:
    if section in ("demographics", "allergies"):
        return 1
    ours = {"holder": "ehr"} if section == "documents" else {}
    rows = context.world.count(TABLES[section], patient_id=patient_id, **ours)
    return max(1, ceil(rows / (_NOTES_PER_PAGE if section == "notes" else _ROWS_PER_PAGE)))


def _read_pages(count: int, next_link: str) -> Intents:
    """Read this many pages, with a click on `next_link` between them."""
    for number in range(count):
        if number:
            yield Click(next_link)
        yield ScrollPage()


def _fill(values: dict[str, object], inputs: Inputs = ()) -> Intents:
    """Type each given value, by label. By default they are the clinician's choice, and need not have been seen."""
    for label, value in values.items():
        if isinstance(value, float):
            yield Fill(label, terminology.format_number(value), inputs=inputs)
        elif value:
            yield Fill(label, show_date(value) if isinstance(value, date) else str(value), inputs=inputs)


def _choose_provider(context: SolutionContext, id: str) -> Choose:
    provider = context.world.get(Provider, id)
    return Choose("Provider", f"{provider.last}, {provider.first} *")


def _click_in_row(context: SolutionContext, record_id: str, button: str) -> Intents:
    """Press a button in the row of a prescription, an order or an appointment."""
    for section in ("medications", "orders", "appointments"):
        if row := context.world.get_or_none(TABLES[section], record_id):
            yield from _open_chart(dict(row)["patient_id"], section)
            yield Click(button, row=record_id)
            return
    raise ValueError(f"there is no prescription, order or appointment {record_id}")


def _fill_findings(
    context: SolutionContext, command: notes.AddNote | messages.SendMessage | orders.PlaceOrder, inputs: Inputs
) -> Intents:
    """Type the findings that a note, a notice or an order cites."""
    for number, finding in enumerate(read_findings(context.world, command.patient_id, command.findings), 1):
        concept = context.world.get(Concept, finding.code)
        if number > 1:
            yield Click("Add finding")
        yield from _fill({f"Finding {number}": concept.name})
        yield from _fill({f"Finding {number} value": finding.value, f"Finding {number} date": finding.date}, inputs)
        yield from _fill({f"Finding {number} unit": finding.unit * bool(concept.units)})


def _fill_plan(context: SolutionContext, command: notes.AddNote) -> Intents:
    """Fill in a note's plan. One button lists today's orders, and any further row is typed."""
    rows = read_plan(context.world, command.patient_id, command.plan)
    todays = [plan_row_of(context.world, each) for each in todays_records(context.world, command.patient_id)]
    listed = len(todays) if rows[: len(todays)] == todays else 0
    if listed:
        yield Click("List today's orders")
    for number, row in enumerate(rows[listed:], listed + 1):
        if number > 1:
            yield Click("Add plan row")
        yield Choose(f"Plan {number} action", PLAN_ACTIONS[row.action])
        yield from _fill({f"Plan {number}": context.world.get(Concept, row.code).name, f"Plan {number} dose": row.dose})
        yield from _fill({f"Plan {number} unit": row.unit, f"Plan {number} date": row.date})
        if row.frequency:
            yield Choose(f"Plan {number} frequency", FREQUENCIES[row.frequency].words.capitalize())


def _enter(context: SolutionContext, command: Command, inputs: Inputs) -> Intents:
    """Fill in and submit the form that runs a command."""
    match command:
        case orders.OnChart():
            yield from _add_to_chart(context, command, inputs)
        case orders.StopPrescription():
            yield from _click_in_row(context, command.record_id, "Stop")
            yield from _fill({"Reason": command.comment}, inputs)
            yield Click("Stop medication")
        case orders.CancelOrder():
            yield from _click_in_row(context, command.record_id, "Cancel order")
        case orders.CancelAppointment():
            yield from _click_in_row(context, command.record_id, "Cancel appointment")
        case notes.AddNote():
            yield from _open_chart(command.patient_id)
            yield Click("Add note")
            yield from _fill_findings(context, command, inputs)
            yield from _fill_plan(context, command)
            yield from _fill({"Note": command.text}, inputs)
            yield Click("Save note")
        case messages.SendMessage():
            yield from _open_chart(command.patient_id)
            yield Click("Send message")
            if command.kind:
                yield Click(NOTICE_TEMPLATES[command.kind].title)
            yield Choose("To", notes.recipients(context.world)[command.to])
            yield from _fill_findings(context, command, inputs)
            if command.action:
                yield Choose("Action", NOTICE_ACTIONS[command.action])
            yield from _fill(
                {"Subject": command.subject, "Remarks (optional)" if command.kind else "Message": command.text}, inputs
            )
            if command.urgent:
                yield Tick("Urgent")
            yield Click("Send")
        case AnswerRequest():
            yield Fill("Find", command.request_id, enter=True)
            unit = context.world.get(Request, command.request_id).unit
            value = f"Value ({unit})" if unit else "Value"
            yield from _fill({value: command.value, "Date": command.date, "MRN": command.mrn}, inputs)
            if command.absent:
                yield Tick("The record holds no answer")
            yield from _fill({"Comment": command.comment}, inputs)
            yield Click("Complete request")
        case _:
            raise ValueError(f"{command.verb} is not a clinician's move")


def _add_to_chart(context: SolutionContext, command: orders.OnChart, inputs: Inputs) -> Intents:
    """Fill in and submit a form that adds a row to the chart, such as a prescription or a result."""
    name = command.concept(context.world).name if command.kinds else ""
    comment = "Comment"
    match command:
        case orders.Prescribe():
            yield from _open_chart(command.patient_id)
            yield Click("Prescribe")
            yield from _fill({"Drug": name})
            yield from _fill({"Dose": command.dose}, inputs)
            yield from _fill({"Unit": command.unit})
            yield Choose("Route", command.route.capitalize())
            yield Choose("Frequency", FREQUENCIES[command.frequency].words.capitalize())
            if command.as_needed:
                yield Tick("As needed")
            yield from _fill({"Start date": command.start, "Diagnosis": command.diagnosis})
            yield from _fill({"Days": command.days}, inputs)
            button = "Sign prescription"
        case orders.PlaceOrder():
            yield from _open_chart(command.patient_id)
            yield Click("New order")
            yield from _fill({"Order": name})
            if command.priority != "routine":
                yield Tick("STAT" if command.priority == "stat" else "Urgent", "Priority")
            yield from _fill({"Date to be done": command.date, "Time": command.time, "Diagnosis": command.diagnosis})
            yield from _fill_findings(context, command, inputs)
            button = "Sign order"
        case chart_entries.RecordResult():
            yield from _open_chart(command.patient_id, "results")
            yield Click("Record result")
            yield from _fill({"Test or vital sign": name})
            yield from _fill({"Value": command.value, "Date collected": command.date}, inputs)
            yield from _fill({"Unit": command.unit, "Time": command.time})
            button = "Save result"
        case chart_entries.AddProblem():
            yield from _open_chart(command.patient_id, "problems")
            yield Click("Add problem")
            yield from _fill({"Diagnosis": command.diagnosis})
            yield from _fill({"First noted": command.date}, inputs)
            button = "Save problem"
        case chart_entries.RecordProcedure():
            yield from _open_chart(command.patient_id, "procedures")
            yield Click("Record procedure")
            yield from _fill({"Procedure or study": name})
            yield from _fill({"Date done": command.date}, inputs)
            if command.provider_id:
                yield _choose_provider(context, command.provider_id)
            button = "Save procedure"
        case orders.BookAppointment():
            yield from _open_chart(command.patient_id, "appointments")
            yield Click("Book appointment")
            yield _choose_provider(context, command.provider_id)
            yield from _fill({"Date": command.date, "Time": command.time})
            yield from _fill({"Minutes": command.minutes if "minutes" in command.model_fields_set else None})
            comment, button = "Reason", "Book"
        case _:
            raise ValueError(f"{command.verb} is not a clinician's move")
    yield from _fill({comment: command.comment}, inputs)
    yield Click(button)
