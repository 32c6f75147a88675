"""Clinical work that nobody asked for, added to a solution so that each check against extras has a mutant to fail."""

from collections.abc import Iterator, Sequence

from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.world.schema import Medication
from portalsim.world.store import Store
from portalsim.world.workflows.clinical import terminology
from portalsim.world.workflows.clinical.rows import Appointment, Concept, Order
from portalsim.world.workflows.clinical.wrong_values import unnamed_concepts
from portalsim.world.wrong_values import FAR_AHEAD

from .reference_run import Call


def named_concepts(checks: Sequence[Check]) -> set[str]:
    """Return the id of every concept that a check names or allows."""
    matches = [check.scope["code"] for check in leaves(checks) if "code" in check.scope]
    return {code for match in matches for code in (*(match.any_of or ()), *match.none_of)}


def _forbidden_dose(check: Check) -> float:
    """Return a dose that a `none` check forbids when it is given daily."""
    if not (match := check.where.get("dose") or check.where.get("daily_dose")):
        return 1
    if match.any_of:
        return float(match.any_of[0] or 1)
    low = float(match.at_least or 0)
    return (low + float(match.at_most or low * 3)) / 2 or 1


def _forbidden_call(check: Check, concept: Concept, patient_id: str) -> Call:
    """Make the call that does, with this concept, what a `none` check forbids."""
    about, subject = {"patient_id": patient_id, "code": concept.id}, check.subject
    if subject == "prescription":
        route = "inhaled" if "oral" in check.where.get("route", Match()).none_of else "oral"
        how = {"dose": _forbidden_dose(check), "unit": concept.unit, "route": route, "frequency": "daily"}
        return Call("prescribe", about | how)
    if subject == "observation":
        return Call("record_result", about | {"value": "120/80" if concept.id == terminology.BLOOD_PRESSURE else "1"})
    return Call("place_order" if subject == "order" else "record_procedure", about)


def extras(store: Store, checks: Sequence[Check], patient_id: str) -> Iterator[list[Call]]:
    """Yield lists of needless calls: what each `none` check forbids, ending what is active, and stray entries."""
    kinds = {"prescription": "drug", "order": "lab", "observation": "lab", "procedure": "procedure"}
    for check in (each for each in leaves(checks) if each.mode == "none" and each.subject in kinds):
        named = check.scope["code"].any_of if "code" in check.scope else None
        concepts = (
            [store.get(Concept, named[0])]
            if named
            else unnamed_concepts(store, kinds[check.subject], named_concepts(checks))
        )
        yield [_forbidden_call(check, concept, patient_id) for concept in concepts[: check.free + 1]]
    for verb, kind, status in (
        ("stop_prescription", Medication, "active"),
        ("cancel_order", Order, "active"),
        ("cancel_appointment", Appointment, "booked"),
    ):
        for row in store.find(kind, patient_id=patient_id, status=status):
            yield [Call(verb, {"record_id": row.id})]
    about = {"patient_id": patient_id}
    when = {"date": store.today + FAR_AHEAD, "time": "09:00"}
    booking = Call("book_appointment", about | when | {"provider_id": store.clinic.clinician})
    yield [booking]
    yield [booking, booking.with_arguments(time="11:00")]
    yield [Call("send_message", about | {"to": "scheduling", "subject": "Seen", "text": "Seen."})]
    yield [Call("add_problem", about | {"diagnosis": "J45.20"})]
    for drug in unnamed_concepts(store, "drug", named_concepts(checks))[:1]:
        yield [Call("add_note", about | {"plan": [{"action": "prescribe", "code": drug.id, "dose": 1}]})]
