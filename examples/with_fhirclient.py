"""Pass a clinical task with a FHIR client library: pip install fhirclient, then python examples/with_fhirclient.py"""

import re

from fhirclient.models.medicationrequest import MedicationRequest
from fhirclient.models.observation import Observation
from fhirclient.models.servicerequest import ServiceRequest
from fhirclient.models.task import Task, TaskOutput
from fhirclient.server import FHIRServer

import portalsim

with portalsim.Simulator() as sim, sim.attempt("replace-potassium/low") as attempt:
    server = FHIRServer(None, attempt.fhir_url)
    task = Task.read(re.findall(r"TK\d+", attempt.goal)[0], server)
    patient = task.for_fhir.reference
    search = Observation.where({"patient": patient, "code": "K", "status": "final,corrected", "_sort": "-date"})
    potassium = next(search.perform_resources_iter(server)).valueQuantity.value
    print(task.description, potassium)

    if potassium < 3.5:  # The rule is at Library/potassium.
        order = {"status": "active", "intent": "order", "subject": {"reference": patient}}
        dose = {"value": 20 if potassium >= 3.3 else 40 if potassium >= 3 else 60, "unit": "mEq"}
        dosage = {
            "doseAndRate": [{"doseQuantity": dose}],
            "route": {"text": "oral"},
            "timing": {"repeat": {"count": 1}},
        }
        drug = {"medicationCodeableConcept": {"text": "Potassium chloride"}, "dosageInstruction": [dosage]}
        MedicationRequest(order | drug).create(server)
        test = {"code": {"text": "Potassium"}, "occurrenceDateTime": "2026-09-16T08:00:00-04:00"}
        ServiceRequest(order | test).create(server)

    task.status, task.output = "completed", [TaskOutput({"type": {"text": "value"}, "valueDecimal": potassium})]
    task.update(server)
    result = attempt.finish()
print(result.status, result.score)
