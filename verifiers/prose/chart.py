"""A patient's records at the start of an episode, as text for a judge: the chart, and what the payers hold."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from portalsim.world import schema
from portalsim.world.schema import TABLES, Row
from portalsim.world.store import Store
from portalsim.world.values import age_on, show_date, show_money
from portalsim.world.workflows.appeal.ledger import dispute_deadline, ledger_of
from portalsim.world.workflows.appeal.rows import Account, Claim, Posting
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order, Procedure, Request
from portalsim.world.workflows.clinical.terminology import in_usual_unit

from .describe import RowDescriber, flatten_blocks, one_line
from .relevance import words_in

_SHOWN_SEPARATELY = (schema.Document, schema.Page, schema.Result, schema.Encounter)
_OMITTED_FIELDS: dict[type[Row], set[str]] = {
    schema.Patient: {"first", "middle", "last", "address", "email"},
    schema.Problem: {"id"},
    Procedure: {"id", "provider_id"},
    Posting: {"id", "author"},
    schema.Medication: {"id", "code", "dose", "unit", "route", "frequency", "days", "as_needed", "provider_id"},
    schema.Coverage: {"subscriber", "relationship"},
    schema.Member: {"sex", "relationship"},
    Request: {"named"},
    Order: {"ordered", "provider_id"},
    Appointment: {"minutes"},
}
"""Fields that are left out of a row's line, since they add nothing or are shown in another way."""
_RECENT_RESULT, _RECENT_DOCUMENT, _MOST_RESULTS = timedelta(days=7), timedelta(days=120), 4
ALWAYS_SHOWN = 10
"""The weight from which a passage is shown even if there is no room."""


@dataclass(frozen=True)
class Passage:
    """A piece of the record that is shown if there is room."""

    text: str
    title: str = ""
    """What is shown in its place if there is no room."""
    weight: float = 1
    """What its relevance is multiplied by when passages are ranked."""


def _is_past(row: Row) -> bool:
    """Whether a row is an order or an appointment that is over."""
    visit_or_order = isinstance(row, Order | Appointment)
    return visit_or_order and getattr(row, "status", "") not in ("active", "booked")


def _derived_facts(store: Store, row: Row) -> str:
    if isinstance(row, Account):
        return f"; insurance balance {show_money(ledger_of(store, row.id).insurance_balance)}"
    if isinstance(row, Claim) and row.denials and (deadline := dispute_deadline(store, row)):
        return f"; dispute by {show_date(deadline)}"
    return ""


def _rows(store: Store, patient_id: str) -> Iterator[Row]:
    for kind in TABLES.values():
        if "patient_id" in kind.model_fields and kind not in _SHOWN_SEPARATELY:
            yield from store.find(kind, patient_id=patient_id)


def _describe_row(store: Store, describer: RowDescriber, row: Row) -> str:
    return describer.row(row, _OMITTED_FIELDS.get(type(row), ())) + _derived_facts(store, row)


def _describe_result(store: Store, result: schema.Result) -> str:
    remarks: list[str] = ["" if result.status == "final" else result.status]
    concept = store.get_or_none(Concept, result.code)
    if concept and result.unit != concept.unit and (usual := in_usual_unit(concept, result.value, result.unit)):
        remarks.append(f"that is {usual:.3g} {concept.unit}")
    note = "; ".join(filter(None, [*remarks, result.comment]))
    return one_line(f"{result.value} {result.unit} {result.flag} {f'({note})' * bool(note)}")


def _is_named(store: Store, result: schema.Result, wanted: str) -> bool:
    """Whether the text `wanted` names a result's test."""
    concept = store.get_or_none(Concept, result.code)
    names = [result.name, *([concept.id.replace("-", " "), *concept.aliases] if concept else [])]
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", wanted, re.I) for name in names)


def _results(store: Store, patient_id: str, wanted: str) -> Iterator[str]:
    """List a patient's results: with their past for a test that is named or was done this week, or else the latest."""
    tests, others, cited = defaultdict(list), defaultdict(list), words_in(wanted)
    for result in store.find(schema.Result, "date DESC, time DESC", patient_id=patient_id):
        tests[result.name].append(result)
    for name, results in sorted(tests.items()):
        latest, named = results[0], _is_named(store, results[0], wanted)
        if not named and latest.date < store.today - _RECENT_RESULT:
            others[latest.date].append(f"{name} {_describe_result(store, latest)}")
            continue
        shown = [
            one_line(f"{_describe_result(store, each)} on {show_date(each.date)} {each.time}")
            for n, each in enumerate(results)
            if n < (_MOST_RESULTS if named else 2)
            or each.date >= store.today - _RECENT_RESULT
            or (named and (show_date(each.date) in cited or each.value in cited - {new.value for new in results[:n]}))
        ]
        more = f"; {len(results) - len(shown)} older not shown" * (len(shown) < len(results))
        normal = f" (normal {latest.normal} {latest.unit})" * bool(latest.normal)
        yield f"results of {name}{normal}: {'; '.join(shown)}{more}"
    for day in sorted(others, reverse=True):
        yield f"other tests, last done on {show_date(day)} (older values not shown): {'; '.join(others[day])}"


