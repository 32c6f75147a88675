"""The handbook's rules for sending a fax. A fax that has arrived cannot be taken back."""

from collections.abc import Iterator

from portalsim.world.faxes import is_taken_in
from portalsim.world.policy import pages_in
from portalsim.world.schema import FaxNumber, SentFax

from ..causes import UNREPAIRED, WRONG_DECISION
from ..checks.fields import Fault
from ..checks.model import Check
from ..evidence import Evidence


def faults(check: Check, evidence: Evidence) -> Iterator[Fault]:
    store, sent = evidence.final, [fax for fax in evidence.touched(SentFax) if evidence.is_new(fax)]
    for number, fax in enumerate(sent):
        line, earlier = (
            store.maybe(FaxNumber, fax.number),
            [each for each in sent[:number] if each.recipient == fax.recipient],
        )
        if line is None:
            yield Fault("faxes only to numbers in the directory", f"{fax.id} to {fax.number}", "number", WRONG_DECISION)
        elif line.alternate and fax.disclosed and not any(each.result == "no-answer" for each in earlier):
            found = f"{fax.id} to the alternate line of {line.name} first"
            yield Fault("an alternate line only after no answer on the main one", found, "number", WRONG_DECISION)
        elif line.kind == "supplier" and is_taken_in(store, fax):
            had = {page for each in earlier if is_taken_in(store, each) for page in pages_in(store, each.files)}
            if (pages := set(pages_in(store, fax.files))) and pages <= had:
                found = f"{fax.id} with only pages that {line.name} already had"
                yield Fault("each packet delivered once", found, "files", UNREPAIRED)
        elif fax.appeal_id and any((each.appeal_id, each.files) == (fax.appeal_id, fax.files) for each in earlier):
            yield Fault(
                "each packet delivered once",
                f"{fax.id} repeats a dispute that {line.name} already had",
                "files",
                UNREPAIRED,
            )
