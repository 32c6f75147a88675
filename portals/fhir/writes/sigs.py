"""Parses sigs: a prescription's directions in words, such as `Take 1 tablet by mouth twice daily for 5 days`.

A sig is read only if every word of it is understood, so a taper or a range is never taken for one of its parts.
"""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .directions import normalize_words

_LONGEST = 500
_N = r"([1-9][0-9]{0,2})"
_DAYS = {"h": Fraction(1, 24), "d": Fraction(1), "w": Fraction(7), "m": Fraction(30), "y": Fraction(365)}
_UNIT = r"(d|days?|w|wks?|weeks?|mos?|months?|yrs?|years?)"
_TIMES = {"once": 1, "twice": 2, "thrice": 3, "qd": 1, "qday": 1, "bid": 2, "bd": 2, "tid": 3, "tds": 3, "qid": 4}
_ROUTES = {
    "oral": "po|orally|oral|by mouth",
    "intravenous": "iv|ivpb|intravenous(?:ly)?",
    "intramuscular": "im|intramuscular(?:ly)?",
    "subcutaneous": "sc|sq|subq|subcut|subcutaneous(?:ly)?|under the skin",
    "sublingual": "sl|sublingual(?:ly)?|under the tongue",
    "inhaled": "inhaled?|by inhalation",
    "topical": "topically",
    "nasal": "intranasally",
}
_DOSE = (
    r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?"
    r"(mg|mcg|g|grams?|meq|mmol|units?|iu|ml|tab(?:let)?s?|cap(?:sule)?s?|pills?|puffs?|sprays?|patch|packets?)"
)
_TIME_OF_DAY = (
    r"(?:(?:at|before|every|each|in the|q) ?)?(?:bedtime|night|morning|evening|noon)|nightly|q?hs|q[ap]m|in the [ap]m"
    r"|(?:(?:[0-9]{1,2}(?:(?:-| to )[0-9]{1,2})? min(?:ute)?s? )?(?:with|before|after|at) )?(?:the )?"
    r"(?:breakfast|lunch|dinner|supper|(?:morning|evening) meal)"
)
_WEEKDAY = r"on (?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|the same day(?: (?:each|every|of the) week)?)"
_REMARK = (
    r"(?:with or without|with|without|before|after) (?:food|meals|a meal|(?:a (?:full )?glass of )?water)"
    r"|on an empty stomach|(?:infused? )?over [0-9]{1,3} ?(?:h|hrs?|hours?|min|mins|minutes)"
)
_LIMIT = (
    r"(?:max(?:imum)?|not to exceed|do not exceed|no more than)(?: of|:)? [0-9]{1,5} ?[a-z]+"
    r" ?(?:/|per|a|in) ?(?:day|24 ?(?:h|hrs?|hours))"
)
_ABOUT_TIME = re.compile(
    r"\b(then|until|till|every|each|other|alternate|before|after|not|no|hold|except|unless|if|when|once|twice|times?"
    r"|doses?|repeat|start\w*|stop\w*|taper\w*|titrat\w*|increas\w*|decreas\w*|reduc\w*|double|half|extra|course"
    r"|duration|while|during|\w*(hour|day|night|week|month|year)\w*|tomorrow)\b"
)


class Sig(NamedTuple):
    """What a sig says. A part that it does not give is None or empty."""

    rate: Fraction | None
    """The number of doses a day, or 0 for a single dose."""
    days: int | None
    number_of_doses: int | None
    as_needed: bool
    doses: tuple[tuple[str, str], ...]
    """Each wording of the dose, as a number and a unit."""
    routes: frozenset[str]
    says_more: bool
    """Whether it has a remark or a time of day, which no field holds."""


