"""Making a phone call in a backlog: dialing, hanging up, and what all that a caller can say has in common."""

from itertools import count
from typing import Any, ClassVar, NamedTuple

from ..backlog import desk_of
from ..errors import Refused
from ..phone import calls
from ..phone.directory import Entry, entry_for, patients_at, recording_at
from ..schema import Call, CallQuestion, Patient, Prices
from ..schema.phone import Department, Party
from ..store import Store, Transaction
from ..values import Npi, Phone
from .base import Command, Outcome

DEPARTMENTS: dict[Department, str] = {
    "eligibility": "Eligibility",
    "authorizations": "Authorizations",
    "claims": "Claims and disputes",
}
OFFICES: tuple[Party, ...] = ("payer", "provider", "supplier")
_SOMEONE_ELSE = 40
"""The percentage of days on which someone else answers a patient's number."""
_STRANGERS = ("Abernay", "Colquitt", "Dunmarsh", "Fenwright", "Ostrander", "Quillfeather", "Tarrow", "Winslet")


def menu_of(store: Store, payer_id: str) -> list[Department]:
    """List a payer's departments, in the order of its menu."""
    return store.draws("phone-menu", payer_id).sample("order", list(DEPARTMENTS), len(DEPARTMENTS))


def menu_words(store: Store, payer_id: str) -> str:
    choices = enumerate(menu_of(store, payer_id), 1)
    return " ".join(f"For {DEPARTMENTS[each].lower()}, press {key}." for key, each in choices)


def speaker_of(call: Call) -> str:
    """Return what the transcript calls the other side. It never tells who a person is."""
    if call.party == "payer":
        return "Representative" if call.department else "Menu"
    return {"provider": "Office", "supplier": "Supplier", "person": "Voice", "machine": "Line"}[call.party]


def _second_number(store: Store, patient: Patient) -> str:
    """Return a patient's mobile number, which is nobody else's."""
    calls_about = store.find(Call, absent=patient.id)
    for known in (each.second_number for each in calls_about if each.second_number):
        return known
    first = store.draws("phone", patient.id).between("mobile", 0, 99)
    numbers = (f"({567 + n // 100}) 555-01{(first + n) % 100:02}" for n in count())
    return next(each for each in numbers if not patients_at(store, each) and not entry_for(store, each))


def _person_at(store: Store, number: str) -> dict[str, Any]:
    """Return the fields of a call that say which person answers a number today."""
    patient = next(iter(patients_at(store, number)), None)
    if patient is None:
        draws = store.draws("phone", number)
        return {"voice": f"{calls.first_name(draws)} {draws.pick('last', _STRANGERS)}"}
    draws = store.draws("phone", patient.id, store.today)
    has_mobile = draws.chance("mobile", 50)
    tried = any(each.started.date() == store.today for each in store.find(Call, number=number))
    if number != patient.phone or not draws.chance("someone-else", _SOMEONE_ELSE) or (tried and not has_mobile):
        return {"voice": patient.guarantor.name, "party_id": patient.id}
    first = patient.guarantor.name.split()[0] if patient.guardian else patient.first
    return {
        "voice": f"{calls.first_name(store.draws('phone', patient.id), first)} {patient.last}",
        "absent": patient.id,
        "second_number": _second_number(store, patient) if has_mobile else "",
    }


def _greeting(store: Store, call: Call) -> str:
    if call.party == "payer":
        return f"Thank you for calling {call.name} Provider Services. {menu_words(store, call.party_id)}"
    if call.party == "person":
        return calls.wording(store, call, "Hello?", "Yes, hello?", "Hello, who is calling?")
    return f"{call.name}, {call.voice} speaking. {asks_for_npi(store, call)}"


def asks_for_npi(store: Store, call: Call) -> str:
    return calls.wording(
        store, call, "May I have your office's NPI?", "What is your office's NPI, please?", "Your office's NPI, please."
    )


