"""Helpers for testing over FHIR: an attempt with a client, a valid body of each type, and checks of replies."""

import importlib
import json
import re
from base64 import b64encode
from contextlib import suppress

from fhir.resources.R4B import get_fhir_model_class
from werkzeug.test import Client

from portalsim.agent_driver.executors.api import FhirExecutor
from portalsim.world.schema import TABLES

from support import SITE, Office

TASK = "replace-potassium/low"
LOINC, RXNORM = "http://loinc.org", "http://www.nlm.nih.gov/research/umls/rxnorm"
DAILY = {"frequency": 1, "period": 1, "periodUnit": "d"}


class FhirOffice(Office):
    """A clinical attempt, with a client for its FHIR API."""

    def __init__(self, task=TASK):
        super().__init__(task)
        self.client, self.root = Client(SITE), f"/w/{self.attempt.mount.token}/fhir/"
        self.mrn = self["patient"]["id"]

    def call(self, method, path, body=None, **options):
        data = body if body is None or isinstance(body, bytes | str) else json.dumps(body)
        options.setdefault("content_type", "application/fhir+json")
        return self.client.open(self.root + path, method=method, data=data, **options)

    def get(self, path):
        response = self.call("GET", path)
        assert response.status_code == 200, response.text
        return response.json

    def found(self, path):
        """List the resources that a search matches."""
        return [entry["resource"] for entry in self.get(path).get("entry", []) if entry["search"]["mode"] == "match"]

    def ids(self, path):
        return [resource["id"] for resource in self.found(path)]

    def post(self, body):
        """Create a resource and return it. Its warnings are moved to `self.warnings`."""
        response = self.call("POST", body["resourceType"], body)
        assert response.status_code == 201, response.text
        made = response.json
        self.warnings = " ".join(each["valueString"] for each in made.pop("meta", {}).get("extension", []))
        return made

    def put(self, kind, id, **elements):
        return self.call("PUT", f"{kind}/{id}", {"resourceType": kind, "id": id, **elements})

    def add(self, *rows):
        with self.world.transaction() as tx:
            for row in rows:
                tx.add(row)

    def change(self, row, **values):
        with self.world.transaction() as tx:
            tx.change(row, **values)

    def stored(self):
        """Return the size of each table and every change that a command has made, to compare before and after."""
        sizes = {name: self.world.count(kind) for name, kind in TABLES.items() if name != "events"}
        return sizes, [change for event in self.world.events() for change in event.changes]

    def body(self, kind, **changes):
        """Return a valid body of one type, with `changes` laid over it."""
        subject = {"reference": f"Patient/{self.mrn}"}
        actors = subject, {"reference": "Practitioner/okonjo"}
        order = {"status": "active", "intent": "order", "subject": subject}
        bodies = {
            "Observation": {
                "status": "final",
                "subject": subject,
                "code": {"coding": [{"system": LOINC, "code": "29463-7"}]},
                "valueQuantity": {"value": 180.5, "unit": "lb", "code": "[lb_av]"},
                "effectiveDateTime": "2026-09-15T08:00:00-04:00",
            },
            "MedicationRequest": order
            | {
                "medicationCodeableConcept": {"coding": [{"system": RXNORM, "code": "8591"}]},
                "dosageInstruction": [dosage()],
            },
            "ServiceRequest": order | {"code": {"text": "K"}, "occurrenceDateTime": "2026-09-16T08:00:00-04:00"},
            "Appointment": {
                "status": "booked",
                "start": "2026-09-17T13:00:00Z",
                "end": "2026-09-17T13:45:00Z",
                "participant": [{"actor": actor, "status": "accepted"} for actor in actors],
            },
            "Communication": {
                "status": "completed",
                "subject": subject,
                "recipient": [{"reference": "Organization/scheduling"}],
                "payload": [{"contentString": "Please call <b>today</b>."}],
            },
            "DocumentReference": {
                "status": "current",
                "subject": subject,
                "content": [
                    {"attachment": {"contentType": "text/plain", "data": b64encode("K ≥ 3".encode()).decode()}}
                ],
            },
            "Condition": {
                "subject": subject,
                "code": {"coding": [{"system": "http://hl7.org/fhir/sid/icd-10-cm", "code": "E87.6"}]},
            },
            "Procedure": {"status": "completed", "subject": subject, "code": {"text": "ECG"}},
        }
        return {"resourceType": kind, **bodies[kind], **changes}


def make_calls(office, calls):
    """Make a playbook's FHIR calls, each answered as an agent's would be."""
    api, reply = FhirExecutor(SITE, office.attempt.mount), None
    with suppress(StopIteration):
        while True:
            reply = api.do(calls.send(reply))


def dosage(**changes):
    """Return a valid Dosage, 40 mEq by mouth once, with `changes` laid over it."""
    dose = {"doseAndRate": [{"doseQuantity": {"value": 40, "unit": "mEq"}}]}
    return dose | {"route": {"text": "PO"}, "timing": {"repeat": {"count": 1}}} | changes


def validate(resource):
    """Assert that two independent libraries accept a resource, and that it has no null or empty value."""
    kind = resource["resourceType"]
    get_fhir_model_class(kind).model_validate(resource)
    getattr(importlib.import_module(f"fhirclient.models.{kind.lower()}"), kind)(resource, strict=True).as_json()
    assert not re.search(r'null[,}\]]|: (""|\[]|\{})', json.dumps(resource))


def diagnostics_of(response, status):
    """Assert that a response is an OperationOutcome with this status, and return what it says."""
    assert (response.status_code, response.json["resourceType"]) == (status, "OperationOutcome"), response.text
    return " ".join(each["diagnostics"] for each in response.json["issue"])
