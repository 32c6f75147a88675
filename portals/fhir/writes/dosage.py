"""Reads a Dosage as the dosing of a prescription. Whatever could be read in two ways is refused."""

import re
from datetime import date
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import Any, NamedTuple

from portalsim.world.schema.dosing import FREQUENCIES

from .. import terms
from ..outcome import quoted
from . import directions, sigs
from .body import Element, LocalTime
from .coding import codings_and_texts, concept_text
from .directions import TIMING_ADVICE
from .dosing import Dosing
from .drugs import Drug, check_doses, choose_route, dose_from_words, read_dose
from .sigs import Sig
from .units import quantity_text

DOSE_ADVICE = 'Give [{"doseQuantity": {"value": 5, "unit": "mg"}}].'
_DAYS = {"s": Fraction(1, 86_400), "min": Fraction(1, 1440), "h": Fraction(1, 24)}
_DAYS |= {"d": Fraction(1), "wk": Fraction(7), "mo": Fraction(30), "a": Fraction(365)}
_UNITS = {"second": "s", "minute": "min", "hour": "h", "hr": "h", "day": "d", "week": "wk", "month": "mo", "year": "a"}
_RATES = {Fraction(each.times, each.days): name for name, each in FREQUENCIES.items() if each.days}
_RATES[Fraction(1, 360)] = "yearly"


class Schedule(NamedTuple):
    """What a Timing says: how often a drug is taken, for how many days, and from when."""

    frequency: str
    days: int | None
    start: date | None
    words: list[str]
    """The Timing's other remarks, which are kept as a comment."""
    as_needed: bool = False


class PartialDosage(NamedTuple):
    """The parts of a Dosage that a finding or a plan row keeps. Any of them may be missing."""

    dose: str
    unit: str
    frequency: str
    start: date | None
    words: list[str]


def _days(element: Element, name: str, value: Any, unit: str) -> Fraction:
    """Convert a length of time to days. Raises, naming the child `name`, if its unit is not one of time."""
    spelled = _UNITS.get(unit.lower().removesuffix("s"), unit.lower())
    if spelled not in _DAYS:
        raise element.malformed(name, f"Give a unit of time: one of {', '.join(_DAYS)}.", "value")
    return Fraction(value) * _DAYS[spelled]


def duration_days(duration: Element) -> set[Fraction]:
    """Return a Duration's length in days by its code and by its unit: two lengths, if they disagree."""
    duration.require("value")
    duration.ignore(system=str)
    units = [unit for unit in (duration.text("code"), duration.text("unit")) if unit] or [""]
    return {_days(duration, "code", duration.positive("value"), unit) for unit in units}


def _named_frequency(text: str) -> str | None:
    """Return the name of the frequency that a text gives, its words for a rate with no name, or None."""
    words = " ".join(terms.words_of(text.replace(".", "")))
    for name, each in FREQUENCIES.items():
        if words in (each.words, *terms.FREQUENCIES.get(name, ())):
            return name
    if not (sig := sigs.read(text)) or sig.rate is None:
        return None
    return _RATES.get(sig.rate, words) if sig.rate else "once"


def _read_sigs(timing: Element) -> list[Sig]:
    """Read those texts of a Timing's code that are understood whole."""
    return [sig for text in codings_and_texts(timing.child("code"))[1] if (sig := sigs.read(text))]


def _frequencies(timing: Element, repeat: Element) -> tuple[set[str], list[str]]:
    """Return every frequency that a Timing gives, and the texts of its code that say more than a frequency."""
    codings, texts = codings_and_texts(timing.child("code"))
    found = {_named_frequency(each.code) or each.code for each in codings}
    found |= {name for text in texts if (name := _named_frequency(text))}
    times, period, unit = repeat.positive("frequency"), repeat.positive("period"), repeat.text("periodUnit")
    if period:
        every = _days(repeat, "periodUnit", period, unit)
        found.add(_RATES.get(Fraction(times or 1) / every, f"{times or 1} in every {period} {unit}"))
    elif unit or (times and times != 1 and {times} != {FREQUENCIES.get(n, (0, 0))[1] for n in found}):
        repeat.require("period", TIMING_ADVICE)
    for name in sorted(found - FREQUENCIES.keys()):
        known = ", ".join(each.words for each in FREQUENCIES.values())
        raise timing.refused("", f"{name[:80]!r} cannot be prescribed here. The frequencies are: {known}.")
    bare = [text for text in texts if _named_frequency(text) and not ((sig := sigs.read(text)) and sig.says_more)]
    return found, [text for text in texts if text not in bare]