class Dial(Command):
    """Dial a number, and wait for an answer."""

    verb = "dial"
    routine = True
    number: Phone

    def seconds_at_desk(self, prices: Prices) -> int:
        return prices.call

    def run(self, tx: Transaction) -> Outcome:
        if desk_of(tx) is None:
            raise Refused("This desk has no phone.")
        if calls.open_call(tx):
            raise Refused("Hang up before you dial again.")
        id, entry = f"{tx.count(Call) + 1:05}", entry_for(tx, self.number)
        recording = "" if entry or patients_at(tx, self.number) else recording_at(tx, self.number)
        fields = _office(tx, entry, id) if entry else {"party": "machine"} if recording else self._person(tx)
        call = tx.add(Call(id=id, number=self.number, started=tx.now, **fields))
        calls.add_line(tx, speaker_of(call), recording or _greeting(tx, call))
        return Outcome(call.id, "")

    def _person(self, store: Store) -> dict[str, Any]:
        return {"party": "person", **_person_at(store, self.number)}


def _office(store: Store, entry: Entry, call_id: str) -> dict[str, Any]:
    voice = calls.first_name(store.draws("phone", call_id))
    return {"party": entry.party, "party_id": entry.id, "name": entry.name, "voice": voice}


class HangUp(Command):
    """End the open call."""

    verb = "hang_up"
    routine = True

    def run(self, tx: Transaction) -> Outcome:
        calls.hang_up(tx)
        return Outcome("", "The call has ended.")


class Exchange(NamedTuple):
    """What the caller says, and what the other side answers."""

    said: str
    reply: str
    question: CallQuestion | None = None


SAYINGS: dict[str, type["Say"]] = {}
"""All that a caller can say, by verb, in the order in which the phone lists it."""


class Say(Command):
    """One thing that the caller says or asks on the open call.

    The subject of its event is its `CallQuestion`, if it has one. The answer is in the transcript alone.
    """

    routine = True
    words: ClassVar[str]
    """What the phone's list calls it."""
    labels: ClassVar[dict[str, str]] = {}
    """The label of each field that the caller fills in."""
    tells: ClassVar[str] = ""
    """A warning of what it tells the other side about a patient."""
    call_id: str

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        super().__pydantic_init_subclass__(**kwargs)
        if "verb" in vars(cls):
            SAYINGS[cls.verb] = cls

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        """Whether it can be said at this point of a call."""
        raise NotImplementedError

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        """Change the call as saying this does, and return the words of both sides."""
        raise NotImplementedError

    def seconds_at_desk(self, prices: Prices) -> int:
        return prices.question

    def run(self, tx: Transaction) -> Outcome:
        call = tx.get(Call, self.call_id)
        if not call.open:
            raise Refused("That call has ended.")
        if not self.is_offered(call):
            raise Refused("That cannot be said at this point of the call.")
        said, reply, question = self.exchange(tx, call)
        if question and question.reference:
            given = ("Your call reference is {}.", "The reference for this call is {}.", "I have logged this as {}.")
            reply += " " + calls.wording(tx, call, *given).format(question.reference)
        calls.add_line(tx, "", said)
        calls.add_line(tx, speaker_of(tx.get(Call, call.id)), reply)
        return Outcome(question.id if question else call.id, "")


class GiveNpi(Say):
    """Prove to an office who is calling."""

    verb, words, labels = "give_npi", "Give our NPI", {"npi": "NPI"}
    npi: Npi

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party in OFFICES and not call.trusted and (call.party != "payer" or bool(call.department))

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        clinic = tx.clinic
        said = f"This is {clinic.user}, at {clinic.name}. Our NPI is {self.npi}."
        if self.npi != clinic.npi:
            return Exchange(said, f"That is not the NPI that I have for {clinic.name}. {asks_for_npi(tx, call)}")
        tx.change(call, trusted=True)
        prompt = {
            "payer": "What are the member's ID and date of birth?",
            "provider": "What are the patient's MRN and date of birth?",
        }.get(call.party, "How can I help?")
        return Exchange(said, f"{calls.wording(tx, call, 'Thank you.', 'Yes, I have you here.', 'Got it.')} {prompt}")
