"""Views of patients, staff and organizations, and of their coverage, visits, messages and requests."""

import re

from portalsim.world import notices
from portalsim.world.commands.notes import recipients
from portalsim.world.schema import Clinic, Coverage, Encounter, Facility, Message, Patient, Payer, Plan, Provider, Team
from portalsim.world.schema.messages import NOTICE_ACTIONS, NOTICE_TEMPLATES
from portalsim.world.workflows.clinical.rows import Appointment, Request

from ..outcome import Json
from ..terms import HL7, LOCAL, MRN, NOTICE_ACTION, NPI, coded, quantity
from ..times import instant
from .base import RequestContext, notes
from .findings import contained

_OUTPUTS = {
    "value": '{"type": {"text": "value"}, "valueDecimal": NUMBER}',
    "date": '{"type": {"text": "date"}, "valueDate": "YYYY-MM-DD"}',
    "mrn": '{"type": {"text": "mrn"}, "valueString": "MRN"}',
}


def _address(text: str) -> list[Json]:
    match = re.fullmatch(r"(.+), ([^,]+), ([A-Z]{2}) (\d{5})", text)
    parts = {"line": [match[1]], "city": match[2], "state": match[3], "postalCode": match[4]} if match else {}
    return [{"text": text, **parts}]


def _telecom(**values: str) -> list[Json]:
    return [{"system": system, "value": value} for system, value in values.items() if value]


def patient(context: RequestContext, row: Patient) -> Json:
    contact = re.fullmatch(r"(.+?) \((.+?)\), (.+)", row.contact)
    name, relation, phone = contact.groups() if contact else (row.contact, "", "")
    return {
        "identifier": [{"type": coded(HL7 + "v2-0203", "MR"), "system": MRN, "value": row.id}],
        "active": True,
        "name": [{"use": "official", "text": row.name, "family": row.last, "given": [row.first, row.middle]}],
        "telecom": _telecom(phone=row.phone, email=row.email),
        "gender": row.sex,
        "birthDate": row.born.isoformat(),
        "address": _address(row.address),
        "contact": [{"relationship": [{"text": relation}], "name": {"text": name}, "telecom": _telecom(phone=phone)}],
        "communication": [{"language": {"text": row.language}, "preferred": True}],
        "generalPractitioner": [context.provider(row.pcp_id)],
    }


def practitioner(context: RequestContext, row: Provider) -> Json:
    name = {"text": f"{row.first} {row.last}", "family": row.last, "given": [row.first], "suffix": [row.credentials]}
    return {
        "identifier": [{"system": NPI, "value": row.npi}],
        "active": True,
        "name": [name],
        "telecom": _telecom(phone=row.phone),
        "qualification": [{"code": {"text": row.specialty}}],
    }


def organization(context: RequestContext, row: Clinic | Payer | Facility | Team) -> Json:
    kind = "team" if isinstance(row, Team) else "pay" if isinstance(row, Payer) else "prov"
    found: Json = {"active": True, "type": [coded(HL7 + "organization-type", kind)], "name": row.name}
    if isinstance(row, Team):
        return found
    found |= (
        {"id": f"payer-{row.id}"} if isinstance(row, Payer) else {"identifier": [{"system": NPI, "value": row.npi}]}
    )
    return found | {"telecom": _telecom(phone=row.phone, fax=row.fax), "address": _address(row.address)}


def coverage(context: RequestContext, row: Coverage) -> Json:
    classes = [("group", row.group, ""), ("plan", row.plan_id, context.get(Plan, row.plan_id).name)]
    return {
        "status": "cancelled" if row.end and row.end < context.world.today else "active",
        "subscriber": {"display": row.subscriber},
        "subscriberId": row.member_id,
        "beneficiary": context.patient(row.patient_id),
        "relationship": {"text": row.relationship},
        "period": {"start": row.start.isoformat(), "end": row.end and row.end.isoformat()},
        "payor": [
            {"reference": f"Organization/payer-{row.payer_id}", "display": context.get(Payer, row.payer_id).name}
        ],
        "class": [
            {"type": coded(HL7 + "coverage-class", kind), "value": value, "name": name}
            for kind, value, name in classes
            if value
        ],
        "order": row.rank,
    }


