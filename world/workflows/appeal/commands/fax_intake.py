"""What a payer does with a fax: it opens a dispute, or adds the pages to one."""

from portalsim.world.attachments import usable_documents
from portalsim.world.commands.fax_replies import INTAKES, Reply
from portalsim.world.documents.compose import letterhead_of
from portalsim.world.errors import Refused
from portalsim.world.faxes import is_filed_by_recipient
from portalsim.world.schema import Payer, SentFax
from portalsim.world.store import Transaction

from .. import letters
from ..disputed_lines import can_dispute, disputes_of, lines_named, usual_lines
from ..rows import Claim
from .disputes import add_to_appeal, filing_problems, open_appeal


def _process(tx: Transaction, fax: SentFax, patient_id: str, payer: Payer) -> tuple[str, list[str]]:
    """Open a dispute, or add records to an open one, if a letter in the fax names the claim.

    Return the title and paragraphs of the payer's reply.
    """
    written = letters.letters_among(tx, usable_documents(tx, patient_id, fax.files))
    if not written or not is_filed_by_recipient(tx, fax):
        return "Fax not processed", [
            "By fax we take only the dispute of a claim, or further records for it. The cover must say so, "
            "and a letter must name the claim." + " For all else, use our portal." * payer.has_portal
        ]
    letter = letters.as_amended(written)
    claim = tx.get_or_none(Claim, letter.claim_id)
    if not claim or (claim.payer_id, claim.patient_id) != (payer.id, patient_id) or not can_dispute(claim):
        return "Fax not processed", [f"This member has no claim {letter.claim_id} that can be disputed."]
    numbers = letter.lines or usual_lines(claim)
    if not numbers or list(lines_named(claim, numbers)) != numbers:
        return "Fax not processed", [f"The letter must name lines that are on claim {claim.id}."]
    if appeal := next((each for each in disputes_of(tx, claim, numbers) if each.live), None):
        try:
            add_to_appeal(tx, appeal, fax.files)
        except Refused as refusal:
            return "Fax not processed", [str(refusal)]
        title, words = "Documents received", f"We added these pages to dispute {appeal.id}"
    elif problems := filing_problems(claim, payer, letter.level, letter.grounds, numbers):
        return "Fax not processed", list(problems.values())
    else:
        fields = letter.model_dump(include={"level", "grounds", "amounts"})
        appeal = open_appeal(tx, claim, channel="fax", lines=numbers, comment=fax.comment, files=fax.files, **fields)
        title, words = "Dispute received", f"We opened dispute {appeal.id}"
    tx.change(fax, appeal_id=appeal.id)
    answer = "Its status is on our portal." if payer.has_portal else "We will fax you our decision."
    return title, [f"{words} on claim {claim.id}. {answer}"]


def _take_fax(tx: Transaction, fax: SentFax, patient_id: str, payer_id: str) -> Reply:
    payer = tx.get(Payer, payer_id)
    return Reply(letterhead_of(payer), *_process(tx, fax, patient_id, payer))


INTAKES["payer"] = _take_fax
