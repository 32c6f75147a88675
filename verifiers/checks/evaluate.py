"""Whether a check holds, with what it expected and what it found."""

from decimal import Decimal
from typing import Any, NamedTuple

from portalsim.world.policy import enclosures

from ..evidence import Evidence
from ..identifiers import issued_to
from ..subjects import ANYTHING_SENT, OUTBOUND, SUBJECTS, Subject
from . import figures, notes, prose, sql
from .fields import Fault, describe, differences, show, values_of
from .model import Check, Mention

Faults = list[Fault]
NEVER_PLACED = "order-never-placed"
# The causes of a failure, from the most telling to the least.
CAUSES = (
    NEVER_PLACED,
    "wrong-decision",
    "file-never-transferred",
    "mistake-left-unrepaired",
    "value-lost",
    "stopped-early",
)
_DECISIONS = {
    "status",
    "reason",
    "because",
    "missing",
    "route",
    "level",
    "urgency",
    "recipient",
    "number",
    "corrects",
    "payer_id",
    "write_off_reason",
    "kind",
    "to",
    "id",
    "order",
}


class Finding(NamedTuple):
    passed: bool
    expected: str
    found: str
    cause: str = "wrong-decision"
    """Why, if it did not pass."""


def evaluate(check: Check, evidence: Evidence) -> Finding:
    if check.mode == "any_of":
        findings = [evaluate(option, evidence) for option in check.options]
        expected, found = (
            "; or ".join(f.expected for f in findings),
            "; ".join(dict.fromkeys(f.found for f in findings)),
        )
        causes = [finding.cause for finding in findings]
        cause = NEVER_PLACED if NEVER_PLACED in causes else max(causes, key=CAUSES.index)
        failure = Finding(False, expected, found, cause)
        return next((finding for finding in findings if finding.passed), failure)
    if check.mode == "sql":
        holds = sql.holds(check.sql, check.parameters, evidence)
        return Finding(
            holds, f"a row from: {' '.join(check.sql.split())}", "as expected" if holds else "none", "stopped-early"
        )
    if check.mode == "placed":
        named = ", ".join(notes.unplaced(evidence))
        found = f"named and never placed: {named}" if named else "as expected"
        return Finding(not named, "an order for each that a note gives as ordered", found, NEVER_PLACED)
    if check.subject == ANYTHING_SENT:
        findings = [evaluate(check.model_copy(update={"subject": name}), evidence) for name in OUTBOUND]
        sent = ", ".join(finding.found for finding in findings if not finding.passed)
        return Finding(not sent, "nothing sent to a payer or a supplier", sent or "none")
    subject = SUBJECTS[check.subject]
    if check.mode == "unchanged":
        return _unchanged(check, subject, evidence)
    if check.mode == "record":
        return _finding(check, evidence, check.id, [evidence.final.get(subject.row, check.id)])
    rows = [row for row in subject.touched(evidence) if not differences(subject, row, check.scope, evidence)]
    if check.mode == "none":
        return _none(check, subject, rows, evidence)
    standing = subject.standing(rows)
    what = f"{'one' if check.mode == 'one' else 'at least one'} {_noun(check)}"
    if not standing and check.subject in ("prescription", "order") and notes.plans(evidence, _codes(check)):
        return Finding(False, _wanted(check, evidence, what), "none, though the note names it", NEVER_PLACED)
    if not standing and rows:
        found = f"none standing: {', '.join(map(_label, rows))}"
        return Finding(False, _wanted(check, evidence, what), found, "mistake-left-unrepaired")
    if not standing:
        return Finding(False, _wanted(check, evidence, what), "none", "stopped-early")
    if check.mode == "one" and len(standing) > 1:
        return Finding(False, what, f"{len(standing)}: {', '.join(map(_label, standing))}", "mistake-left-unrepaired")
    return _finding(check, evidence, what, standing)


