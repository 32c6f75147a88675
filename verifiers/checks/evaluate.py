"""Evaluating one check: whether it holds, what it expected and what it found."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from portalsim.world.fields import Decision
from portalsim.world.identifiers import issued_to
from portalsim.world.schema import Diagnosis, FaxNumber, SentFax
from portalsim.world.workflows import WORK_ITEMS, workflow_modules
from portalsim.world.workflows.clinical.findings import describe_finding
from portalsim.world.workflows.clinical.rows import Concept

from ..causes import CAUSES, STOPPED_EARLY, UNREPAIRED, VALUE_LOST, WRONG_DECISION
from ..evidence import Evidence
from ..guards.registry import GUARDS
from ..subjects.base import Subject
from ..subjects.registry import ANYTHING_SENT, OUTBOUND, SUBJECTS
from ..workflows.clinical.checks import repeated_orders, restored_drugs
from . import sql
from .attachments import file_faults
from .fields import Fault, describe_match, differences, fits
from .mentions import describe_mention, mention_faults
from .model import Check
from .wording import describe_record, label, name_of, show, show_rows


class Evaluation(NamedTuple):
    """The outcome of one check, with what it expected and found in the screens' words."""

    passed: bool
    expected: str
    found: str
    cause: str = WRONG_DECISION
    """Why the check failed. It means nothing if the check passed."""


def evaluate(check: Check, evidence: Evidence) -> Evaluation:
    """Evaluate a check of any mode against the evidence."""
    if check.mode == "any_of":
        options = [evaluate(option, evidence) for option in check.options]
        expected = "; or ".join(each.expected for each in options)
        found = "; ".join(dict.fromkeys(each.found for each in options))
        failure = Evaluation(False, expected, found, max((each.cause for each in options), key=CAUSES.index))
        return next((each for each in options if each.passed), failure)
    if check.mode == "sql":
        holds = sql.holds(check.sql, check.parameters, evidence)
        return Evaluation(holds, "records that show this", "as expected" if holds else "none", STOPPED_EARLY)
    if check.mode == "guard":
        guard = GUARDS[check.guard]
        if faults := list(guard.faults(check, evidence)):
            return _failure(faults, min((fault.cause for fault in faults), key=CAUSES.index))
        return Evaluation(True, guard.expects, "as expected")
    if check.mode == "placed":
        return Evaluation(True, "nothing: this kind of check is retired", "as expected")
    if check.subject == ANYTHING_SENT:
        sent = show_rows(_sent_rows(check, evidence), evidence)
        return Evaluation(not sent, "nothing sent to a payer or a supplier", sent or "none")
    subject = SUBJECTS[check.subject]
    if check.mode == "unchanged":
        return _evaluate_unchanged(check, subject, evidence)
    if check.mode == "record":
        what = describe_record(subject, check.id, evidence)
        return _evaluate_closest(check, evidence, what, [evidence.final.get(subject.row, check.id)])
    rows = [row for row in subject.written_for_task(evidence) if fits(subject, row, check.scope, evidence)]
    if check.mode == "none":
        return _evaluate_none(check, subject, rows, evidence)
    standing = subject.standing(rows)
    what = f"{'one' if check.mode == 'one' else 'at least one'} {_noun(check, evidence)}"
    if not standing and rows:
        found = f"none that still counts, only {show_rows(rows, evidence)}"
        return Evaluation(False, _describe_expected(check, evidence, what), found, UNREPAIRED)
    if not standing:
        return Evaluation(False, _describe_expected(check, evidence, what), "none", STOPPED_EARLY)
    if check.mode == "one" and len(standing) > 1:
        return Evaluation(False, what, f"{len(standing)} of them: {show_rows(standing, evidence)}", UNREPAIRED)
    return _evaluate_closest(check, evidence, what, standing)


def _sent_rows(check: Check, evidence: Evidence) -> Iterator[Any]:
    """Yield the rows in the check's scope that went to a payer or a supplier.

    A row that was taken back still counts, since the other side may have answered it.
    """
    for subject in (SUBJECTS[name] for name in OUTBOUND):
        for row in subject.written(evidence):
            line = evidence.final.get_or_none(FaxNumber, row.number) if isinstance(row, SentFax) else None
            about = row.patient_id is None or row.patient_id in evidence.patients
            counts = about and not (line and line.kind == "facility")
            if counts and fits(subject, row, check.scope, evidence):
                yield row


def _evaluate_none(check: Check, subject: Subject, rows: list[Any], evidence: Evidence) -> Evaluation:
    """Evaluate a check that no row, or at most `check.free` rows, are as it describes.

    Taking back what went outside does not help: the other side has seen it, and may have answered.
    """
    counted = [
        row for row in (subject.standing(rows) if subject.revocable else rows) if not _row_faults(check, row, evidence)
    ]
    if check.free and check.subject == "order" and (called_for := check.scope["code"].none_of):
        counted += repeated_orders(called_for, evidence)
    for code in check.once:
        counted += [row for row in subject.standing_for_task(evidence) if row.code == code][1:]
    if check.restorable and counted:
        unchanged = restored_drugs(check.restorable, evidence)
        counted = [row for row in counted if row not in unchanged]
    what = (
        f"at most {check.free} {_noun(check, evidence, check.free > 1)}"
        if check.free
        else f"no {_noun(check, evidence)}"
    )
    return Evaluation(
        len(counted) <= check.free, _describe_expected(check, evidence, what), show_rows(counted, evidence) or "none"
    )


def _scope_codes(check: Check) -> list[str]:
    return check.scope["code"].any_of or [] if "code" in check.scope else []


