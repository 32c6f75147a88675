"""Whether the right pages went with a submission or a filing, and whether a dispute's letter is right."""

from typing import Any

from portalsim.world.policy import enclosures, has_strays, received
from portalsim.world.schema import Document
from portalsim.world.workflows.appeal import letters
from portalsim.world.workflows.appeal.rows import Appeal, Claim

from ..causes import NEVER_TRANSFERRED
from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from .fields import Fault
from .model import Check
from .wording import show


def file_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """Judge by content alone: a file's name, and how its pages were split, play no part."""
    subject, rows = SUBJECTS[check.subject], [row]
    if key := subject.pooled_by:
        others = subject.standing(subject.touched(evidence))
        rows = [each for each in others if (each.patient_id, getattr(each, key)) == (row.patient_id, getattr(row, key))]
    pages = [page for each in rows if subject.pages for page in subject.pages(each, evidence.final)]
    sent = {each.document.id: each for each in enclosures(evidence.final, pages)}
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
    if any(has_strays(evidence.final, getattr(each, "files", [])) for each in rows):
        faults.append(Fault("nothing unrelated attached", "a page that is from no record", "unrelated"))
    return faults


def dispute_faults(appeal: Appeal, evidence: Evidence) -> list[Fault]:
    """Check a dispute's grounds, that an appeal has a letter, and the fields of the letters that the episode wrote."""
    store = evidence.final
    claim = evidence.start.maybe(Claim, appeal.claim_id) or store.get(Claim, appeal.claim_id)  # As it was denied.
    sent = received(store, appeal.patient_id, appeal.files)
    faults = [
        Fault(f"grounds: {each.right}", f"grounds: {each.given}", "grounds")
        for each in (letters.grounds_mistakes(store, claim, appeal) if appeal.channel == "portal" else ())
    ]
    if appeal.level == "appeal" and not any(each.kind == "appeal-letter" for each in sent):
        faults.append(Fault("a letter attached", "no letter", "files", NEVER_TRANSFERRED))
    written = letters.letters_among(store, sent)
    if any(map(evidence.is_new, written)):
        letter, records = letters.as_amended(written), store.find(Document, patient_id=appeal.patient_id)
        for each in (
            *letters.heading_mistakes(store, claim, letter),
            *letters.statement_mistakes(store, claim, letter, records),
        ):
            field = "grounds" if each.field == "grounds" else "letter"
            faults.append(
                Fault(f"the letter's {each.field}: {each.right}", f"the letter's {each.field}: {each.given}", field)
            )
    return faults
