"""Pass a clinical task by FHIR calls, with no browser: python examples/by_fhir.py

The script decides by fixed rules. Put your model in their place.
"""

import json
import re

import portalsim

POTASSIUM = {"coding": [{"system": "http://loinc.org", "code": "2823-3"}]}
CHLORIDE = {"coding": [{"system": "http://www.nlm.nih.gov/research/umls/rxnorm", "code": "8591"}]}

with portalsim.Simulator() as sim, sim.episode("replace-potassium", seed=3) as episode:

    def call(method, path, body=None):
        observation = episode.step({"type": "fhir", "method": method, "path": path, "body": body})
        status, _, reply = observation.results[0].output.partition("\n")
        assert status.startswith("2"), reply
        return json.loads(reply)

    def create(kind, **fields):
        call("POST", kind, {"resourceType": kind, "status": "active", "intent": "order", "subject": patient, **fields})

    request = call("GET", f"Task/{re.search(r'request ([A-Z0-9]+)', episode.goal)[1]}")
    patient = request["for"]
    found = call("GET", f"Observation?patient={patient['reference']}&code=2823-3&status=final,corrected&_sort=-date")
    value = found["entry"][0]["resource"]["valueQuantity"]["value"]
    if value < 3.5:
        dose = {"doseQuantity": {"value": 20 if value >= 3.3 else 40 if value >= 3 else 60, "unit": "mEq"}}
        dosage = {"route": {"text": "oral"}, "timing": {"repeat": {"count": 1}}, "doseAndRate": [dose]}
        create("MedicationRequest", medicationCodeableConcept=CHLORIDE, dosageInstruction=[dosage])
        create("ServiceRequest", code=POTASSIUM, occurrenceDateTime="2026-09-16T08:00:00-04:00")
    output = [{"type": {"text": "value"}, "valueDecimal": value}]
    call("PUT", f"Task/{request['id']}", request | {"status": "completed", "output": output})
    result = episode.finish()
    print(result.status, result.score)
