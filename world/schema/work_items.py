"""Work items: the entries of a clerk's queues. Each back-office workflow has a kind of its own."""

import datetime as dt
from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from .base import Part, Ref, Row
from .chart import PatientId, ProviderId

POINTERS = "ABCDEFGHIJKL"
"""The letters by which a service line points to a form's diagnoses: A is the first."""
MOST_PER_LINE = 4
"""The most modifiers, and the most pointers, that a service line takes."""


class Line(Part):
    """A service line: a procedure code, its modifiers, a number of units, and why and when it is given."""

    code: str
    modifier: str = ""
    """The modifiers, with spaces between them, as in "RT 59"."""
    units: int = 1
    pointers: str = ""
    """The letters of the diagnoses that justify the line, as in "BA". Blank stands for the first four."""
    date: dt.date | None = None
    """The date of service, if it is not that of the item or the claim."""
    through: dt.date | None = None
    """The last day, if the line is for several days."""

    @property
    def modifiers(self) -> list[str]:
        return self.modifier.split()

    @property
    def modifier_key(self) -> tuple[str, ...]:
        """The modifiers in a form that compares equal when they mean the same: sorted, with RT and LT as 50."""
        codes = set(self.modifiers)
        return tuple(sorted(codes - {"RT", "LT"} | {"50"} if codes >= {"RT", "LT"} else codes))

    @property
    def label(self) -> str:
        """The code with its modifiers, as a screen shows them: "29877-RT-59"."""
        return "-".join([self.code, *self.modifiers])

    def pointers_among(self, diagnoses: Sequence[str]) -> str:
        """Return the line's pointers on a form with these diagnoses, with the default spelled out."""
        return self.pointers or POINTERS[: min(len(diagnoses), MOST_PER_LINE)]

    def pointed_to(self, diagnoses: Sequence[str]) -> list[str]:
        """List those of a form's diagnoses that the line points to, in the order of its pointers."""
        by_letter = dict(zip(POINTERS, diagnoses, strict=False))
        return [by_letter[letter] for letter in self.pointers_among(diagnoses) if letter in by_letter]

    def __str__(self) -> str:
        """Return the code, modifiers and units in the one form in which checks compare them."""
        return f"{'-'.join([self.code, *self.modifier_key])} x{self.units}"


class WorkItem(Row):
    """One piece of a clerk's work, such as a referral. Each workflow's kind adds its own statuses and fields."""

    recorded: ClassVar[dict[str, str]] = {"reference": "reference"}
    """The fields that a clerk records beside a status, and their names in a sentence. A reset clears them."""

    patient_id: PatientId
    coverage_id: Annotated[str, Ref("coverages")]
    queue: str
    lines: list[Line]
    diagnoses: list[str]
    date: dt.date
    """The date of service, or for equipment, when it is needed."""
    ordered: dt.date
    priority: Literal["routine", "asap", "stat"] = "routine"
    provider_id: ProviderId
    comment: str = ""
    order_id: Annotated[str | None, Ref("documents")] = None
    reference: Annotated[str, Copy("code", wrong=wrong.mistyped)] = ""
    reason: Annotated[
        str | None,
        Ref("hold_reasons"),
        Decision(
            "row", "reason for the hold", table="hold_reasons", wrong=wrong.instead("out-of-network", "needs-coding")
        ),
    ] = None
    """Why the item is on hold. `because` is the record that shows it, and `route` is who should act."""
    because: Annotated[str, Decision("record", "deciding record", wrong=wrong.unrelated_document)] = ""
    missing: Annotated[
        str, Decision("row", "missing item", table="document_kinds", wrong=wrong.instead("fax-cover", "other"))
    ] = ""
    route: Annotated[str, Decision("party", "routed to", wrong=wrong.instead("privacy", "coding"))] = ""
    status: str = "new"


class PastAction(Row):
    """Something that a colleague did to a work item before the attempt. The user's own acts are in the event log."""

    table = "past_acts"
    item_id: str
    at: dt.datetime
    author: str
    words: str
