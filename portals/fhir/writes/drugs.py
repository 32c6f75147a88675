"""Reads the drug that a request names, and what its product says of the dose and the route.

The formulary holds ingredients. A product's name is kept as a comment, and its strength turns "2 tablets" into mg.
"""

import re
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from portalsim.world.schema.dosing import ROUTES
from portalsim.world.values import normalize_id
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

from .. import terms
from ..outcome import FhirError, quoted
from . import products
from .body import DECIMALS, Element
from .coding import codings_and_texts, read_concept, read_route, same_code
from .products import Strength
from .units import known_unit, read_amount

Dose = tuple[str, str]
"""A number and its unit."""
_COUNTED = {
    **dict.fromkeys(
        ("tablet", "tab", "tbl", "oraltablet", "capsule", "cap", "oralcapsule", "caplet", "pill"), "tablet"
    ),
    **dict.fromkeys(("puff", "inhalation", "actuation", "actuat"), "puff"),
    **dict.fromkeys(("ml", "milliliter", "millilitre"), "ml"),
    **{each: each for each in ("spray", "patch", "packet")},
    "patche": "patch",
}
_PER = {"tablet": ("",), "packet": ("",), "patch": ("", "time"), "ml": ("ml",), "puff": ("puff",), "spray": ("puff",)}
_MG = {"g": Fraction(1000), "mg": Fraction(1), "mcg": Fraction(1, 1000)}


class Drug(NamedTuple):
    """An ingredient of the formulary, and what the product that was named says about it."""

    concept: Concept
    label: str
    """The product's name, if it says more than the ingredient's."""
    strengths: frozenset[Strength]
    routes: frozenset[str] | None
    """The routes that the product's form allows, or None if it names no form."""
    liquid: bool
    by_ndc: bool


def count_unit(unit: str) -> str:
    """Return the one word for a unit that is counted or poured, such as `tablet` for `{tbl}` or `capsules`, or ""."""
    return _COUNTED.get(normalize_id(unit).lower().removesuffix("s"), "")


def _comparable(product: products.Product) -> frozenset[Strength]:
    """Return a product's strengths with every mass in mg. An inhaler's is of one puff, even if its name omits that."""
    sprayed = not product.liquid and sorted(product.routes or ()) in (["inhaled"], ["nasal"])
    return frozenset(
        Strength(amount * _MG.get(unit, 1), "mg" if unit in _MG else unit, per or "puff" * sprayed)
        for amount, unit, per in product.strengths
    )


def read_drug(element: Element, form: str = "") -> Drug:
    """Read the drug that a CodeableConcept names. `form` is the text of a contained Medication's `form`."""
    concept, (codings, texts) = read_concept(element, ("drug",), "drugs"), codings_and_texts(element)
    listed = {terms.system_and_code(code): name for code, name in concept.products.items()}
    coded = [name for (system, code), name in listed.items() if any(same_code(system, c.code, code) for c in codings)]
    own = {normalize_id(name) for name in (concept.id, concept.name, *concept.aliases)}
    names = [name for name in dict.fromkeys([*coded, *texts]) if normalize_id(name) not in own]
    read = [products.read(name) for name in (*names, form)]
    given = [_comparable(each) for each in sorted(read, key=lambda each: each.unitless) if each.strengths]
    strengths = given[0] if given else frozenset[Strength]()
    forms = [each.routes for each in read if each.routes is not None]
    routes = frozenset.intersection(*forms) if forms else None
    amounts = [{each.amount for each in _comparable(one)} for one in read if one.strengths and not one.unitless]
    alike = all(each <= amounts[0] or amounts[0] <= each for each in amounts) or any(each.liquid for each in read)
    if not alike or (all(forms) and routes == frozenset()):
        why = f"This names different products: {' and '.join(map(quoted, names[:3]))}. Make them agree."
        raise element.refused("", why, "code-invalid")
    if len({frozenset(each for each in one if each.per == "ml") for one in given} - {frozenset()}) > 1:
        raise element.refused("", "This gives different concentrations. Make them agree.", "code-invalid")
    if routes is not None and routes.isdisjoint(concept.routes or ROUTES):
        given_by = " or ".join(concept.routes or ROUTES)
        why = f"The formulary has no such form of {concept.name}. Its route here is {given_by}."
        raise element.refused("", why, "code-invalid")
    weaker = any(each.words & {"ss", "single"} for each in read)
    if concept.strength and (weaker or not strengths <= _tablet_strengths(concept)):
        mg = "/".join(map(terminology.format_number, concept.strength))
        raise element.refused("", f"The formulary has {concept.name} only as the tablet of {mg} mg.", "code-invalid")
    by_ndc = any(each.system == terms.NDC for each in codings)
    return Drug(concept, next(iter(names), ""), strengths, routes, any(each.liquid for each in read), by_ndc)


def _tablet_strengths(concept: Concept) -> frozenset[Strength]:
    """Return the strengths of the formulary's one tablet, for a drug whose dose is counted in tablets."""
    return frozenset(Strength(Fraction(str(each)), "mg", "") for each in concept.strength)


def _number_text(number: Fraction) -> str:
    return terminology.format_number(round(float(number), DECIMALS))


def _in_usual_unit(concept: Concept, dose: Dose) -> float:
    return terminology.in_usual_unit(concept, float(dose[0]), dose[1]) or 0


