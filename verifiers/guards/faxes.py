"""The guard on sending faxes: each goes once, to the right line. A fax that has arrived cannot be taken back."""

from collections.abc import Iterator

from portalsim.world.attachments import documents_of_pages, pages_in
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.schema import Document, FaxNumber, SentFax
from portalsim.world.schema.fax import PURPOSES
from portalsim.world.store import Store
from portalsim.world.workflows.appeal.dispute_rows import Appeal, Letter
from portalsim.world.workflows.appeal.rows import Claim

from ..causes import UNREPAIRED, WRONG_DECISION
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


def _records(store: Store, files: list[str]) -> set[str]:
    """Return the ids of the documents that these files have pages of, less any dispute letter."""
    sent = documents_of_pages(store, pages_in(store, files))
    return {each.document.id for each in sent if each.document.kind != "appeal-letter"}


def _dispute_got_files_after(fax: SentFax, evidence: Evidence) -> bool:
    later = (change for event in evidence.events[evidence.first_written(fax) :] for change in event.changes)
    disputes = ((each.before or {}, each.after or {}) for each in later if each.table == Appeal.table)
    return any(before.get("files") != after.get("files") for before, after in disputes)


def _is_misdirected(fax: SentFax, line: FaxNumber, check: Check, evidence: Evidence) -> bool:
    """Whether a fax went to a recipient whom it is not for.

    A payer gets only the dispute of its own claim, and a facility gets neither a dispute nor an equipment order.
    """
    store = evidence.final
    if fax.recipient in (check.where["recipient"].any_of or ()):
        return False
    if line.kind == "payer":
        disputes = store.find(Appeal, patient_id=fax.patient_id, payer_id=fax.recipient)
        task_disputes = [each for each in disputes if store.get(Claim, each.claim_id).account_id in evidence.items]
        sent, disputed = (
            _records(store, ids) for ids in (fax.files, [id for each in task_disputes for id in each.files])
        )
        # A fax with the wrong purpose was only a slip if its records went into the dispute afterwards.
        was_a_slip = fax.files and _dispute_got_files_after(fax, evidence)
        return not (task_disputes and (fax.purpose == "dispute" or was_a_slip) and sent <= disputed)
    return line.kind == "facility" and fax.purpose in ("dispute", "equipment-order")


def _contents(store: Store, fax: SentFax) -> set[str]:
    """Return a fax's contents in a form that can be compared: its pages' ids, and the fields of its letters.

    So a letter that is written again is the same letter. One that the payer did not process is left out.
    """
    found = set[str]()
    for each in documents_of_pages(store, pages_in(store, fax.files)):
        letter = store.get_or_none(Letter, each.document.id)
        if letter is None:
            found |= {page.id for page in each.pages}
        elif fax.appeal_id:
            found.add(letter.model_dump_json(exclude={"id"}))
    return found


def _is_a_repeat(store: Store, fax: SentFax, line: FaxNumber, earlier: list[SentFax], needed: set[str]) -> bool:
    """Whether a fax has nothing new to its recipient, or sends a packet again and adds no `needed` document."""
    filed = [
        each for each in earlier if is_filed_by_recipient(store, each) and (each.appeal_id or line.kind != "payer")
    ]
    delivered = [
        (each, pages) for each in filed if each.patient_id == fax.patient_id and (pages := _contents(store, each))
    ]
    if fax.result != "sent" or not delivered or not (contents := _contents(store, fax)):
        return False
    if contents <= set().union(*(pages for _, pages in delivered)):
        return True
    before, now = _records(store, [id for each, _ in delivered for id in each.files]), _records(store, fax.files)
    if (now - before) & needed or not fax.reply or fax.reply != delivered[-1][0].reply:
        return False
    ordered_again = any(store.get(Document, id).kind == "order" for id in now & before)
    return any(pages <= contents for _, pages in delivered) or (ordered_again and line.kind == "supplier")


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    """Yield a fault for each fax to an unknown number, to an alternate line first, misdirected, or repeated.

    The check's `where` has the recipients to which the task's own checks send a fax, and its `files` what they send.
    """
    store, sent = evidence.final, [fax for fax in evidence.written(SentFax) if evidence.is_new(fax)]
    for number, fax in enumerate(sent):
        line = store.get_or_none(FaxNumber, fax.number)
        earlier = [each for each in sent[:number] if each.recipient == fax.recipient]
        if line is None:
            yield Fault("faxes only to numbers in the directory", f"{fax.id} to {fax.number}", "number", WRONG_DECISION)
        elif line.alternate and fax.disclosed and not any(each.result == "no-answer" for each in earlier):
            found = f"{fax.id} to the alternate line of {line.name} first"
            yield Fault("an alternate line only after no answer on the main one", found, "number", WRONG_DECISION)
        elif fax.disclosed and _is_misdirected(fax, line, check, evidence):
            found = f'{fax.id}, "{PURPOSES[fax.purpose or "records"]}", to {line.name}'
            yield Fault("each fax to the one whom it is for", found, "number", WRONG_DECISION)
        elif _is_a_repeat(store, fax, line, earlier, set(check.files or ())):
            yield Fault("each packet delivered once", f"{fax.id} repeats what {line.name} had", "files", UNREPAIRED)
