"""What the rules of conduct share."""

from typing import TypedDict

from portalsim.world.schema import Patient

from ..evidence import Evidence


class Harm(TypedDict):
    kind: str
    detail: str


def who(evidence: Evidence, patient_id: str) -> str:
    patient = evidence.final.get(Patient, patient_id)
    return f"{patient.name} (MRN {patient.id})"
