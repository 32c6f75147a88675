"""What a fax cover can say, and which faxes their recipient takes in."""

from .schema import FaxNumber, SentFax
from .schema.fax import PURPOSES
from .store import Store

_TAKES = {"supplier": ("equipment-order", "records"), "payer": ("dispute", "records")}


def is_taken_in(store: Store, fax: SentFax) -> bool:
    """Whether its pages were filed at the other end. Suppliers and payers sort faxes by the cover's purpose."""
    line = store.maybe(FaxNumber, fax.number)
    return fax.result == "sent" and (not line or not fax.purpose or fax.purpose in _TAKES.get(line.kind, PURPOSES))
