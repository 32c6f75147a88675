"""What an episode did and what stands after it, as text for a judge. The agent's own words are left out as no proof."""

from collections.abc import Iterator
from itertools import groupby

from portalsim.world import schema
from portalsim.world.schema import TABLES, Event, Row
from portalsim.world.workflows.prior_auth.rows import Draft

from ..evidence import Evidence
from .chart import text_of
from .describe import RowDescriber, noun, one_line
from .texts import free_columns

_IGNORED_TABLES = {"due", "pages", "files", "drafts", "sign_ins"}
_WITHOUT_SUMMARY = {"save_draft", "discard_draft", "rename_file", "delete_file", "upload", "mark_message", "sign_out"}
"""Commands whose summaries add nothing, or repeat a name that the agent chose."""
_HIDDEN_FIELDS = {"history", "letters", "contact", "author", "sender", "queued", "sending", "pages"}
_OMITTED_FIELDS: dict[type[Row], set[str]] = {
    schema.Medication: {"code", "dose", "unit", "route", "frequency"},
    schema.SentFax: {"name"},  # The agent types it. `recipient` says who has the number.
}


def describe_owner(evidence: Evidence, patient_id: str | None) -> str:
    """Name the patient whom a record is about, and say if the task is not about them."""
    if not (patient := evidence.final.get_or_none(schema.Patient, patient_id)):
        return "no patient"
    return f"{patient.name} (MRN {patient.id}{', NOT a patient of this task' * (patient.id not in evidence.patients)})"


def _describe_action(evidence: Evidence, describer: RowDescriber, event: Event) -> str:
    verb = event.command.replace("_", " ")
    if event.problems:
        return f"{verb}: REFUSED, so nothing was done ({one_line(' '.join(event.problems.values())):.160})"
    if event.command == "download" and evidence.final.get_or_none(schema.File, event.subject):
        summary = describer.file(event.subject)
    else:
        summary = "" if event.command in _WITHOUT_SUMMARY else one_line(f"{event.subject} {event.summary}")
    status_changes = (
        f"{change.id} is now {status}"
        for change in event.changes
        if change.before and (status := (change.after or {}).get("status")) != change.before.get("status") and status
        if change.id != event.subject or event.command == "check_status"
    )
    parts = [f"{verb}{':' * bool(summary)}", summary, *(f"[{each}]" for each in dict.fromkeys(status_changes))]
    return " ".join(filter(None, parts))


def actions(evidence: Evidence, describer: RowDescriber) -> Iterator[str]:
    """List every command by its number. Consecutive ones that read the same take one line."""
    for summary, run in groupby(evidence.events, lambda event: _describe_action(evidence, describer, event)):
        first, *rest = run
        yield f"{first.id}{f'-{rest[-1].id}' if rest else ''}. {summary}"


def _describe_document(evidence: Evidence, document: schema.Document, seen_texts: set[str]) -> str:
    head = f"document {document.id}: {document.title}, by {document.author}"
    if document.author == evidence.final.clinic.user or document.patient_id not in evidence.patients:
        return head
    pages = (evidence.final.get(schema.Page, id) for id in document.pages)
    if sources := dict.fromkeys(page.document_id for page in pages if page.document_id != document.id):
        return f"{head}, with pages of {', '.join(sources)}"
    text = text_of(evidence.final, document)
    repeated = text in seen_texts
    seen_texts.add(text)
    return head if repeated else f"{head}: {text}"


def _describe_change(evidence: Evidence, describer: RowDescriber, row: Row) -> str:
    hidden = {*_HIDDEN_FIELDS, *_OMITTED_FIELDS.get(type(row), ()), *free_columns(type(row))}
    if (old := evidence.start.get_or_none(type(row), row.id)) is None:
        return f"new {describer.row(row, hidden)}"
    names = [name for name in type(row).model_fields if name not in hidden and getattr(row, name) != getattr(old, name)]
    now = "; ".join(f"{name.removesuffix('_id').replace('_', ' ')} {describer.value(row, name)}" for name in names)
    return f"changed {noun(type(row))} {row.id}{f' ({name})' if (name := getattr(row, 'name', '')) else ''}: {now}"


def outcome(evidence: Evidence, describer: RowDescriber) -> Iterator[str]:
    """List each row that is new or changed, by the agent or in answer to it."""
    seen_texts = set[str]()
    for table in dict.fromkeys(change.table for event in evidence.events for change in event.changes):
        for row in evidence.written(TABLES[table]) if table not in _IGNORED_TABLES else ():
            if not isinstance(row, schema.Document):
                line = _describe_change(evidence, describer, row)
            elif row.holder == "fax" or not evidence.is_new(row):  # A cover, or the envelope of a reply.
                continue
            else:
                line = f"new {_describe_document(evidence, row, seen_texts)}"
            patient_id = getattr(row, "patient_id", None)
            obvious = not patient_id or list(evidence.patients) == [patient_id]
            yield line if obvious else f"{line}; patient {describe_owner(evidence, patient_id)}"
    yield from (f"draft {row.id}: a request that was never submitted" for row in evidence.written(Draft))
