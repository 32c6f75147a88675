"""Whether the recipient of a fax files it, which depends on the purpose that its cover sheet gives."""

from .schema import FaxNumber, SentFax
from .schema.fax import PURPOSES
from .store import Store

_ACCEPTED_PURPOSES = {"supplier": ("equipment-order", "records"), "payer": ("dispute", "records")}


def is_filed_by_recipient(store: Store, fax: SentFax) -> bool:
    """Whether a fax's pages were filed at the other end. Suppliers and payers sort faxes by the cover's purpose."""
    line = store.get_or_none(FaxNumber, fax.number)
    return fax.result == "sent" and (
        not line or not fax.purpose or fax.purpose in _ACCEPTED_PURPOSES.get(line.kind, PURPOSES)
    )
