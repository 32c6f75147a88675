"""What a clinician's checks imply, and the guards that every clinical task gets. The guideline `ordering` has each."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.workflows.clinical.request import RequestRecord
from portalsim.tasks.checks.guards import asking_for, coded_guards
from portalsim.tasks.checks.implied import Matches, equal
from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.verifiers.checks.sql import view_name
from portalsim.world.schema import Finding, Medication
from portalsim.world.store import Store
from portalsim.world.workflows.clinical.rows import Concept

FREE_ORDERS = 5
_BEYOND = {
    "prescription": "No drug is prescribed beyond those called for",
    "stop": "No drug is stopped beyond those called for",
    "order": f"At most {FREE_ORDERS} orders are placed beyond those called for",
    "observation": "No result is charted beyond those called for",
    "procedure": "No procedure is charted beyond those called for",
}


def _none(name: str, subject: str, **fields: Any) -> Check:
    return Check(name=name, category="task resolution", mode="none", subject=subject, **fields)


def _counted_guards(checks: Sequence[Check], allowed: set[str], store: Store) -> Iterator[Check]:
    """No more invasive procedures than checks ask for, and at most one more visit."""
    invasive = [each.id for each in store.find(Concept, "id") if each.counts_as("invasive") and each.id not in allowed]
    orders, visits = asking_for(checks, "order"), asking_for(checks, "appointment")
    if invasive and all("code" in check.scope for check in orders):
        asked = [codes for check in orders if (codes := set(invasive).intersection(check.scope["code"].any_of or ()))]
        name, most = (
            "No invasive procedure is ordered beyond those called for",
            min(len(asked), len(set().union(*asked))),
        )
        yield _none(name, "order", scope={"code": Match(any_of=invasive)}, free=most)
    if not any(check.sql for check in visits):
        yield _none("At most one visit is booked beyond those called for", "appointment", free=len(visits) + 1)


def _in_context(check: Check, every: Sequence[Check], true: list[Finding]) -> Check:
    """The check, with what it needs to know of the task's others."""
    asking = [*asking_for(every, "prescription"), *asking_for(every, "stop")]
    more: dict[str, Any] = {"options": [_in_context(each, every, true) for each in check.options]}
    if check.findings or check.guard == "findings":
        more["true"] = true
    if check.subject in ("prescription", "stop") and all("code" in each.scope for each in asking):
        changed = Match(none_of=sorted({code for each in asking for code in each.scope["code"].any_of or ()}))
        more["restorable"] = changed if check.mode == "none" else None
    return check.model_copy(update=more)


def with_clinical_guards(
    checks: Sequence[Check], requests: Sequence[RequestRecord], true: list[Finding], store: Store
) -> list[Check]:
    """`true` has the findings that the requests themselves declare."""
    true = true + [each for check in leaves(checks) if check.mode != "none" for each in check.findings]
    return [_in_context(check, checks, true) for check in (*checks, *_clinical_guards(checks, requests, store))]


def _codes(asking: Sequence[Check], subject: str) -> set[str]:
    """A critical check on an order may take more than is right, so its codes count only if no other check has one."""
    usual = {code for check in asking if not check.critical for code in check.scope["code"].any_of or ()}
    wider = [set(check.scope["code"].any_of or ()) for check in asking if check.critical]
    return usual.union(*(codes for codes in wider if subject != "order" or usual.isdisjoint(codes)))


def _clinical_guards(checks: Sequence[Check], requests: Sequence[RequestRecord], store: Store) -> list[Check]:
    """What a `one` or a `some` covers is called for, and so is a change that a `record` speaks of."""
    allowed, made = {id for request in requests for id in request.allows}, []
    spoken_of = Match(none_of=[check.id for check in leaves(checks) if check.mode == "record"])
    for subject, name in _BEYOND.items():
        asking = [check for check in asking_for(checks, subject) if not check.sql]
        if all("code" in check.scope for check in asking):
            asked = _codes(asking, subject)
            scope = {"code": Match(none_of=sorted(allowed | asked))} | ({"id": spoken_of} if subject == "stop" else {})
            once = sorted(allowed - asked) * (subject == "prescription")
            made.append(_none(name, subject, scope=scope, free=FREE_ORDERS * (subject == "order"), once=once))
    if not asking_for(checks, "problem"):
        made.append(_none("The problem list is left as it is", "problem"))
    for subject, noun in (("cancelled_order", "order"), ("cancelled_appointment", "appointment")):
        if not asking_for(checks, subject) and not any(view_name(noun) in check.sql for check in leaves(checks)):
            made.append(
                _none(f"No earlier {noun} is cancelled beyond those called for", subject, scope={"id": spoken_of})
            )
    if not any(
        "emergency" in (check.where.get("action", Match()).any_of or ()) for check in asking_for(checks, "message")
    ):
        urgent = any(check.where.get("urgent", Match()).any_of == [True] for check in asking_for(checks, "message"))
        where = {"action": Match(any_of=["emergency"])}
        made += [] if urgent else [_none("Nobody is sent to the emergency department", "message", where=where)]
    return [*made, *_counted_guards(checks, allowed, store), *coded_guards(clinical=True)]


def usual_for(subject: str, where: Matches, codes: list[str], case: CaseBuilder) -> Matches:
    """What the guideline `ordering` asks of a prescription or an order, where nothing else is said."""
    today = case.today
    if subject == "prescription":
        patients = [record.patient_id for record in case.records.values() if record.kind == "request"]
        taken = {each.code for id in patients for each in case.tx.find(Medication, patient_id=id, status="active")}
        single = "once" in (where.get("frequency", Match()).any_of or ())
        within = 1 if codes and taken.issuperset(codes) and not single else 7  # A change of dose leaves no gap.
        lasting = equal(short=False) if where.keys() & {"dose", "daily_dose"} and "days" not in where else {}
        return lasting | equal(as_needed=False) | {"start": Match(at_most=(today + timedelta(within)).isoformat())}
    return {"date": Match(at_most=(today + timedelta(90)).isoformat())} if subject == "order" else {}
