"""The proof that a solution agrees with the world's own rules.

A task's checks alone would pass two variants whose right answers were swapped.
"""

from collections.abc import Iterator

from portalsim.verifiers.checks.model import Check
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.world import policy as rules
from portalsim.world.schema import Coverage, Document
from portalsim.world.workflows import WORK_ITEMS

_TURNED_DOWN = ("denied", "upheld", "pended", "late")


def disagreements(checks: list[Check], evidence: Evidence) -> Iterator[str]:
    """Yield a sentence for each submission that a payer turned down, and each hold or order that defies a policy."""
    for name in ("auth_request", "appeal", "claim"):
        subject = SUBJECTS[name]
        expected = any(check.subject == name and "status" in check.where for check in checks)
        for row in subject.standing_for_task(evidence):
            if row.status in _TURNED_DOWN and not expected:
                why = " ".join(getattr(row, "reasons", None) or [each.code for each in row.denials])
                yield f"The payer left its {subject.noun} {row.status}: {why} If that is meant, check its `status`."
    store = evidence.final
    for name in WORK_ITEMS:
        for item in SUBJECTS[name].written_for_task(evidence):
            payer_id = store.get(Coverage, item.coverage_id).payer_id
            policy = rules.policy_on(store, payer_id, item.lines[0].code, item.date)
            day = item.date if name == "denial" else store.today
            records = [each for each in store.find(Document, patient_id=item.patient_id) if each.date <= day]
            unmet = rules.unmet_criteria(policy, rules.answers_from(policy, records)) if policy else []
            if item.reason == "criteria-not-met" and not unmet:
                yield "It holds for the payer's criteria, and the records meet them."
            if item.status == "sent" and policy and unmet:
                yield f"It sends an order that misses the policy: {rules.describe_criterion(policy, unmet[0])}."