def _noun(check: Check, evidence: Evidence, plural: bool = False) -> str:
    """Name the rows that a check counts, such as "prescription (Apixaban or Rivaroxaban)"."""
    noun = SUBJECTS[check.subject].noun + "s" * plural
    names = [name_of(evidence.final, code, Concept, Diagnosis) for code in _scope_codes(check)[:5]]
    if names:
        return f"{noun} ({' or '.join(names[:4])}{' or the like' * (len(names) > 4)})"
    return f"other {noun}" if "code" in check.scope and check.scope["code"].none_of else noun


def _describe_expected(check: Check, evidence: Evidence, what: str) -> str:
    """Describe all that a check asks for. `what` names the rows, such as "one claim"."""
    codes = ("code" in check.where and check.where["code"].any_of) or _scope_codes(check)
    where = sorted(check.where.items(), key=lambda pair: pair[0] != "status")
    parts = [describe_match(SUBJECTS[check.subject], name, match, evidence, codes) for name, match in where]
    parts += [f"{show(id, evidence)} attached" for id in check.files or ()]
    parts += [describe_mention(mention, evidence) for mention in check.mentions]
    parts += [f"the finding {describe_finding(evidence.final, each)}" for each in check.findings]
    parts += [f"the dose of {name_of(evidence.final, code, Concept)} in its plan" for code in check.plan]
    if check.mode == "none" and parts:
        return f"{what} like this: {', '.join(parts)}"
    return "; ".join([what, *parts])


def _evaluate_closest(check: Check, evidence: Evidence, what: str, rows: list[Any]) -> Evaluation:
    """Evaluate the check on whichever of the rows has the fewest faults."""
    faults, row = min(((_row_faults(check, row, evidence), row) for row in rows), key=lambda pair: len(pair[0]))
    if not faults:
        return Evaluation(True, _describe_expected(check, evidence, what), "as expected")
    return _failure(faults, _cause_of(check, row, faults, evidence))


def _failure(faults: list[Fault], cause: str) -> Evaluation:
    expected = "; ".join(dict.fromkeys(fault.expected for fault in faults))
    found = "; ".join(dict.fromkeys(fault.found for fault in faults))
    return Evaluation(False, expected, found, cause)


def _cause_of(check: Check, row: Any, faults: list[Fault], evidence: Evidence) -> str:
    """Choose the cause of a failure from the fields of the row that are wrong."""
    subject, fields = SUBJECTS[check.subject], {fault.field for fault in faults}
    if check.subject == "request" and row.status == "completed":
        return WRONG_DECISION  # Which result answers a question is a decision, and not a value to copy.
    if start := evidence.start.get_or_none(subject.row, row.id):
        before, after = subject.values(start, evidence.start), subject.values(row, evidence.final)
        if check.mode == "record" and all(before[name] == after[name] for name in fields & before.keys()):
            return STOPPED_EARLY
    clinical_choice = check.subject in ("prescription", "order", "appointment") and fields - {"text", "findings"}
    if clinical_choice or any(isinstance(subject.fields.get(name), Decision) for name in fields):
        return WRONG_DECISION
    if causes := [fault.cause for fault in faults if fault.cause]:
        return min(causes, key=CAUSES.index)
    turned_down = evidence.is_new(row) and getattr(row, "status", "") in ("denied", "pended", "upheld", "partial")
    return UNREPAIRED if turned_down or "unrelated" in fields else VALUE_LOST


def _evaluate_unchanged(check: Check, subject: Subject, evidence: Evidence) -> Evaluation:
    """Evaluate a check that one record is as it was at the start."""
    before, after = (
        subject.values(store.get(subject.row, check.id), store) for store in (evidence.start, evidence.final)
    )
    changed = [label(subject, name) for name in before if before[name] != after[name]]
    found = f"changed: {', '.join(changed)}" if changed else "as expected"
    return Evaluation(not changed, f"{describe_record(subject, check.id, evidence)} left as it was", found)


def _row_faults(check: Check, row: Any, evidence: Evidence) -> list[Fault]:
    """List the ways in which one row falls short of a check."""
    subject = SUBJECTS[check.subject]
    workflows = workflow_modules("portalsim.verifiers", "checks").values()
    forms = [row]
    if check.mode != "none":
        forms += [form for module in workflows for form in module.equivalents(row, evidence)]
    faults = min((differences(subject, each, check.where, evidence) for each in forms), key=len)
    if check.files is not None:
        faults += file_faults(check, row, evidence)
    if check.before:
        later = SUBJECTS[check.before]
        if any(evidence.first_written(each) < evidence.first_written(row) for each in later.written_for_task(evidence)):
            expected = f"the {subject.noun} before any {later.noun}"
            faults.append(Fault(expected, f"the {later.noun} first", "order", WRONG_DECISION))
    if check.mentions:
        faults += mention_faults(check, row, evidence)
    faults += [fault for module in workflows for fault in module.faults(check, row, evidence)]
    if check.subject in WORK_ITEMS and check.mode != "none" and "reference" not in check.where:
        faults += _reference_faults(row, evidence)
    return faults


def _reference_faults(item: Any, evidence: Evidence) -> list[Fault]:
    """Report a work item's new reference if nothing issued it. One that no check asks for may be left blank."""
    entered = item.reference != evidence.start.get(type(item), item.id).reference and any(
        map(str.isdigit, item.reference)
    )
    if entered and item.reference not in issued_to(evidence.final, item.patient_id):
        return [
            Fault(
                "reference: blank, or a number that was issued for this patient",
                f"reference: {item.reference}",
                "reference",
            )
        ]
    return []
