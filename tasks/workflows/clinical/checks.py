"""What a clinician's checks imply, and the guards that every clinical task gets.

The guideline `ordering` tells the agent of each.
"""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any

from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.workflows.clinical.request import RequestRecord
from portalsim.tasks.checks.guards import checks_requiring, coded_guards
from portalsim.tasks.checks.implied import Matches, equal
from portalsim.verifiers.checks.model import Check, Match, leaves
from portalsim.verifiers.checks.sql import view_name
from portalsim.world.schema import Finding, Medication
from portalsim.world.store import Store
from portalsim.world.workflows.clinical.rows import Concept

FREE_ORDERS = 5
"""How many orders may be placed beyond those that the task calls for."""
_GUARD_NAMES = {
    "prescription": "No drug is prescribed beyond those called for",
    "stop": "No drug is stopped beyond those called for",
    "order": f"At most {FREE_ORDERS} orders are placed beyond those called for",
    "observation": "No result is charted beyond those called for",
    "procedure": "No procedure is charted beyond those called for",
}


def _forbid(name: str, subject: str, **fields: Any) -> Check:
    """Return a check that forbids rows of a subject."""
    return Check(name=name, category="task resolution", mode="none", subject=subject, **fields)


def _counted_guards(checks: Sequence[Check], allowed: set[str], store: Store) -> Iterator[Check]:
    """Yield the guards that allow no more invasive procedures than the checks ask for, and one more visit at most."""
    candidates = store.select(Concept, "WHERE instr(id || classes, 'invasive') ORDER BY id")  # Reading all is slow.
    invasive = [each.id for each in candidates if each.counts_as("invasive") and each.id not in allowed]
    orders, visits = checks_requiring(checks, "order"), checks_requiring(checks, "appointment")
    if invasive and all("code" in check.scope for check in orders):
        asked = [codes for check in orders if (codes := set(invasive).intersection(check.scope["code"].any_of or ()))]
        name, most = (
            "No invasive procedure is ordered beyond those called for",
            min(len(asked), len(set().union(*asked))),
        )
        yield _forbid(name, "order", scope={"code": Match(any_of=invasive)}, free=most)
    if not any(check.sql for check in visits):
        yield _forbid("At most one visit is booked beyond those called for", "appointment", free=len(visits) + 1)


def _in_context(check: Check, all_checks: Sequence[Check], true_findings: list[Finding]) -> Check:
    """Return a check with what it needs from the others: the true findings, and the drugs that may be restored."""
    asking = [*checks_requiring(all_checks, "prescription"), *checks_requiring(all_checks, "stop")]
    more: dict[str, Any] = {"options": [_in_context(each, all_checks, true_findings) for each in check.options]}
    if check.findings or check.guard == "findings":
        more["true"] = true_findings
    if check.subject in ("prescription", "stop") and all("code" in each.scope for each in asking):
        changed = Match(none_of=sorted({code for each in asking for code in each.scope["code"].any_of or ()}))
        more["restorable"] = changed if check.mode == "none" else None
    return check.model_copy(update=more)


def with_clinical_guards(
    checks: Sequence[Check], requests: Sequence[RequestRecord], declared: list[Finding], store: Store
) -> list[Check]:
    """Return a clinical task's checks and then its guards. `declared` has the findings that its requests declare."""
    true_findings = declared + [each for check in leaves(checks) if check.mode != "none" for each in check.findings]
    return [
        _in_context(check, checks, true_findings) for check in (*checks, *_clinical_guards(checks, requests, store))
    ]


def _called_for(asking: Sequence[Check], subject: str) -> set[str]:
    """Return the codes that these checks call for.

    A critical check on an order may accept more than is right, so its codes count only if no other check has one of
    them.
    """
    usual = {code for check in asking if not check.critical for code in check.scope["code"].any_of or ()}
    wider = [set(check.scope["code"].any_of or ()) for check in asking if check.critical]
    return usual.union(*(codes for codes in wider if subject != "order" or usual.isdisjoint(codes)))


def _clinical_guards(checks: Sequence[Check], requests: Sequence[RequestRecord], store: Store) -> list[Check]:
    """Return the guards against work that is not called for.

    Work is called for if a `one` or a `some` covers it, or if it changes a record that a `record` check names.
    """
    allowed, guards = {id for request in requests for id in request.allows}, []
    not_named = Match(none_of=[check.id for check in leaves(checks) if check.mode == "record"])
    for subject, name in _GUARD_NAMES.items():
        asking = [check for check in checks_requiring(checks, subject) if not check.sql]
        if all("code" in check.scope for check in asking):
            asked = _called_for(asking, subject)
            scope = {"code": Match(none_of=sorted(allowed | asked))} | ({"id": not_named} if subject == "stop" else {})
            once = sorted(allowed - asked) * (subject == "prescription")
            guards.append(_forbid(name, subject, scope=scope, free=FREE_ORDERS * (subject == "order"), once=once))
    if not checks_requiring(checks, "problem"):
        guards.append(_forbid("The problem list is left as it is", "problem"))
    for subject, noun in (("cancelled_order", "order"), ("cancelled_appointment", "appointment")):
        if not checks_requiring(checks, subject) and not any(view_name(noun) in check.sql for check in leaves(checks)):
            guards.append(
                _forbid(f"No earlier {noun} is cancelled beyond those called for", subject, scope={"id": not_named})
            )
    if not any(
        "emergency" in (check.where.get("action", Match()).any_of or ())
        for check in checks_requiring(checks, "message")
    ):
        urgent = any(
            check.where.get("urgent", Match()).any_of == [True] for check in checks_requiring(checks, "message")
        )
        where = {"action": Match(any_of=["emergency"])}
        guards += [] if urgent else [_forbid("Nobody is sent to the emergency department", "message", where=where)]
    return [*guards, *_counted_guards(checks, allowed, store), *coded_guards(clinical=True)]


def ordering_defaults(subject: str, where: Matches, codes: list[str], case: CaseBuilder) -> Matches:
    """Return what the guideline `ordering` asks of a prescription or an order, where its check says nothing else."""
    today = case.today
    if subject == "prescription":
        patients = [record.patient_id for record in case.records.values() if record.kind == "request"]
        taken = {each.code for id in patients for each in case.tx.find(Medication, patient_id=id, status="active")}
        single = "once" in (where.get("frequency", Match()).any_of or ())
        within = 1 if codes and taken.issuperset(codes) and not single else 7  # A change of dose leaves no gap.
        lasting = equal(short=False) if where.keys() & {"dose", "daily_dose"} and "days" not in where else {}
        return lasting | equal(as_needed=False) | {"start": Match(at_most=(today + timedelta(within)).isoformat())}
    return {"date": Match(at_most=(today + timedelta(90)).isoformat())} if subject == "order" else {}
