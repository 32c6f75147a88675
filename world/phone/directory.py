"""The phone's directory, and the patients whom a number outside it reaches."""

from typing import NamedTuple

from ..schema import Assignment, Call, Facility, FaxNumber, Patient, Payer, PhoneFact, Provider
from ..schema.phone import Party
from ..store import Store
from ..workflows.dme.rows import Supplier


class Entry(NamedTuple):
    """One line of the phone's directory."""

    party: Party
    id: str
    name: str
    number: str


def entries(store: Store) -> list[Entry]:
    """List the payers, the providers' offices and the suppliers."""
    return [
        *(Entry("payer", each.id, each.name, each.phone) for each in store.find(Payer)),
        *(Entry("provider", each.id, f"Office of {each.name}", each.phone) for each in store.find(Provider, "last")),
        *(Entry("supplier", each.id, each.name, each.phone) for each in store.find(Supplier, "name")),
    ]


def entry_for(store: Store, number: str) -> Entry | None:
    return next((each for each in entries(store) if each.number == number), None)


def patients_at(store: Store, number: str) -> list[Patient]:
    """List the patients whom a number reaches. Some share one, and whoever is waiting for our call comes first."""
    if given := store.find(Call, second_number=number):
        return [store.get(Patient, given[0].absent)]
    return sorted(
        store.find(Patient, phone=number),
        key=lambda each: (
            not store.count(PhoneFact, patient_id=each.id, kind="supplier"),
            not store.count(Assignment, patient_id=each.id),
        ),
    )


def recording_at(store: Store, number: str) -> str:
    """Return what is heard on a number of the clinic's world that nobody answers, or ""."""
    clinic = store.clinic
    if number == clinic.phone:
        return "The line is busy: this is our own number."
    if number == clinic.fax or store.get_or_none(FaxNumber, number):
        return "A fax tone."
    for facility in store.find(Facility, phone=number):
        return f"You have reached {facility.name}. We do not discuss bookings or records on this line."
    return ""
