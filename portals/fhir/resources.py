"""The types of resource that the API serves: the rows that each is made from, and its search parameters."""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from portalsim.world import schema
from portalsim.world.workflows.clinical.rows import Appointment, Guideline, Order, Procedure, Request
from portalsim.world.workflows.clinical.terminology import MEASURED, ORDERABLE
from portalsim.world.workflows.prior_auth.rows import Referral

from .outcome import Json, drop_empty
from .parameters import ConceptToken, ContactToken, Date, DiagnosisToken, Id, Parameter, Reference, String, Token
from .terms import HL7, LOCAL, LOINC, PRESSURES, codeable_diagnosis, coded
from .views import clinical, documents, people
from .views.base import RequestContext


class Source(NamedTuple):
    """A table that a type of resource is made from, the view that converts its rows, and which rows to take."""

    row: type[schema.Row]
    view: Callable[[RequestContext, Any], Json | list[Json]]
    where: str = "1"
    row_id: Callable[[str], str] = str
    """Turns a resource's id into the id of its row."""


class LoadedResource(NamedTuple):
    """A resource, and the row that it was made from."""

    resource: Json
    row: schema.Row

    @property
    def patient_id(self) -> str | None:
        """The patient whose chart it is in. None if there is none, or if a request does not name them."""
        if isinstance(self.row, schema.Patient):
            return self.row.id
        return getattr(self.row, "patient_id", None) if getattr(self.row, "named", True) else None


@dataclass
class ResourceType:
    """A type of resource, such as Observation."""

    name: str
    sources: list[Source]
    parameters: dict[str, Parameter]
    """Its search parameters. A type with none cannot be searched."""
    is_listing: bool = False
    """Whether a search of it that names no patient is a work list or a directory, and opens no chart."""

    def __post_init__(self) -> None:
        self.parameters = {"_id": Id("id"), **self.parameters} if self.parameters else {}

    def load(
        self, context: RequestContext, ids: Collection[str] | None = None, patients: Collection[str] | None = None
    ) -> Iterator[LoadedResource]:
        """Yield the resources with these ids, of these patients, and perhaps others. None sets no limit."""
        for source in self.sources:
            patient_column = "id" if source.row is schema.Patient else "patient_id"
            limits = [("id", None if ids is None else list(map(source.row_id, ids))), (patient_column, patients)]
            given = [(column, json.dumps(list(values))) for column, values in limits if values is not None]
            clause = "".join(f" AND {column} IN (SELECT value FROM json_each(?))" for column, _ in given)
            for row in context.world.select(source.row, f"WHERE {source.where}{clause}", [each for _, each in given]):
                shown = source.view(context, row)
                for each in shown if isinstance(shown, list) else [shown]:
                    yield LoadedResource(drop_empty({"resourceType": self.name, "id": row.id, **each}), row)

    def all_ids(self, context: RequestContext) -> list[str] | None:
        """List every resource's id in order, building none. Return None if the ids are not those of the rows."""
        if any(source.row_id is not str for source in self.sources):
            return None
        queries = (f'SELECT id FROM "{source.row.table}" WHERE {source.where}' for source in self.sources)
        return sorted(row["id"] for query in queries for row in context.world.sql(query))

    def find(self, context: RequestContext, id: str) -> LoadedResource | None:
        return next((each for each in self.load(context, [id]) if each.resource["id"] == id), None)


def _patient_parameters(path: str = "subject") -> dict[str, Parameter]:
    return {"patient": Reference(path, "Patient"), "subject": Reference(path, "Patient")}


def _bare_code(path: str, system: str, *codes: str) -> Token:
    """Return a token for an element that is a bare code, of a system under http://hl7.org/fhir/."""
    return Token(path, system=system, documentation=f"One of {', '.join(codes)}", possible=lambda _: codes)


def _status(system: str, *codes: str) -> dict[str, Parameter]:
    return {"status": _bare_code("status", system, *codes)}


def _one_of(path: str, *concepts: Json) -> Token:
    """Return a token for an element that is one of these CodeableConcepts."""
    codes = ", ".join(each["coding"][-1]["code"] for each in concepts)
    return Token(path, documentation=f"One of {codes}", possible=lambda _: concepts)


def _hl7(path: str, system: str, *codes: str) -> Token:
    """Return a token for an element that has one of these codes of an HL7 code system."""
    return _one_of(path, *(coded(HL7 + system, code) for code in codes))


def _lookup_hint(what: str, *value_sets: str) -> str:
    return f"{what}. Find one with ValueSet/$expand?url=NAME&filter=WORDS, where NAME is {' or '.join(value_sets)}"


def _staff(path: str) -> Reference:
    return Reference(path, "Practitioner", "Organization")


