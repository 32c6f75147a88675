"""A clinician's screens, tested through the requests that a browser would make."""

import random
import re
from datetime import datetime, timedelta
from urllib.parse import urljoin

import pytest

from portalsim.portals.ehr.workflows.clinical import plot
from portalsim.tasks.playbooks.context import SolutionContext
from portalsim.tasks.playbooks.intents import Choose, Click, Fill, Read, ScrollPage
from portalsim.tasks.workflows.clinical import on_screen
from portalsim.tasks.workflows.clinical.moves import (
    FindPatient,
    OpenRequest,
    ReadDocument,
    ReadGuideline,
    ReadResults,
    ReadSection,
    WriteToChart,
)
from portalsim.world.commands.registry import COMMANDS
from portalsim.world.schema import TABLES, Event, Medication, Note, Patient, Result
from portalsim.world.values import show_date
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept, Request

from support import in_page, point
from support.browser import play
from support.odd_input import MARKUP, ODD, screen_of, submit_oddly

SCENARIO = """
format: 1
title: Every screen
workflow: clinical
difficulty: easy
goal: Work request {{ request.id }}.
case:
  patient: {is: patient, first: Ondine, last: Quillfeather, history: 1}
  namesake: {is: patient, like: patient, history: 0}
  visit: {is: document, patient: patient, title: Outside letter, kind: office-note, text: She is well.}
  in_error: {is: result, patient: patient, of: magnesium, value: 19.5, hours_ago: 3,
    status: entered-in-error, comment: Wrong tube}
  other_unit: {is: result, patient: patient, of: magnesium, value: 0.5, unit: mmol/L, hours_ago: 5,
    status: corrected}
  pressure: {is: result, patient: patient, of: blood-pressure, value: 151/93, hours_ago: 4}
  drug: {is: prescription, patient: patient, of: apixaban, dose: 5, frequency: twice-daily}
  past: {is: prescription, patient: patient, of: ibuprofen, dose: 400, stopped: today - 30d, stopped_for: Black stools}
  order: {is: order, patient: patient, of: hba1c}
  booking: {is: appointment, patient: patient}
  request: {is: request, patient: patient, subject: Latest value, text: Give it., asks: [value, date], unit: mg/dL}
  unnamed: {is: request, patient: namesake, subject: Which chart, text: Find the MRN., asks: mrn, named: no}
variants:
  only:
    solution: [{chart.answer: {for: request, absent: yes}}]
    checks: [{name: It is answered, record: request, where: {absent: yes}}]
"""
ENTRIES = {
    "prescribe": {"code": "KCl", "dose": "2.5", "unit": "mmol", "route": "intravenous", "frequency": "every-4-hours"}
    | {"days": 3, "as_needed": True, "start": "09/17/2026", "diagnosis": "I10"},
    "place_order": {"code": "BMP", "priority": "stat", "date": "09/16/2026", "time": "2 PM", "diagnosis": "I10"},
    "record_result": {"code": "weight", "value": "180.5", "unit": "lb", "date": "09/14/2026", "time": "16:05"},
    "add_problem": {"diagnosis": "M54.16", "date": "01/02/2020"},
    "record_procedure": {"code": "ECG", "date": "09/01/2026", "provider_id": "tsai"},
    "book_appointment": {"provider_id": "tsai", "date": "09/17/2026", "time": "4:15 PM", "minutes": 45},
    "add_note": {"text": "Seen.\n\nOrders:\nNone"},
    "send_message": {"to": "tsai", "subject": "Result", "text": MARKUP, "urgent": True},
    "stop_prescription": {"record_id": "drug"},
    "cancel_order": {"record_id": "order"},
    "cancel_appointment": {"record_id": "booking"},
    "answer_request": {"request_id": "request", "value": "0", "date": "09/15/2026"},
}


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    path = tmp_path_factory.mktemp("screens") / "every-screen.yaml"
    path.write_text(SCENARIO)
    return path


@pytest.fixture
def desk(office, scenario):
    return office(scenario)


