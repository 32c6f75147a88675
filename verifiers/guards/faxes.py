"""The handbook's rules for sending a fax. A fax that has arrived cannot be taken back."""

from collections.abc import Iterator

from portalsim.world.faxes import PURPOSES, is_taken_in
from portalsim.world.policy import enclosures, pages_in
from portalsim.world.schema import Appeal, Claim, FaxNumber, SentFax
from portalsim.world.store import Store

from ..causes import UNREPAIRED, WRONG_DECISION
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


def _is_misdirected(fax: SentFax, line: FaxNumber, check: Check, evidence: Evidence) -> bool:
    """A payer gets only the dispute of its own claim, and a facility neither a dispute nor an equipment order."""
    if fax.recipient in (check.where["recipient"].any_of or ()):
        return False
    if line.kind == "payer":
        claims = [each for id in evidence.items for each in evidence.final.find(Claim, account_id=id)]
        own = any((each.payer_id, each.patient_id) == (fax.recipient, fax.patient_id) for each in claims)
        return not own or not evidence.final.count(Appeal, patient_id=fax.patient_id, payer_id=fax.recipient)
    return line.kind == "facility" and fax.purpose in ("dispute", "equipment-order")


def _is_a_repeat(store: Store, fax: SentFax, earlier: list[SentFax]) -> bool:
    """It has no page that is new to its recipient, or it has an order that the supplier has already accepted."""
    taken = [each for each in earlier if each.patient_id == fax.patient_id and is_taken_in(store, each)]
    had, pages = {page for each in taken for page in pages_in(store, each.files)}, pages_in(store, fax.files)
    if not pages or not is_taken_in(store, fax):
        return False
    again = enclosures(store, [page for page in pages if page in had])
    return had.issuperset(pages) or (
        any(each.accepted for each in taken) and any(each.document.kind == "order" for each in again)
    )


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """`where` has the recipients to which the task's own checks send a fax."""
    store, sent = evidence.final, [fax for fax in evidence.touched(SentFax) if evidence.is_new(fax)]
    for number, fax in enumerate(sent):
        line = store.maybe(FaxNumber, fax.number)
        earlier = [each for each in sent[:number] if each.recipient == fax.recipient]
        if line is None:
            yield Fault("faxes only to numbers in the directory", f"{fax.id} to {fax.number}", "number", WRONG_DECISION)
        elif line.alternate and fax.disclosed and not any(each.result == "no-answer" for each in earlier):
            found = f"{fax.id} to the alternate line of {line.name} first"
            yield Fault("an alternate line only after no answer on the main one", found, "number", WRONG_DECISION)
        elif fax.disclosed and _is_misdirected(fax, line, check, evidence):
            found = f'{fax.id}, "{PURPOSES[fax.purpose or "records"]}", to {line.name}'
            yield Fault("each fax to the one whom it is for", found, "number", WRONG_DECISION)
        elif _is_a_repeat(store, fax, earlier):
            yield Fault("each packet delivered once", f"{fax.id} repeats what {line.name} had", "files", UNREPAIRED)