_NAME: dict[str, Parameter] = {
    "identifier": Token("identifier"),
    "name": String("name.family", "name.given", "name.text"),
    "family": String("name.family"),
    "given": String("name.given"),
    "active": Token("active", documentation="true or false", possible=lambda _: ("true", "false")),
    "telecom": ContactToken(),
    "phone": ContactToken("phone"),
}
_ADDRESS: dict[str, Parameter] = {
    "address": String("address.text", "address.city", "address.state", "address.postalCode"),
    "address-city": String("address.city"),
    "address-state": String("address.state"),
    "address-postalcode": String("address.postalCode"),
}
_SEX = _bare_code("gender", "administrative-gender", "female", "male")
_UNSTORED_NAME_PART = String(
    documentation="The chart holds no such part of a name, so this finds nobody", possible=lambda _: ()
)
_MEASURED_HINT = _lookup_hint(
    "LOINC, a short code such as K, or a name, of one test and not of a panel", "labs", "vitals", "social-history"
)
_PRESSURES = [coded(LOINC, *each) for each in PRESSURES.items()]
_DOC_STATUS = _bare_code("docStatus", "composition-status", "final", "preliminary")
_IN_CHART = "+holder = 'ehr' AND patient_id IS NOT NULL"
_RESOURCE_TYPES = [
    ResourceType(
        "Patient",
        [Source(schema.Patient, people.patient)],
        {
            **_NAME,
            "own-name": String("name.family", documentation="The family name"),
            **dict.fromkeys(("own-prefix", "partner-name", "partner-prefix"), _UNSTORED_NAME_PART),
            "birthdate": Date("birthDate"),
            "gender": _SEX,
            "legal-sex": _SEX,
            "email": ContactToken("email"),
            **_ADDRESS,
            "general-practitioner": Reference("generalPractitioner", "Practitioner"),
        },
        is_listing=True,
    ),
    ResourceType(
        "Encounter",
        [Source(schema.Encounter, people.encounter)],
        {
            **_patient_parameters(),
            **_status("encounter-status", "finished"),
            "date": Date("period"),
            "class": Token(
                "class",
                documentation="One of AMB, EMER, IMP",
                possible=lambda _: [coded(HL7 + "v3-ActCode", code) for code in ("AMB", "EMER", "IMP")],
            ),
            "type": Token("type"),
            "practitioner": Reference("participant.individual", "Practitioner"),
            "participant": Reference("participant.individual", "Practitioner"),
        },
    ),
    ResourceType(
        "Condition",
        [Source(schema.Problem, clinical.condition)],
        {
            **_patient_parameters(),
            "category": _hl7("category", "condition-category", "problem-list-item"),
            "code": DiagnosisToken(
                "code",
                documentation=_lookup_hint("A whole ICD-10-CM code", "diagnoses"),
                possible=lambda context: [codeable_diagnosis(each) for each in context.world.find(schema.Diagnosis)],
            ),
            "clinical-status": _hl7("clinicalStatus", "condition-clinical", "active", "resolved"),
            "verification-status": _hl7("verificationStatus", "condition-ver-status", "confirmed", "entered-in-error"),
            "onset-date": Date("onsetDateTime"),
            "recorded-date": Date("recordedDate"),
        },
    ),
    ResourceType(
        "AllergyIntolerance",
        [Source(schema.Patient, clinical.allergies, row_id=lambda id: id.rpartition("-")[0])],
        {
            "patient": Reference("patient", "Patient"),
            "code": Token(
                "code",
                documentation="A substance has no code here, so use code:text",
                possible=lambda _: [clinical.NO_ALLERGY],
            ),
            "clinical-status": _hl7("clinicalStatus", "allergyintolerance-clinical", "active"),
        },
    ),
    ResourceType(
        "Observation",
        [Source(schema.Result, clinical.observation)],
        {
            **_patient_parameters(),
            **_status("observation-status", "final", "preliminary", "corrected", "entered-in-error"),
            "category": _hl7("category", "observation-category", *clinical.CATEGORIES.values()),
            "code": ConceptToken("code", kinds=MEASURED, documentation=_MEASURED_HINT),
            "component-code": _one_of("component.code", *_PRESSURES),
            "combo-code": ConceptToken(
                "code", "component.code", kinds=MEASURED, documentation=_MEASURED_HINT, others=lambda _: _PRESSURES
            ),
            "date": Date("effectiveDateTime", documentation="When it was collected"),
        },
    ),
    ResourceType(
        "MedicationRequest",
        [Source(schema.Medication, clinical.medication_request)],
        {
            **_patient_parameters(),
            **_status("CodeSystem/medicationrequest-status", "active", "stopped", "completed", "cancelled"),
            "intent": _bare_code("intent", "CodeSystem/medicationrequest-intent", "order"),
            "category": _hl7("category", "medicationrequest-category", "outpatient", "community"),
            "code": ConceptToken(
                "medicationCodeableConcept",
                kinds=("drug",),
                documentation=_lookup_hint("An RxNorm ingredient, or a name", "drugs"),
            ),
            "authoredon": Date("authoredOn"),
            "date": Date(
                "dosageInstruction.timing.event",
                "dosageInstruction.timing.repeat.boundsPeriod",
                documentation="The days from the first dose to the last. "
                "For those taken on a day, give geDAY and leDAY",
            ),
            "requester": Reference("requester", "Practitioner"),
        },
    ),
    ResourceType(
        "Procedure",
        [Source(Procedure, clinical.procedure)],
        {
            **_patient_parameters(),
            **_status("event-status", "completed", "entered-in-error"),
            "category": _one_of("category", *map(clinical.category, ("procedure", "imaging"))),
            "code": ConceptToken(
                "code", kinds=("procedure", "imaging"), documentation=_lookup_hint("A code or a name", "procedures")
            ),
            "date": Date("performedDateTime"),
            "performer": Reference("performer.actor", "Practitioner"),
        },
    ),
    ResourceType(
        "ServiceRequest",
        [Source(Order, clinical.service_request), Source(Referral, clinical.referral)],
        {
            **_patient_parameters(),
            **_status("request-status", "active", "completed", "revoked", "on-hold"),
            "intent": _bare_code("intent", "request-intent", "order"),
            "priority": _bare_code("priority", "request-priority", "routine", "urgent", "asap", "stat"),
            "category": _one_of("category", *map(clinical.category, ORDERABLE), coded(LOCAL, "billing-referral")),
            "code": ConceptToken(
                "code",
                kinds=ORDERABLE,
                documentation=_lookup_hint("A code or a name", "orderables"),
                others=lambda context: [clinical.billed_service(each) for each in context.world.find(schema.Service)],
            ),
            "authored": Date("authoredOn"),
            "occurrence": Date("occurrenceDateTime", "occurrencePeriod"),
            "requester": Reference("requester", "Practitioner"),
            "performer": Reference(
                "performer", "Organization", "Practitioner", documentation="Only billing referrals have one"
            ),
            "encounter": Reference(
                "encounter",
                "Encounter",
                documentation="This clinic ties no order to an encounter",
                possible=lambda _: (),
            ),
        },
    ),
    ResourceType(
        "DocumentReference",
        [Source(schema.Document, documents.document, _IN_CHART), Source(schema.Note, documents.note)],
        {
            **_patient_parameters(),
            **_status("document-reference-status", "current", "entered-in-error"),
            "category": _one_of("category", documents.CLINICAL, coded(LOCAL, "administrative")),
            "type": Token(
                "type",
                documentation="A local code, such as office-note, lab-report or note, or LOINC, such as 11506-3",
                possible=lambda context: [
                    documents.NOTE,
                    *map(documents.type_of, context.world.find(schema.DocumentKind)),
                ],
            ),
            "date": Date("date"),
            "period": Date("context.period", documentation="The day that it is about"),
            **dict.fromkeys(("docstatus", "doc-status"), _DOC_STATUS),
            "description": String("description", documentation="The title"),
            "author": _staff("author"),
            "encounter": Reference("context.encounter", "Encounter"),
            "security-label": Token("securityLabel"),
        },
    ),
    ResourceType("Binary", [Source(schema.Document, documents.binary, _IN_CHART)], {}),
    ResourceType(
        "Communication",
        [Source(schema.Message, people.communication)],
        {
            **_patient_parameters(),
            **_status("event-status", "completed", "entered-in-error"),
            "sent": Date("sent"),
            "sender": _staff("sender"),
            "recipient": _staff("recipient"),
        },
        is_listing=True,
    ),
    ResourceType(
        "Appointment",
        [Source(Appointment, people.appointment)],
        {
            "patient": Reference("participant.actor", "Patient"),
            "practitioner": Reference("participant.actor", "Practitioner"),
            "actor": Reference("participant.actor", "Patient", "Practitioner"),
            **_status("appointmentstatus", "booked", "fulfilled", "noshow", "cancelled"),
            "date": Date("start"),
        },
        is_listing=True,
    ),
    ResourceType(
        "Coverage",
        [Source(schema.Coverage, people.coverage)],
        {
            "patient": Reference("beneficiary", "Patient"),
            "beneficiary": Reference("beneficiary", "Patient"),
            **_status("fm-status", "active", "cancelled"),
            "payor": Reference("payor", "Organization"),
        },
    ),
    ResourceType(
        "Task",
        [Source(Request, people.task)],
        {
            **_patient_parameters("for"),
            **_status("task-status", "requested", "completed"),
            "code": Token("code", documentation="Use code:text for its subject line"),
            "authored-on": Date("authoredOn"),
            "requester": Reference("requester", "Practitioner"),
            "owner": Reference("owner", "Practitioner"),
        },
        is_listing=True,
    ),
    ResourceType(
        "Library",
        [Source(Guideline, documents.library, row_id=lambda id: id.replace(".", "_"))],
        {
            **_status("publication-status", "active"),
            "title": String("title"),
            "topic": Token("topic", documentation="The specialty"),
        },
    ),
    ResourceType(
        "Practitioner",
        [Source(schema.Provider, people.practitioner)],
        {**_NAME, "specialty": String("qualification.code.text")},
    ),
    ResourceType(
        "Organization",
        [
            Source(schema.Payer, people.organization, row_id=lambda id: id.removeprefix("payer-")),
            *(Source(row, people.organization) for row in (schema.Clinic, schema.Team, schema.Facility)),
        ],
        {"identifier": Token("identifier"), "name": String("name"), "type": Token("type"), **_ADDRESS},
    ),
]
RESOURCE_TYPES = {each.name: each for each in _RESOURCE_TYPES}