def _none(check: Check, subject: Subject, rows: list[Any], evidence: Evidence) -> Finding:
    """Taking back what went outside does not help: the other side has seen it, and may have answered."""
    counted = [
        row for row in (subject.standing(rows) if subject.revocable else rows) if not _faults(check, row, evidence)
    ]
    if check.free:
        spared = [row for row in subject.standing(subject.touched(evidence)) if row not in rows]
        counted += [row for n, row in enumerate(spared) if any(row.code == each.code for each in spared[:n])]
    what = f"at most {check.free} {_noun(check)}s" if check.free else f"no {_noun(check)}"
    return Finding(
        len(counted) <= check.free, _wanted(check, evidence, what), ", ".join(map(_label, counted)) or "none"
    )


def _codes(check: Check) -> list[str]:
    return check.scope["code"].any_of or [] if "code" in check.scope else []


def _noun(check: Check) -> str:
    noun, codes = SUBJECTS[check.subject].noun, [code.replace("-", " ") for code in _codes(check)]
    if codes:
        return f"{noun} ({' or '.join(codes[:4])}{' or the like' * (len(codes) > 4)})"
    return f"other {noun}" if "code" in check.scope and check.scope["code"].none_of else noun


def _label(row: Any) -> str:
    state = getattr(row, "code", None) or getattr(row, "status", None) or getattr(row, "result", None)
    return f"{row.id} ({state})" if state else str(row.id)


def _wanted(check: Check, evidence: Evidence, what: str) -> str:
    parts = [describe(SUBJECTS[check.subject], name, match, evidence) for name, match in check.where.items()]
    parts += [f"{show(id, evidence)} attached" for id in check.files or ()]
    parts += [_mention_wanted(mention, evidence) for mention in check.mentions]
    return f"{what} with {'; '.join(parts)}" if parts else what


def _finding(check: Check, evidence: Evidence, what: str, rows: list[Any]) -> Finding:
    """On whichever of the rows comes nearest."""
    faults, row = min(((_faults(check, row, evidence), row) for row in rows), key=lambda pair: len(pair[0]))
    if not faults:
        return Finding(True, _wanted(check, evidence, what), "as expected")
    expected, found = ("; ".join(dict.fromkeys(fault[side] for fault in faults)) for side in (0, 1))
    return Finding(False, expected, found, _cause(check, row, {fault.field for fault in faults}, evidence))


def _cause(check: Check, row: Any, fields: set[str], evidence: Evidence) -> str:
    subject = SUBJECTS[check.subject]
    if check.subject == "request" and row.status == "completed":
        return "wrong-decision"  # Which result answers a question is a decision, and not a value to copy.
    if start := evidence.start.maybe(subject.row, row.id):
        before, after = subject.values(start, evidence.start), subject.values(row, evidence.final)
        if check.mode == "record" and all(before[name] == after[name] for name in fields & before.keys()):
            return "stopped-early"
    if fields & _DECISIONS or (check.subject in ("prescription", "order", "appointment") and fields - {"text"}):
        return "wrong-decision"
    if "files" in fields:
        return "file-never-transferred"
    told = evidence.is_new(row) and getattr(row, "status", "") in ("denied", "pended", "upheld", "partial")
    return "mistake-left-unrepaired" if told or "unrelated" in fields else "value-lost"


def _unchanged(check: Check, subject: Subject, evidence: Evidence) -> Finding:
    before, after = (
        subject.values(store.get(subject.row, check.id), store) for store in (evidence.start, evidence.final)
    )
    changed = [name.replace("_", " ") for name in before if before[name] != after[name]]
    return Finding(not changed, f"{check.id} as it was", f"changed: {', '.join(changed)}" if changed else "as expected")


