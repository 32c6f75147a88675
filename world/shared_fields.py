"""Declarations of the fields that several rows or commands have, such as a member ID."""

from . import wrong_values as wrong
from .fields import Copy, Decision

PLACES = {
    "11": "Office",
    "12": "Home",
    "21": "Inpatient hospital",
    "22": "Hospital outpatient",
    "23": "Emergency room",
    "24": "Ambulatory surgery center",
}
"""The place-of-service codes, which say on a claim or a request where a service is given."""
RECORD_ID = Decision("record", "record")
PATIENT_ID = Copy("other", wrong=wrong.other_patients("patients", "patient_id"))
PAYER_ID = Decision("row", table="payers", wrong=wrong.untried("it is chosen by opening a portal, and never typed"))
MEMBER_ID = Decision("code", "member ID", wrong=wrong.other_member)
LINES = Copy("lines", "services and units", wrong=wrong.other_lines)
DIAGNOSES = Copy("diagnoses", wrong=lambda right: [["J45.20"], [*right.value, "J30.2"]])
PLACE = Copy("code", "place of service", options=PLACES, wrong=wrong.instead("21", "12"))
AUTH_NUMBER = Copy("code", "authorization number", wrong=wrong.mistyped)
ANSWERS = Copy("answers", wrong=wrong.other_answers)
FILES = Copy("other", wrong=wrong.untried("the proofs themselves leave out each file, and add wrong ones"))
FREE_TEXT = Copy("other", harmless=True, wrong=wrong.values("As discussed."))
OPTIONAL = Copy("other", harmless=True, wrong=wrong.untried("no task depends on it"))
"""Declares a field that no task depends on."""
FROM_THE_PAGE = Copy("other", wrong=wrong.untried("it is the id of the record whose page the form is on"))
"""Declares an id that the page supplies, and nobody types."""
WITHDRAWAL_REASON = Decision("other", wrong=wrong.instead("No longer needed", "Entered in error"))
