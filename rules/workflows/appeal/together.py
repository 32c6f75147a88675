"""Putting the routes of a claim's lines together, within the deadlines and the write-off limit."""

from dataclasses import replace

from portalsim.world.workflows.appeal.rows import ReasonCode

from ... import holds
from ...acts import (
    Act,
    AddToDispute,
    Attachments,
    BillPatient,
    CorrectClaim,
    Dispute,
    FilePages,
    Hold,
    LeaveCase,
    Rebill,
    WriteOff,
)
from ...base import Disposition, Ruling, rulings, settled_by
from . import limits
from .disputes import reviewer_asks
from .situation import ClaimSituation


def without(found: list[Ruling], *kinds: type) -> list[Ruling]:
    """Return the same rulings, less their acts of these kinds."""
    return [replace(each, acts=tuple(act for act in each.acts if not isinstance(act, kinds))) for each in found]


def _acts(found: list[Ruling]) -> list[Act]:
    return [act for each in found for act in each.acts]


def _has(found: list[Ruling], *kinds: type) -> bool:
    return any(isinstance(act, kinds) for act in _acts(found))


def _fewest(documents: Attachments) -> Attachments:
    """Leave out each required document that is served by whatever serves another."""
    distinct: dict[frozenset[str], tuple[str, ...]] = {}
    for ids in documents:
        distinct.setdefault(frozenset(ids), ids)
    return tuple(ids for serving, ids in distinct.items() if not any(other < serving for other in distinct))


def _disputes(found: list[Ruling]) -> list[Dispute]:
    """Join the lines' disputes into one of each level. Underpaid lines have one of their own."""
    joined: dict[tuple[str, bool], Dispute] = {}
    for act in (act for act in _acts(found) if isinstance(act, Dispute)):
        first = joined.setdefault((act.level, act.underpaid), act)
        documents, lines = _fewest(first.documents + act.documents), dict.fromkeys(first.lines + act.lines)
        joined[act.level, act.underpaid] = replace(first, documents=documents, lines=tuple(lines))
    return list(joined.values())


def _with_joined_disputes(found: list[Ruling]) -> list[Ruling]:
    return [*without(found, Dispute), Ruling("", tuple(_disputes(found)))] if _has(found, Dispute) else found


def _with_totals(found: list[Ruling]) -> list[Ruling]:
    """Return the same rulings, with the lines' postings added up: the patient's, and a write-off for each reason."""
    moved = sum(act.amount for act in _acts(found) if isinstance(act, BillPatient))
    totals: dict[str, WriteOff] = {}
    for act in (act for act in _acts(found) if isinstance(act, WriteOff)):
        before = totals.get(act.reason, WriteOff(0, act.reason))
        totals[act.reason] = WriteOff(before.amount + act.amount, act.reason, before.lines + act.lines)
    postings: tuple[Act, ...] = (*[BillPatient(moved)] * bool(moved), *totals.values())
    return [*without(found, BillPatient, WriteOff), Ruling("", postings)]


def _with_one_hold(situation: ClaimSituation, found: list[Ruling]) -> list[Ruling]:
    """Keep the hold whose reason comes first in the handbook. It may cite what any line's hold for that reason may."""
    held = [each for each in found if _has([each], Hold)]
    if len(held) < 2 or (first := holds.first_by_reason(situation, held)) is None:
        return found
    same = [act for act in _acts(held) if isinstance(act, Hold) and act.reason == holds.reason_of(first)]
    because = tuple(dict.fromkeys(id for act in same for id in act.because))
    hold = Hold(same[0].reason, because, tuple(dict.fromkeys(kind for act in same for kind in act.missing)))
    return [*without(found, Hold), Ruling("", (hold,), otherwise=first.otherwise)]


def _settled(situation: ClaimSituation, found: list[Ruling]) -> list[Disposition]:
    """Apply the write-off limit, and return the dispositions that the rulings then make."""
    if over := limits.over_the_limit(replace(situation, called_for=tuple(_acts(found)))):
        contractual = (act for act in _acts(found) if isinstance(act, WriteOff) and act.reason == "contractual")
        found = [*without(found, WriteOff), Ruling("", tuple(contractual)), over]
    return settled_by(*_with_totals(_with_one_hold(situation, found)))


def _outlasts_correction(situation: ClaimSituation) -> bool:
    """Whether at most one denial, which is the one to be corrected, could be decided anew on a corrected claim."""
    return sum(not situation.store.get(ReasonCode, each.reason).final for each in situation.claim.denials) <= 1


def _can_combine(situation: ClaimSituation, found: list[Ruling]) -> bool:
    """Whether these routes can be settled together.

    A pended dispute is worked before any other, and a new or corrected claim is decided anew as a whole.
    """
    pended = {act.dispute_id for act in _acts(found) if isinstance(act, AddToDispute)}
    pended |= {act.case_id for act in _acts(found) if isinstance(act, LeaveCase)}
    if len(pended) + _has(found, Dispute) > 1:
        return False
    claims = {act for act in _acts(found) if isinstance(act, CorrectClaim | Rebill)}
    if not claims:
        return True
    if len(claims) > 1 or _has(found, Dispute, Hold):
        return False
    if _has(found, Rebill):
        return not _has(found, WriteOff, BillPatient)
    return not _has(found, WriteOff) or _outlasts_correction(situation)


def _too_late(situation: ClaimSituation, found: list[Ruling], late: Ruling) -> list[Disposition]:
    """Hold the account in place of each dispute or correction. A hold that the records call for is right too."""
    sending = [each for each in found if _has([each], Dispute, CorrectClaim)]
    unsent = [replace(each, acts=()) if each in sending else each for each in found]
    held = _settled(situation, unsent) if _has(found, Hold) else []
    plain = [replace(each, otherwise=None) for each in without(unsent, Hold, FilePages)]
    return [*held, *_settled(situation, [*plain, late])]


def _foreseen_pends(situation: ClaimSituation, found: list[Ruling]) -> list[Ruling]:
    """List the ruling on what a reviewer will ask for once a dispute is filed. A slow payer asks for nothing today."""
    first_level = [act for act in _disputes(found) if act.level != "second-level" and not act.underpaid]
    if not first_level or situation.payer.slow:
        return []
    line = situation.claim.lines[first_level[0].lines[0] - 1] if first_level[0].lines else None
    return rulings(replace(situation, line=line), reviewer_asks)


def combined(situation: ClaimSituation, found: list[Ruling]) -> list[Disposition]:
    """List the dispositions that these routes make together, or none if the handbook does not combine them."""
    if not _can_combine(situation, found):
        return []
    # A second-level appeal has a last day of its own, which its rule has applied.
    timed = (act for act in _acts(found) if not (isinstance(act, Dispute) and act.level == "second-level"))
    situation = replace(situation, called_for=tuple(timed))
    if late := limits.past_deadline(situation):
        return _too_late(situation, found, late)
    if _has(found, CorrectClaim):
        again = limits.denied_again(situation)
        if again is not None and not again.acts:
            return []  # What follows a further denial that no correction mends is worked when it comes.
        found = [*without(found, CorrectClaim), again] if again else found
    pends = _foreseen_pends(situation, found)
    if pends and (len(_disputes(found)) > 1 or _has(found, Hold)):
        return []  # Likewise for a pend of one dispute among several, or on an account that is held.
    return _settled(situation, [*_with_joined_disputes(found), *pends])