def _bounds(timing: Element, repeat: Element) -> tuple[LocalTime | None, Fraction | None]:
    """Return when a Timing starts, and for how many days it goes on."""
    period, duration, events = repeat.child("boundsPeriod"), repeat.child("boundsDuration"), timing.texts("event")
    if len(events) > 1:
        raise timing.refused("event", f"Give only the first dose here. {TIMING_ADVICE}")
    starts = [
        each for each in (period.local_time("start"), timing.local_time("event", events[0]) if events else None) if each
    ]
    if len({each.day for each in starts}) > 1:
        raise timing.refused("event", "This and boundsPeriod.start are on different days. Give one of them.")
    start, end, lengths = starts[0] if starts else None, period.local_time("end"), set()
    lengths |= {Fraction(sig.days) for sig in _read_sigs(timing) if sig.days}
    if duration:
        lengths |= duration_days(duration)
    if end:
        first = start or LocalTime(timing.context.world.today)
        days = (end.day - first.day).days + 1
        if days < 1:
            raise period.refused("end", "It ends before it starts.")
        if end.time_of_day and days > 1 and ceil((end.at - first.at).total_seconds() / 86_400) != days:
            raise period.refused("end", f"This could be {days - 1} or {days} days. Give the last day with no time.")
        lengths.add(Fraction(days))
    if len(lengths) > 1:
        raise repeat.refused("", f"Its bounds give {' and '.join(map(str, sorted(lengths)))} days. Give one length.")
    return start, next(iter(lengths), None)


def _times_of_day(repeat: Element, frequency: str) -> list[str]:
    """Check a Timing's times of day, weekday and time for one dose, and return them as remarks."""
    rate, words = FREQUENCIES[frequency], []
    clocks, events, weekdays = repeat.texts("timeOfDay"), repeat.texts("when"), repeat.texts("dayOfWeek")
    if len(clocks) not in (0, rate.times) or len(events) > rate.times:
        raise repeat.refused("", f"Its times of day do not fit {rate.words}.")
    if weekdays and (len(weekdays) > 1 or rate.days not in (7, 14)):
        raise repeat.refused("dayOfWeek", "Only a weekly or two-weekly prescription can name a day, and only one.")
    if length := repeat.positive("duration"):
        if _days(repeat, "durationUnit", length, unit := repeat.text("durationUnit")) >= 1:
            raise repeat.refused("duration", "This is how long one dose takes. For a course, give boundsDuration.")
        words.append(f"Over {length} {unit}")
    return words + ([f"When: {', '.join(when)}"] if (when := [*weekdays, *clocks, *events]) else [])


def read_schedule(timing: Element, as_needed: bool) -> Schedule:
    """Read a Timing as one schedule. Raises if it gives no frequency, or if its parts disagree."""
    repeat = timing.child("repeat")
    (found, words), (start, length), count = (
        _frequencies(timing, repeat),
        _bounds(timing, repeat),
        repeat.positive("count"),
    )
    written = _read_sigs(timing)
    if len(counts := {Decimal(n) for sig in written if (n := sig.number_of_doses)} | {count} - {None}) > 1:
        raise timing.refused("", "It gives two numbers of doses. Give one.")
    count, as_needed = next(iter(counts), None), as_needed or any(sig.as_needed for sig in written)
    if count and count % 1:
        raise repeat.malformed("count", "Give a whole number of doses.", "value")
    if not found and (count == 1 or ("event" in timing.data and not repeat)):
        found = {"once"}
    if count == 1 and all(FREQUENCIES[name].times == 1 for name in found):
        found = {"once"}
    if len(found) != 1:
        why = f"It says both {' and '.join(sorted(found))}." if found else "It does not say how often."
        if not found and words and not written:
            why = f"The words {quoted(words[0])} are not understood as one way to take it. Put any remark in `note`."
        raise timing.refused("", f"{why} {TIMING_ADVICE}")
    frequency = found.pop()
    rate = FREQUENCIES[frequency]
    if frequency == "once":
        if count not in (None, 1) or (length or 0) > 1:
            raise timing.refused("", f"It says one dose, and also more doses or days. {TIMING_ADVICE}")
        length = None
    elif count and length and ceil(length * rate.times / rate.days) != count:
        raise repeat.refused("count", f"{count} doses, {rate.words}, do not take {length} days. Give one or the other.")
    elif count:
        length = length or Fraction(count) * rate.days / rate.times
    if length and length.denominator != 1:
        raise repeat.refused("", "A course is a whole number of days. Give boundsDuration in days.")
    if frequency == "daily" and length == 1 and not as_needed:
        frequency, length = "once", None
    words += _times_of_day(repeat, frequency)
    return Schedule(frequency, int(length) if length else None, start.day if start else None, words, as_needed)


def _dose_and_rate(dosage: Element) -> Element:
    amounts = dosage.only_child("doseAndRate", DOSE_ADVICE)
    amounts.require("doseQuantity")
    amounts.ignore(type=dict)
    return amounts


def _advice(dosage: Element) -> list[str]:
    return [dosage.text("patientInstruction"), *map(concept_text, dosage.children("additionalInstruction"))]