def amount_in_one(drug: Drug, unit: str) -> Fraction | None:
    """Return how much one tablet, mL or puff of the product holds, in the drug's usual unit, if that is known."""
    concept, kind = drug.concept, count_unit(unit)
    if not kind or (drug.liquid and kind == "tablet"):
        return None
    if kind == count_unit(concept.unit):
        return None if drug.liquid and kind == "puff" else Fraction(1)
    amounts = {
        Fraction(str(_in_usual_unit(concept, (str(float(each.amount)), own))))
        for each in drug.strengths
        if each.per in _PER[kind] and (own := known_unit(concept, each.unit))
    }
    if concept.dose_is_sum and amounts:
        return sum(amounts, Fraction(0))
    return max(amounts) if len(amounts) == 1 or (amounts and products.is_combination(concept.name)) else None


def _converted(drug: Drug, number: str, unit: str) -> Dose | None:
    """Convert a dose by the product's strength: tablets of a drug that is dosed in mg, or the reverse.

    Return None if the dose needs no such conversion, or if the product does not allow one.
    """
    concept = drug.concept
    if count_unit(unit):
        each = amount_in_one(drug, unit)
        return (_number_text(Fraction(number) * each), concept.unit) if each else None
    mass = next((Fraction(number) * mg for name, mg in _MG.items() if terminology.same_unit(name, unit)), None)
    if not mass:
        return None
    if kind := count_unit(concept.unit):
        held = [
            each.amount
            for each in drug.strengths or _tablet_strengths(concept)
            if each.per in _PER[kind] and each.amount
        ]
        count = mass / held[0] if len(held) == 1 and not concept.strength else Fraction(mass in held)
        return (_number_text(count), concept.unit) if count > 0 and count.denominator == 1 else None
    if concept.dose_is_sum and products.is_combination(concept.name) and len(drug.strengths) > 1:
        one = amount_in_one(drug, "tablet")
        return (_number_text(one), concept.unit) if one and Strength(mass, "mg", "") in drug.strengths else None
    return None


def _no_strength(element: Element, drug: Drug, unit: str) -> FhirError:
    why = f"The drug's name does not say how much {drug.concept.name} is in one {count_unit(unit)}."
    fix = f"Give the dose in {drug.concept.unit}, or name the product with its strength and form."
    return element.refused("", f"{why} {fix}", "code-invalid")


def read_dose(quantity: Element, drug: Drug) -> Dose:
    """Read a doseQuantity as a dose in one of the drug's own units."""
    quantity.require("value")
    quantity.ignore(system=str)
    number, code, words = f"{quantity.number('value'):f}", quantity.text("code"), quantity.text("unit")
    units = [unit for unit in (words, code) if unit and not (count_unit(words) and re.fullmatch("[0-9]+", unit))]
    if len(found := {_converted(drug, number, unit) for unit in units}) == 1 and (dose := found.pop()):
        return dose
    if units and all(map(count_unit, units)) and (drug.liquid or not known_unit(drug.concept, units[0])):
        raise _no_strength(quantity, drug, units[0])
    return read_amount(quantity, drug.concept)


def _convertible_doses(drug: Drug, doses: list[Dose]) -> list[Dose]:
    """Convert doses to the drug's own units, and leave out those that cannot be converted."""
    found = []
    for number, unit in doses:
        with suppress(ValueError):
            found.append(_converted(drug, number, unit) or (number, terminology.unit_of(drug.concept, unit)))
    return found


def dose_from_words(dosage: Element, drug: Drug, doses: list[Dose]) -> Dose:
    """Return the first usable dose of those that a Dosage's words give, such as 1 tablet and 10 mg."""
    if found := _convertible_doses(drug, doses):
        return found[0]
    if count_unit(doses[0][1]):
        raise _no_strength(dosage, drug, doses[0][1])
    raise dosage.refused("", f"Give the dose of {drug.concept.name} in {drug.concept.unit}.", "code-invalid")


def check_doses(dosage: Element, drug: Drug, stored: Dose, doses: list[Dose]) -> None:
    """Raise if a dose in a Dosage's words differs from the one to be stored."""
    for dose in _convertible_doses(drug, doses):
        if _in_usual_unit(drug.concept, dose) != _in_usual_unit(drug.concept, stored):
            why = f"Its words say another dose, {' '.join(dose)}, than {' '.join(stored)}. Make them agree."
            raise dosage.refused("", why)


def choose_route(dosage: Element, drug: Drug, routes_in_words: set[str], units: list[str]) -> str:
    """Return the route that is given, or the only one that the words, product, units and drug leave open."""
    if "route" in dosage.data:
        route = read_route(dosage.child("route"))
    elif len(routes_in_words) == 1:
        (route,) = routes_in_words
    else:
        left = [each for each in drug.concept.routes or ROUTES if drug.routes is None or each in drug.routes]
        if "tablet" in map(count_unit, units):
            left = [each for each in left if each in ("oral", "sublingual")] or left
        if routes_in_words or len(left) != 1:
            dosage.require("route", f"Give as `text` the one that is meant: {' or '.join(routes_in_words or left)}.")
        route = left[0]
    if others := routes_in_words - {route}:
        raise dosage.refused("route", f"This is {route}, and its words say {min(others)}. Make them agree.")
    if drug.routes is not None and route not in drug.routes:
        raise dosage.refused(
            "route", f"This is {route}, and the product is {quoted(drug.label or 'of another form')}. Make them agree."
        )
    return route
