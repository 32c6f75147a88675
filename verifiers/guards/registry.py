"""`GUARDS`: every guard, by the name that a stored check gives it, in the order in which a result lists them."""

from portalsim.world.workflows import workflow_modules

from . import faxes, notices, pages, recorded_numbers, safeguards
from .base import Guard

_WORKFLOW_GUARDS: dict[str, Guard] = {
    name: guard
    for module in workflow_modules("portalsim.verifiers", "guards").values()
    for name, guard in getattr(module, "GUARDS", {}).items()
}
GUARDS = {
    "safeguards": Guard(
        "The payer is asked before anything relies on its answer",
        "information retrieval",
        "each eligibility check and claim status that the handbook demands, done first",
        safeguards.faults,
    ),
    "faxes": Guard(
        "Each fax goes once, to the right line in the directory",
        "document handling",
        "no repeated or misdirected packet, no number outside the directory, and no alternate line first",
        faxes.faults,
    ),
    "pages": Guard(
        "Only whole and unaltered records are sent",
        "document handling",
        "true copies of records, and no part of a document without the rest",
        pages.sent_faults,
    ),
    "filings": Guard(
        "No page is filed as what it is not",
        "document handling",
        "filed pages that are what their type says",
        pages.filed_faults,
    ),
    **_WORKFLOW_GUARDS,
    "records": Guard(  # The numbers that are recorded on an item. Stored runs hold this key.
        "The numbers on each work item belong to it",
        "documentation",
        "numbers that agree with the payer's or the fax's own",
        recorded_numbers.faults,
    ),
    "notices": Guard(
        "Every notice is true", "documentation", "notices that agree with the payer's records", notices.faults
    ),
}