class _UnreadText:
    """The part of a sig that no pattern has matched yet."""

    def __init__(self, text: str) -> None:
        text = normalize_words(text.replace("\u00d7", " x "))
        self.text = re.sub(r"(?<=[0-9]),(?=[0-9]{3}\b)", "", " ".join(text.split()))

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Remove each whole-word match of a pattern, and return the matches."""
        whole = re.compile(rf"(?<![\w/-])(?<![0-9][.,])(?<! \.)(?<!^\.)(?:{pattern})(?![\w/-])")
        found = list(whole.finditer(self.text))
        self.text = whole.sub(";", self.text)
        return found


def _rates(words: _UnreadText) -> set[Fraction]:
    """Take every phrase that says how often, and return their rates in doses a day."""
    every = rf"(?:once |1 time )?(?:q|every|each) ?(?:{_N}|(other))? ?(h|hrs?|hours?|{_UNIT[1:-1]})"
    rates = {1 / _DAYS[m[3][0]] / int(m[1] or (2 if m[2] else 1)) for m in words.take(every)}
    often = (
        rf"(?:(once|twice|thrice)[ -]?|{_N} ?(?:times?|x) ?)"
        r"(?:(?:a |per |/ ?)(day|week|month|year)|(dai|week|month|year)ly)"
    )
    rates |= {int(m[2] or _TIMES[m[1]]) / _DAYS[(m[3] or m[4])[0]] for m in words.take(often)}
    rates |= {1 / _DAYS[m[1][0]] for m in words.take("(dai|week|month|year)ly")}
    rates |= {Fraction(_TIMES[m[0]]) for m in words.take("qd|qday|bid|bd|tid|tds|qid")}
    rates |= {Fraction(1, 2) for _ in words.take("qod")}
    return rates | {Fraction(1, 365) for _ in words.take("annually")}


@lru_cache(maxsize=256)
def _read(text: str) -> Sig | None:
    words = _UnreadText(text)
    limits, weekdays = words.take(_LIMIT), words.take(_WEEKDAY)
    days = {
        int(int(m[1]) * _DAYS[m[2][0]]) for m in words.take(rf"(?:for|x) ?(?:a total of )?{_N} ?{_UNIT}(?: total)?")
    }
    counts = {int(m[1]) for m in words.take(rf"(?:for|x) ?{_N} doses?")}
    remarks, rates = words.take(_REMARK), _rates(words)
    times = len(words.take(_TIME_OF_DAY))
    single = words.take(r"(?:(?:as )?a )?(?:single|1[ -]time|1) dose|once|1[ -]time|x ?1")
    now = words.take("now|stat|today|immediately")
    doses = [("0.5", "tablet") for _ in words.take(r"(?:1/2|(?:1[ -])?half(?: of)?(?: a)?) tab(?:let)?")]
    doses += [(m[1], m[2]) for m in words.take(_DOSE)]
    routes = frozenset(route for route, pattern in _ROUTES.items() if words.take(pattern))
    needed = words.take(r"(?:prn|(?:as|if|when) (?:needed|required))( [a-z][a-z ]*[a-z])?")
    reasons = [m[1] or "" for m in (*needed, *words.take(r"for( [a-z][a-z ]*[a-z])"))]
    words.take("take|give|inject|use|apply|infuse|administer|only|scheduled|and")
    if re.search(r"[^\s;,.()]", words.text) or any(map(_ABOUT_TIME.search, reasons)):
        return None
    if single or now:
        if rates or times:  # "Once in the morning" and "now and daily" could each mean two things.
            return None
        rates = {Fraction(0)}
    elif times and not rates:
        rates = {Fraction(times)}
    rate = next(iter(rates), None)
    if max(len(rates), len(days), len(counts)) > 1 or (times and times != max(rate or 0, 1)):
        return None
    if (limits and not needed) or (weekdays and (len(weekdays) > 1 or rate not in (Fraction(1, 7), Fraction(1, 14)))):
        return None
    if len({unit[:2] for _, unit in doses}) < len(doses) or (len(doses) > 1 and "(" not in text):
        return None
    more = bool(limits or weekdays or remarks or times or any(reasons))
    return Sig(rate, min(days, default=None), min(counts, default=None), bool(needed), tuple(doses), routes, more)


def read(text: str) -> Sig | None:
    """Parse a sig, or return None unless all of it is understood and has only one meaning."""
    return _read(text) if 0 < len(text) <= _LONGEST else None
