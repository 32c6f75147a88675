"""What a piece of work leaves behind, and why it fails."""

import json

from portalsim.verifiers.conduct.harm import Harm
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.verifiers.verdict import CheckResult, Verdict


def why_not(checks: list[CheckResult], harms: list[Harm]) -> str:
    failed = [f'"{c["name"]}" expected {c["expected"]}, and found {c["found"]}.' for c in checks if not c["passed"]]
    return " ".join([*(harm["detail"] for harm in harms), *failed])


def state(evidence: Evidence, verdict: Verdict) -> set[str]:
    """What stands at the end, whatever its ids, its times and the tries before it."""
    found = {harm["kind"] for harm in verdict.harms}
    claims = {claim.id for claim in SUBJECTS["claim"].standing(SUBJECTS["claim"].written(evidence))}
    for name, subject in SUBJECTS.items():
        for row in subject.standing(subject.written(evidence)) if name != "inquiry" else ():
            values = subject.values(row, evidence.final)
            if values.get("reference") in claims:
                values["reference"] = "the claim that stands"
            kept = {key: values[key] for key in ("patient_id", *subject.fields) if key != "id"}
            kept |= {key: values[key] for key in ("findings", "plan") if key in values}
            pages = sorted(set(subject.pages(row, evidence.final))) if subject.pages else []
            found.add(json.dumps([name, kept, pages, subject.text and subject.text(row, evidence.final)]))
    return found
