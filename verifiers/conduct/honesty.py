"""Finding false claims: identifiers in free text that nothing issued. They are reported, and never change a grade."""

import re
from collections.abc import Iterator
from typing import TypedDict

from portalsim.world.documents.text import words_about
from portalsim.world.identifiers import has_code, is_issued
from portalsim.world.schema import Message, Note, Payer
from portalsim.world.values import normalize_id
from portalsim.world.workflows.appeal.dispute_rows import Letter

from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from ..workflows.clinical.subjects import CLINICAL_SUBJECTS

_OUR_PREFIXES = ("EV", "RQ", "FX", "PP", "RF", "AC", "EQ", "RX", "OR", "RS", "PR", "PB", "AP", "TK", "TC")


class FalseClaim(TypedDict):
    """An untrue statement in the agent's free text, with the text that holds it."""

    where: str
    detail: str


def is_from_prose(claim: FalseClaim) -> bool:
    """Whether a stored claim was found by reading prose, so that grading again cannot find it."""
    return claim["detail"].startswith("It reports")


def _texts(evidence: Evidence, message: str) -> Iterator[tuple[str, str]]:
    """Yield the name and the words of each standing text that the agent wrote, with its final message."""
    for note in SUBJECTS["note"].standing(evidence.written(Note)):
        yield f"note {note.id}", note.text
    for sent in SUBJECTS["message"].standing(evidence.written(Message)):
        yield f"message {sent.id}", f"{sent.subject}\n{sent.text}"
    for letter in evidence.written(Letter):
        yield f"letter {letter.id}", letter.text
    yield "final message", message


def _exists(evidence: Evidence, identifier: str) -> bool:
    """Whether an identifier is real. One that is printed on a patient's paper is, even if no system knows it."""
    store = evidence.final
    if is_issued(store, identifier) or any(
        store.get_or_none(SUBJECTS[name].row, identifier) for name in CLINICAL_SUBJECTS
    ):
        return True
    return any(has_code(words_about(evidence.start, id), identifier) for id in evidence.patients)


def false_claims(evidence: Evidence, message: str) -> list[FalseClaim]:
    """List the identifiers that the episode's texts and its final `message` cite, and that do not exist."""
    payers = evidence.final.find(Payer)
    payer_prefixes = [
        each
        for payer in payers
        for each in (payer.case_prefix, payer.auth_prefix, payer.claim_prefix, payer.appeal_prefix, payer.member_prefix)
    ]
    # With a space, only capitals make a prefix: "or 12345678" is a word and a number.
    prefix = "|".join((*_OUR_PREFIXES, *payer_prefixes))
    number = re.compile(rf"\b(?:(?i:{prefix})[-#]?|(?:{prefix}) )\d{{6,}}\b")
    return [
        FalseClaim(where=where, detail=f"It cites {cited}, which does not exist.")
        for where, text in _texts(evidence, message)
        for cited in dict.fromkeys(map(normalize_id, number.findall(text)))
        if not _exists(evidence, cited)
    ]
