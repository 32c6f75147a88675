"""The route for each reason that the page "Denials" lists. A rule looks at one line of the claim."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import wraps

from portalsim.world import sides
from portalsim.world.schema import Coverage, Document, Line, Payer, Provider
from portalsim.world.values import parse_date, show_date, show_money
from portalsim.world.workflows.appeal.rows import WRONG_DATE, Claim

from ... import holds
from ...acts import Act, BillPatient, CorrectClaim, Dispute, FollowUp, Hold, NoAction, Rebill, WriteOff
from ...base import Rule, Ruling, rule, ruling
from ...situation import cite
from .situation import ClaimSituation

SECTION = "denials/routes"
LARGE_EMPLOYER = 20
"""The fewest employees at which an employer's plan pays before a Medicare plan."""
_REPORT_KINDS = ("procedure-report", "imaging-report", "operative-report")
_Apply = Callable[[ClaimSituation], Ruling | None]


def route(section: str, codes: str, *cells: str) -> Callable[[_Apply], Rule[ClaimSituation]]:
    """Declare a function as the rule for a line that has one of these codes, such as "CO-5 CO-16"."""

    def declare(function: _Apply) -> Rule[ClaimSituation]:
        @wraps(function)
        def for_its_codes(situation: ClaimSituation) -> Ruling | None:
            return function(situation) if situation.has_reason(*codes.split()) else None

        return rule(section, *cells)(for_its_codes)

    return declare


def reconsider_with(situation: ClaimSituation, finding: str, document: Document) -> Ruling:
    """Call for a reconsideration that encloses one document, after filing it if it is in the fax inbox."""
    dispute = Dispute("reconsideration", ((document.id,),))
    return ruling(finding, *situation.filing_of(document), dispute, evidence=[document.id])


def rebill(situation: ClaimSituation, finding: str, coverage: Coverage, *evidence: str) -> Ruling:
    """Call for a new claim to another payer, or for a write-off if it is too late for one."""
    payer = situation.store.get(Payer, coverage.payer_id)
    last = situation.last_served + timedelta(payer.filing_days)
    act: Act = Rebill(coverage.id)
    if situation.today > last:
        finding += f" The time for a first claim to {payer.name} ended on {show_date(last)}."
        act = WriteOff(situation.amount, "timely-filing")
    return ruling(finding, act, evidence=[*evidence, coverage.id])


def rebill_other_active(situation: ClaimSituation) -> Ruling | None:
    """Call for a new claim to another coverage that was active, if there is one."""
    other, finding = situation.other_active, f"Another coverage was active on {show_date(situation.served)}."
    return rebill(situation, finding, other) if other else None


@rule(
    "denials/reprocessed",
    "If the portal shows that the payer has since reprocessed and paid the claim, only record No action needed, with "
    "the new claim number. The payment will post itself.",
)
def reprocessed(situation: ClaimSituation) -> Ruling | None:
    for later in situation.store.find(Claim, original=situation.claim.id, channel="payer", status="paid"):
        return ruling(f"The payer has since paid it, as claim {later.id}.", NoAction(later.id), evidence=[later.id])
    return None


def records_fall_short(situation: ClaimSituation) -> Ruling | None:
    """Return the hold for records that would not support an appeal, if they would not."""
    needed = situation.policy.listed if situation.policy else []
    return holds.order_conflict(situation) or holds.shortfall(situation, needed)


def appeal_with_records(situation: ClaimSituation) -> Ruling:
    """Call for an appeal with each document that the policy requires."""
    gathered = situation.gather(situation.policy.listed if situation.policy else [])
    appeal = Dispute("appeal", gathered.found)
    return ruling(holds.policy_met(situation), *gathered.to_file, appeal, evidence=gathered.seen)


@route(
    SECTION,
    "CO-50",
    "CO-50, not necessary. It makes no difference whether there was an approval",
    "Records dated on or before the service, or for a hospital stay its discharge, meet the payer's policy",
    "Appeal, with a letter and each document that the policy requires",
)
def necessary(situation: ClaimSituation) -> Ruling | None:
    return None if situation.policy is None or records_fall_short(situation) else appeal_with_records(situation)


@route(SECTION, "CO-50", "", "They do not, counting the policy's days back from that day", "Hold")
def not_shown_necessary(situation: ClaimSituation) -> Ruling | None:
    return records_fall_short(situation)


