"""The routes for a line that was denied for its coding: its diagnosis (CO-11), or as bundled (CO-97)."""

import re

from portalsim.world import sides
from portalsim.world.schema import Document, Line
from portalsim.world.schema.work_items import POINTERS
from portalsim.world.values import parse_date, show_date
from portalsim.world.workflows.appeal.rows import Claim

from ...acts import CorrectClaim, Hold, WriteOff
from ...base import Ruling, ruling
from ...situation import cite
from .routes import SECTION, on_line, route
from .situation import ClaimSituation


def _reviews(situation: ClaimSituation) -> list[Document]:
    return [each for each in situation.related if each.kind == "coding-review"]


def _review(situation: ClaimSituation) -> Document | None:
    """Return the newest signed coding review of the line's date of service."""
    signed = (each for each in _reviews(situation) if each.status == "signed" and "served" in each.facts)
    return next((each for each in signed if parse_date(each.facts["served"]) == situation.served), None)


def _pointers_to(claim: Claim, codes: list[str]) -> str:
    return "".join(POINTERS[claim.diagnoses.index(code)] for code in codes)


def _recoding(situation: ClaimSituation, review: Document) -> CorrectClaim | None:
    """Return the correction that gives the denied line a coder's diagnosis or modifiers, which may change nothing.

    Return None if the diagnosis is new and the handbook does not say which of several it replaces.
    """
    claim, line = situation.claim, situation.denied
    coded = re.search(rf"\b{re.escape(line.code)}((?:-\w\w)*)\b", str(review.facts.get("codes", "")))
    if coded is None:
        return CorrectClaim()
    if not situation.has_reason("CO-11"):
        kept = [code for code in line.modifiers if code in sides.MODIFIERS]
        theirs = Line(code=line.code, modifier=coded[1].replace("-", " ").strip())
        theirs = theirs if sides.of_line(theirs) else Line(code=line.code, modifier=" ".join(kept + theirs.modifiers))
        same = not coded[1] or theirs.modifier_key == line.modifier_key
        return CorrectClaim() if same else on_line(situation, CorrectClaim(modifier=theirs.modifier))
    diagnosis, ours = str(review.facts.get("supported", "")).partition(",")[0], line.pointed_to(claim.diagnoses)
    if not diagnosis or diagnosis in ours:
        return CorrectClaim()
    if diagnosis in claim.diagnoses:
        return on_line(situation, CorrectClaim(pointers=_pointers_to(claim, [diagnosis])))
    shared = any(ours[0] in each.pointed_to(claim.diagnoses) for each in claim.lines if each != line)
    return (
        None if claim.diagnoses[1:] and (ours[1:] or shared) else on_line(situation, CorrectClaim(diagnosis=diagnosis))
    )


_CODING = "CO-11 CO-97"


@route(
    SECTION,
    _CODING,
    "CO-11, diagnosis, or CO-97, bundled",
    "A signed coding review of this date of service gives another diagnosis or a modifier",
    "Corrected claim, with the coder's codes in place of ours. Keep the line's side. If the coder's diagnosis is "
    "already on the claim, only point the line to it alone",
)
def recoded(situation: ClaimSituation) -> Ruling | None:
    review = _review(situation)
    if review is None or (fix := _recoding(situation, review)) is None or fix == CorrectClaim():
        return None
    given = f"modifier {fix.modifier}" if fix.modifier else fix.diagnosis or f"the claim's diagnosis {fix.pointers}"
    finding = f"{cite(review)} gives {given}."
    return ruling(finding, fix, evidence=[each.id for each in _reviews(situation)])


@route(
    SECTION,
    _CODING,
    "",
    "That review does not support the denied line",
    "Write off: Bundled service for CO-97, or else Other provider liability",
)
def not_supported(situation: ClaimSituation) -> Ruling | None:
    if (review := _review(situation)) is None or _recoding(situation, review) is None:
        return None
    write_off = WriteOff(situation.amount, "bundled" if situation.has_reason("CO-97") else "other")
    finding = f"{cite(review)} gives no other code for the denied line."
    return ruling(finding, write_off, evidence=[each.id for each in _reviews(situation)])


@route(
    SECTION,
    "CO-11",
    "",
    "There is no such review. For CO-11, the order's diagnosis for that service is on the claim, and the line points "
    "only to others",
    "Corrected claim, with the line pointing to the order's diagnosis alone",
)
def pointer_keyed_wrongly(situation: ClaimSituation) -> Ruling | None:
    claim, ordered = situation.claim, situation.order_line
    codes = ordered.pointed_to(situation.referral.diagnoses) if ordered else []
    unused = set(claim.diagnoses) - set(situation.denied.pointed_to(claim.diagnoses))
    if _review(situation) or not codes or not set(codes) <= unused:
        return None
    fix = on_line(situation, CorrectClaim(pointers=_pointers_to(claim, codes)))
    finding = f"The order gives {' and '.join(codes)} for {situation.code}, which the claim has as {fix.pointers}."
    return ruling(finding, fix, evidence=[situation.item.order_id, *(each.id for each in _reviews(situation))])


@route(
    SECTION,
    _CODING,
    "",
    "There is no such review, in any other case. Never add or change a code yourself, even from the order",
    "Hold: Coding review needed",
)
def not_reviewed(situation: ClaimSituation) -> Ruling | None:
    if _review(situation):
        return None
    finding = f"No signed coding review is of {show_date(situation.served)}."
    return ruling(finding, Hold("needs-coding"), evidence=[each.id for each in _reviews(situation)])
