"""Looking up clinical concepts, converting their units, wording results and prescriptions, and reading allergies."""

import re
import unicodedata
from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

from portalsim.world.errors import unknown_name_message
from portalsim.world.schema import Medication
from portalsim.world.schema.dosing import FREQUENCIES, ROUTES
from portalsim.world.store import Store

from .rows import Concept

MEASURED = ("lab", "vital", "social")
ORDERABLE = ("lab", "imaging", "procedure", "referral")
BLOOD_PRESSURE = "blood-pressure"
"""The one result that is two numbers."""


_GRAMS = {"g": 1.0, "mg": 1e-3, "mcg": 1e-6}
_PREFIXES = {"": "", "kilo": "k", "deci": "d", "centi": "c", "milli": "m", "micro": "u", "nano": "n", "pico": "p"}
_BASES = {"gram": "g", "liter": "l", "litre": "l", "meter": "m", "metre": "m", "mole": "mol", "equivalent": "eq"}
# Other spellings of a unit, or of one side of its stroke, in lower case and in the singular.
_SPELLINGS = {
    **{prefix + base: short + symbol for prefix, short in _PREFIXES.items() for base, symbol in _BASES.items()},
    **dict.fromkeys(("iu", "u", "internationalunit"), "unit"),
    **dict.fromkeys(("cel", "degc", "celsiu", "degreesc", "degreescelsiu"), "c"),
    **dict.fromkeys(("degf", "fahrenheit", "degreesf", "degreesfahrenheit"), "f"),
    **dict.fromkeys(("lbav", "pound"), "lb"),
    **dict.fromkeys(("ini", "inch", "inche"), "in"),
    **dict.fromkeys(("beat", "1"), ""),
    **{"mcg": "ug", "gm": "g", "tab": "tablet", "percent": "%", "bpm": "/min", "millimetersofmercury": "mmhg"},
    **{"second": "s", "minute": "min", "hour": "h", "hr": "h", "day": "d"},
    **dict.fromkeys(("year", "yr", "y", "yearsold", "yearold", "yrsold", "yo"), "a"),
}
_COUNTED = ("points", "drinks/day", "pack-years", "years", "days")


def find_concept(store: Store, text: str, kinds: Collection[str]) -> Concept:
    """Find a concept of one of these kinds by its id, code, name or alias, or raise ValueError."""
    wanted = " ".join(text.split()).lower()
    found = store.select(
        Concept,
        "WHERE id = ?1 OR lower(code) = ?1 OR lower(name) = ?1 "
        "OR EXISTS (SELECT 1 FROM json_each(aliases) WHERE lower(value) = ?1) ORDER BY id != ?1, id",
        [wanted],
    )
    if concept := next((each for each in found if each.kind in kinds), None):
        return concept
    if found:
        raise ValueError(f"{found[0].name} is of the kind {found[0].kind}, and this takes {', '.join(kinds)}.")
    why = unknown_name_message(
        "code or name", text[:80], [each.name for each in store.find(Concept) if each.kind in kinds]
    )
    raise ValueError(why[0].upper() + why[1:])


def concepts_of(store: Store, names: Collection[str]) -> list[Concept]:
    """List the concepts that count as any of these ids or classes. Raise ValueError for a name that none counts as."""
    found: dict[str, Concept] = {}
    for name in names:
        clause = "WHERE id = ?1 OR EXISTS (SELECT 1 FROM json_each(classes) WHERE value = ?1) ORDER BY id"
        if not (fitting := store.select(Concept, clause, [name])):
            known = {word for each in store.find(Concept) for word in (each.id, *each.classes)}
            raise ValueError(unknown_name_message("concept or class", name, known))
        found |= {each.id: each for each in fitting}
    return list(found.values())


def format_number(number: float) -> str:
    """Format a number with no exponent and no trailing zero."""
    return f"{Decimal(f'{number:.10g}'):f}"


def conversions(concept: Concept) -> dict[str, tuple[float, float]]:
    """Return every unit that a concept can be given in, the usual one first, with its factor and offset to that one."""
    masses = _GRAMS if concept.kind == "drug" and concept.unit in _GRAMS else {}
    scaled = {unit: (grams / _GRAMS[concept.unit], 0.0) for unit, grams in masses.items()}
    return {concept.unit: (1.0, 0.0)} | scaled | concept.units


def unit_after(value: object, unit: str) -> str:
    """Return a unit as it is printed after a value: 1 point, and 2 points."""
    return re.sub(r"s\b", "", unit) if str(value) == "1" and unit in _COUNTED else unit


def _normalize_unit(unit: str) -> str:
    """Reduce a unit to one spelling, for comparison."""
    lower = unicodedata.normalize("NFKC", unit).lower().replace("\u03bc", "u")
    sides = (re.sub(r"[\s\[\]{}_°]", "", side) for side in re.split(r"/|\bper\b", lower))
    return "/".join(_SPELLINGS.get(bare, bare) for bare in (re.sub(r"(?<=..)s$", "", side) for side in sides))


