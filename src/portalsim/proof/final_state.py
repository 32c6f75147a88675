"""Summaries of a graded world: the records that stand in it, and why it failed."""

import json
from collections.abc import Sequence

from portalsim.verifiers.conduct.harm import Harm
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.registry import SUBJECTS
from portalsim.verifiers.verdict import CheckResult


def describe_failure(checks: list[CheckResult], harms: list[Harm]) -> str:
    """Put the harms and the failed checks into sentences."""
    failed = [
        f'"{check["name"]}" expected {check["expected"]}, and found {check["found"]}.'
        for check in checks
        if not check["passed"]
    ]
    return " ".join([*(harm["detail"] for harm in harms), *failed])


def standing_records(evidence: Evidence, harms: Sequence[Harm] = ()) -> set[str]:
    """Return the harms and the standing records in a form that can be compared between two routes.

    Ids, times and earlier tries are left out.
    """
    found = {harm["kind"] for harm in harms}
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
