"""The playbooks of a backlog's phone: one call for each fact that no screen gives."""

from portalsim.fixtures.records.record import AnyItem
from portalsim.world.commands import phone_offices as offices
from portalsim.world.commands import phone_patients as patients
from portalsim.world.commands import phone_payers as payers
from portalsim.world.commands.phone_calls import GiveNpi, Say, menu_of
from portalsim.world.phone import calls
from portalsim.world.schema import Call, Member, Patient, Provider
from portalsim.world.schema.phone import Department
from portalsim.world.values import show_date
from portalsim.world.workflows.appeal.dispute_rows import Appeal
from portalsim.world.workflows.prior_auth.rows import AuthRequest

from . import ehr, payer
from .base import Item, Name, Step
from .context import SolutionContext
from .intents import Click, Fill, IntentGenerator, Intents, See, Tab


def say(context: SolutionContext, saying: type[Say], *values: str) -> Intents:
    """Say one thing on the open call, with a value for each of its fields, and read the answer."""
    yield Click(f"{saying.words}*")
    for number, (label, value) in enumerate(zip(saying.labels.values(), values, strict=True), 1):
        yield Fill(label, value, enter=number == len(values))
    yield See(calls.transcript(context.world)[-1].text)


def dial(context: SolutionContext, number: str) -> IntentGenerator[Call]:
    """Dial a number, and return the call."""
    yield Tab("phone")
    yield Fill("Number to dial", number, enter=True)
    call = calls.open_call(context.world)
    assert call is not None
    return call


def reach_representative(context: SolutionContext, member: Member, department: Department) -> Intents:
    """Call a member's payer, and get as far as a representative who has the member's record."""
    insurer = context.payer_of(member.id)
    yield from dial(context, insurer.phone)
    yield from say(context, payers.PressKey, str(menu_of(context.world, insurer.id).index(department) + 1))
    yield from say(context, GiveNpi, context.world.clinic.npi)
    yield from say(context, payers.GiveMember, member.id, show_date(member.born))


def reach_patient(context: SolutionContext, patient: Patient) -> Intents:
    """Call a patient, trying again if someone else answers, and have them confirm who they are."""
    call = yield from dial(context, patient.phone)
    yield from say(context, patients.AskWhoSpeaks)
    if call.absent == patient.id:
        yield Click("Hang up")
        call = yield from dial(context, call.second_number or patient.phone)
        yield from say(context, patients.AskWhoSpeaks)
    if call.party_id != patient.id:
        yield from say(context, patients.AskForPerson, patient.name)
    yield from say(context, patients.AskBirthDate)


class _Call(Step):
    """A call about a work item, from dialing to hanging up."""

    item: Item

    def talk(self, context: SolutionContext, item: AnyItem) -> Intents:
        """Yield the intents of the call, but for hanging up."""
        raise NotImplementedError

    def play(self, context: SolutionContext) -> Intents:
        item = context.item(self.item)
        yield from ehr.review(context, item)
        yield from self.talk(context, item)
        yield Click("Hang up")


class AskEligibility(_Call):
    """In a backlog, call the payer, and ask whether the coverage is active on the item's date."""

    verb, actions = "phone.ask_eligibility", 26
    coverage: Name = ""
    """The name of a `coverage` record to use in place of the patient's first."""

    def talk(self, context: SolutionContext, item: AnyItem) -> Intents:
        yield from reach_representative(context, payer.member_of(context, item, self.coverage), "eligibility")
        yield from say(context, payers.AskEligibility, show_date(item.row.date))


class AskAboutPend(_Call):
    """In a backlog, call the payer, and ask what the patient's pended request or dispute needs."""

    verb, actions = "phone.ask_about_pend", 26

    def talk(self, context: SolutionContext, item: AnyItem) -> Intents:
        is_dispute = item.kind == "denial"
        case = context.world.find(Appeal if is_dispute else AuthRequest, "rowid DESC", patient_id=item.patient_id)[0]
        member = payer.member_of(context, item)
        yield from reach_representative(context, member, "claims" if is_dispute else "authorizations")
        yield from say(context, payers.AskAboutDispute if is_dispute else payers.AskAboutRequest, case.id)


class AskCallDay(_Call):
    """In a backlog, call the ordering provider's office, and ask which day suits for a peer-to-peer call."""

    verb, actions = "phone.ask_call_day", 20

    def talk(self, context: SolutionContext, item: AnyItem) -> Intents:
        world, patient = context.world, context.patient(item.patient_id).row
        yield from dial(context, world.get(Provider, item.row.provider_id).phone)
        yield from say(context, GiveNpi, world.clinic.npi)
        yield from say(context, offices.GivePatient, patient.id, show_date(patient.born))
        yield from say(context, offices.AskCallDay)


class AskSupplier(_Call):
    """In a backlog, call the patient, check who is speaking, and ask which supplier they want."""

    verb, actions = "phone.ask_supplier", 24

    def talk(self, context: SolutionContext, item: AnyItem) -> Intents:
        patient = context.patient(item.patient_id).row
        yield from ehr.open_item(context, item)
        yield Click("Demographics")
        yield See(patient.phone)
        yield from reach_patient(context, patient)
        yield from say(context, patients.AskSupplier, item.id)