def same_unit(one: str, other: str) -> bool:
    return _normalize_unit(one) == _normalize_unit(other)


def unit_of(concept: Concept, written: str) -> str:
    """Return the concept's own spelling of a unit, or raise ValueError. A blank unit means the usual one.

    The unit may be written as in UCUM, the code system for units that FHIR uses.
    """
    known = conversions(concept)
    if written in known:
        return written
    for unit in known:
        if not written or same_unit(unit, written):
            return unit
    raise ValueError(f"{concept.name} is given in {' or '.join(known)}." if concept.unit else "It takes no unit.")


def in_usual_unit(concept: Concept, value: float | str, unit: str) -> float | None:
    """Convert a value to the concept's usual unit. Return None if the value is not one number."""
    if isinstance(value, str) and not re.fullmatch(r"-?\d+(\.\d+)?", value):
        return None
    factor, offset = conversions(concept).get(unit, (1, 0))
    return float(f"{float(value) * factor + offset:.10g}")


def _rounded(limit: float, exact: bool) -> float:
    return limit if exact else float(f"{limit:.{2 if limit < 10 else 3}g}")


def result_fields(concept: Concept, value: str, unit: str = "") -> dict[str, Any]:
    """Return the columns of a `Result` that follow from what was measured, or raise ValueError."""
    if concept.panel:
        raise ValueError(f"{concept.name} is a panel. Give each of its tests.")
    unit, normal, flag = unit_of(concept, unit), "", ""
    if concept.id == BLOOD_PRESSURE:
        match = re.fullmatch(r"([1-9][0-9]{1,2}) ?/ ?([1-9][0-9]{1,2}) ?(mm ?\[?hg]?)?", value, re.I)
        if not match or int(match[1]) <= int(match[2]):
            raise ValueError("Enter systolic over diastolic, such as 120/80.")
        value = f"{match[1]}/{match[2]}"
    elif concept.unit:
        if not re.fullmatch(r"-?[0-9]{1,7}(\.[0-9]{1,6})?", value):
            raise ValueError("Enter a number.")
        usual = in_usual_unit(concept, value, unit) or 0
        if float(value) < 0 <= (concept.low or 0):
            raise ValueError(f"{concept.name} cannot be below 0.")
        factor, offset = conversions(concept)[unit]
        low, high = (
            None if end is None else format_number(_rounded((end - offset) / factor, unit == concept.unit))
            for end in (concept.low, concept.high)
        )
        normal = f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less" if high else ""
        if concept.high is not None and usual > concept.high:
            flag = "High"
        elif concept.low is not None and usual < concept.low:
            flag = "Low"
    about = {"code": concept.id, "name": concept.name, "category": concept.kind}
    return about | {"value": value, "unit": unit, "normal": normal, "flag": flag}


def amount_of(dose: float, unit: str) -> str:
    """Word a dose, such as "10 mg" or "2 puffs"."""
    return f"{format_number(dose)} {unit}{'s' * (unit in ('unit', 'puff', 'spray', 'tablet') and dose != 1)}"


def prescription_fields(
    concept: Concept, dose: float, unit: str, route: str, frequency: str, days: int | None, as_needed: bool
) -> dict[str, Any]:
    """Return the columns of a `Medication` that say what to take. Raise ValueError for a unit that does not fit."""
    unit = unit_of(concept, unit)
    words = [amount_of(dose, unit), ROUTES[route], FREQUENCIES[frequency].words, *["as needed"] * as_needed]
    words += [f"for {days} day{'s' * (days != 1)}"] if days and frequency != "once" else []
    how = {"dose": dose, "unit": unit, "route": route, "frequency": frequency, "days": days, "as_needed": as_needed}
    return {"code": concept.id, "name": concept.name, "directions": " ".join(words), **how}


def last_day(prescription: Medication) -> date:
    """Return the last day of a prescription's course, or `date.max` if it has no end."""
    if prescription.frequency == "once":
        return prescription.start
    return prescription.start + timedelta(prescription.days - 1) if prescription.days else date.max


class Allergy(NamedTuple):
    """One entry of a chart's list of allergies."""

    substance: str
    reaction: str

    def rules_out(self, concept: Concept) -> bool:
        """Whether the allergy is to this drug or one of its classes. Cross-reactions are for guidelines to say."""
        word = "-".join(self.substance.lower().split())
        names = {"-".join(name.lower().split()) for name in (concept.name, *concept.aliases)}
        return word in names or any(concept.counts_as(each) for each in (word, word.removesuffix("s")))


def allergies_in(listed: str) -> list[Allergy]:
    """Read a chart's list of allergies, such as `Penicillin (rash); Latex`."""
    found = re.findall(r"\s*([^;(]+?)\s*(?:\(([^)]*)\))?\s*(?:;|$)", listed)
    return [Allergy(*each) for each in found if each[0].lower() != "none known"]
