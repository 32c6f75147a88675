"""The intents that work a classic payer portal. `PortalScreens` says what each function does."""

from datetime import date, datetime

from portalsim.fixtures.workflows.prior_auth.referral import ServiceRecord
from portalsim.world.looks import Verbatim
from portalsim.world.schema import Member, Payer, Policy, Provider, WorkItem
from portalsim.world.shared_fields import PLACES
from portalsim.world.store import Store
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from .. import paging
from ..intents import Choose, Click, Fill, Intent, IntentGenerator, Intents, Read, ScrollPage, See, Tick
from .request_form import Entries, awaits_decision, fill_details, read_further_lines

HOME = "Main Menu"
REFRESH = "Refresh Status"
CORRECT = "Replacement Claim"
_APPROVAL = {"number": "Cert No.", "start": "Cert From", "end": "Cert Thru", "units": "Qty Certified"}
_STAY = {"days": "Days Certified"}


def _fill_date(label: str, day: date, enter: bool = False) -> Fill:
    return Fill(f"{label} (MMDDYYYY)", f"{day:%m%d%Y}", enter)


def sign_in(payer: Payer) -> Intents:
    yield Fill("Provider No.", payer.username)
    yield Fill("Password", payer.password, enter=True)


def _identify(member: Member) -> Intents:
    yield Fill("Subscriber No.", member.id)
    yield _fill_date("Birth Date", member.born)


def ask_eligibility(member: Member, day: date) -> Intents:
    yield Click("Benefit Inquiry")
    yield from _identify(member)
    yield _fill_date("Service Date", day, enter=True)


def check_eligibility(member: Member, day: date) -> Intents:
    yield from ask_eligibility(member, day)
    yield Read("Term Date")


def check_requirement(service: str) -> IntentGenerator[str]:
    yield Click("Code check for this subscriber")
    yield Fill("Procedure", service, enter=True)
    return (yield Read("Audit No."))


def read_policy(policy: Policy, from_list: bool = False) -> Intents:
    if from_list:
        yield Click("Coverage Guidelines")
        yield from paging.click_in_list(Click(policy.id))
    else:
        yield Click(policy.id)
    yield ScrollPage()
    for amendment in policy.amendments:  # The page of each lists the others.
        yield Click(amendment.name)
        yield ScrollPage()


def search_cases(member_id: str) -> Intents:
    yield Click("Precert Inquiry")
    yield Fill("Subscriber, Tracking or Cert No.", member_id, enter=True)


def check_network(npi: str) -> Intents:
    yield Click("Par Facility List")
    yield Fill("Name or NPI", npi, enter=True)


def _submit(files: list[str]) -> IntentGenerator[str]:
    """Attach any files, submit the form, and return the number on the confirmation."""
    if files:
        yield Click("Browse...")
        for name in files:
            yield Tick(name)
        yield Click("Attach")
    yield Click("Submit")
    number = yield Read("Tracking No.")
    yield Click("Continue to inquiry")
    return number


def _codes(item: ServiceRecord[WorkItem]) -> Intents:
    """Enter an order's diagnoses and lines. The form starts with two rows of each."""
    for n, code in enumerate(item.order.diagnosis_codes, 1):
        if n > 2:
            yield Click("More Dx")
        yield Fill(f"Dx {n} (no decimal)", code.replace(".", ""))
    for n, line in enumerate(item.row.lines, 1):
        if n > 2:
            yield Click("More Lines")
        yield Fill(f"Procedure {n}", line.code)
        if n == 1 or bool(line.modifier):
            yield Fill(f"Mod {n}", line.modifier)
        yield Fill(f"Qty {n}", str(line.units), inputs=item.order.units_from if n == 1 else None)
        if line.pointers:
            yield Fill(f"Dx Ptr {n}", line.pointers)
        if n > 1 and line.date:
            yield _fill_date(f"Line Date {n}", line.date)


def submit_request(member: Member, item: ServiceRecord[WorkItem], entries: Entries) -> Intents:
    details, answers, indication, files = entries
    yield Click("Enter Precert")
    yield from _identify(member)
    yield Fill("Requesting Physician NPI", item.provider.npi)
    yield Fill("Servicing Facility NPI", item.facility.npi)
    yield Choose("POS", f"{item.referral.place} {PLACES[item.referral.place]}")
    yield from fill_details(details, "classic", _fill_date)
    yield _fill_date("From Date", item.row.date)
    yield _fill_date("Thru Date", item.referral.through)
    yield from _codes(item)
    yield Click("Load Questions")
    for question, answer, source in answers:
        yield (
            Fill(Verbatim(question.ask), f"{answer:g}", source=source)
            if question.kind == "number"
            else Choose(Verbatim(question.ask), "Y" if answer else "N")
        )
    if indication:
        yield Fill("Clinical Indication", indication)
    yield Tick("I certify*")
    yield from _submit([])
    if files:
        yield from add_documents(files)


def read_decision(world: Store) -> IntentGenerator[dict[str, str]]:
    seen = {"reference": (yield Read("Tracking No."))}
    if awaits_decision(world, seen["reference"]):
        yield Click(REFRESH)
    if not (case := world.get(AuthRequest, seen["reference"])).granted:
        return seen
    for key, label in (_APPROVAL | (_STAY if case.days else {})).items():
        seen[key] = yield Read(label)
    return seen | (yield from read_further_lines(case))


def extend(end: date) -> Intents:
    yield Click("Extend")
    yield _fill_date("New Thru", end)
    yield from _submit([])


def request_more(case: AuthRequest, count: Fill, files: list[str]) -> Intents:
    yield Click("Concurrent Review")
    yield count._replace(label="Addl Days" if case.days else "Addl Qty")
    yield from _submit(files)


def report_discharge(day: date) -> Intents:
    yield Click("Discharge Notification")
    yield _fill_date("Discharge Date", day)
    yield from _submit([])


def add_documents(files: list[str]) -> Intents:
    yield Click("Add Records")
    yield from _submit(files)


def withdraw() -> Intents:
    yield Click("Cancel Precert")
    yield Choose("Cancel Reason", "01 Keyed in error")
    yield from _submit([])


def book_call(at: datetime, provider: Provider) -> Intents:
    yield Click("Schedule Physician Review")
    yield Choose("Appointment", f"{at:%d-%b-%Y %H:%M}".upper())
    yield Fill("Physician NPI", provider.npi)
    yield Fill("Direct Phone", provider.phone)
    yield from _submit([])


def open_claim(claim_id: str) -> Intents:
    yield Click("Claim Inquiry")
    yield Fill("Subscriber No. or Claim Control No.", claim_id, enter=True)
    yield Click(claim_id)
    yield See("Service Lines")


def dispute(level: str, grounds: str, lines: list[Intent], comment: str, files: list[str]) -> IntentGenerator[str]:
    yield Click("File Provider Dispute")
    yield Choose("Dispute Type", f"{level[0].upper()} - *")
    yield Choose("Basis of Dispute", grounds)
    yield from (each for each in lines)
    if comment:
        yield Fill("Remarks (optional)", comment)
    return (yield from _submit(files))