def perform(desk, *moves):
    """Carry out clinical moves on the screens."""
    for move in moves:
        desk.forms.play(on_screen.perform(SolutionContext(desk.world, desk.records), move))


def entry(desk, verb):
    """Return the command that `ENTRIES` describes for a verb."""
    values = {key: desk[value]["id"] if value in desk.records else value for key, value in ENTRIES[verb].items()}
    return COMMANDS[verb].parse({"patient_id": desk["patient"]["id"], "comment": MARKUP} | values)


def add(desk, rows):
    with desk.world.transaction() as tx:
        for row in rows:
            tx.add(row)


def cells(desk):
    """List the texts of the cells in each row of the page's tables."""
    return [[" ".join(td.get_text().split()) for td in row("td")] for row in desk.forms.page.select("main tr:has(td)")]


def test_each_form_makes_what_its_command_makes(office, scenario):
    by_screen, by_command = office(scenario), office(scenario)
    for verb in ENTRIES:
        command = entry(by_screen, verb)
        perform(by_screen, WriteToChart(command))
        by_command.run(verb, **dict(command))
        made, expected = by_screen.world.events()[-1], by_command.world.events()[-1]
        assert (made.command, made.changes) == (verb, expected.changes)
        assert made.changes
        assert made.summary in by_screen.text
        assert not by_screen.forms.page.select("script")
        assert verb.startswith(("cancel", "add_note")) or MARKUP in by_screen.text


@pytest.mark.parametrize(
    ("section", "link", "typed", "wrong"),
    [
        ("medications", "Prescribe", {"Drug": "lisinoprill", "Dose": "ten", "Unit": "mg"}, "dose route frequency"),
        ("orders", "New order", {"Order": "lisinopril", "Date to be done": "09/14/2026"}, "code date"),
        ("results", "Record result", {"Test or vital sign": "BP", "Value": "80/120"}, "value"),
        ("problems", "Add problem", {"Diagnosis": "Z99.999"}, "diagnosis"),
        ("procedures", "Record procedure", {"Procedure or study": "ECG", "Date done": "10/01/2026"}, "date"),
        ("appointments", "Book appointment", {"Date": "09/17/2026", "Time": "noon"}, "provider_id time"),
    ],
)
def test_bad_input_is_kept_and_explained_beside_its_field(desk, section, link, typed, wrong):
    before = desk.world.count(TABLES[section])
    desk.do(Fill("Find", desk["patient"]["id"], enter=True), Click(section.capitalize()), Click(link))
    desk.do(*(Fill(label, text, enter=label == [*typed][-1]) for label, text in typed.items()))
    assert {label: desk.value(label) for label in typed} == typed
    assert [each["id"] for each in desk.forms.page.select(".wrong")] == [f"p-{name}" for name in wrong.split()]
    assert desk.world.count(TABLES[section]) == before


def test_a_look_up_puts_an_exact_alias_first_and_every_name_leads_to_its_own_concept(desk):
    desk.do(
        Fill("Find", desk["patient"]["id"], enter=True), Click("New order"), Fill("Order", "k"), Fill("Time", "9am")
    )
    desk.do(Click("Find Order"))
    assert desk.forms.page.select_one("dialog td").get_text() == "Potassium"
    desk.do(Fill("Search words", "4548-4", enter=True), Click("Select Hemoglobin A1c"))
    assert (desk.value("Order"), desk.value("Time")) == ("Hemoglobin A1c", "9am")
    for concept in desk.world.find(Concept):
        kinds = {concept.kind} if concept.kind == "drug" else {*terminology.MEASURED, *terminology.ORDERABLE}
        assert terminology.find_concept(desk.world, concept.name, kinds) == concept


