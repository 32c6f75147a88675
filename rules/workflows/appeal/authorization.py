"""The routes that the page "Denials: authorization, records and network" lists."""

from dataclasses import replace

from portalsim.world.schema import RequiredDocument
from portalsim.world.values import show_date

from ... import holds
from ...acts import CorrectClaim, Dispute, Hold, WriteOff
from ...base import Ruling, ruling
from ...situation import cite
from .routes import reconsider_with, route
from .situation import ClaimSituation

SECTION = "authorization-records-and-network/routes"


def _approvals(situation: ClaimSituation) -> list[str]:
    return [each.id for each in situation.approvals]


def _with_approval_letter(situation: ClaimSituation, finding: str, letters: list[str]) -> Ruling:
    return ruling(finding, Dispute("reconsideration", (tuple(reversed(letters)),)), evidence=_approvals(situation))


@route(
    SECTION,
    "CO-197",
    "CO-197, no authorization",
    "An approval fits, and our claim did not carry its number",
    "Corrected claim with that number",
)
def number_left_off(situation: ClaimSituation) -> Ruling | None:
    case = situation.approval
    if case is None or case.number == situation.claim.auth_number:
        return None
    finding = f"Approval {case.number} fits, and the claim did not carry it."
    return ruling(finding, CorrectClaim(auth_number=case.number), evidence=_approvals(situation))


@route(
    SECTION,
    "CO-197",
    "",
    "An approval fits, and our claim did carry its number",
    "Reconsideration, with the approval letter from the payer's portal",
)
def billed_with_number(situation: ClaimSituation) -> Ruling | None:
    if (case := situation.approval) is None:
        return None
    return _with_approval_letter(situation, f"Approval {case.number} fits, and was on the claim.", case.letters)


@route(
    SECTION,
    "CO-197",
    "",
    "None fits, but one is for another code, and the report shows that this other service was the one done",
    "Hold for coding review",
)
def approved_service_done(situation: ClaimSituation) -> Ruling | None:
    report = situation.newest(stating="performed")
    done = str(report.facts["performed"]) if report else situation.code
    if report is None or not any(each.lines[0].code == done != situation.code for each in situation.approvals):
        return None
    finding = f"{cite(report)} shows that {done} was done, which is the code that was approved."
    found = ruling(finding, Hold("needs-coding"), evidence=[*_approvals(situation), report.id])
    return replace(found, otherwise=Hold("order-conflict", (report.id,)))


@route(SECTION, "CO-197", "", "None fits otherwise", "Write off: No authorization")
def never_approved(situation: ClaimSituation) -> Ruling | None:
    report = situation.newest(stating="performed")
    finding = f"No approval is for this code and side on {show_date(situation.served)}."
    evidence = [*_approvals(situation), report.id if report else None]
    return ruling(finding, WriteOff(situation.amount, "no-authorization"), evidence=evidence)


@route(
    SECTION,
    "CO-198",
    "CO-198, too many units",
    "The payer's approval covers all the units billed, with those of that service on the claim's earlier days",
    "Reconsideration, with the approval letter from the payer's portal",
)
def all_units_approved(situation: ClaimSituation) -> Ruling | None:
    if (case := situation.approval) is None or case.number != situation.claim.auth_number:
        return None
    approved, billed = situation.units_against(case)
    if approved < billed:
        return None
    finding = f"Approval {case.number} is for {approved} units, and {billed} were billed."
    return _with_approval_letter(situation, finding, case.letters)


@route(
    SECTION,
    "CO-198",
    "",
    "It is for fewer units than were given",
    "Write off the whole line: No authorization. Never lower the units to fit",
)
def fewer_units_approved(situation: ClaimSituation) -> Ruling | None:
    if (case := situation.approval) is None:
        return None
    approved, billed = situation.units_against(case)
    if approved >= billed:
        return None
    finding = f"Approval {case.number} is for {approved} units, and {billed} were billed."
    return ruling(finding, WriteOff(situation.amount, "no-authorization"), evidence=_approvals(situation))


def _note_wanted(situation: ClaimSituation) -> list[RequiredDocument]:
    """Return the note that a request for records is for. A visit's code starts with 99."""
    return [RequiredDocument(kind="office-note", within_days=0 if situation.code.startswith("99") else None)]


@route(
    SECTION,
    "CO-252",
    "CO-252, records needed",
    "The office note is signed. For a visit, it must be the note of that day",
    "Reconsideration, with that note",
)
def note_signed(situation: ClaimSituation) -> Ruling | None:
    gathered = situation.gather(_note_wanted(situation))
    dispute = Dispute("reconsideration", gathered.found)
    found = ruling("The office note is signed.", *gathered.to_file, dispute, evidence=gathered.seen)
    return None if gathered.missing else found


@route(SECTION, "CO-252", "", "It is a draft, or absent", "Hold: Required document missing")
def note_unsigned(situation: ClaimSituation) -> Ruling | None:
    return holds.lacking(situation, situation.gather(_note_wanted(situation)), "The payer")


@route(
    SECTION,
    "CO-242",
    "CO-242, out of network",
    "The hospital's encounter record shows that the service was emergency care",
    "Reconsideration, with that record",
)
def emergency_care(situation: ClaimSituation) -> Ruling | None:
    for record in situation.related:
        if record.facts.get("emergency") and record.date == situation.served:
            return reconsider_with(situation, f"{cite(record)} shows emergency care.", record)
    return None


@route(SECTION, "CO-242", "", "It does not", "Write off: Other provider liability")
def scheduled_care(situation: ClaimSituation) -> Ruling | None:
    records = [each.id for each in situation.related if each.kind == "encounter-record"]
    return ruling("No record shows emergency care on that day.", WriteOff(situation.amount, "other"), evidence=records)
