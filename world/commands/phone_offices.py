"""What a caller can say to a provider's office, and to a supplier."""

from ..phone import calls
from ..phone.facts import phone_fact
from ..schema import Call, Note, Patient, Payer, Provider, SentFax, Service
from ..store import Transaction
from ..values import Day, RequiredIdentifier, show_date
from ..work_items import find_item
from ..workflows.dme.rows import Supplier
from ..workflows.dme.suppliers import delivery_date
from .phone_calls import Exchange, Say


class GivePatient(Say):
    """Have a provider's office look a patient up."""

    verb, words = "give_patient", "Give a patient's MRN and date of birth"
    labels = {"mrn": "MRN", "born": "Date of birth"}
    mrn: RequiredIdentifier
    born: Day

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "provider" and call.trusted

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said = f"The MRN is {self.mrn}, and the date of birth is {show_date(self.born)}."
        patient = tx.get_or_none(Patient, self.mrn)
        if patient is None or patient.born != self.born:
            tx.change(call, about="")
            return Exchange(said, "I find no patient with that MRN and date of birth.")
        tx.change(call, about=patient.id)
        found = ("I have {}. What do you need?", "Yes, {}. How can I help?", "The chart of {} is open. Go ahead.")
        reply = calls.wording(tx, call, *found).format(patient.name)
        return Exchange(said, reply, calls.record_question(tx, call, patient.id))


class AskCallDay(Say):
    """Ask on which day the provider can take a peer-to-peer call about the patient."""

    verb, words = "ask_call_day", "Ask which day suits for a peer-to-peer call"

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "provider" and bool(call.about)

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        name = tx.get(Provider, call.party_id).name
        said = f"On which day can {name} take a peer-to-peer call about this patient?"
        for note in tx.find(Note, "written DESC", patient_id=call.about, retracted=False):
            item = find_item(tx, note.about)
            if note.call_on is None or item is None or item.provider_id != call.party_id:
                continue
            fact = phone_fact(tx, "call-day", item.id)
            if tx.today > (fact.book_by if fact and fact.book_by else note.call_on):
                reply = "The day that we kept for it is no longer free, and there is no other."
                return Exchange(said, reply, calls.record_question(tx, call, call.about, "no-call", item.id))
            days = ("Only {}, at any hour.", "We have kept {} free. Any time suits.", "It has to be {}, at any time.")
            reply = calls.wording(tx, call, *days).format(f"{note.call_on:%A}, {show_date(note.call_on)}")
            return Exchange(said, reply, calls.record_question(tx, call, call.about, "call-day", item.id))
        reply = f"{name} has not asked for a call about this patient."
        return Exchange(said, reply, calls.record_question(tx, call, call.about, "no-call"))


class _ToSupplier(Say):
    """A question for a supplier. None names a patient."""

    @classmethod
    def is_offered(cls, call: Call) -> bool:
        return call.party == "supplier" and call.trusted


class AskAboutItem(_ToSupplier):
    """Ask whether a supplier carries an item, for which payers, and how soon."""

    verb, words, labels = "ask_about_item", "Ask whether they carry an item", {"code": "Item code"}
    code: RequiredIdentifier

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        supplier = tx.get(Supplier, call.party_id)
        if self.code in supplier.items:
            payers = " and ".join(tx.get(Payer, id).name for id in supplier.networks) or "no payer"
            reply = (
                f"{calls.wording(tx, call, 'Yes', 'We do', 'We have that')}: {tx.get(Service, self.code).name}. An "
                f"order sent today is delivered on {show_date(delivery_date(supplier, tx.today))}. We have a contract "
                f"with {payers}."
            )
        else:
            reply = calls.wording(tx, call, "No, we do not carry that.", "Sorry, that is not an item of ours.")
        return Exchange(f"Do you carry {self.code}?", reply, calls.record_question(tx, call, None, "item", self.code))


class AskAboutFax(_ToSupplier):
    """Ask whether a fax of ours reached a supplier."""

    verb, words, labels = "ask_about_fax", "Ask whether a fax arrived", {"number": "Fax confirmation number"}
    number: RequiredIdentifier

    def exchange(self, tx: Transaction, call: Call) -> Exchange:
        said, fax = f"Did our fax {self.number} reach you?", tx.get_or_none(SentFax, self.number)
        if fax is None or fax.recipient != call.party_id or fax.sending or not fax.disclosed:
            reply = calls.wording(tx, call, "No, we have no such fax.", "Nothing has come under that number.")
            return Exchange(said, reply, calls.record_question(tx, call, None, "fax"))
        how = "whole" if fax.result == "sent" else "with pages missing"
        reply = f"It came on {show_date(fax.queued.date())}, {how}."
        return Exchange(said, reply, calls.record_question(tx, call, fax.patient_id, "fax", fax.id))
