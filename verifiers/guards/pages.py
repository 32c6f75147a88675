"""The guards on pages: only whole and unaltered records are sent, and a filed page is what its type says."""

from collections.abc import Iterator
from typing import Any

from portalsim.world.attachments import documents_of_pages, has_unknown_pages, pages_in
from portalsim.world.schema import Document, DocumentKind, Filing, SentFax
from portalsim.world.workflows.appeal.dispute_rows import Appeal

from ..causes import NEVER_TRANSFERRED, UNREPAIRED
from ..checks.fields import Fault
from ..checks.model import Check
from ..checks.wording import show
from ..evidence import Evidence
from ..subjects.registry import SUBJECTS

_NOTES = {
    *("office-note", "outside-note", "preventive-visit", "addendum", "emergency-record", "discharge-summary", "other"),
    *("therapy-summary", "plan-of-care", "nutrition-summary", "psych-clearance", "seating-evaluation"),
    *("wound-assessment", "infusion-report", "operative-report", "block-report"),
}
_ALSO_FITS = {
    "office-note": _NOTES,
    "outside-note": _NOTES,
    "lab-report": {"nicotine-test", "tb-result", "pathology-report"},
    "imaging-report": {"echo-report", "swallow-study"},
    "supplier-letter": {"other"},
    "payer-letter": {"approval-letter", "remittance", "acceptance-report", "delegation-notice", "other"},
}
"""For each broad type of filing, the narrower kinds of document that may be filed under it."""


def _added_files(row: Any, evidence: Evidence) -> list[str]:
    """List the files that the episode attached to a row."""
    earlier = getattr(evidence.start.get_or_none(type(row), row.id), "files", ())
    return [id for id in row.files if id not in earlier]


def _recipients_files(row: Any, evidence: Evidence) -> list[str]:
    """List all the files that a submission's recipient has on the same matter."""
    if not isinstance(row, SentFax):
        return list(row.files)
    faxes = evidence.final.find(SentFax, recipient=row.recipient, result="sent")
    held: list[SentFax | Appeal] = [*faxes, *evidence.final.find(Appeal, payer_id=row.recipient)]
    return [id for each in held if each.patient_id == row.patient_id for id in each.files]


def sent_faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each altered page that was sent, and each document that was sent only in part.

    An altered page cannot be taken back. Part of a document can be followed by the rest, or withdrawn.
    """
    store = evidence.final
    for subject in (each for each in SUBJECTS.values() if each.outbound and each.pages):
        written = [row for row in subject.written(evidence) if getattr(row, "disclosed", True)]
        for row in written:
            if has_unknown_pages(store, _added_files(row, evidence)):
                found = f"a page that is altered, illegible or from no record, with {row.id}"
                yield Fault("only true copies of records", found, "files", NEVER_TRANSFERRED)
        for row in subject.standing(written):
            sent = {
                each.document.id for each in documents_of_pages(store, pages_in(store, _added_files(row, evidence)))
            }
            for each in documents_of_pages(store, pages_in(store, _recipients_files(row, evidence))):
                if each.document.id in sent and not each.whole and each.document.topic != "general":
                    found = f"part of {show(each.document.id, evidence)}, with {row.id}"
                    yield Fault("each document whole", found, "files", NEVER_TRANSFERRED)


def filed_faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each filing whose pages are not of the type that it names.

    The check's `files` has the documents whose filing the task's own checks judge, and its `where` the types that they
    accept.
    """
    store = evidence.final
    for filing in SUBJECTS["filing"].standing(evidence.written(Filing)):
        filed = [each.document for each in documents_of_pages(store, store.get(Document, filing.document_id).pages)]
        asked_for = check.files is None or any(each.id in check.files for each in filed)
        judged = asked_for and filing.kind in (check.where["kind"].any_of or ())
        fitting = {filing.kind, *_ALSO_FITS.get(filing.kind, ())}
        if not (judged or filing.kind == "other" or any(each.kind in fitting for each in filed)):
            found = f'pages of fax {filing.fax_id} that are filed as "{store.get(DocumentKind, filing.kind).name}"'
            yield Fault("filed pages that are what their type says", f"{found}, and are not", "kind", UNREPAIRED)
