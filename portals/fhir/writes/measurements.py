"""Reads an Observation's value and unit."""

import re

from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from .body import Element
from .coding import Coding, Term, concept_text, match_term
from .units import read_amount, read_unit, split_amount

_PRESSURES = [
    Term(code, Coding(terms.LOINC, code), [name, name.split()[0], f"{name.split()[0]} BP", f"{name[0]}BP"])
    for code, name in terms.PRESSURES.items()
]
VALUES = ("valueQuantity", "valueString", "valueInteger", "valueCodeableConcept", "component")


def _pressure(body: Element, concept: Concept) -> str:
    """Read a blood pressure's two components as one value, such as `120/80`."""
    advice, found = "A blood pressure has one systolic (8480-6) and one diastolic (8462-4) component.", []
    for part in body.children("component"):
        part.ignore(interpretation=list, referenceRange=list)
        code = match_term(part.child("code"), _PRESSURES, advice).id
        found.append((code, read_amount(part.child("valueQuantity"), concept)[0].removesuffix(".0")))
    if sorted(code for code, _ in found) != sorted(terms.PRESSURES):
        raise body.refused("component", advice)
    return "/".join(dict(found)[code] for code in terms.PRESSURES)


def read_measurement(body: Element, concept: Concept) -> tuple[str, str]:
    """Return an Observation's value and unit, from whichever one of `VALUES` it has."""
    given = [name for name in VALUES if name in body.data]
    if concept.id == terminology.BLOOD_PRESSURE and "component" in given and set(given) <= {"component", "valueString"}:
        value = _pressure(body, concept)
        if not re.match(rf"$|{re.escape(value)}\b", body.text("valueString")):
            raise body.refused("valueString", "This and the components disagree.")
        return value, ""
    if len(given) != 1 or given == ["component"]:
        why = "Give one valueQuantity or valueString. Only a blood pressure has components."
        raise body.malformed("value", why, "required")
    if given == ["valueQuantity"]:
        return read_amount(body.child("valueQuantity"), concept)
    number = body.number("valueInteger")
    text = (
        body.text("valueString") or concept_text(body.child("valueCodeableConcept"))
        if number is None
        else f"{number:f}"
    )
    if concept.unit and concept.id != terminology.BLOOD_PRESSURE and (amount := split_amount(text)):
        return amount[0], read_unit(body, concept, amount[1])
    return text, ""