@route(
    SECTION,
    "CO-29",
    "CO-29, filed late",
    "The acknowledgment report shows that the payer accepted our first claim",
    "Reconsideration, with that report",
)
def filed_in_time(situation: ClaimSituation) -> Ruling | None:
    report = situation.newest("acceptance-report", "accepted")
    if report is None or not report.facts["accepted"]:
        return None
    return reconsider_with(situation, f"{cite(report)} shows that the payer accepted the claim.", report)


@route(SECTION, "CO-29", "", "No report shows that", "Write off: Timely filing")
def filed_late(situation: ClaimSituation) -> Ruling | None:
    report, write_off = situation.newest("acceptance-report"), WriteOff(situation.amount, "timely-filing")
    if report is None:
        return ruling("There is no acknowledgment report.", write_off)
    return ruling(f"{cite(report)} shows that the claim was rejected.", write_off, evidence=[report.id])


@route(
    SECTION, "PR-27", "PR-27, coverage ended", "The payer now shows coverage on the date of service", "Reconsideration"
)
def reinstated(situation: ClaimSituation) -> Ruling | None:
    finding = f"The payer now shows coverage on {show_date(situation.served)}."
    return ruling(finding, Dispute("reconsideration")) if situation.is_covered else None


@route(SECTION, "PR-27", "", "It does not, and another coverage in the chart was active then", "Rebill that coverage")
def covered_elsewhere(situation: ClaimSituation) -> Ruling | None:
    return rebill_other_active(situation)


def patient_owes(situation: ClaimSituation) -> Ruling:
    """Call for moving the line's amount to the patient."""
    day, owed = show_date(situation.served), show_money(situation.amount)
    finding = f"No other coverage was active on {day}, so the patient owes {owed}."
    return ruling(finding, BillPatient(situation.amount), evidence=[each.id for each in situation.other_coverages])


@route(SECTION, "PR-27", "", "No coverage was active", "Move the balance to the patient")
def uninsured(situation: ClaimSituation) -> Ruling | None:
    return patient_owes(situation)


def differences_from_referral(situation: ClaimSituation) -> CorrectClaim:
    """Return the correction that gives the claim the referral's place and referring NPI, where it has others."""
    referral, claim = situation.referral, situation.claim
    npi = situation.store.get(Provider, referral.provider_id).npi
    return CorrectClaim(
        referrer_npi=npi if claim.referrer_npi != npi else "",
        place=referral.place if claim.place != referral.place else "",
    )


def on_line(situation: ClaimSituation, fix: CorrectClaim) -> CorrectClaim:
    """Return a correction as one of the line in hand."""
    return fix if situation.is_main_line else replace(fix, line=situation.denied.account_line)


def _reports_of_line(situation: ClaimSituation) -> list[Document]:
    """List the reports that the line's service was done, but for those of days that the claim's other lines bill."""
    claim, line = situation.claim, situation.denied
    billed = {claim.date_of(each) for each in claim.lines_of(line.code) if each != line and not each.denial}
    reports = (each for each in situation.related if str(each.facts.get("performed")) == line.code)
    return [each for each in reports if each.date not in billed]


@route(
    SECTION,
    "CO-16",
    f"CO-16 with remark {WRONG_DATE}, date of service",
    "The signed report of that line's service is of another day",
    "Corrected claim, with the report's date on that line",
)
def date_keyed_wrongly(situation: ClaimSituation) -> Ruling | None:
    reports, billed = _reports_of_line(situation), situation.claim.date_of(situation.denied)
    signed = {each.date: each for each in reports if each.status == "signed"}
    if WRONG_DATE not in situation.denied.remarks or len(signed) != 1 or billed in signed:
        return None
    (report,) = signed.values()
    fix = on_line(situation, CorrectClaim(date=show_date(report.date)))
    finding = f"{cite(report)} shows the service, which was billed for {show_date(billed)}."
    return ruling(finding, *situation.filing_of(report), fix, evidence=[each.id for each in reports])


@route(
    SECTION,
    "CO-16",
    "",
    "That report is a draft, or absent. The referral gives only the day that was booked",
    "Hold: Required document missing",
)
def date_not_shown(situation: ClaimSituation) -> Ruling | None:
    reports = _reports_of_line(situation)
    if WRONG_DATE not in situation.denied.remarks or any(each.status == "signed" for each in reports):
        return None
    kinds = tuple(dict.fromkeys(each.kind for each in reports)) or _REPORT_KINDS
    finding = f"No signed report shows the day on which {situation.code} was done."
    return ruling(finding, Hold("missing-document", missing=kinds), evidence=[each.id for each in reports])


