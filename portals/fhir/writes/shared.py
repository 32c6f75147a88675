"""Readers of the elements that many types of resource have."""

from collections.abc import Iterable

from portalsim.world.schema import Problem

from .body import Element, LocalTime
from .coding import UnknownConcept, codings_and_texts, concept_text, read_diagnosis


def join_distinct(texts: Iterable[str]) -> str:
    """Join texts as lines, leaving out blanks and repeats."""
    return "\n".join(dict.fromkeys(filter(None, texts)))


def read_patient(body: Element) -> str:
    """Return the MRN of a resource's subject."""
    body.require("subject", 'Give {"reference": "Patient/MRN"}.')
    return body.child("subject").target("Patient").row.id


def read_provider(reference: Element) -> str:
    """Return the id of the provider that a Reference names. With none, or only a name, return "" for the user."""
    if reference.data.keys() <= {"display", "type"}:
        reference.ignore(display=str, type=str)
        return ""
    return reference.target("Practitioner").row.id


def ignore_protocols(body: Element) -> None:
    """Accept and ignore the addresses of the protocols that a resource follows."""
    for name in ("instantiatesCanonical", "instantiatesUri"):
        body.texts(name)


def read_notes(body: Element) -> list[str]:
    """List the texts in a resource's `note`."""
    if isinstance(body.data.get("note"), dict):  # As MedAgentBench's functions send it.
        body.data["note"] = [body.data["note"]]
    notes = body.children("note")
    for note in notes:
        note.ignore(authorReference=dict, authorString=str, time=str)
    return [note.text("text") for note in notes]


def read_day(body: Element, prefix: str, past: bool = False) -> LocalTime | None:
    """Read a day and any time from `prefixDateTime`, or from a `prefixPeriod` that lies within one day."""
    period = body.child(f"{prefix}Period")
    at = body.local_time(f"{prefix}DateTime", past=past)
    start, end = period.local_time("start", past=past), period.local_time("end", past=past)
    if period and (at or "start" not in period.data or (start and end and end.day != start.day)):
        raise period.refused("", f"This EHR stores one day. Give only {prefix}DateTime.")
    if start and end and end.time_of_day and end < start:
        raise period.malformed("end", "This is before start.", "invariant")
    return at or start


def read_reasons(body: Element) -> tuple[str | None, list[str]]:
    """Return a resource's first reason that is among the clinic's diagnoses, and its other reasons in words."""
    codes, words = [], []
    for reason in body.children("reasonCode"):
        try:
            if codings_and_texts(reason)[0]:
                codes.append(read_diagnosis(reason, "Or give the reason only as `text`."))
                continue
        except UnknownConcept:
            reason.warn("", "This is not among the clinic's diagnoses, and is kept as a comment.")
        words.append(concept_text(reason))
    for reference in body.children("reasonReference"):
        if reference.text("reference").startswith("#"):  # A finding, which only an order can contain.
            reference.ignore(display=str, type=str)
            continue
        row = reference.target("Condition", "Observation", "DocumentReference", "Procedure").row
        codes += [row.code] if isinstance(row, Problem) else []
    return next(iter(codes), None), [f"Reason: {each}" for each in (*words, *codes[1:])]
