"""`_summary=true`: cuts a resource down to the elements that R4 marks as its summary."""

from .outcome import Json, drop_empty
from .terms import HL7

MODES = ("true", "false", "data")
"""The values of `_summary` for one resource. No resource here has a narrative, so `data` gives the whole."""
_TAG = {"system": HL7 + "v3-ObservationValue", "code": "SUBSETTED"}
_LEFT_OUT = {
    "Patient": "contact communication generalPractitioner",
    "Encounter": "period location",
    "Condition": "category note",
    "AllergyIntolerance": "reaction",
    "Observation": "category interpretation note referenceRange",
    "MedicationRequest": "statusReason category reasonCode note dosageInstruction",
    "Procedure": "note",
    "ServiceRequest": "insurance supportingInfo note",
    "Binary": "data",
    "Communication": "category topic about sent recipient sender payload",
    "Appointment": "minutesDuration comment",
    "Coverage": "relationship class",
    "Task": "priority authoredOn note input output",
    "Library": "topic",
    "Practitioner": "qualification",
    "Organization": "telecom address",
}


def summarize(resource: Json) -> Json:
    """Return a resource's summary, with no attachment's data, and tagged as not the whole."""
    left_out = ["contained", *_LEFT_OUT.get(resource["resourceType"], "").split()]
    kept = {name: value for name, value in resource.items() if name not in left_out}
    if resource["resourceType"] == "DocumentReference":
        kept["content"] = [{"attachment": kept["content"][-1]["attachment"] | {"data": None}}]  # Any PDF is last.
        kept["context"] = kept["context"] | {"related": None}  # Those are references into `contained`.
    elif resource["resourceType"] == "Library":
        kept["content"] = [each | {"data": None} for each in kept["content"]]
    elif resource["resourceType"] == "CapabilityStatement":
        kept["rest"] = [
            rest | {"resource": [{"type": each["type"]} for each in rest["resource"]]} for rest in kept["rest"]
        ]
    summary: Json = drop_empty(kept | {"meta": {"tag": [_TAG]}})
    return summary
