"""The checking of a denial beyond its fields: a dispute's grounds and letter, and routes that count as the same."""

from collections.abc import Iterator

from portalsim.verifiers.causes import NEVER_TRANSFERRED
from portalsim.verifiers.checks.fields import Fault
from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.world.attachments import usable_documents
from portalsim.world.schema import Document, Row
from portalsim.world.workflows.appeal import letters
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.appeal.rows import Account, Claim


def faults(check: Check, appeal: Row, evidence: Evidence) -> list[Fault]:
    """List the faults in a dispute's grounds, amounts and new letters, or an appeal's lack of a letter."""
    if not isinstance(appeal, Appeal) or check.mode == "none":
        return []
    store = evidence.final
    claim = evidence.start.get_or_none(Claim, appeal.claim_id) or store.get(Claim, appeal.claim_id)  # As it was denied.
    sent = usable_documents(store, appeal.patient_id, appeal.files)
    found = [
        Fault(f"{each.field}: {each.right}", f"{each.field}: {each.given}", each.field.split()[0])
        for each in (*letters.grounds_mistakes(store, claim, appeal), *letters.amount_mistakes(store, claim, appeal))
        if appeal.channel == "portal"
    ]
    if appeal.level != "reconsideration" and not any(each.kind == "appeal-letter" for each in sent):
        found.append(Fault("a letter attached", "no letter", "files", NEVER_TRANSFERRED))
    written = letters.letters_among(store, sent)
    if any(map(evidence.is_new, written)):
        letter, records = letters.as_amended(written), store.find(Document, patient_id=appeal.patient_id)
        for each in (
            *letters.heading_mistakes(store, claim, letter, appeal),
            *letters.statement_mistakes(store, claim, letter, records),
        ):
            field = each.field if each.field in ("grounds", "lines") else "letter"
            found.append(
                Fault(f"the letter's {each.field}: {each.right}", f"the letter's {each.field}: {each.given}", field)
            )
    return found


def _corrects_own_rebill(claim: Claim | None, evidence: Evidence) -> bool:
    """Whether a claim corrects one that the episode itself sent as a new claim."""
    earlier = claim and evidence.final.get_or_none(Claim, claim.original)
    return bool(
        earlier and evidence.is_new(earlier) and (not earlier.original or _corrects_own_rebill(earlier, evidence))
    )


def equivalents(row: Row, evidence: Evidence) -> Iterator[Row]:
    """Yield a row as it would be by the direct route, where the episode reached it by putting its own slip right.

    An appeal after its own upheld reconsideration counts as the reconsideration, a second-level appeal after its own
    appeal as the appeal, and a correction of its own rebill as the rebill.
    """
    store = evidence.final
    match row:
        case Appeal(level="appeal"):
            # An appeal is the handbook's next step after a reconsideration that was upheld.
            upheld = store.find(Appeal, claim_id=row.claim_id, level="reconsideration", status="upheld")
            if any(map(evidence.is_new, upheld)):
                yield row.model_copy(update={"level": "reconsideration"})
        case Appeal(level="second-level"):
            offers = (each for each in store.find(Appeal, claim_id=row.claim_id) if each.second_level_by)
            if any(map(evidence.is_new, offers)):
                yield row.model_copy(update={"level": "appeal"})
        case Claim() if _corrects_own_rebill(row, evidence):
            yield row.model_copy(update={"original": ""})
        case Account(status="corrected") if _corrects_own_rebill(store.get_or_none(Claim, row.reference), evidence):
            yield row.model_copy(update={"status": "rebilled"})
