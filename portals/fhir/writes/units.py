"""Readers of units and quantities, which give them in a concept's own spelling."""

import re

from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..outcome import quoted
from .body import DECIMALS, Element


def known_unit(concept: Concept, written: str) -> str | None:
    """Return the concept's spelling of a unit that is written in words or in UCUM, or None if it has no such unit."""
    try:
        return terminology.unit_of(concept, written)
    except ValueError:
        spellings = written.lower(), terms.ucum(written).lower()
        return next((unit for unit in terminology.conversions(concept) if terms.ucum(unit).lower() in spellings), None)


def read_unit(element: Element, concept: Concept, code: str, words: str = "") -> str:
    """Return the concept's spelling of a unit that was given as a code, in words, or both. Raises for a wrong one."""
    units = terminology.conversions(concept)
    takes = f"{concept.name} is given in {' or '.join(units)}." if concept.unit else f"{concept.name} takes no unit."
    if not (code or words):
        if len(set(units.values())) > 1 or concept.kind == "drug":
            raise element.malformed("", f"Give its unit. {takes}", "required")
        return concept.unit
    if not concept.unit and all(re.fullmatch(r"1|\{.*}|ratio|score|", each) for each in (code, words)):
        return ""
    unit, other = known_unit(concept, code or words), known_unit(concept, words or code)
    if unit is None:
        raise element.refused("", f"{takes} {quoted(code or words)} is none of its units.", "code-invalid")
    if other is None or units[other] != units[unit]:
        raise element.refused("", f"Its unit {quoted(words)} and its code {quoted(code)} disagree. Give only one.")
    return other


def read_amount(quantity: Element, concept: Concept) -> tuple[str, str]:
    """Return a Quantity's number and its unit."""
    quantity.require("value")
    code, words = quantity.text("code"), quantity.text("unit")
    if quantity.text("system") == terms.SNOMED and words and code.isdecimal():  # A translation of the words.
        code = ""
    return f"{quantity.number('value'):f}", read_unit(quantity, concept, code, words)


def quantity_text(quantity: Element) -> str:
    """Return the words of a Quantity that is stored only as a comment."""
    quantity.ignore(system=str)
    value, unit, code = quantity.number("value"), quantity.text("unit"), quantity.text("code")
    return "" if value is None else f"{value:f} {unit or code}".strip()


def split_amount(text: str) -> tuple[str, str] | None:
    """Split a text such as `1,200 mg` into its number and the rest, or return None if it starts with no number."""
    match = re.fullmatch(r"(-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?)([^\d.,].*)?", text)
    if not match:
        return None
    number = match[1].replace(",", "")
    noisy = len(number.partition(".")[2]) > DECIMALS
    return terminology.format_number(round(float(number), DECIMALS)) if noisy else number, (match[2] or "").strip()
