"""What a check on a fax implies, when it is `for` an equipment order."""

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyRecord
from portalsim.fixtures.workflows.dme.equipment import EquipmentRecord
from portalsim.tasks.checks.implied import Matches
from portalsim.verifiers.checks.model import Match


def defaults_for(subject: str, case: CaseBuilder, item: AnyRecord) -> tuple[Matches, Matches] | None:
    """Require a fax to reach a supplier that the order may go to."""
    if subject != "fax" or not isinstance(item, EquipmentRecord):
        return None
    return {}, {"recipient": Match(any_of=[each.id for each in item.suppliers])}
