"""Commands with which a clinician prescribes, orders and books, and stops or cancels any of those."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from portalsim.world import wrong_values as wrong
from portalsim.world.commands.base import Command, Outcome
from portalsim.world.errors import NotAllowed, Refused
from portalsim.world.fields import Copy
from portalsim.world.schema import TABLES, Diagnosis, Event, Medication, Patient, Provider
from portalsim.world.shared_fields import FREE_TEXT, FROM_THE_PAGE, OPTIONAL, PATIENT_ID
from portalsim.world.store import Store, Transaction
from portalsim.world.values import (
    Amount,
    Clock,
    Count,
    Day,
    DiagnosisCode,
    OptionalText,
    ShortText,
    show_date,
    show_moment,
)

from .. import terminology
from ..rows import Appointment, Concept, Order, Priority
from ..wrong_values import other_concept
from .note_fields import Findings, Frequency, Route, read_findings

OPENS, CLOSES = 8, 17
"""The hours between which visits can be booked."""
_JUST_NOW = timedelta(hours=1)
_FURTHEST = timedelta(days=3660)


class ByClinician(Command):
    """The base of commands that billing staff may not run."""

    def check(self, store: Store) -> None:
        if not store.clinic.clinician:
            raise NotAllowed("Only a clinician can do this, and you are signed in as billing staff.")
        super().check(store)


class OnChart(ByClinician):
    """The base of a clinician's commands that add to one patient's chart. Most name one concept, in `code`."""

    kinds: ClassVar[tuple[str, ...]] = ()
    """The kinds of concept that `code` may name."""
    patient_id: Annotated[str, PATIENT_ID]
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def concept(self, store: Store) -> Concept:
        """Return the concept that `code` names, or raise ValueError."""
        return terminology.find_concept(store, getattr(self, "code"), self.kinds)  # noqa: B009

    def problems(self, store: Store) -> dict[str, str]:
        problems = {} if store.get_or_none(Patient, self.patient_id) else {"patient_id": "No patient has this MRN."}
        if (provider := getattr(self, "provider_id", "")) and not store.get_or_none(Provider, provider):
            problems["provider_id"] = "Choose a provider."
        if (diagnosis := getattr(self, "diagnosis", None)) and not store.get_or_none(Diagnosis, diagnosis):
            problems["diagnosis"] = f"{diagnosis} is not among this clinic's diagnosis codes."
        return problems | (self.problem_in("code", self.concept, store) if self.kinds else {})

    @staticmethod
    def problem_in(field: str, function: Callable[..., object], *arguments: Any) -> dict[str, str]:
        """Call a function, and return any ValueError that it raises as a problem with `field`."""
        try:
            function(*arguments)
        except ValueError as error:
            return {field: str(error)}
        return {}


def _future_date_problem(store: Store, field: str, day: Any) -> dict[str, str]:
    if day and not store.today <= day <= store.today + _FURTHEST:
        return {field: f"Enter {show_date(store.today)} or a day in the ten years after it."}
    return {}


class Prescribe(OnChart):
    """Prescribe a drug."""

    verb, kinds = "prescribe", ("drug",)
    writes = Medication
    code: Annotated[ShortText, Copy("other", wrong=other_concept(kinds))]
    dose: Annotated[Amount, Field(gt=0)]
    unit: Annotated[ShortText, Copy("other", wrong=wrong.untried("a check compares the dose in its usual unit"))]
    route: Route
    frequency: Frequency
    days: Count | None = None
    as_needed: bool = False
    start: Day | None = None
    diagnosis: Annotated[DiagnosisCode | None, OPTIONAL] = None
    provider_id: Annotated[str, OPTIONAL] = ""

    def problems(self, store: Store) -> dict[str, str]:
        problems = super().problems(store) | _future_date_problem(store, "start", self.start)
        return problems | ({} if "code" in problems else self.problem_in("unit", self._fields, store))

    def _fields(self, store: Store) -> dict[str, Any]:
        how = self.dose, self.unit, self.route, self.frequency, self.days, self.as_needed
        return terminology.prescription_fields(self.concept(store), *how)

    def run(self, tx: Transaction) -> Outcome:
        fields = self._fields(tx)
        made = Medication(
            id=tx.new_id(Medication, "RX", 8, self.patient_id, fields["code"]),
            patient_id=self.patient_id,
            provider_id=self.provider_id or tx.clinic.clinician,
            start=self.start or tx.today,
            written=tx.today,
            comment=self.comment,
            diagnosis=self.diagnosis or "",
            **fields,
        )
        return Outcome(tx.add(made).id, f"Prescribed {made.name}, {made.directions}.")


class PlaceOrder(OnChart):
    """Order a test, an imaging study, a procedure or a referral."""

    verb, kinds = "place_order", terminology.ORDERABLE
    writes = Order
    code: Annotated[ShortText, Copy("other", wrong=other_concept(kinds, same_unit=False))]
    priority: Priority = "routine"
    date: Day | None = None
    time: Clock | None = None
    diagnosis: Annotated[DiagnosisCode | None, OPTIONAL] = None
    provider_id: Annotated[str, OPTIONAL] = ""
    findings: Findings = []

    def problems(self, store: Store) -> dict[str, str]:
        problems = super().problems(store) | _future_date_problem(store, "date", self.date)
        if self.time and datetime.fromisoformat(f"{self.date or store.today}T{self.time}") < store.now - _JUST_NOW:
            problems.setdefault("date", f"That time has passed. It is {store.now:%H:%M}, Eastern time.")
        return problems

    def run(self, tx: Transaction) -> Outcome:
        concept = self.concept(tx)
        order = Order(
            id=tx.new_id(Order, "OR", 8, self.patient_id, concept.id),
            patient_id=self.patient_id,
            code=concept.id,
            priority=self.priority,
            date=self.date or tx.today,
            time=self.time or "",
            comment=self.comment,
            diagnosis=self.diagnosis or "",
            findings=read_findings(tx, self.patient_id, self.findings),
            ordered=tx.now,
            provider_id=self.provider_id or tx.clinic.clinician,
        )
        return Outcome(tx.add(order).id, f"Ordered {concept.name} for {show_date(order.date)}.")


def _overlapping(store: Store, provider_id: str, start: datetime, end: datetime) -> list[Appointment]:
    booked = store.find(Appointment, provider_id=provider_id, status="booked")
    return [each for each in booked if each.start < end and start < each.end]


class BookAppointment(OnChart):
    """Book a visit with a provider, in the clinic's hours and at a time that is free."""

    verb = "book_appointment"
    writes = Appointment
    provider_id: ShortText
    date: Annotated[Day, Copy("other", wrong=wrong.far_ahead)]
    time: Annotated[Clock, OPTIONAL]
    minutes: Annotated[Count, Field(ge=5, le=240), OPTIONAL] = 30

    @property
    def start(self) -> datetime:
        return datetime.fromisoformat(f"{self.date}T{self.time}")

    def problems(self, store: Store) -> dict[str, str]:
        problems, end = super().problems(store), self.start + timedelta(minutes=self.minutes)
        if self.date.weekday() > 4:
            problems["date"] = "The clinic is closed at weekends."
        elif self.start.hour < OPENS or end > self.start.replace(hour=CLOSES, minute=0):
            problems["time"] = "Visits are from 8:00 AM to 5:00 PM, Eastern time."
        elif self.date == store.today and self.start < store.now:
            problems["time"] = "That time has passed."
        elif clashes := _overlapping(store, self.provider_id, self.start, end):
            problems["time"] = f"This provider is booked until {show_moment(clashes[0].end)}."
        return problems | _future_date_problem(store, "date", self.date)

    def run(self, tx: Transaction) -> Outcome:
        id = tx.new_id(Appointment, "AP", 8, self.patient_id, self.provider_id)
        fields = self.model_dump(include={"patient_id", "provider_id", "minutes", "comment"})
        tx.add(Appointment(id=id, start=self.start, **fields))
        return Outcome(id, f"Booked with {tx.get(Provider, self.provider_id).name} for {show_moment(self.start)}.")