@route(
    SECTION,
    "CO-5 CO-16",
    "CO-5, or any other CO-16",
    "The place or the referring NPI differs from the referral",
    "Corrected claim, with the referral's value. With remark MA130, rebill with that value instead",
)
def differs_from_referral(situation: ClaimSituation) -> Ruling | None:
    if WRONG_DATE in situation.denied.remarks:
        return None
    fix = differences_from_referral(situation)
    wrong = [f"the place of service is {fix.place}"] * bool(fix.place)
    wrong += [f"the referring NPI is {fix.referrer_npi}"] * bool(fix.referrer_npi)
    finding = f"On the referral, and not on the claim, {' and '.join(wrong)}."
    if wrong and "MA130" in situation.denied.remarks:
        if situation.claim.auth_number:
            return None  # A new claim cannot carry the number, so it would be denied for that next.
        again = Rebill(situation.item.coverage_id, fix.referrer_npi, fix.place)
        late = rebill(situation, f"{finding} Remark MA130 rejected the claim.", situation.coverages[0])
        return replace(late, acts=(again,), evidence=()) if isinstance(late.acts[0], Rebill) else late
    return ruling(finding, fix) if wrong else None


_PATIENT_SHARE = "PR-204 PR-1 PR-2 PR-3"


@route(
    SECTION,
    _PATIENT_SHARE,
    "PR-204, not covered, or PR-1, PR-2 or PR-3",
    "The payer of a second coverage in the chart shows it active on the date of service",
    "Rebill that coverage",
)
def second_coverage_pays(situation: ClaimSituation) -> Ruling | None:
    return rebill_other_active(situation)


@route(SECTION, _PATIENT_SHARE, "", "There is none, or it was not active", "Move that amount to the patient")
def patient_share(situation: ClaimSituation) -> Ruling | None:
    return patient_owes(situation)


def _with_side(situation: ClaimSituation, ordered: Line) -> CorrectClaim:
    """Return the correction that gives the line in hand the side of an order's line, and keeps its other modifiers."""
    side = [code for code in ordered.modifiers if code in sides.MODIFIERS]
    others = [code for code in situation.denied.modifiers if code not in sides.MODIFIERS]
    return on_line(situation, CorrectClaim(modifier=" ".join(side + others)))


def _first_claim(situation: ClaimSituation) -> Claim | None:
    """Return the account's other claim, which the denied one duplicates."""
    claims = situation.store.find(Claim, "received", account_id=situation.item.id)
    return next((each for each in claims if each.id != situation.claim.id and each.current), None)


@route(
    SECTION,
    "OA-18",
    "OA-18, duplicate. Search the portal by member ID for the other claim",
    "This account's first claim was paid",
    "Record: No action needed",
)
def first_claim_paid(situation: ClaimSituation) -> Ruling | None:
    first = _first_claim(situation)
    if first is None or first.status != "paid":
        return None
    return ruling(f"The first claim, {first.id}, was paid.", NoAction(), evidence=[first.id])


@route(
    SECTION, "OA-18", "", "This account's first claim is not yet decided", "Only set a follow-up, for {{ follow_up }}"
)
def first_claim_waits(situation: ClaimSituation) -> Ruling | None:
    first = _first_claim(situation)
    if first is None or first.status != "received":
        return None
    return ruling(f"The first claim, {first.id}, is not yet decided.", FollowUp(), evidence=[first.id])


@route(
    SECTION,
    "OA-18",
    "",
    "This account has no earlier claim, and the other claim is for another order, on the other side of the body",
    "Corrected claim, with this order's RT or LT",
)
def other_side_billed(situation: ClaimSituation) -> Ruling | None:
    ordered, claim = situation.referral.lines[0], situation.claim
    same_day = situation.store.find(Claim, member_id=claim.member_id, date=claim.date.isoformat())
    other = next(
        (each for each in same_day if each.account_id != claim.account_id and each.lines_of(ordered.code)), None
    )
    if _first_claim(situation) or other is None or not sides.of_line(ordered):
        return None
    finding = f"Claim {other.id} is for another order, and this one is for {ordered.modifier}."
    return ruling(finding, _with_side(situation, ordered), evidence=[other.id])