def essentials(store: Store, describer: RowDescriber, patient_id: str, wanted: str) -> Iterator[str]:
    """List the lines on a patient that are always shown. Older results are shown for the tests that `wanted` names."""
    patient = store.get(schema.Patient, patient_id)
    about = describer.fields(patient, {"id", *_OMITTED_FIELDS[schema.Patient]})
    yield f"PATIENT {patient.listed}, MRN {patient.id}, age {age_on(patient.born, store.today)}: {about}"
    yield from (_describe_row(store, describer, row) for row in _rows(store, patient_id) if not _is_past(row))
    yield from _results(store, patient_id, wanted)


def text_of(store: Store, document: schema.Document) -> str:
    """Return a document's words, without a signature that says no more than its row does."""
    signed, parts = f"Electronically signed by {document.author} on {show_date(document.date)}.", []
    for recipe in (store.get(schema.Page, id).recipe for id in document.pages):
        parts += [flatten_blocks(block for block in recipe.blocks if block.text != signed)]
        parts += (recipe.picture.words or ["(a picture, not shown)"]) if recipe.picture else []
    return one_line(" ".join(parts))


def _documents(store: Store, patient_id: str) -> Iterator[Passage]:
    """List a patient's documents.

    A document weighs more if it is recent, restricted or on a fax, or if a payer or a check may decide on it.
    """
    seen_texts = set[str]()
    for document in store.find(schema.Document, "holder != 'ehr', date DESC", patient_id=patient_id):
        marks = [
            show_date(document.date),
            "UNSIGNED" * (document.status == "draft"),
            "RESTRICTED" * document.restricted,
        ]
        if document.holder != "ehr":
            marks.append("on the payer's portal" if store.get_or_none(schema.Payer, document.holder) else "came by fax")
        title, text = f"{document.title} ({', '.join(filter(None, marks))})", text_of(store, document)
        if text in seen_texts and document.holder != "ehr":
            continue
        seen_texts.add(text)
        on_fax = document.holder in ("", "fax")
        deciding = document.facts or document.restricted or on_fax or document.topic not in ("", "general")
        weight = (ALWAYS_SHOWN if deciding else 1) * (3 if document.date >= store.today - _RECENT_DOCUMENT else 1)
        yield Passage(f"document {document.id}, {title}, by {document.author}: {text}", title, weight)


def passages(store: Store, describer: RowDescriber, patient_id: str) -> Iterator[Passage]:
    """List what is shown of a patient if there is room: the documents, and the visits and orders that are over."""
    yield from _documents(store, patient_id)
    for visit in store.find(schema.Encounter, "date DESC", patient_id=patient_id, document_id=None):
        yield Passage(describer.row(visit))
    yield from (Passage(_describe_row(store, describer, row)) for row in _rows(store, patient_id) if _is_past(row))


def faxes(store: Store, describer: RowDescriber, patient_id: str) -> Iterator[str]:
    """List the faxes in the inbox that hold a page about the patient, with their covers."""
    query = """WHERE document_id IN (
        SELECT documents.id FROM received_faxes JOIN documents ON documents.id = received_faxes.document_id,
        json_each(documents.pages) AS page JOIN pages ON pages.id = page.value WHERE pages.patient_id = ?
    ) ORDER BY id"""
    for fax in store.select(schema.ReceivedFax, query, [patient_id]):
        pages = [store.get(schema.Page, id) for id in store.get(schema.Document, fax.document_id).pages]
        held = [
            flatten_blocks(page.recipe.blocks) if page.patient_id is None else f"of {page.document_id}"
            for page in pages
            if page.patient_id in (None, patient_id)
        ]
        others = f"; and {len(pages) - len(held)} pages about other patients" * (len(held) < len(pages))
        yield f"{describer.row(fax, {'document_id'})}; {'; '.join(f'page: {each}' for each in held)}{others}"
