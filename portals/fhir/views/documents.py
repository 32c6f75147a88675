"""Views of documents, notes and guidelines, with their words as plain text."""

from base64 import b64encode
from datetime import date, datetime, time

from portalsim.world.documents import files
from portalsim.world.documents.content import PDF
from portalsim.world.documents.text import tick_line
from portalsim.world.schema import Block, Document, DocumentKind, Encounter, Note, PageSpec
from portalsim.world.workflows.clinical.rows import Guideline

from ..outcome import Json
from ..terms import HL7, LOCAL, LOINC, coded
from ..times import instant
from .base import RequestContext
from .findings import contained

CLINICAL = coded("http://hl7.org/fhir/us/core/CodeSystem/us-core-documentreference-category", "clinical-note")
NOTE = {"coding": [{"system": LOINC, "code": "34109-9"}, {"system": LOCAL, "code": "note"}], "text": "Chart note"}
_TITLE = "Title: "
_LOINC_TYPES = {
    "office-note": "11506-3",
    "outside-note": "11488-4",
    "discharge-summary": "18842-5",
    "imaging-report": "18748-4",
    "lab-report": "11502-2",
    "pathology-report": "11526-1",
    "operative-report": "11504-8",
    "emergency-record": "34111-5",
}
_OFFICE_KINDS = ("insurance-card", "fax-cover", "coverage-questionnaire", "coding-review", "delegation-notice")
_RESTRICTED = "Restricted record. It may be released only with the patient's separate written authorization."


def _block_text(block: Block) -> str:
    match block.kind:
        case "heading":
            return f"# {block.text}"
        case "bullets":
            return "\n".join(f"- {row[0]}" for row in block.rows)
        case "steps":
            return "\n".join(f"{number}. {row[0]}" for number, row in enumerate(block.rows, 1))
        case "ticks":
            return "\n".join(map(tick_line, block.rows))
        case "fields":
            return "\n".join(": ".join(row) for row in block.rows)
        case "table":
            rows = [block.rows[0], ["---"] * len(block.rows[0]), *block.rows[1:]]
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return block.text


def _is_image(recipe: PageSpec) -> bool:
    return bool(recipe.scan or (recipe.picture and not recipe.picture.words))


def _page_text(recipe: PageSpec, number: int) -> list[str]:
    """List the paragraphs of one page of a document."""
    if _is_image(recipe):
        return [f"[Page {number} is an image, and has no text. It is in the PDF.]"]
    identity = "; ".join(": ".join(pair) for pair in recipe.identity)
    head = [f"{recipe.letterhead.name}\n{recipe.title}\n{identity}"] if recipe.number == 1 or number == 1 else []
    words = ["\n".join(recipe.picture.words)] if recipe.picture else []
    return [*head, *words, *map(_block_text, recipe.blocks)]


def _attachment(text: str) -> Json:
    return {"contentType": "text/plain; charset=utf-8", "data": b64encode(text.encode(errors="replace")).decode()}


def type_of(kind: DocumentKind) -> Json:
    """Return a kind of document as a CodeableConcept."""
    loinc = [{"system": LOINC, "code": _LOINC_TYPES[kind.id]}] if kind.id in _LOINC_TYPES else []
    return {"coding": [{"system": LOCAL, "code": kind.id}, *loinc], "text": kind.name}


def _day_period(day: date) -> Json:
    return {"start": day.isoformat(), "end": day.isoformat()}


def with_title(text: str, *titles: str) -> str:
    """Put titles on a note's first line, where the screens show them too, since a note has no field for one."""
    title = ", ".join(dict.fromkeys(" ".join(each.split()) for each in titles if each not in ("", NOTE["text"])))
    return text if title in ("", _title_of(text)) else f"{_TITLE}{title}\n\n{text}".strip()


def _title_of(text: str) -> str:
    return text.partition("\n")[0].removeprefix(_TITLE) if text.startswith(_TITLE) else ""


def document(context: RequestContext, row: Document) -> Json:
    """Return a document as a DocumentReference that links to its PDF. `with_text` adds its words."""
    label = coded(HL7 + "v3-Confidentiality", "R") | {"text": _RESTRICTED}
    visits = context.world.find(Encounter, document_id=row.id)
    return {
        "status": "current",
        "docStatus": "final" if row.status == "signed" else "preliminary",
        "type": type_of(context.get(DocumentKind, row.kind)),
        "category": [coded(LOCAL, "administrative") if row.kind in _OFFICE_KINDS else CLINICAL],
        "subject": context.patient(row.patient_id),
        "date": instant(datetime.combine(row.date, time())),
        "author": [context.person_named(row.author)],
        "description": row.title,
        "securityLabel": [label] if row.restricted else [],
        "content": [{"attachment": {"contentType": PDF, "url": f"Binary/{row.id}"}}],
        "context": {
            "encounter": [{"reference": f"Encounter/{visit.id}"} for visit in visits],
            "period": _day_period(row.date),
        },
    }


def with_text(context: RequestContext, resource: Json) -> Json:
    """Add a document's text to its resource, and return any other resource as it is.

    This is apart from the view so that pages are read only for the documents that are sent, and not for all that a
    search looks at.
    """
    if resource["resourceType"] != "DocumentReference" or not (
        row := context.world.get_or_none(Document, resource["id"])
    ):
        return resource
    recipes = [page.recipe for page in files.pages_of(context.world, row.id)]
    if all(map(_is_image, recipes)):
        return resource
    parts = [part for number, recipe in enumerate(recipes, 1) for part in _page_text(recipe, number)]
    text = "\n\n".join([*[_RESTRICTED] * row.restricted, *parts])
    return resource | {"content": [{"attachment": _attachment(text)}, *resource["content"]]}


def note(context: RequestContext, row: Note) -> Json:
    resources, references = contained(context, row.patient_id, row.findings, row.plan)
    return {
        "contained": resources,
        "status": "entered-in-error" if row.retracted else "current",
        "docStatus": "final",
        "type": NOTE,
        "category": [CLINICAL],
        "subject": context.patient(row.patient_id),
        "date": instant(row.written),
        "author": [context.person_named(row.author)],
        "description": _title_of(row.text) or (f"Note on {row.about}" if row.about else "Chart note"),
        "content": [{"attachment": _attachment(row.text)}],
        "context": {"period": _day_period(row.written.date()), "related": references},
    }


def binary(context: RequestContext, row: Document) -> Json:
    pdf = files.pdf_of(files.pages_of(context.world, row.id), row.turn)
    reference = {"reference": f"DocumentReference/{row.id}"}
    return {"contentType": PDF, "securityContext": reference, "data": b64encode(pdf).decode()}


def library(context: RequestContext, row: Guideline) -> Json:
    """Return a guideline as a Library."""
    return {
        "id": row.id.replace("_", "."),  # A FHIR id cannot have an underscore.
        "title": row.title,
        "status": "active",
        "type": {"text": "Clinical guideline"},
        "topic": [coded(LOCAL, "-".join(row.specialty.lower().split())) | {"text": row.specialty}],
        "content": [_attachment("\n\n".join([row.title, *map(_block_text, row.blocks)]))],
    }