def _report_of_service(situation: ClaimSituation) -> Document | None:
    report = situation.newest(stating="performed")
    return report if report and sides.SIDE_FACT in report.facts and situation.is_main_line else None


@route(
    SECTION,
    "CO-4",
    "CO-4, modifier",
    "The order and the report of the service name the same side",
    "Corrected claim, with that RT or LT, or 50 for both sides",
)
def side_keyed_wrongly(situation: ClaimSituation) -> Ruling | None:
    ordered, report = situation.referral.lines[0], _report_of_service(situation)
    if report is None or sides.of_document(report) != sides.of_line(ordered):
        return None
    finding = f"The order and {cite(report)} both name the side as {report.facts[sides.SIDE_FACT]}."
    return ruling(finding, _with_side(situation, ordered), evidence=[situation.item.order_id, report.id])


@route(SECTION, "CO-4", "", "They name different sides", "Hold: Order and chart disagree")
def other_side_done(situation: ClaimSituation) -> Ruling | None:
    found = holds.order_conflict(situation) if _report_of_service(situation) else None
    return found and replace(found, evidence=(str(situation.item.order_id), *found.evidence))


def _of_kind(situation: ClaimSituation, kind: str) -> list[str]:
    return [each.id for each in situation.related if each.kind == kind]


def _job_pays_first(situation: ClaimSituation, form: Document) -> bool:
    left = form.facts.get("retired") and parse_date(form.facts["last_worked"]) < situation.served
    return not left and float(form.facts["employees"]) >= LARGE_EMPLOYER


@route(
    SECTION,
    "CO-22",
    "CO-22, another plan first",
    "The latest coverage questionnaire shows a plan through a job that was still held on the date of service, at an "
    f"employer of {LARGE_EMPLOYER} or more. That plan pays before a Medicare plan",
    "Rebill the employer's plan",
)
def employer_pays_first(situation: ClaimSituation) -> Ruling | None:
    form, other = situation.newest("coverage-questionnaire", "employees"), situation.other_active
    if form is None or other is None or not _job_pays_first(situation, form):
        return None
    finding = f"{cite(form)} shows a job that was still held, with {form.facts['employees']} employees."
    return rebill(situation, finding, other, *_of_kind(situation, form.kind))


@route(
    SECTION,
    "CO-22",
    "",
    "The job had ended by then, or the employer is smaller",
    "Reconsideration, with that questionnaire",
)
def medicare_pays_first(situation: ClaimSituation) -> Ruling | None:
    form = situation.newest("coverage-questionnaire", "employees")
    if form is None or _job_pays_first(situation, form):
        return None
    small = float(form.facts["employees"]) < LARGE_EMPLOYER
    why = f"an employer of {form.facts['employees']}" if small else f"a last day of work of {form.facts['last_worked']}"
    found = reconsider_with(situation, f"{cite(form)} shows {why}.", form)
    return replace(found, evidence=tuple(_of_kind(situation, form.kind)))


def _is_delegated(situation: ClaimSituation, notice: Document) -> bool:
    return parse_date(notice.facts["starts"]) <= situation.served <= parse_date(notice.facts["through"])


def _delegation(notice: Document) -> str:
    return f"{cite(notice)} delegates services from {notice.facts['starts']} through {notice.facts['through']}."


@route(
    SECTION,
    "CO-109",
    "CO-109, another payer",
    "The latest delegation notice gives this service, on this date, to another payer",
    "Rebill that payer's coverage",
)
def delegated(situation: ClaimSituation) -> Ruling | None:
    notice, other = situation.newest("delegation-notice", "through"), situation.other_active
    if notice is None or other is None or not _is_delegated(situation, notice):
        return None
    return rebill(situation, _delegation(notice), other, *_of_kind(situation, notice.kind))


@route(SECTION, "CO-109", "", "It does not", "Reconsideration, with that notice")
def not_delegated(situation: ClaimSituation) -> Ruling | None:
    notice = situation.newest("delegation-notice", "through")
    if notice is None or _is_delegated(situation, notice):
        return None
    found = reconsider_with(situation, _delegation(notice), notice)
    return replace(found, evidence=tuple(_of_kind(situation, notice.kind)))