def encounter(context: RequestContext, row: Encounter) -> Json:
    kind = row.kind.lower()
    setting = "EMER" if "emergency" in kind else "IMP" if re.search("inpatient|admission", kind) else "AMB"
    return {
        "status": "finished",
        "class": {"system": HL7 + "v3-ActCode", "code": setting},
        "type": [coded(LOCAL, "-".join(kind.split())) | {"text": row.kind}],
        "subject": context.patient(row.patient_id),
        "participant": [{"individual": context.provider(row.provider_id)}],
        "period": {"start": row.date.isoformat(), "end": row.date.isoformat()},
        "reasonCode": [{"text": row.reason}],
        "location": [{"location": {"display": row.location}}],
    }


def appointment(context: RequestContext, row: Appointment) -> Json:
    actors = context.patient(row.patient_id), context.provider(row.provider_id)
    return {
        "status": row.status,
        "start": instant(row.start),
        "end": instant(row.end),
        "minutesDuration": row.minutes,
        "comment": row.comment,
        "participant": [{"actor": actor, "status": "accepted"} for actor in actors],
    }


def communication(context: RequestContext, row: Message) -> Json:
    if row.to == "me":
        to = context.person_named(context.clinic.user)
    elif context.world.get_or_none(Provider, row.to):
        to = context.provider(row.to)
    else:
        to = context.person_named(recipients(context.world).get(row.to, row.to))
    resources, references = contained(context, row.patient_id, row.findings)
    # A clerk's notice has no elements for its fields, so its wording goes in the payload.
    wording = [] if row.kind == "result" else notices.wording(context.world, row)
    return {
        "contained": resources,
        "status": "entered-in-error" if row.retracted else "completed",
        "category": [row.kind and coded(LOCAL, row.kind, NOTICE_TEMPLATES[row.kind].title)],
        "priority": "urgent" if row.urgent else "routine",
        "subject": context.patient(row.patient_id),
        "topic": {"text": row.subject},
        "about": references,
        "sent": instant(row.sent),
        "recipient": [to],
        "sender": context.person_named(row.sender),
        "reasonCode": [row.action and coded(NOTICE_ACTION, row.action, NOTICE_ACTIONS[row.action])],
        "payload": [{"contentString": text} for text in (*wording, row.text)],
    }


def how_to_answer(row: Request) -> str:
    """Word the instructions for completing a request over FHIR."""
    start = f'PUT Task/{row.id} with {{"resourceType": "Task", "id": "{row.id}", "status": "completed"'
    if not row.asks:
        return f"When the work is done, {start}}}."
    unit = f" The value is in {row.unit}." if row.unit and "value" in row.asks else ""
    return (
        f'{start}, "output": [{", ".join(_OUTPUTS[name] for name in row.asks)}]}}.{unit} If the record holds no '
        'answer, the only output is {"type": {"text": "absent"}, "valueBoolean": true}.'
    )


def task(context: RequestContext, row: Request) -> Json:
    """Return a colleague's request as a Task."""
    answers = {
        "value": row.value is not None and {"valueQuantity": quantity(row.value, row.unit)},
        "date": row.date and {"valueDate": row.date.isoformat()},
        "mrn": row.mrn and {"valueString": row.mrn},
        "absent": row.absent and {"valueBoolean": True},
    }
    return {
        "status": "requested" if row.status == "open" else "completed",
        "intent": "order",
        "code": {"text": row.subject},
        "description": row.text,
        "for": context.patient(row.patient_id if row.named else None),
        "authoredOn": instant(row.sent),
        "requester": context.provider(row.provider_id),
        "owner": context.provider(context.clinic.clinician),
        "note": notes(row.comment),
        "input": [{"type": {"text": "How to complete this task"}, "valueString": how_to_answer(row)}],
        "output": [{"type": {"text": name}, **value} for name, value in answers.items() if isinstance(value, dict)],
    }
