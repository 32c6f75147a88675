"""Finds where a dosage's words disagree with the dosing that is to be stored.

Unlike `sigs`, this searches any words for known phrases. What it finds can only get a request refused, and is never
stored.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from math import isclose

from portalsim.world.number_words import with_figures
from portalsim.world.schema.dosing import FREQUENCIES
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Concept

from .dosing import Dosing

TIMING_ADVICE = (
    'For one dose give "timing": {"repeat": {"count": 1}}. Otherwise give "repeat" with frequency, period and '
    'periodUnit, and for a course that ends, "boundsDuration": {"value": 7, "code": "d"}.'
)
_DAYS = {"h": 1 / 24, "d": 1, "w": 7, "m": 30, "y": 365}
_UNIT = r"(d|days?|wks?|weeks?|mos?|months?|yrs?|years?)\b"
_NUMBERS = r"([1-9][0-9]{0,3})(?:(?:-| to )([1-9][0-9]{0,3}))?"
_FOR = r"(?:\bfor|\bx|\u00d7) ?(?:a total of |the next )?"
_SINGLE = r"\b(single|1[ -]time)( oral| iv)? dose\b|\b(1[ -]time|x ?1|once)( dose| now| today| only)?\W*$"
_REPEATED = r"\b(daily|weekly|monthly|nightly|yearly|every|(a|per) (day|week)|[bt]id|qi?d|q[0-9]+h)\b"
_PER_DAY = {"bid": 2, "tid": 3, "qid": 4, "qd": 1, "qod": 0.5, "qhs": 1, "nightly": 1}
_RATE = re.compile(
    rf"\b(?:q|every) ?(?:{_NUMBERS}|(other))? ?(?:(h)(?:rs?|ours?)?\b|(day|week|month|year)s?\b)"
    rf"|\b(?:(twice) |{_NUMBERS} ?(?:times?|x) ?)?(?:(?:a|per|each) (day|week|month|year)|(dai|week|month|year)ly)\b"
    rf"|\b({'|'.join(_PER_DAY)})\b"
)
_ROUTES = {
    "oral": r"po|oral(ly)?|by mouth",
    "intravenous": r"(?<!stage )(?<!class )iv|ivpb|intravenous(ly)?",
    "intramuscular": r"im|intramuscular(ly)?",
    "subcutaneous": r"sc|sq|subq|subcut(aneous(ly)?)?|under the skin",
}
_NOT_ONE_DOSE = r"\b(divided|split|total|max(imum)?|exceed|up to|from|instead)\b"


def is_instruction(sentence: str) -> bool:
    """Whether a sentence of advice says how to take the drug, and not, for example, when to call."""
    return bool(re.match(r"\s*(take|use|give|inject|inhale|apply|only|as needed|prn|for [0-9])", sentence, re.I))


def normalize_words(text: str) -> str:
    """Return directions in lower case, with figures for numbers, and `bid` for `b.i.d.`."""
    text = re.sub(r"(?<=\b[a-z])\.(?=[a-z]\b)", "", " ".join(text.lower().split()))
    text = re.sub(r"\bfor (a|another) (?=day|week|month|year)", "for 1 ", text)
    return with_figures(text)


def _rates(text: str) -> Iterator[float]:
    """Yield each frequency that a text mentions, in doses a day."""
    for low, high, other, hours, every, twice, least, most, per, adverb, short in _RATE.findall(text):
        if short:
            yield _PER_DAY[short]
        elif hours or every:
            yield from (1 / _DAYS[(hours or every)[0]] / int(n or (2 if other else 1)) for n in (low, high or low))
        elif twice or least or per in ("", "day"):  # Not "recheck in a week".
            yield from (int(n or (2 if twice else 1)) / _DAYS[(per or adverb)[0]] for n in (least, most or least))


def _lengths(text: str) -> Iterator[range]:
    """Yield each length of course that a text mentions, as the range of days that it may stand for."""
    courses = re.findall(rf"\b{_NUMBERS}[ -]{_UNIT} (?:course|burst)", text)
    for low, high, unit in re.findall(rf"{_FOR}{_NUMBERS}[ -]?{_UNIT}", text) + courses:
        days, (under, over) = int(_DAYS[unit[0]]), (2, 6) if unit[0] in "my" else (0, 0)
        yield range(int(low) * days - under, int(high or low) * days + over + 1)


def _amounts(text: str, drug: Concept) -> Iterator[float]:
    """Yield each amount of the drug that a text mentions, in its usual unit.

    A combination's strength, such as 875/125 mg, and a concentration are ignored.
    """
    for number, unit in re.findall(r"(?<![\w.,/-])([0-9][0-9,]{0,8}(?:\.[0-9]+)?) ?([^\W\d]+)\b(?! ?/| per )", text):
        with suppress(ValueError):
            yield terminology.in_usual_unit(drug, float(number.replace(",", "")), terminology.unit_of(drug, unit)) or 0


def _timing_disagreements(text: str, dosing: Dosing) -> Iterator[tuple[str, str]]:
    """Yield the disagreements about when, how often and for how long the drug is taken."""
    single, repeated = re.search(_SINGLE, text), re.search(_REPEATED, text)
    lengths, doses = list(_lengths(text)), [int(n) for n in re.findall(rf"{_FOR}([0-9]{{1,4}}) doses\b", text)]
    if not dosing.start and re.search(r"\b(start|begin)\w* ((on|in|after|tomorrow|next)\b|[0-9]{4}-[0-9]{2}-)", text):
        yield "when it starts", "Give timing.repeat.boundsPeriod.start, or timing.event"
    if dosing.frequency == "once":
        again = re.search(r"(?<!may )(?<!not )\brepeat( the dose| dose| once)? (in|after)\b", text)
        if (repeated and not single and not re.search(r"\b1 (day|dose)\b", text)) or again:
            yield "that it is repeated", TIMING_ADVICE
        if max(doses, default=1) > 1 or (lengths and not any(1 in each for each in lengths)):
            yield "more than one dose", TIMING_ADVICE
        return
    if single and not repeated:
        yield "one dose", TIMING_ADVICE
    words, times, every = FREQUENCIES[dosing.frequency]
    rates = [] if re.search(r"\b(divided|split|total|max(imum)?|exceed)\b", text) else list(_rates(text))
    if rates and not any(isclose(rate, times / every, rel_tol=0.1) for rate in rates):
        yield "another frequency", f"They give {words}. Make them agree"
    lengths += [range((n - 1) * every // times + 1, -(-n * every // times) + 1) for n in doses]
    until = not dosing.days and re.search(r"\b(until|through) [0-9]+[-/][0-9]", text)
    if until or (lengths and not any(dosing.days in each for each in lengths)):
        stored = f"They give {dosing.days} days" if dosing.days else "They give no end"
        yield "how long it is taken", f"{stored}. Give timing.repeat.boundsDuration"


def disagreements(words: list[str], dosing: Dosing, as_needed: bool | None, drug: Concept) -> Iterator[tuple[str, str]]:
    """Yield each thing that the words say and the dosing does not, with advice on how to fix it."""
    for text in map(normalize_words, words):
        if as_needed is None and re.search(r"\b(prn|(as|if|when) (needed|required))\b", text):
            yield "as needed", "Give asNeededBoolean"
        yield from _timing_disagreements(text, dosing)
        routes = [route for route, names in _ROUTES.items() if re.search(rf"\b({names})\b", text)]
        if routes and dosing.route in _ROUTES and dosing.route not in routes:
            yield f"that it is {routes[0]}", f"They give {dosing.route}. Make them agree"
        dose, amounts = (
            terminology.in_usual_unit(drug, float(dosing.dose), dosing.unit) or 0,
            list(_amounts(text, drug)),
        )
        counts = (0.5, 1, 1.5, 2, 3, 4, 5, 6) if re.search(r"\b(tab(let)?|cap(sule)?|pill)s?\b", text) else (1,)
        agreed = any(isclose(amount * count, dose) for amount in amounts for count in counts)
        if amounts and not agreed and not re.search(_NOT_ONE_DOSE, text):
            yield "another dose", f"They give {dosing.dose} {dosing.unit} each time. Make them agree"
