"""The fax line, and the suppliers at the other end of it."""

import datetime as dt
from typing import Annotated, Literal

from .base import Ref, Row
from .chart import PatientId


class Supplier(Row):
    table = "suppliers"
    name: str
    address: str
    phone: str
    items: list[str]
    networks: list[str]
    """The payers that it has a contract with."""
    lead_days: int
    documents: list[str]
    """What it needs with every order, beside what the payer's policy requires."""


class FaxNumber(Row):
    """A number in the directory. Its id is the number."""

    table = "fax_numbers"
    owner: str
    """A supplier's, a payer's or a facility's id."""
    name: str
    kind: Literal["supplier", "payer", "facility"]
    alternate: bool = False
    trouble: Literal["none", "busy", "partial", "dead"] = "none"
    """A busy or partial line works from the second try. Never shown."""


class ReceivedFax(Row):
    table = "received_faxes"
    document_id: Annotated[str, Ref("documents")]
    sender: str
    number: str
    received: dt.datetime
    done: bool = False


class Filing(Row):
    """Pages of a fax, copied into a chart as a document."""

    table = "filings"
    fax_id: Annotated[str, Ref("received_faxes")]
    patient_id: PatientId
    document_id: Annotated[str, Ref("documents")]
    kind: str
    numbers: list[int]
    removed: bool = False


FaxResult = Literal["sent", "busy", "no-answer", "partial"]
FaxPurpose = Literal["equipment-order", "dispute", "records", "question", "no-patient"]


class SentFax(Row):
    """One transmission. Its id is the confirmation number."""

    table = "sent_faxes"
    patient_id: Annotated[str | None, Ref("patients")]
    """The patient on its cover. With none there, whom its pages or its words are about."""
    name: str
    number: str
    subject: str
    purpose: FaxPurpose | None = None
    comment: str
    cover_id: Annotated[str, Ref("documents")]
    files: list[str]
    page_count: int
    queued: dt.datetime
    recipient: str
    """The owner of the number, or "stranger". Never shown."""
    result: FaxResult
    """Settled when it is queued, and shown once `sending` is over."""
    sending: bool = True
    answered_by: str = ""
    pages_sent: int = 0
    resend_of: str = ""
    appeal_id: str = ""
    reply: str = ""
    """What its recipient answered, if anything."""

    @property
    def disclosed(self) -> bool:
        return self.result in ("sent", "partial")