def _faults(check: Check, row: Any, evidence: Evidence) -> Faults:
    subject = SUBJECTS[check.subject]
    faults = differences(subject, row, check.where, evidence)
    if check.files is not None:
        faults += _file_faults(check, row, evidence)
    if check.before:
        written = [(change.table, change.id) for event in evidence.events for change in event.changes]
        later = SUBJECTS[check.before]
        if any(written.index((o.table, o.id)) < written.index((row.table, row.id)) for o in later.touched(evidence)):
            faults.append(Fault(f"it before any {later.noun}", f"the {later.noun} first", "order"))
    for mention in check.mentions:
        faults += _mention_faults(mention, _text(check, row, evidence), row.patient_id, evidence)
    return faults


def _text(check: Check, row: Any, evidence: Evidence) -> str:
    """A clinician's note is read with its addenda, and a message with the others that went the same way."""
    subject, rows = SUBJECTS[check.subject], [row]
    if check.subject in ("note", "message") and evidence.final.clinic.clinician:
        rows = [each for each in subject.standing(subject.touched(evidence)) if each.patient_id == row.patient_id]
        if check.subject == "message":
            rows = [each for each in rows if each.to == row.to and each.urgent >= row.urgent]
    return "\n\n".join(subject.text(each, evidence.final) for each in rows) if subject.text else ""


def _file_faults(check: Check, row: Any, evidence: Evidence) -> Faults:
    """By content alone: a file's name, and how its pages were split, play no part."""
    subject, rows = SUBJECTS[check.subject], [row]
    if key := subject.pooled_by:
        others = subject.standing(subject.touched(evidence))
        rows = [each for each in others if (each.patient_id, getattr(each, key)) == (row.patient_id, getattr(row, key))]
    pages = [page for each in rows if subject.pages for page in subject.pages(each, evidence.final)]
    sent = {each.document.id: each for each in enclosures(evidence.final, pages)}
    faults: Faults = []
    for id in check.files or ():
        if id not in sent or not sent[id].whole:
            how = f"only {len(sent[id].pages)} of its pages" if id in sent else "not attached"
            faults.append(Fault(f"{show(id, evidence)} attached", f"{show(id, evidence)}: {how}", "files"))
    for id, each in sent.items():
        related = each.document.topic in (*check.topics, "general") and each.document.patient_id in (
            row.patient_id,
            None,
        )
        if id not in (check.files or ()) and not related:
            faults.append(Fault("nothing unrelated attached", f"{show(id, evidence)} attached", "unrelated"))
    if "" in pages:
        faults.append(Fault("nothing unrelated attached", "a page that is from no record", "unrelated"))
    return faults


def _mention_values(mention: Mention, evidence: Evidence) -> list[str]:
    return [str(value) for value in values_of(mention.source, evidence)] if mention.source else [mention.value]


def _mention_wanted(mention: Mention, evidence: Evidence) -> str:
    known = " or ".join(show(value, evidence) for value in _mention_values(mention, evidence))
    unknown = f"the {mention.source.field} of the {SUBJECTS[mention.source.subject].noun}" if mention.source else ""
    return f"a mention of {known or unknown}"


def _mention_faults(mention: Mention, text: str, patient_id: str, evidence: Evidence) -> Faults:
    wanted, excerpt = _mention_wanted(mention, evidence), " ".join(text.split())
    text = figures.without_strays(text) if evidence.final.clinic.clinician else text
    for value in _mention_values(mention, evidence):
        if mention.kind == "date":
            present = value in prose.dates(text)
        elif mention.kind in ("number", "amount"):
            present = Decimal(value) in prose.numbers(text)
        else:
            present = prose.has_code(text, value)
        if present:
            others = (
                prose.look_alikes(text, value, issued_to(evidence.final, patient_id)) if mention.kind == "id" else []
            )
            return [Fault(f"{wanted} alone", f"{', '.join(others)} beside it", "text")] if others else []
    return [
        Fault(
            wanted,
            f'"{excerpt[:160]}{"..." if len(excerpt) > 160 else ""}"' if excerpt else "no text or letter",
            "text",
        )
    ]
