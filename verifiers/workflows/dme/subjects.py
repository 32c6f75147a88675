"""The subject of an equipment order. The packet that goes to the supplier is the shared subject `fax`."""

from portalsim.verifiers.subjects.base import Subject, cited_record_value
from portalsim.world.workflows.dme.rows import EquipmentOrder

SUBJECTS = {"equipment": Subject(EquipmentOrder, "equipment order", "task resolution", derived=cited_record_value)}
