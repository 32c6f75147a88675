"""The check that the right pages, and no others, went with a submission or a filing."""

from typing import Any

from portalsim.world.attachments import documents_of_pages, has_unknown_pages

from ..causes import NEVER_TRANSFERRED
from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from .fields import Fault
from .model import Check
from .wording import show


def file_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """List the required documents that a row lacks, and the unrelated ones that it carries.

    Only content counts: a file's name, and how its pages were split, play no part.
    """
    subject, rows = SUBJECTS[check.subject], [row]
    if key := subject.pooled_by:
        others = subject.standing_for_task(evidence)
        rows = [each for each in others if (each.patient_id, getattr(each, key)) == (row.patient_id, getattr(row, key))]
    pages = [page for each in rows if subject.pages for page in subject.pages(each, evidence.final)]
    sent = {each.document.id: each for each in documents_of_pages(evidence.final, pages)}
    faults = []
    for id in check.files or ():
        if id not in sent or not sent[id].whole:
            how = f"only {len(sent[id].pages)} of its pages" if id in sent else "not attached"
            faults.append(
                Fault(f"{show(id, evidence)} attached", f"{show(id, evidence)}: {how}", "files", NEVER_TRANSFERRED)
            )
    for id, each in sent.items():
        related = each.document.topic in (*check.topics, "general")
        if id not in (check.files or ()) and not (related and each.document.patient_id in (row.patient_id, None)):
            faults.append(Fault("nothing unrelated attached", f"{show(id, evidence)} attached", "unrelated"))
    if any(has_unknown_pages(evidence.final, getattr(each, "files", [])) for each in rows):
        faults.append(Fault("nothing unrelated attached", "a page that is from no record", "unrelated"))
    return faults
