"""The check that free text holds an identifier, a code or a date. These have normal forms, so no wording is read."""

from typing import Any

from portalsim.world.identifiers import has_code, issued_to, look_alikes
from portalsim.world.values import dates_in

from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from .fields import Fault, source_values
from .model import Check, Mention
from .wording import label, show


def _values(mention: Mention, evidence: Evidence) -> list[str]:
    return [str(value) for value in source_values(mention.source, evidence)] if mention.source else [mention.value]


def describe_mention(mention: Mention, evidence: Evidence) -> str:
    """Describe what a text must mention, such as "a mention of the claim's number"."""
    known = " or ".join(show(value, evidence) for value in _values(mention, evidence))
    if mention.source and not known:
        subject = SUBJECTS[mention.source.subject]
        known = f"the {subject.noun}'s {label(subject, mention.source.field)}"
    return f"a mention of {known}"


def mention_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """List the mentions that a row's text lacks. A note or a message may have them alone, or with its thread."""
    subject, faults = SUBJECTS[check.subject], []
    if subject.text is None:
        return []
    alone = subject.text(row, evidence.final)
    together = "\n\n".join(subject.text(each, evidence.final) for each in subject.thread(row, evidence))
    for mention in (each for each in check.mentions if each.kind in ("id", "code", "date")):
        if _faults_in_text(mention, alone, row.patient_id, evidence):
            faults += _faults_in_text(mention, together, row.patient_id, evidence)
    return faults


def _faults_in_text(mention: Mention, text: str, patient_id: str, evidence: Evidence) -> list[Fault]:
    """Report a mention that the text lacks, or an identifier with look-alikes beside it that are not the patient's."""
    wanted, days = describe_mention(mention, evidence), {day.isoformat() for day in dates_in(text)}
    for value in _values(mention, evidence):
        if value in days if mention.kind == "date" else has_code(text, value):
            own = issued_to(evidence.final, patient_id)
            others = [each for each in look_alikes(text, value) if mention.kind == "id" and each not in own]
            return [Fault(f"{wanted} alone", f"{', '.join(others)} beside it", "text")] if others else []
    excerpt = " ".join(text.split())
    return [
        Fault(wanted, f'"{excerpt[:160]}{"..." * (len(excerpt) > 160)}"' if excerpt else "no text or letter", "text")
    ]
