"""The proof that a solution agrees with the handbook and with the payers.

A task's checks alone would pass two variants whose right answers were swapped.
"""

from collections.abc import Iterator
from typing import NamedTuple

from portalsim.fixtures.expressions import CaseError
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.tasks.checks.resolver import Resolver
from portalsim.tasks.derived import work_on
from portalsim.tasks.derived.checks import checks_for
from portalsim.tasks.derived.names import Work
from portalsim.tasks.instance import BuiltInstance
from portalsim.verifiers.checks.evaluate import evaluate
from portalsim.verifiers.checks.model import Check, leaves
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import OUTBOUND, SUBJECTS

_TURNED_DOWN = ("denied", "upheld", "pended", "late")


def refusals(checks: list[Check], evidence: Evidence) -> Iterator[str]:
    """Yield a sentence for each submission that a payer turned down, unless a check expects that."""
    for name in ("auth_request", "continued_review", "appeal", "claim"):
        subject = SUBJECTS[name]
        expected = any(check.subject == name and "status" in check.where for check in leaves(checks))
        for row in subject.standing_for_task(evidence):
            if row.status in _TURNED_DOWN and not expected:
                why = " ".join(getattr(row, "reasons", None) or [each.code for each in row.denials])
                yield f"The payer left its {subject.noun} {row.status}: {why} If that is meant, check its `status`."


class Agreement(NamedTuple):
    """How a solution stands with the handbook."""

    contradictions: list[str]
    remarks: list[str]
    """A sentence for each item on which the rules could not be consulted."""


def _worked_names(built: BuiltInstance, evidence: Evidence) -> list[str]:
    """Name the items that the solution changed, and those of a patient for whom it only sent something."""
    items = {name: each for name, each in built.records.items() if each.stands_alone}
    rows = ((name, type(each.row), each.id) for name, each in items.items())
    changed = {name for name, kind, id in rows if evidence.final.get(kind, id) != evidence.start.get(kind, id)}
    sent_for = {row.patient_id for subject in OUTBOUND for row in SUBJECTS[subject].written(evidence)}
    # A report to the privacy officer is about a fax, and is no work on the patient's items.
    sent_for |= {each.patient_id for each in SUBJECTS["message"].written(evidence) if each.to != "privacy"}
    only_sent = sent_for - {id for name in changed for id in items[name].patient_ids}
    return [
        n for n, each in items.items() if n in changed or (each.patient_id in only_sent and each.id in evidence.items)
    ]


def worked_items(built: BuiltInstance, evidence: Evidence) -> list[Work]:
    """Decide each work item that the solution worked, and each fax that the rules say to report."""
    assert built.case is not None
    items = work_on(built.case, _worked_names(built, evidence))
    faxes = work_on(built.case, [name for name, each in built.records.items() if each.kind == "fax"])
    return items + [each for each in faxes if each.dispositions]


def _contradiction(work: Work, evidence: Evidence) -> str:
    """Say how the finished work fails the checks that the rules give an item, or return ""."""
    assert isinstance(work.case, CaseBuilder)
    resolver = Resolver(work.case)
    for written in checks_for(work):
        found = evaluate(resolver.check(written), evidence)
        if not found.passed:
            by_rules = (
                f"By the handbook, the outcome of `{work.name}` is `{work.dispositions[0].outcome}`. {work.findings}"
            )
            return f"{by_rules} That calls for {found.expected}, and the solution leaves {found.found}."
    return ""


def agreement(built: BuiltInstance, evidence: Evidence) -> Agreement:
    """Compare what a solution did with what the rules call for, on each item that it worked."""
    found = Agreement([], [])
    own_pages = [name for name, record in built.records.items() if record.kind == "handbook_page"]
    for work in worked_items(built, evidence):
        if not work.dispositions:
            found.remarks.append(f"No rule of the handbook applies to `{work.name}`, so only your checks judge it.")
            continue
        try:
            contradiction = _contradiction(work, evidence)
        except CaseError as error:
            found.remarks.append(f"The handbook's rules could not be compared with the solution: {error}.")
            continue
        if contradiction and own_pages:
            found.remarks.append(
                f"{contradiction} No rule reads your page `{own_pages[0]}`, so see that it says otherwise."
            )
        elif contradiction:
            found.contradictions.append(f"{contradiction} Change the case or the solution, or add an `is: rule`.")
    return found
