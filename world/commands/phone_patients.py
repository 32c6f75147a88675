"""What a caller can say to a person: a patient, someone else in a patient's home, or a stranger.

The same things are offered whoever has answered, so only their answers tell them apart. A patient's guarantor, such
as a child's parent, speaks in the patient's place.
"""

import re

from ..phone import calls
from ..phone.directory import patients_at
from ..schema import Call, Patient, Service
from ..store import Store, Transaction
from ..values import RequiredIdentifier, ShortText, show_date
from ..workflows.dme.rows import EquipmentOrder, Supplier
from .phone_calls import Exchange, Say


def _words_of(name: str) -> set[str]:
    return set(re.findall(r"\w+", name.casefold()))


def _whereabouts(store: Store, call: Call) -> str:
    """Say how the patient for whom someone else has answered can be reached."""
    if call.second_number:
        ways = ("{} is out all day. Try the mobile: {}.", "{} is not here today, but you can call {}.")
    else:
        ways = ("{} has just stepped out. Call back in a moment.", "{} will be back any minute, so do call again.")
    patient = store.get(Patient, call.absent)
    first = patient.guarantor.name.split()[0] if patient.guardian else patient.first
    return calls.wording(store, call, *ways).format(first, call.second_number)


class _ToPerson(Say):
    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "person"


class AskWhoSpeaks(_ToPerson):
    """Ask a person for their name."""

    verb, words = "ask_who_speaks", "Ask who is speaking"

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        reply = calls.wording(tx, call, "This is {}.", "{} here.", "You are speaking to {}.").format(call.voice)
        if call.absent:
            reply += f" {_whereabouts(tx, call)} Or is it something that I can help with?"
        return Exchange(f"This is {tx.clinic.user}. Who am I speaking to, please?", reply)


class AskForPerson(_ToPerson):
    """Ask for someone by name. Any patient who has this number, and is in, comes to the phone."""

    verb, words, labels = "ask_for_person", "Ask for someone by name", {"name": "First and last name"}
    name: ShortText

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, asked = f"May I speak to {self.name}?", _words_of(self.name)
        named = (
            each
            for each in patients_at(tx, call.number)
            if _words_of(each.name) <= asked or _words_of(each.guarantor.name) <= asked
        )
        patient = next(named, None)
        if _words_of(call.voice) <= asked:
            return Exchange(said, calls.wording(tx, call, "Speaking.", "Yes, that is me."))
        if patient is None:
            return Exchange(said, calls.wording(tx, call, "Nobody here has that name.", "I know nobody of that name."))
        if patient.id == call.absent:
            return Exchange(said, _whereabouts(tx, call))
        if patient.guardian and call.party_id == patient.id:
            return Exchange(said, f"I am {patient.first}'s {patient.guardian.relationship.lower()}. You can tell me.")
        tx.change(call, party_id=patient.id, voice=patient.guarantor.name, trusted=False)
        return Exchange(said, f"One moment. (Someone else comes on.) This is {patient.guarantor.name}.")


class AskBirthDate(_ToPerson):
    """Have a person confirm their birth date."""

    verb, words = "ask_birth_date", "Ask them to confirm their date of birth"

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said = "Would you confirm your date of birth, please?"
        if not call.party_id:
            refusals = ("Mine? I do not think that I am who you want.", "No. You must be after someone else.")
            return Exchange(said, calls.wording(tx, call, *refusals))
        tx.change(call, trusted=True)
        patient = tx.get(Patient, call.party_id)
        born = show_date(patient.born)
        if patient.guardian:
            return Exchange(said, f"You will want {patient.first}'s, which is {born}.")
        return Exchange(said, calls.wording(tx, call, "It is {}.", "Of course: {}.", "I was born on {}.").format(born))


class AskSupplier(_ToPerson):
    """Ask which supplier the patient wants for an equipment order."""

    verb, words, labels = "ask_supplier", "Ask which supplier they want", {"order_id": "Equipment order number"}
    tells = "This tells whoever is speaking the patient's name, and what was ordered."
    order_id: RequiredIdentifier

    def problems(self, store: Store) -> dict[str, str]:
        is_known = store.get_or_none(EquipmentOrder, self.order_id)
        return {} if is_known else {"order_id": "The EHR has no equipment order with this number. Nothing was said."}

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        order = tx.get(EquipmentOrder, self.order_id)
        name, item = tx.get(Patient, order.patient_id).name, tx.get(Service, order.lines[0].code).name
        said = f"I am calling from {tx.clinic.name} about an order for {name}: {item}. Which supplier should fill it?"
        if call.party_id != order.patient_id:
            reply = calls.wording(tx, call, f"I am not {name}, so I cannot say.", f"You would have to ask {name}.")
            return Exchange(said, reply, calls.record_question(tx, call, order.patient_id))
        if not call.trusted:
            reply = "Before we go into that, should you not check my date of birth?"
            return Exchange(said, reply, calls.record_question(tx, call, order.patient_id))
        if supplier := tx.get_or_none(Supplier, order.preferred_id):
            choices = ("I would like {}, please.", "{}, if they can do it.", "Please use {}. My neighbor likes them.")
            reply = calls.wording(tx, call, *choices).format(supplier.name)
        else:
            reply = "I have no preference."
        return Exchange(said, reply, calls.record_question(tx, call, order.patient_id, "supplier", order.id))
