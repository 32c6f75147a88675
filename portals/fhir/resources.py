"""Each type of resource: the rows that it is made from, and what it can be searched by."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from portalsim.world import schema

from .outcome import Json, tidy
from .parameters import Contact, Date, Id, Parameter, Reference, String, Token
from .views import clinical, paper, people
from .views.base import Chart


class Source(NamedTuple):
    row: type[schema.Row]
    view: Callable[[Chart, Any], Json | list[Json]]
    where: str = "1"
    row_id: Callable[[str], str] = str
    """From a resource's id."""


class Found(NamedTuple):
    resource: Json
    row: schema.Row

    @property
    def patient_id(self) -> str | None:
        """Whose chart it is in, if that may be known."""
        if isinstance(self.row, schema.Patient):
            return self.row.id
        return getattr(self.row, "patient_id", None) if getattr(self.row, "named", True) else None


@dataclass
class Kind:
    name: str
    sources: list[Source]
    parameters: dict[str, Parameter]
    """With none, it cannot be searched."""
    listed: bool = False
    """A search of it that names no patient is a work list or a directory, and opens no chart."""

    def __post_init__(self) -> None:
        self.parameters = {"_id": Id("id"), **self.parameters} if self.parameters else {}

    def load(
        self, chart: Chart, ids: Collection[str] | None = None, patients: Collection[str] | None = None
    ) -> Iterator[Found]:
        """At least those with these ids, of these patients."""
        for source in self.sources:
            whose = "id" if source.row is schema.Patient else "patient_id"
            limits = [("id", None if ids is None else list(map(source.row_id, ids))), (whose, patients)]
            given = [(column, json.dumps(list(values))) for column, values in limits if values is not None]
            clause = "".join(f" AND {column} IN (SELECT value FROM json_each(?))" for column, _ in given)
            for row in chart.world.select(source.row, f"WHERE {source.where}{clause}", [each for _, each in given]):
                shown = source.view(chart, row)
                for each in shown if isinstance(shown, list) else [shown]:
                    yield Found(tidy({"resourceType": self.name, "id": row.id, **each}), row)

    def find(self, chart: Chart, id: str) -> Found | None:
        return next((each for each in self.load(chart, [id]) if each.resource["id"] == id), None)


def _of(path: str = "subject") -> dict[str, Parameter]:
    return {"patient": Reference(path, "Patient"), "subject": Reference(path, "Patient")}


def _status(system: str, about: str = "") -> dict[str, Parameter]:
    return {"status": Token("status", system=system, about=about)}


def _staff(path: str) -> Reference:
    return Reference(path, "Practitioner", "Organization")


