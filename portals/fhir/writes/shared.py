"""Elements that many resources have."""

from collections.abc import Iterable

from portalsim.world.schema import Problem

from .body import Element, When
from .coding import Unknown, diagnosis_in, parts_of, said


def joined(texts: Iterable[str]) -> str:
    return "\n".join(dict.fromkeys(filter(None, texts)))


def patient_in(body: Element) -> str:
    body.require("subject", 'Give {"reference": "Patient/MRN"}.')
    return body.one("subject").target("Patient").row.id


def provider_in(reference: Element) -> str:
    """With none, or only a name, it is the user."""
    if reference.data.keys() <= {"display", "type"}:
        reference.pass_over(display=str, type=str)
        return ""
    return reference.target("Practitioner").row.id


def pass_over_protocols(body: Element) -> None:
    """The addresses of protocols that it follows."""
    for name in ("instantiatesCanonical", "instantiatesUri"):
        body.texts(name)


def notes_in(body: Element) -> list[str]:
    if isinstance(body.data.get("note"), dict):  # As MedAgentBench's functions send it.
        body.data["note"] = [body.data["note"]]
    notes = body.many("note")
    for note in notes:
        note.pass_over(authorReference=dict, authorString=str, time=str)
    return [note.text("text") for note in notes]


def day_in(body: Element, prefix: str, past: bool = False) -> When | None:
    """From `prefixDateTime`, or a `prefixPeriod` that does not leave the day open."""
    period = body.one(f"{prefix}Period")
    at = body.when(f"{prefix}DateTime", past=past)
    start, end = period.when("start", past=past), period.when("end", past=past)
    if period and (at or "start" not in period.data or (start and end and end.day != start.day)):
        raise period.refused("", f"This EHR stores one day. Give only {prefix}DateTime.")
    if start and end and end.clock and end < start:
        raise period.malformed("end", "This is before start.", "invariant")
    return at or start


def reasons_in(body: Element) -> tuple[str | None, list[str]]:
    """The first reason that is among the clinic's diagnoses, and the rest in words."""
    codes, words = [], []
    for reason in body.many("reasonCode"):
        try:
            if parts_of(reason)[0]:
                codes.append(diagnosis_in(reason, "Or give the reason only as `text`."))
                continue
        except Unknown:
            reason.warn("", "This is not among the clinic's diagnoses, and is kept as a comment.")
        words.append(said(reason))
    for reference in body.many("reasonReference"):
        if reference.text("reference").startswith("#"):  # A finding, which only an order can contain.
            reference.pass_over(display=str, type=str)
            continue
        row = reference.target("Condition", "Observation", "DocumentReference", "Procedure").row
        codes += [row.code] if isinstance(row, Problem) else []
    return next(iter(codes), None), [f"Reason: {each}" for each in (*words, *codes[1:])]
