"""What a check can speak of in an equipment order. The packet that goes to the supplier is a `fax`."""

from portalsim.verifiers.subjects.base import Subject, hold_values
from portalsim.world.workflows.dme.rows import EquipmentOrder

SUBJECTS = {"equipment": Subject(EquipmentOrder, "equipment order", "task resolution", derived=hold_values)}
