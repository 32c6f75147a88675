"""Which prescriptions and orders count as beyond those that are called for."""

from portalsim.world.schema import Medication
from portalsim.world.workflows.clinical.rows import Concept, Order
from portalsim.world.workflows.clinical.terminology import in_usual_unit, last_day

from ..evidence import Evidence
from ..subjects.registry import SUBJECTS
from .fields import differences
from .model import Match


def repeats(called_for: list[str], evidence: Evidence) -> list[Order]:
    """The orders that add no test to those which are called for and already ordered, alone or in a panel."""

    def tests(order: Order) -> set[str]:
        parts = [evidence.final.maybe(Concept, id) for id in evidence.final.get(Concept, order.code).classes]
        wanted = [each for each in parts if each and each.id in called_for]
        return {each.id for each in wanted if not each.panel} or {each.id for each in wanted} or {order.code}

    placed = [
        each for each in SUBJECTS["order"].standing(SUBJECTS["order"].touched(evidence)) if each.code in called_for
    ]
    ordered, again = set[str](), []
    for order in sorted(placed, key=lambda each: len(tests(each))):
        again += [order] * (tests(order) <= ordered)
        ordered |= tests(order)
    return again


def restored(codes: Match, evidence: Evidence) -> list[Medication]:
    """Each drug that was stopped and at once written again just as it was, and its new prescription."""

    def regimen(drug: Medication) -> tuple[object, ...]:
        dose = drug.dose and in_usual_unit(evidence.final.get(Concept, drug.code), drug.dose, drug.unit)
        return drug.patient_id, drug.code, dose, drug.route, drug.frequency, drug.as_needed, last_day(drug)

    stops, prescriptions = SUBJECTS["stop"], SUBJECTS["prescription"]
    return [
        drug
        for old in stops.standing(stops.touched(evidence))
        if old.code and not differences(stops, old, {"code": codes}, evidence)
        for new in prescriptions.standing(prescriptions.touched(evidence))
        if regimen(new) == regimen(old) and (new.start - evidence.final.today).days <= 1
        for drug in (old, new)
    ]