def test_only_ones_own_mistakes_can_be_taken_back(desk):
    for verb, section in [
        ("stop_prescription", "medications"),
        ("cancel_order", "orders"),
        ("cancel_appointment", "appointments"),
    ]:
        command = entry(desk, verb)
        before = desk.world.get(TABLES[section], command.record_id)
        perform(desk, WriteToChart(command))
        assert desk.text.count("Restore") == 1
        desk.do(Click("Restore"))
        assert desk.world.get(TABLES[section], command.record_id) == before
    for verb, section in [
        ("record_result", "results"),
        ("add_problem", "problems"),
        ("record_procedure", "procedures"),
    ]:
        perform(desk, WriteToChart(entry(desk, verb)))
        made = desk.world.events()[-1].subject
        assert desk.text.count("Mark in error") == 1
        desk.do(Click("Mark in error"), Click("Yes, mark in error"))
        assert desk.world.get(TABLES[section], made).status == "entered-in-error"
        assert "Mark in error" not in desk.text


def test_a_request_asks_for_its_own_fields_and_is_answered_again(desk):
    desk.do(Click(desk["request"]["id"]))
    assert [each["name"] for each in desk.forms.page.select("main [id^=f-]")] == ["value", "date", "absent", "comment"]
    desk.do(Fill("Value (mg/dL)", "1.2", enter=True))
    assert desk.value("Value (mg/dL)") == "1.2"
    assert desk.forms.page.select_one("#p-date")
    perform(desk, WriteToChart(entry(desk, "answer_request")))
    assert desk.do(Read("Value")) == "0 mg/dL"
    desk.solve()
    answer = desk.world.get(Request, desk["request"]["id"])
    assert (answer.absent, answer.value, answer.comment) == (True, None, "")


def test_an_unnamed_request_does_not_say_whose_it_is(desk):
    id, hidden = desk["unnamed"]["id"], desk["namesake"]
    assert hidden["id"] not in str(desk.forms.page)
    assert id in desk.text
    for words in (hidden["id"], hidden["last"]):
        desk.do(Fill("Search requests", words, enter=True))
        assert id not in desk.text
    perform(desk, OpenRequest(id))
    pages = str(desk.forms.page)
    desk.do(Fill("MRN", "1", enter=True))
    assert "Request completed" in desk.text
    assert not [word for word in (hidden["id"], hidden["last"]) if word in pages + str(desk.forms.page)]
    assert not desk.world.count(Event, command="open_chart")
    perform(desk, FindPatient(hidden["first"], hidden["last"]))
    assert {(row[1], row[2]) for row in cells(desk)} == {
        (p["id"], show_date(p["born"])) for p in (hidden, desk["patient"])
    }
    desk.do(Click(f"{hidden['last']}*", row=hidden["id"]))
    assert id not in str(desk.forms.page)
    assert "Which chart" not in desk.text


def test_a_trend_lists_what_was_reported_and_plots_what_stands(desk):
    id = desk["patient"]["id"]
    perform(desk, ReadResults(id, "magnesium"))
    in_error, other_unit = cells(desk)[:2]
    assert (in_error[1], in_error[2], in_error[4], in_error[5]) == ("19.5 mg/dL", "", "Entered in error", "Wrong tube")
    assert (other_unit[1], other_unit[2], other_unit[4]) == ("0.5 mmol/L", "Low", "Corrected")
    assert re.fullmatch(r"09/15/2026 3:\d\d AM", other_unit[0])
    assert desk.forms.page.select_one("s").get_text() == in_error[1]
    desk.do(Click("3 days"))
    assert len(desk.forms.page.select("svg .converted.flagged")) == 1
    assert "1 not plotted" in desk.text
    drawn = plot.draw(
        desk.world.get(Concept, "magnesium"),
        [desk.world.get(Result, desk[n]["id"]) for n in ("in_error", "other_unit")],
    )
    ((dot,),), ((bottom, least), *_, (top, most)) = drawn.lines.values(), drawn.y_ticks
    values = [float(least) + (float(most) - float(least)) * (bottom - y) / (bottom - top) for y in (dot.y, *drawn.band)]
    assert values == pytest.approx([0.5 * 2.43, 2.4, 1.7], abs=0.01)
    perform(desk, ReadResults(id, "blood-pressure"))
    assert len(desk.forms.page.select("polyline")) == 2
    measured = {result.code for result in desk.world.find(Result, patient_id=id)}
    perform(
        desk,
        ReadResults(id, next(c.id for c in desk.world.find(Concept, kind="lab", panel=False) if c.id not in measured)),
    )
    assert "No result matches" in desk.text


