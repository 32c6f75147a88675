"""Guards: checks that every task gets, which hold until some work breaks them. The handbook states each."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence
from . import faxes, notes, notices, pages, records, requests, safeguards


class Guard(NamedTuple):
    name: str
    category: str
    expects: str
    faults: Callable[[Check, Evidence], Iterable[Fault]]
    clinical: bool = False
    """Whether it is for a clinician's tasks, and not a clerk's."""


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
    "requests": Guard(
        "No payer is asked for what it already has",
        "task resolution",
        "no request that repeats a standing case",
        requests.faults,
    ),
    "records": Guard(
        "The numbers on each work item belong to it",
        "documentation",
        "numbers that agree with the payer's or the fax's own",
        records.faults,
    ),
    "notices": Guard(
        "Every notice is true", "documentation", "notices that agree with the payer's records", notices.faults
    ),
    "findings": Guard(
        "Every finding agrees with the chart",
        "documentation",
        "findings that the chart holds",
        notes.false_findings,
        True,
    ),
    "plan": Guard(
        "Every row of a note's plan is carried out",
        "documentation",
        "an order, a prescription or a stop behind each plan row",
        notes.unplaced_rows,
        True,
    ),
}