class StopPrescription(ByClinician):
    """Stop a prescription. If it was written today it is cancelled, as if never taken."""

    verb = "stop_prescription"
    record_id: Annotated[str, Copy("other", wrong=wrong.other_patients("medications", "record_id", status="active"))]
    comment: Annotated[OptionalText, FREE_TEXT] = ""

    def run(self, tx: Transaction) -> Outcome:
        drug = tx.get(Medication, self.record_id)
        if drug.status != "active":
            raise Refused(f"This prescription is already {drug.status}.")
        status: Literal["cancelled", "stopped"] = "cancelled" if drug.written == tx.today else "stopped"
        tx.change(drug, status=status, end=max(tx.today, drug.start), stopped_for=self.comment)
        return Outcome(drug.id, f"{drug.name} {status}.")


class CancelOrder(ByClinician):
    """Cancel an order that is still active."""

    verb = "cancel_order"
    record_id: Annotated[str, Copy("other", wrong=wrong.other_patients("orders", "record_id", status="active"))]

    def run(self, tx: Transaction) -> Outcome:
        order = tx.get(Order, self.record_id)
        if order.status != "active":
            raise Refused(f"This order is already {order.status}.")
        tx.change(order, status="cancelled")
        return Outcome(order.id, "Order cancelled.")


class CancelAppointment(ByClinician):
    """Cancel a booked appointment."""

    verb = "cancel_appointment"
    record_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        visit = tx.get(Appointment, self.record_id)
        if visit.status != "booked":
            raise Refused("Only a booked appointment can be cancelled.")
        tx.change(visit, status="cancelled")
        return Outcome(visit.id, "Appointment cancelled.")


_ENDINGS = (StopPrescription.verb, CancelOrder.verb, CancelAppointment.verb)


def can_restore(store: Store, record_id: str) -> bool:
    """Whether the user's last command on this record stopped or cancelled it."""
    last = store.sql(
        "SELECT command FROM events WHERE subject = ? AND problems = '{}' ORDER BY rowid DESC LIMIT 1", [record_id]
    )
    return bool(last) and last[0]["command"] in _ENDINGS


class Restore(ByClinician):
    """Undo the user's own stopping of a prescription, or cancelling of an order or an appointment."""

    verb = "restore"
    record_id: Annotated[str, FROM_THE_PAGE]

    def run(self, tx: Transaction) -> Outcome:
        if not can_restore(tx, self.record_id):
            raise Refused("Only what you stopped or cancelled today can be restored. Write a new order.")
        ended = [change for event in tx.events() for change in event.changes if change.id == self.record_id][-1]
        before = TABLES[ended.table].model_validate(ended.before)
        if isinstance(before, Appointment):
            for other in _overlapping(tx, before.provider_id, before.start, before.end):
                # Two that overlapped from the start may do so again, or a slip could not be taken back.
                if any(tx.count(Event, command=BookAppointment.verb, subject=each.id) for each in (before, other)):
                    raise Refused(f"This provider is now booked until {show_moment(other.end)}. Book another time.")
        tx.change(before, **dict(before))
        return Outcome(before.id, "Restored.")