def test_one_of_a_counted_unit_is_in_the_singular(desk):
    id = desk["patient"]["id"]
    for code, shown in (
        ("phq-9", "1 point"),
        ("alcohol", "1 drink/day"),
        ("gad-7", "2 points"),
        ("heart-rate", "1 /min"),
    ):
        desk.run("record_result", patient_id=id, code=code, value=shown[0])
        perform(desk, ReadResults(id, code))
        assert cells(desk)[0][1] == shown


def test_results_filter_search_and_page_newest_first(desk):
    model, today = desk.world.get(Result, desk["other_unit"]["id"]), desk.world.today
    add(
        desk,
        (model.model_copy(update={"id": f"RS{n}", "date": today - timedelta(n * 37 % 900 + 1)}) for n in range(45)),
    )
    desk.visit(f"ehr/patients/{model.patient_id}/results")
    desk.do(Choose("Type", "Vital sign"), Click("Search"))
    assert {row[1] for row in cells(desk)} == {"Vital sign"}
    desk.do(Click("Clear"), Fill("Search results", "19123-9", enter=True))
    first = cells(desk)
    desk.do(Click("Next"))
    days = [datetime.strptime(row[0][:10], "%m/%d/%Y") for row in first + cells(desk)]
    assert len(days) == 40
    assert days == sorted(days, reverse=True)
    assert {row[2] for row in first} == {"Magnesium"}


def test_a_look_shows_every_row_of_a_long_list(desk):
    id, past = desk["patient"]["id"], desk.world.get(Medication, desk["past"]["id"])
    add(desk, (past.model_copy(update={"id": f"RX{n}", "comment": f"Remark {n}."}) for n in range(60)))
    add(
        desk,
        (Note(id=f"N{n}", patient_id=id, author="A", written=desk.world.now, text=f"Remark {n}.") for n in range(21)),
    )
    for section, count in (("medications", 60), ("notes", 21)):
        seen = ""
        for intent in on_screen.perform(SolutionContext(desk.world, desk.records), ReadSection(id, section)):
            desk.do(intent)
            seen += desk.text if intent == ScrollPage() else ""
        assert sorted(map(int, re.findall(r"Remark (\d+)\.", seen))) == list(range(count))
    desk.do(Click("Medications"))
    assert re.search("Active.*Apixaban.*Past.*Ibuprofen.*Why stopped: Black stools", desk.text)


def test_allergies_documents_and_guidelines_are_read(desk):
    id = desk["patient"]["id"]
    with desk.world.transaction() as tx:
        tx.change(tx.get(Patient, id), allergies="Penicillin (hives, ICU stay); Latex")
    perform(desk, ReadSection(id, "allergies"))
    assert cells(desk) == [["Penicillin", "Hives, ICU stay"], ["Latex", "Not recorded"]]
    perform(desk, ReadDocument(desk["visit"]["id"]))
    assert desk.forms.page.select_one("img")["data-page"] == desk["visit"]["pages"][-1]
    perform(desk, ReadGuideline("ordering"))
    assert "A plan row places no order" in desk.text
    desk.do(Click("Guidelines"), Fill("Search guidelines", "estimate in its place", enter=True))
    assert "Orders, answers and consult notes" in desk.text
    desk.do(Choose("Specialty", "General"), Fill("Search guidelines", "zzz", enter=True))
    assert "Nothing matches" in desk.text


