"""What an episode did, and what stands after it. It holds none of the agent's free text, which proves nothing."""

from collections.abc import Iterator
from itertools import groupby

from portalsim.world import schema
from portalsim.world.schema import TABLES, Event, Row
from portalsim.world.workflows.prior_auth.rows import Draft

from ..evidence import Evidence
from .chart import text_of
from .describe import Lines, noun, one_line
from .texts import free_columns

_NO_OUTCOME = {"due", "pages", "files", "drafts", "sign_ins"}
_UNSAID = {"save_draft", "discard_draft", "rename_file", "delete_file", "upload", "mark_message", "sign_out"}
"""Commands whose summaries add nothing, or repeat a name that the agent chose."""
_UNSHOWN = {"history", "letters", "contact", "author", "sender", "queued", "sending", "pages"}
_SAID_OTHERWISE: dict[type[Row], set[str]] = {
    schema.Medication: {"code", "dose", "unit", "route", "frequency"},
    schema.SentFax: {"name"},  # The agent types it. `recipient` says who has the number.
}


def whose(evidence: Evidence, patient_id: str | None) -> str:
    if not (patient := evidence.final.maybe(schema.Patient, patient_id)):
        return "no patient"
    return f"{patient.name} (MRN {patient.id}{', NOT a patient of this task' * (patient.id not in evidence.patients)})"


def _action(evidence: Evidence, lines: Lines, event: Event) -> str:
    verb = event.command.replace("_", " ")
    if event.problems:
        return f"{verb}: REFUSED, so nothing was done ({one_line(' '.join(event.problems.values())):.160})"
    if event.command == "download" and evidence.final.maybe(schema.File, event.subject):
        said = lines.file(event.subject)
    else:
        said = "" if event.command in _UNSAID else one_line(f"{event.subject} {event.summary}")
    moved = (
        f"{change.id} is now {status}"
        for change in event.changes
        if change.before and (status := (change.after or {}).get("status")) != change.before.get("status") and status
        if change.id != event.subject or event.command == "check_status"
    )
    return " ".join(filter(None, [f"{verb}{':' * bool(said)}", said, *(f"[{each}]" for each in dict.fromkeys(moved))]))


def actions(evidence: Evidence, lines: Lines) -> Iterator[str]:
    """List every command by its number. A run of the same one takes one line."""
    for said, run in groupby(evidence.events, lambda event: _action(evidence, lines, event)):
        first, *rest = run
        yield f"{first.id}{f'-{rest[-1].id}' if rest else ''}. {said}"


def _document(evidence: Evidence, document: schema.Document, told: set[str]) -> str:
    head = f"document {document.id}: {document.title}, by {document.author}"
    if document.author == evidence.final.clinic.user or document.patient_id not in evidence.patients:
        return head
    pages = (evidence.final.get(schema.Page, id) for id in document.pages)
    if sources := dict.fromkeys(page.document_id for page in pages if page.document_id != document.id):
        return f"{head}, with pages of {', '.join(sources)}"
    text = text_of(evidence.final, document)
    repeated = text in told
    told.add(text)
    return head if repeated else f"{head}: {text}"


def _row(evidence: Evidence, lines: Lines, row: Row) -> str:
    hidden = {*_UNSHOWN, *_SAID_OTHERWISE.get(type(row), ()), *free_columns(type(row))}
    if (old := evidence.start.maybe(type(row), row.id)) is None:
        return f"new {lines.row(row, hidden)}"
    names = [name for name in type(row).model_fields if name not in hidden and getattr(row, name) != getattr(old, name)]
    now = "; ".join(f"{name.removesuffix('_id').replace('_', ' ')} {lines.value(row, name)}" for name in names)
    return f"changed {noun(type(row))} {row.id}{f' ({name})' if (name := getattr(row, 'name', '')) else ''}: {now}"


def outcome(evidence: Evidence, lines: Lines) -> Iterator[str]:
    """List each row that is new or changed, by the agent or in answer to it."""
    told = set[str]()
    for table in dict.fromkeys(change.table for event in evidence.events for change in event.changes):
        for row in evidence.written(TABLES[table]) if table not in _NO_OUTCOME else ():
            if not isinstance(row, schema.Document):
                line = _row(evidence, lines, row)
            elif row.holder == "fax" or not evidence.is_new(row):  # A cover, or the envelope of a reply.
                continue
            else:
                line = f"new {_document(evidence, row, told)}"
            patient_id = getattr(row, "patient_id", None)
            obvious = not patient_id or list(evidence.patients) == [patient_id]
            yield line if obvious else f"{line}; patient {whose(evidence, patient_id)}"
    yield from (f"draft {row.id}: a request that was never submitted" for row in evidence.written(Draft))