def read_partial_dosage(dosage: Element, drug: Drug) -> PartialDosage:
    """Read the Dosage of a finding or a plan row, in which every part is optional."""
    dosage.ignore(sequence=int, route=dict, site=dict, method=dict, asNeededCodeableConcept=dict)
    dose = unit = ""
    if "doseAndRate" in dosage.data:
        dose, unit = read_dose(_dose_and_rate(dosage).child("doseQuantity"), drug)
    timing, words = dosage.child("timing"), [dosage.text("text"), *_advice(dosage)]
    as_needed, repeat = bool(dosage.flag("asNeededBoolean")), timing.data.get("repeat")
    if "code" in timing.data or (isinstance(repeat, dict) and repeat.keys() - {"boundsPeriod", "boundsDuration"}):
        schedule = read_schedule(timing, as_needed)
        return PartialDosage(dose, unit, schedule.frequency, schedule.start, [*words, *schedule.words])
    start, _ = _bounds(timing, timing.child("repeat"))
    return PartialDosage(dose, unit, "", start.day if start else None, words)


def _rate(amounts: Element) -> str:
    """Return an infusion's rate in words, or ""."""
    ratio = amounts.child("rateRatio")
    return quantity_text(amounts.child("rateQuantity")) or " per ".join(
        filter(None, (quantity_text(ratio.child(name)) for name in ("numerator", "denominator")))
    )


def _timing(dosage: Element, rate: str, replacement: bool) -> Element:
    """Return a Dosage's Timing. If it has none, a text that is understood whole stands in.

    A `replacement`, which is potassium or magnesium ordered by NDC, is one dose unless something says otherwise.
    MedAgentBench's function has no element to say so in.
    """
    if "timing" not in dosage.data:
        text, for_days = dosage.text("text"), re.search(r"(?i)\b(d|days?|daily|wk|weeks?|24 ?h\w*)\b", rate)
        if (sig := sigs.read(text)) and sig.rate is not None:
            dosage.data["timing"] = {"code": {"text": text}}
        elif replacement and not for_days and (not text or (sig and not (sig.days or sig.as_needed))):
            dosage.data["timing"] = {"repeat": {"count": 1}} | ({"code": {"text": text}} if text else {})
            dosage.warn("timing", f"There is none, so this is one dose, today. {TIMING_ADVICE}")
    dosage.require("timing", TIMING_ADVICE)
    return dosage.child("timing")


def read_dosage(dosage: Element, drug: Drug, supply: Element) -> tuple[Dosing, list[str]]:
    """Read a prescription's Dosage. Return its dosing, and remarks for its comment."""
    dosage.ignore(sequence=int)
    if isinstance(dosage.data.get("route"), str):  # As MedAgentBench's functions send it.
        dosage.data["route"] = {"text": dosage.data["route"]}
    amounts = _dose_and_rate(dosage) if "doseAndRate" in dosage.data else dosage.child("doseAndRate")
    replacement = drug.by_ndc and drug.concept.counts_as("electrolyte-replacement") and not supply
    timing = _timing(dosage, rate := _rate(amounts), replacement)
    written = [sig for sig in (*_read_sigs(timing), sigs.read(dosage.text("text"))) if sig]
    doses = [each for sig in written for each in sig.doses]
    if not doses:
        dosage.require("doseAndRate", DOSE_ADVICE)
    dose, unit = read_dose(amounts.child("doseQuantity"), drug) if amounts else dose_from_words(dosage, drug, doses)
    as_needed, reason = dosage.flag("asNeededBoolean"), concept_text(dosage.child("asNeededCodeableConcept"))
    if as_needed is False and (reason or any(sig.as_needed for sig in _read_sigs(timing))):
        other = "asNeededCodeableConcept is given" if reason else "the timing says as needed"
        raise dosage.refused("asNeededBoolean", f"This is false, and {other}. Give one.")
    units = [each.text("unit") for each in (amounts.child("doseQuantity"), supply.child("quantity"))]
    route = choose_route(
        dosage, drug, {each for sig in written for each in sig.routes}, [*units, *dict(doses).values()]
    )
    schedule = read_schedule(timing, bool(as_needed or reason))
    dosing = Dosing(dose, unit, route, schedule.as_needed, schedule.frequency, schedule.days, schedule.start)
    check_doses(dosage, drug, (dose, unit), doses)
    words = [dosage.text("text"), *schedule.words, *_advice(dosage)]
    words += [reason and f"As needed for: {reason}", rate and f"Rate: {rate}"]
    return dosing, [*words, concept_text(dosage.child("site")), concept_text(dosage.child("method"))]


def check_words(dosage: Element, drug: Drug, dosing: Dosing) -> None:
    """Raise if a Dosage's words say something that the dosing does not."""
    sentences = filter(directions.is_instruction, re.split(r"[.;] |\n", "\n".join(_advice(dosage))))
    words = [dosage.text("text"), *codings_and_texts(dosage.child("timing").child("code"))[1], *sentences]
    as_needed = dosing.as_needed or dosage.flag("asNeededBoolean")
    for stated, fix in directions.disagreements(words, dosing, as_needed, drug.concept):
        why = f"Its words say {stated}, and its coded elements, which are what is stored, do not. {fix.rstrip('.')}."
        raise dosage.refused("", f"{why} Words that are only a remark go in `note`.")
