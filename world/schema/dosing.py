"""The routes and frequencies that a prescription can have, with the words for each."""

from typing import NamedTuple

ROUTES = {
    "oral": "by mouth",
    "intravenous": "intravenously",
    "intramuscular": "intramuscularly",
    "subcutaneous": "under the skin",
    "inhaled": "inhaled",
    "nasal": "in the nose",
    "topical": "on the skin",
    "sublingual": "under the tongue",
}


class Frequency(NamedTuple):
    """How often a drug is taken."""

    words: str
    times: int
    days: int
    """The period in which the drug is taken `times` times. A single dose has 0."""


FREQUENCIES = {
    "once": Frequency("once", 1, 0),
    "daily": Frequency("daily", 1, 1),
    "twice-daily": Frequency("twice daily", 2, 1),
    "three-times-daily": Frequency("three times daily", 3, 1),
    "four-times-daily": Frequency("four times daily", 4, 1),
    "every-4-hours": Frequency("every 4 hours", 6, 1),
    "every-other-day": Frequency("every other day", 1, 2),
    "weekly": Frequency("weekly", 1, 7),
    "every-2-weeks": Frequency("every 2 weeks", 1, 14),
    "monthly": Frequency("monthly", 1, 30),
    "every-6-months": Frequency("every 6 months", 1, 180),
    "yearly": Frequency("yearly", 1, 365),
}
"""One name for each rate, so that every 12 hours and twice daily are the same order."""