_NAME: dict[str, Parameter] = {
    "identifier": Token("identifier"),
    "name": String("name.family", "name.given", "name.text"),
    "family": String("name.family"),
    "given": String("name.given"),
    "active": Token("active"),
    "telecom": Contact(),
    "phone": Contact("phone"),
}
_ADDRESS: dict[str, Parameter] = {
    "address": String("address.text", "address.city", "address.state", "address.postalCode"),
    "address-city": String("address.city"),
    "address-state": String("address.state"),
    "address-postalcode": String("address.postalCode"),
}
_IN_CHART = "+holder = 'ehr' AND patient_id IS NOT NULL"
_KINDS = [
    Kind(
        "Patient",
        [Source(schema.Patient, people.patient)],
        {
            **_NAME,
            "own-name": String("name.family", about="The family name"),
            "birthdate": Date("birthDate"),
            "gender": Token("gender", system="administrative-gender"),
            "legal-sex": Token("gender", system="administrative-gender", about="The chart holds one sex"),
            "email": Contact("email"),
            **_ADDRESS,
            "general-practitioner": Reference("generalPractitioner", "Practitioner"),
        },
        listed=True,
    ),
    Kind(
        "Encounter",
        [Source(schema.Encounter, people.encounter)],
        {
            **_of(),
            **_status("encounter-status"),
            "date": Date("period"),
            "class": Token("class"),
            "type": Token("type"),
            "practitioner": Reference("participant.individual", "Practitioner"),
            "participant": Reference("participant.individual", "Practitioner"),
        },
    ),
    Kind(
        "Condition",
        [Source(schema.Problem, clinical.condition)],
        {
            **_of(),
            "category": Token("category", about="problem-list-item"),
            "code": Token("code", about="ICD-10-CM"),
            "clinical-status": Token("clinicalStatus", about="active or resolved"),
            "verification-status": Token("verificationStatus"),
            "onset-date": Date("onsetDateTime"),
            "recorded-date": Date("recordedDate"),
        },
    ),
    Kind(
        "AllergyIntolerance",
        [Source(schema.Patient, clinical.allergies, row_id=lambda id: id.rpartition("-")[0])],
        {"patient": Reference("patient", "Patient"), "code": Token("code"), "clinical-status": Token("clinicalStatus")},
    ),
    Kind(
        "Observation",
        [Source(schema.Result, clinical.observation)],
        {
            **_of(),
            **_status("observation-status", "final, preliminary, corrected or entered-in-error"),
            "category": Token("category", about="laboratory, vital-signs or social-history"),
            "code": Token("code", about="LOINC, or a short code such as K. Use code:text for a name"),
            "component-code": Token("component.code"),
            "combo-code": Token("code", "component.code"),
            "date": Date("effectiveDateTime", about="When it was collected"),
        },
    ),
    Kind(
        "MedicationRequest",
        [Source(schema.Medication, clinical.medication_request)],
        {
            **_of(),
            **_status("CodeSystem/medicationrequest-status", "active, stopped, completed or cancelled"),
            "intent": Token("intent", system="CodeSystem/medicationrequest-intent"),
            "category": Token("category", about="Each is both outpatient and community"),
            "code": Token("medicationCodeableConcept", about="RxNorm ingredient. Use code:text for a name"),
            "authoredon": Date("authoredOn"),
            "date": Date(
                "dosageInstruction.timing.event",
                "dosageInstruction.timing.repeat.boundsPeriod.start",
                about="The day of the first dose",
            ),
            "requester": Reference("requester", "Practitioner"),
        },
    ),
    Kind(
        "Procedure",
        [Source(schema.Procedure, clinical.procedure)],
        {
            **_of(),
            **_status("event-status"),
            "category": Token("category", about="procedure or imaging"),
            "code": Token("code"),
            "date": Date("performedDateTime"),
            "performer": Reference("performer.actor", "Practitioner"),
        },
    ),
    Kind(
        "ServiceRequest",
        [Source(schema.Order, clinical.service_request), Source(schema.Referral, clinical.referral)],
        {
            **_of(),
            **_status("request-status", "active, completed, revoked or on-hold"),
            "intent": Token("intent", system="request-intent"),
            "priority": Token("priority", system="request-priority"),
            "category": Token("category", about="lab, imaging, procedure, referral or billing-referral"),
            "code": Token("code"),
            "authored": Date("authoredOn"),
            "occurrence": Date("occurrenceDateTime", "occurrencePeriod"),
            "requester": Reference("requester", "Practitioner"),
            "performer": Reference(
                "performer", "Organization", "Practitioner", about="Only billing referrals have one"
            ),
            "encounter": Reference("encounter", "Encounter", about="This clinic ties no order to an encounter"),
        },
    ),
    Kind(
        "DocumentReference",
        [Source(schema.Document, paper.document, _IN_CHART), Source(schema.Note, paper.note)],
        {
            **_of(),
            **_status("document-reference-status"),
            "category": Token("category", about="clinical-note or administrative"),
            "type": Token("type", about="A local code, such as office-note, lab-report or note"),
            "date": Date("date"),
            "description": String("description", about="The title"),
            "author": _staff("author"),
            "encounter": Reference("context.encounter", "Encounter"),
            "security-label": Token("securityLabel"),
        },
    ),
    Kind("Binary", [Source(schema.Document, paper.binary, _IN_CHART)], {}),
    Kind(
        "Communication",
        [Source(schema.Message, people.communication)],
        {
            **_of(),
            **_status("event-status"),
            "sent": Date("sent"),
            "sender": _staff("sender"),
            "recipient": _staff("recipient"),
        },
        listed=True,
    ),
    Kind(
        "Appointment",
        [Source(schema.Appointment, people.appointment)],
        {
            "patient": Reference("participant.actor", "Patient"),
            "practitioner": Reference("participant.actor", "Practitioner"),
            "actor": Reference("participant.actor", "Patient", "Practitioner"),
            **_status("appointmentstatus", "booked, fulfilled, noshow or cancelled"),
            "date": Date("start"),
        },
        listed=True,
    ),
    Kind(
        "Coverage",
        [Source(schema.Coverage, people.coverage)],
        {
            "patient": Reference("beneficiary", "Patient"),
            "beneficiary": Reference("beneficiary", "Patient"),
            **_status("fm-status"),
            "payor": Reference("payor", "Organization"),
        },
    ),
    Kind(
        "Task",
        [Source(schema.Request, people.task)],
        {
            **_of("for"),
            **_status("task-status", "requested or completed"),
            "code": Token("code", about="Use code:text for its subject line"),
            "authored-on": Date("authoredOn"),
            "requester": Reference("requester", "Practitioner"),
            "owner": Reference("owner", "Practitioner"),
        },
        listed=True,
    ),
    Kind(
        "Library",
        [Source(schema.Guideline, paper.library, row_id=lambda id: id.replace(".", "_"))],
        {**_status("publication-status"), "title": String("title"), "topic": Token("topic", about="The specialty")},
    ),
    Kind(
        "Practitioner",
        [Source(schema.Provider, people.practitioner)],
        {**_NAME, "specialty": String("qualification.code.text")},
    ),
    Kind(
        "Organization",
        [
            Source(schema.Payer, people.organization, row_id=lambda id: id.removeprefix("payer-")),
            *(Source(row, people.organization) for row in (schema.Clinic, schema.Team, schema.Facility)),
        ],
        {"identifier": Token("identifier"), "name": String("name"), "type": Token("type"), **_ADDRESS},
    ),
]
KINDS = {kind.name: kind for kind in _KINDS}