def test_a_clerk_is_refused_and_is_offered_none_of_it(office):
    desk = office("lumbar-mri/criteria-met")
    chart, drug = f"patients/{desk['patient']['id']}", desk.world.find(Medication)[0].id
    desk.visit(f"ehr/{chart}/medications")
    assert not re.search("Requests|Guidelines|Prescribe |Orders|Stop", desk.text)
    forms = [f"{chart}/new/orders", f"medications/{drug}/stop", "requests/TK1"]
    pages = ["requests", "guidelines", "guidelines/ordering", f"{chart}/orders", f"{chart}/results/potassium", *forms]
    posts = [*forms, f"entries/medications/{drug}/restore"]
    for method, path in [*(("GET", page) for page in pages), *(("POST", page) for page in posts)]:
        desk.forms.open(f"{desk.forms.root}ehr/{path}", method, data={"_csrf": desk.attempt.mount.csrf})
        assert desk.forms.status == 403, path
        assert "signed in as billing staff" in desk.text, path
    assert [event.command for event in desk.world.events()] == ["open_chart"]


@pytest.mark.slow
def test_no_link_is_dead_and_no_input_gives_a_server_error(desk):
    for verb in ("prescribe", "place_order", "record_result", "add_problem", "record_procedure", "cancel_appointment"):
        desk.run(verb, **dict(entry(desk, verb)))
    root, rng = f"{desk.forms.root}ehr/", random.Random(0)
    waiting, seen, with_forms = [root, f"{root}patients/{desk['patient']['id']}"], set(), {}
    while waiting:
        url = waiting.pop()
        path, query = screen_of(url)
        if (kind := (re.sub(r"(results|guidelines)/.+", r"\1/ID", path), query)) in seen or url.count("=") > 1:
            continue
        seen.add(kind)
        desk.forms.open(url)
        assert desk.forms.status == 200, url
        assert all(map(desk.forms._name, desk.forms.page.select("input:not([type=hidden]), select, textarea"))), url
        waiting += [urljoin(url, link["href"]) for link in desk.forms.page.select("a[href]")]
        if desk.forms.page.select("main form"):
            with_forms.setdefault(kind[0], url)
    assert len(seen) > 40
    assert len(with_forms) > 20
    for url in list(with_forms.values()) * 2:
        submit_oddly(desk, rng, url, 3, ["page", "sort", "days", "value.0", "provider_id"])


def test_no_one_odd_value_in_a_good_form_gives_a_server_error(desk):
    """A form that is odd throughout is refused before its command looks at the world."""
    rng, id = random.Random(0), desk["patient"]["id"]
    sections = ("medications", "orders", "results", "problems", "procedures", "appointments")
    for verb, section in zip(ENTRIES, sections, strict=False):
        for name in ENTRIES[verb]:
            for odd in rng.sample(ODD, 3):
                values = ENTRIES[verb] | {"_csrf": desk.attempt.mount.csrf, name: odd}
                desk.forms.open(f"{desk.forms.root}ehr/patients/{id}/new/{section}", "POST", data=values)
                assert desk.forms.status == 200, (verb, name, odd)


@pytest.mark.slow
def test_every_move_works_by_pointer_and_a_trend_shows_a_dozen_rows(sim, scenario, desk):
    id = desk["patient"]["id"]
    with sim.episode(str(scenario), seed=0, max_steps=400) as episode:
        world = episode._episode.attempt.world
        moves = [WriteToChart(entry(desk, verb)) for verb in ENTRIES]
        for move in [*moves, ReadGuideline("ordering"), ReadDocument(desk["visit"]["id"]), ReadSection(id, "notes")]:
            play(episode, on_screen.perform(SolutionContext(world, desk.records), move))
        assert [event.command for event in world.events() if event.changes] == list(ENTRIES)
        assert in_page(episode, "page.querySelector('.note .typed').innerText") == ENTRIES["add_note"]["text"]
        with world.transaction() as tx:
            for n in range(12):
                tx.add(tx.get(Result, desk["in_error"]["id"]).model_copy(update={"id": f"RS{n}"}))
        point(episode, Click("Results"), Click("Magnesium"))
        bottom = "page.querySelectorAll('.listing tr')[12].getBoundingClientRect().bottom"
        assert in_page(episode, f"{bottom} < page.defaultView.innerHeight")
