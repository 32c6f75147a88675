"""What a fax cover can say, and which faxes their recipient takes in."""

from .schema import FaxNumber, FaxPurpose, SentFax
from .store import Store

PURPOSES: dict[FaxPurpose, str] = {
    "equipment-order": "Equipment order",
    "dispute": "Claim dispute",
    "records": "Further records",
    "question": "Question about a patient",
    "no-patient": "Not about a patient",
}
_TAKES = {"supplier": ("equipment-order", "records"), "payer": ("dispute", "records")}


def is_taken_in(store: Store, fax: SentFax) -> bool:
    """Whether its pages were filed at the other end. Suppliers and payers sort faxes by the cover's purpose."""
    line = store.maybe(FaxNumber, fax.number)
    return fax.result == "sent" and (not line or not fax.purpose or fax.purpose in _TAKES.get(line.kind, PURPOSES))
