"""The intents that work a modern payer portal. `PortalScreens` says what each function does."""

from datetime import date, datetime

from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.world.looks import Verbatim
from portalsim.world.schema import Member, Payer, Policy, Provider, WorkItem
from portalsim.world.shared_fields import PLACES
from portalsim.world.store import Store
from portalsim.world.values import show_date, show_moment
from portalsim.world.workflows.appeal.dispute_rows import LEVELS
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from .. import paging
from ..intents import Choose, Click, Fill, Intent, IntentGenerator, Intents, Read, ScrollPage, See, Tick
from .request_form import Entries, awaits_decision, fill_details, read_further_lines

HOME = "Home"
REFRESH = "Check status"
CORRECT = "Correct this claim"
_APPROVAL = {
    "number": "Authorization number",
    "start": "Valid from",
    "end": "Valid through",
    "units": "Units approved",
}
_STAY = {"end": "Certified through", "days": "Days certified"}
_DIAGNOSES = ("Primary diagnosis", "Second diagnosis (optional)", "Third diagnosis (optional)")
_LINES = (
    ("Procedure code", "Modifier (if any)", "Units"),
    ("Second code (optional)", "Second modifier", "Second units"),
)


def sign_in(payer: Payer) -> Intents:
    yield Fill("User name", payer.username)
    yield Fill("Password", payer.password, enter=True)


def _identify(member: Member) -> Intents:
    yield Fill("Member ID", member.id)
    yield Fill("Date of birth", show_date(member.born))


def ask_eligibility(member: Member, day: date) -> Intents:
    yield Click("Eligibility")
    yield from _identify(member)
    yield Fill("Date of service", show_date(day), enter=True)


def check_eligibility(member: Member, day: date) -> Intents:
    yield from ask_eligibility(member, day)
    yield Read("Coverage ends")


def check_requirement(service: str) -> IntentGenerator[str]:
    yield Click("Is authorization required?")
    yield Fill("Procedure code", service, enter=True)
    return (yield Read("Reference number"))


def read_policy(policy: Policy, from_list: bool = False) -> Intents:
    if from_list:
        yield Click("Policies")
        yield from paging.click_in_list(Click(Verbatim(policy.title), row=policy.id))
    else:
        yield Click(f"{policy.id} {policy.title}")
    yield ScrollPage()
    for amendment in policy.amendments:  # The page of each lists the others.
        yield Click(amendment.name)
        yield ScrollPage()


def search_cases(member_id: str) -> Intents:
    yield Click("Authorizations")
    yield Fill("Search cases", member_id, enter=True)


def check_network(npi: str) -> Intents:
    yield Click("Network")
    yield Fill("Search facilities", npi, enter=True)


def _attach(files: list[str]) -> Intents:
    if files:
        yield Click("Choose files")
        for name in files:
            yield Tick(name)
        yield Click("Attach")


def _codes(item: ServiceRecord[WorkItem]) -> Intents:
    """Enter an order's diagnoses and lines, and add rows for those that the form has none for."""
    for n, code in enumerate(item.order.diagnosis_codes):
        if n >= len(_DIAGNOSES):
            yield Click("Add diagnosis")
        yield Fill(_DIAGNOSES[n] if n < len(_DIAGNOSES) else f"Diagnosis {n + 1} (optional)", code)
    for n, line in enumerate(item.row.lines):
        name = f"Line {n + 1}"
        if n >= len(_LINES):
            yield Click("Add line")
        code, modifier, units = _LINES[n] if n < len(_LINES) else (f"{name} code", f"{name} modifier", f"{name} units")
        yield Fill(code, line.code)
        if line.modifier:
            yield Fill(modifier, line.modifier)
        yield Fill(units, str(line.units), inputs=None if n else item.order.units_from)
        if line.pointers:
            yield Fill(f"{name} pointers", line.pointers)
        if n and line.date:
            yield Fill(f"{name} date (if its own)", show_date(line.date))


def submit_request(member: Member, item: ServiceRecord[WorkItem], entries: Entries) -> Intents:
    details, answers, indication, files = entries
    yield Click("Authorizations")
    yield Click("New request")
    yield from _identify(member)
    yield Click("Continue")
    yield from _codes(item)
    yield Fill("Start date", show_date(item.row.date))
    yield Fill("End date", show_date(item.referral.through))
    yield Choose("Place of service", f"{item.referral.place} {PLACES[item.referral.place]}")
    yield from fill_details(details, "modern", lambda label, day: Fill(label, show_date(day)))
    yield Click("Continue")
    yield Fill("Ordering provider NPI", item.provider.npi)
    yield Fill("Facility NPI", item.facility.npi, enter=True)
    for question, answer, source in answers:
        if question.kind == "number":
            yield Fill(Verbatim(question.ask), f"{answer:g}", source=source)
        else:
            yield Tick("Yes" if answer else "No", Verbatim(question.ask))
    if indication:
        yield Fill("Clinical indication (optional)", indication)
    yield Click("Continue")
    yield from _attach(files)
    yield Click("Continue")
    yield Tick("I attest*")
    yield Click("Submit request")
    yield See("Request received")


def read_decision(world: Store) -> IntentGenerator[dict[str, str]]:
    seen = {"reference": (yield Read("Case reference"))}
    if awaits_decision(world, seen["reference"]):
        yield Click(REFRESH)
    if not (case := world.get(AuthRequest, seen["reference"])).granted:
        return seen
    for key, label in (_APPROVAL | (_STAY if case.days else {})).items():
        seen[key] = yield Read(label)
    return seen | (yield from read_further_lines(case))


def extend(end: date) -> Intents:
    yield Click("Extend dates")
    yield Fill("New end date", show_date(end), enter=True)
    yield See("Approval extended")


def request_more(case: AuthRequest, count: Fill, files: list[str]) -> Intents:
    noun = "days" if case.days else "units"
    yield Click(f"Request more {noun}")
    yield count._replace(label=f"Additional {noun}")
    yield from _attach(files)
    yield Click("Send for review")
    yield See("This is not an approval")


def report_discharge(day: date) -> Intents:
    yield Click("Report discharge")
    yield Fill("Date of discharge", show_date(day), enter=True)
    yield See("Discharge on")


def add_documents(files: list[str]) -> Intents:
    yield Click("Add documents")
    yield from _attach(files)
    yield Click("Send documents")
    yield See("Documents added")


def withdraw() -> Intents:
    yield Click("Withdraw")
    yield Choose("Reason", "Entered in error")
    yield Click("Withdraw request")
    yield See("was withdrawn")


def book_call(at: datetime, provider: Provider) -> Intents:
    yield Click("Book peer-to-peer")
    yield Choose("Time", f"{at:%a} {show_moment(at)}")
    yield Fill("Clinician's NPI", provider.npi)
    yield Fill("Number to call", provider.phone, enter=True)
    yield See("is booked for")


def open_claim(claim_id: str) -> Intents:
    yield Click("Claims")
    yield Fill("Search claims", claim_id, enter=True)
    yield Click(claim_id)
    yield See("Remittance detail")


def dispute(level: str, grounds: str, lines: list[Intent], comment: str, files: list[str]) -> IntentGenerator[str]:
    yield Click("Dispute this claim")
    yield Tick(LEVELS[level], "Type")
    yield Choose("Grounds", grounds)
    yield from (each for each in lines)
    if comment:
        yield Fill("Comments (optional)", comment)
    yield from _attach(files)
    yield Click("Submit dispute")
    return (yield Read("Dispute number"))
