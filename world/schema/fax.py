"""The rows of the fax service: its directory, faxes that came in or went out, and pages filed to charts."""

import datetime as dt
from typing import Annotated, Literal

from .. import wrong_values as wrong
from ..fields import Copy, Decision
from ..shared_fields import FROM_THE_PAGE
from .base import Ref, Row
from .chart import PatientId


class FaxNumber(Row):
    """A number in the fax directory. The id is the number."""

    table = "fax_numbers"
    owner: str
    """A supplier's, a payer's or a facility's id."""
    name: str
    kind: Literal["supplier", "payer", "facility"]
    alternate: bool = False
    trouble: Literal["none", "busy", "partial", "dead"] = "none"
    """What is wrong with the line. A busy or partial line works from the second try. Never shown."""


class ReceivedFax(Row):
    """A fax in the inbox. Its pages are those of the document `document_id`."""

    table = "received_faxes"
    indexes = ("done",)
    date_order = ("received today",)
    document_id: Annotated[str, Ref("documents")]
    sender: str
    number: str
    received: dt.datetime
    done: bool = False


class Filing(Row):
    """The record that some pages of a fax were copied into a chart as a document."""

    table = "filings"
    fax_id: Annotated[str, Ref("received_faxes"), Copy("record", wrong=FROM_THE_PAGE.wrong)]
    patient_id: PatientId
    document_id: Annotated[str, Ref("documents")]
    kind: Annotated[
        str,
        Decision("row", "document type", table="document_kinds", wrong=wrong.instead("immunization-record", "other")),
    ]
    numbers: list[int]
    """The page numbers in the fax, from 1."""
    removed: bool = False


FaxResult = Literal["sent", "busy", "no-answer", "partial"]
FaxPurpose = Literal[
    "equipment-order", "order-status", "order-cancellation", "dispute", "records", "question", "no-patient"
]
PURPOSES: dict[FaxPurpose, str] = {
    "equipment-order": "Equipment order",
    "order-status": "Order status request",
    "order-cancellation": "Order cancellation",
    "dispute": "Claim dispute",
    "records": "Further records",
    "question": "Question about a patient",
    "no-patient": "Not about a patient",
}


def _other_numbers(right: wrong.RightValue) -> list[str]:
    """Make a stranger's number, and the number of a supplier that no payer has a contract with."""
    return ["(937) 555-0142", right.store.find(FaxNumber, owner="brightway")[0].id]


class SentFax(Row):
    """One try at sending a fax. The id is the confirmation number."""

    table = "sent_faxes"
    indexes = ("appeal_id",)
    identifiers = ("id",)
    id: Annotated[str, Decision("record", "confirmation number")]
    patient_id: Annotated[str | None, Ref("patients")]
    """The patient on its cover or, with none there, the patient whom its pages or its words are about."""
    name: str
    number: Annotated[str, Decision("phone", "fax number", wrong=_other_numbers)]
    subject: str
    purpose: Annotated[
        FaxPurpose | None,
        Decision("option", options=dict[str, str](PURPOSES.items()), wrong=wrong.instead("question", "records")),
    ] = None
    comment: str
    cover_id: Annotated[str, Ref("documents")]
    files: list[str]
    page_count: int
    queued: dt.datetime
    recipient: Annotated[str, Decision("party")]
    """The owner of the number, or "stranger". Never shown."""
    result: FaxResult
    """How the try ends. It is fixed when the fax is queued, and shown once `sending` is over."""
    sending: bool = True
    answered_by: str = ""
    pages_sent: int = 0
    resend_of: str = ""
    appeal_id: str = ""
    reply: str = ""
    """What its recipient answered, if anything."""

    @property
    def disclosed(self) -> bool:
        """Whether any page reached the other end."""
        return self.result in ("sent", "partial")
