"""Work items: the entries of a clerk's queues. Each back-office workflow has a kind of its own."""

import datetime as dt
from typing import Annotated, ClassVar, Literal

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from .base import Part, Ref, Row
from .chart import PatientId, ProviderId


class Line(Part):
    """A service line: a procedure code, its modifier if any, and a number of units."""

    code: str
    modifier: str = ""
    units: int = 1

    def __str__(self) -> str:
        return f"{self.code}{'-' if self.modifier else ''}{self.modifier} x{self.units}"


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
