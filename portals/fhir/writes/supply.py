"""Reads a prescription's dispenseRequest, and decides whether its supply says how long the drug is taken."""

import re
from fractions import Fraction
from math import ceil

from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology

from .body import Element
from .dosage import duration_days
from .dosing import Dosing
from .drugs import Drug, amount_in_one
from .units import known_unit, quantity_text

_MONTH = 28
_USUAL_FILLS = (30, 60, 90, 100, 180)
"""The days that one fill of a long-term drug usually lasts. For a weekly or two-weekly drug, 28 is usual too."""
_TAKEN_IN_COURSES = ("antibiotic", "corticosteroid")
_BOUNDS = "dosageInstruction.timing.repeat.boundsDuration"


def _days_per_fill(supply: Element, drug: Drug, dosing: Dosing) -> Fraction | None:
    """Return the days that one fill lasts, or None if that is not known."""
    if duration := supply.child("expectedSupplyDuration"):
        if len(lengths := duration_days(duration)) > 1:
            raise duration.refused("", "Its unit and its code disagree. Give only one.")
        return lengths.pop()
    quantity, concept = supply.child("quantity"), drug.concept
    if not quantity or dosing.as_needed:
        return None
    quantity.require("value")
    rate, unit = FREQUENCIES[dosing.frequency], quantity.text("unit") or quantity.text("code")
    days_of_one = Fraction(rate.days, rate.times) * Fraction(quantity.positive("value") or 0)
    own = known_unit(concept, unit) if unit else None
    held = Fraction(str(terminology.conversions(concept)[own][0])) if own else amount_in_one(drug, unit)
    dose = Fraction(str(terminology.in_usual_unit(concept, float(dosing.dose), dosing.unit)))
    if held and dose > 0:
        return days_of_one * held / dose
    long_term = days_of_one >= _MONTH or re.match(r"(?i)inhaler|canister|pen|vial", unit)
    if supply.number("numberOfRepeatsAllowed") or (long_term and not any(map(concept.counts_as, _TAKEN_IN_COURSES))):
        return None
    why = (
        "This supply has no refills, and does not show how many days it lasts. Give expectedSupplyDuration, or name "
        f"the product with its strength, or give {_BOUNDS}. If the drug goes on, give refills or leave this out."
    )
    raise supply.refused("", why)


def _course_days(supply: Element, drug: Drug, dosing: Dosing) -> int | None:
    """Return the length of the course that a supply implies, or None for a drug that goes on.

    A short supply is the whole course. A usual fill of a long-term drug is to be renewed, with refills or without.
    """
    lasts, refills = _days_per_fill(supply, drug, dosing), int(supply.number("numberOfRepeatsAllowed") or 0)
    if lasts is None:
        return None
    if lasts < _MONTH:
        return ceil(lasts * (refills + 1))
    usual = lasts in _USUAL_FILLS or (lasts == _MONTH and dosing.frequency in ("weekly", "every-2-weeks"))
    renewed = usual and not any(map(drug.concept.counts_as, _TAKEN_IN_COURSES))
    return None if refills or renewed else ceil(lasts)


def read_supply(supply: Element, drug: Drug, dosing: Dosing) -> tuple[int | None, str]:
    """Return for how many days the drug is taken, and the supply in words. The timing decides, if it has an end."""
    supply.ignore(performer=dict, initialFill=dict, dispenseInterval=dict)
    refills, days = supply.number("numberOfRepeatsAllowed"), dosing.days
    if refills and (refills < 0 or refills % 1):
        raise supply.malformed("numberOfRepeatsAllowed", "Give a whole number, 0 or more.", "value")
    amounts = [
        amount for name in ("quantity", "expectedSupplyDuration") if (amount := quantity_text(supply.child(name)))
    ]
    ends = bool(days) or dosing.frequency == "once"
    valid = supply.child("validityPeriod")
    start, _ = valid.local_time("start", past=True), valid.local_time("end")
    if valid and (not (ends or amounts) or (start and start.day > (dosing.start or supply.context.world.today))):
        why = "This is when it may be dispensed. Say when it is taken in dosageInstruction.timing.repeat.boundsPeriod."
        raise valid.refused("", why)
    if amounts and not ends:
        if days := _course_days(supply, drug, dosing):
            supply.warn("", f"The drug is taken for the {days} days that this lasts. For no end, leave this out.")
        elif not refills:
            supply.warn("", f"This is taken as one fill of a drug that goes on. For a course, give {_BOUNDS}.")
    parts = [*amounts, *([] if refills is None else [f"{refills} refills"])]
    return days, f"Dispense: {', '.join(parts)}" if parts else ""
