"""The rows of a backlog's phone: its calls, what was said and asked on them, and the facts that only a call gives."""

import datetime as dt
from typing import Annotated, Literal

from .base import Ref, Row
from .chart import PatientId

Party = Literal["payer", "provider", "supplier", "person", "machine"]
"""Who answers a number. A `person` is a patient, someone in a patient's home, or a stranger."""
Department = Literal["eligibility", "authorizations", "claims"]
FactKind = Literal["eligibility", "supplier", "call-day", "pend"]
UNKNOWN_MEMBER = "unknown-member"
"""The topic of a payer's answer that it does not know the member ID which the chart has for it."""


class Call(Row):
    """A call that the user made. At most one is `open`."""

    table = "calls"
    indexes = ("open", "number")
    number: str
    started: dt.datetime
    party: Party
    party_id: str = ""
    """The id of the payer, provider or supplier. For a person, that of the patient who is speaking, if one is."""
    name: str = ""
    """The directory's name for the number, if it has one."""
    voice: str = ""
    """The name of whoever is speaking."""
    open: bool = True
    department: Department | None = None
    """The choice from a payer's menu."""
    trusted: bool = False
    """Whether an office has been given our NPI, or a patient has confirmed their birth date."""
    about: str = ""
    """The member ID or the MRN that an office has looked up."""
    absent: str = ""
    """The id of the patient for whom someone else has answered."""
    second_number: str = ""
    """Where that patient can be reached instead."""


class CallLine(Row):
    """One turn of the open call's transcript. It is removed when the call ends."""

    table = "call_lines"
    speaker: str
    """Who said it. Blank for the user."""
    text: str


class CallQuestion(Row):
    """A record that the user named a patient on a call, or asked an office something. It holds no answer."""

    table = "call_questions"
    identifiers = ("reference",)
    call_id: Annotated[str, Ref("calls")]
    patient_id: Annotated[str | None, Ref("patients")]
    heard_by: str
    """The call's `party_id` at the time."""
    topic: str = ""
    """What was answered, such as `eligibility`. Blank if nothing was."""
    about: str = ""
    """The id of the member, work item, case or claim that the answer was about."""
    date: dt.date | None = None
    """The date of service that the answer was for."""
    reference: str = ""
    """The call reference. A call has one for each patient who is asked about."""


class PhoneFact(Row):
    """A mark that no screen gives some fact, so that it takes a call. The id is `KIND:ABOUT`."""

    table = "phone_facts"
    patient_id: PatientId
    kind: FactKind
    about: str
    """The member's ID for `eligibility` and `pend`, and otherwise the work item's id."""
    book_by: dt.date | None = None
    """For `call-day`, the last day on which the provider's office keeps that day free."""
