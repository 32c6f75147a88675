"""The way through payer B's screens."""

from datetime import date, datetime

from portalsim.world.schema import PLACES, AuthRequest, Member, Payer, Policy, Question
from portalsim.world.store import Store

from .ehr import Fields
from .intents import Choose, Click, Doing, Fill, Play, Read, See, Study, Tick

HOME = "Main Menu"
_APPROVAL = {"number": "Cert No.", "start": "Cert From", "end": "Cert Thru", "units": "Qty Certified"}


def _date(label: str, day: date, enter: bool = False) -> Fill:
    return Fill(f"{label} (MMDDYYYY)", f"{day:%m%d%Y}", enter)


def sign_in(payer: Payer) -> Play:
    yield Fill("Provider No.", payer.username)
    yield Fill("Password", payer.password, enter=True)


def _identify(member: Member) -> Play:
    yield Fill("Subscriber No.", member.id)
    yield _date("Birth Date", member.born)


def ask_eligibility(member: Member, item: Fields) -> Play:
    yield Click("Benefit Inquiry")
    yield from _identify(member)
    yield _date("Service Date", item["date"], enter=True)


def check_eligibility(member: Member, item: Fields) -> Play:
    yield from ask_eligibility(member, item)
    yield Read("Term Date")


def check_requirement(member: Member, item: Fields) -> Doing[str]:
    yield Click("Code check for this subscriber")
    yield Fill("Procedure", item["service"], enter=True)
    return (yield Read("Audit No."))


def read_policy(policy: Policy) -> Play:
    yield Click(policy.id)
    yield Study()


def search_cases(member_id: str) -> Play:
    yield Click("Precert Inquiry")
    yield Fill("Subscriber, Tracking or Cert No.", member_id, enter=True)


def check_network(npi: str) -> Play:
    yield Click("Par Facility List")
    yield Fill("Name or NPI", npi, enter=True)


def _upload(files: list[str]) -> Doing[str]:
    """Attach, submit, and return the number on the confirmation."""
    if files:
        yield Click("Browse...")
        for name in files:
            yield Tick(name)
        yield Click("Attach")
    yield Click("Submit")
    number = yield Read("Tracking No.")
    yield Click("Continue to inquiry")
    return number


def submit_request(
    member: Member, item: Fields, urgency: str, answers: list[tuple[Question, bool | float]], files: list[str]
) -> Play:
    line = item["lines"][0]
    yield Click("Enter Precert")
    yield from _identify(member)
    yield Fill("Requesting Physician NPI", item["provider"]["npi"])
    yield Fill("Servicing Facility NPI", item["facility"]["npi"])
    yield Choose("POS", f"{item['place']} {PLACES[item['place']]}")
    yield Tick("Urgent" if urgency == "expedited" else "Elective", "Level of Service")
    yield _date("From Date", item["date"])
    yield _date("Thru Date", item["through"])
    yield Fill("Dx 1 (no decimal)", item["diagnosis"].replace(".", ""))
    yield Fill("Procedure 1", line.code)
    yield Fill("Mod 1", line.modifier)
    yield Fill("Qty 1", str(line.units), inputs=item["units_from"])
    for second in item["lines"][1:2]:
        yield Fill("Procedure 2", second.code)
        yield Fill("Qty 2", str(second.units))
    yield Click("Load Questions")
    for question, answer in answers:
        yield (
            Fill(question.ask, f"{answer:g}")
            if question.kind == "number"
            else Choose(question.ask, "Y" if answer else "N")
        )
    yield Tick("I certify*")
    yield from _upload([])
    if files:
        yield from add_documents(files)


def read_decision(world: Store) -> Doing[dict[str, str]]:
    seen = {"reference": (yield Read("Tracking No."))}
    if world.get(AuthRequest, seen["reference"]).status == "in-review":
        yield Click("Refresh Status")
    for key, label in _APPROVAL.items() if world.get(AuthRequest, seen["reference"]).granted else ():
        seen[key] = yield Read(label)
    return seen


def extend(end: date) -> Play:
    yield Click("Extend")
    yield _date("New Thru", end)
    yield from _upload([])


def add_documents(files: list[str]) -> Play:
    yield Click("Add Records")
    yield from _upload(files)


def withdraw() -> Play:
    yield Click("Cancel Precert")
    yield Choose("Cancel Reason", "01 Keyed in error")
    yield from _upload([])


def book_call(at: datetime, provider: Fields) -> Play:
    yield Click("Schedule Physician Review")
    yield Choose("Appointment", f"{at:%d-%b-%Y %H:%M}".upper())
    yield Fill("Physician NPI", provider["npi"])
    yield Fill("Direct Phone", provider["phone"])
    yield from _upload([])


def open_claim(claim_id: str) -> Play:
    yield Click("Claim Inquiry")
    yield Fill("Subscriber No. or Claim Control No.", claim_id, enter=True)
    yield Click(claim_id)
    yield See("Service Lines")


def dispute(level: str, grounds: str, comment: str, files: list[str]) -> Doing[str]:
    yield Click("File Provider Dispute")
    yield Choose("Dispute Type", f"{level[0].upper()} - *")
    yield Choose("Basis of Dispute", grounds)
    if comment:
        yield Fill("Remarks (optional)", comment)
    return (yield from _upload(files))
