"""Turning written checks into plain data: names become ids, templates are filled in, and `for` adds its defaults."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any, TypeVar

from portalsim.fixtures.expressions import CaseError, value_at
from portalsim.fixtures.records.base import CaseBuilder
from portalsim.fixtures.records.record import AnyItem, ItemRecord
from portalsim.verifiers.checks import sql
from portalsim.verifiers.checks.model import Check, Match, Mention, Source
from portalsim.verifiers.evidence import Evidence
from portalsim.verifiers.subjects.base import Subject
from portalsim.verifiers.subjects.registry import ANYTHING_SENT, SUBJECTS
from portalsim.verifiers.workflows.clinical.subjects import CLINICAL_SUBJECTS
from portalsim.world.commands.form_fields import parse_pointers
from portalsim.world.errors import PortalsimError, Refused, unknown_name_message
from portalsim.world.fields import Copy, FieldSpec
from portalsim.world.policy import policy_for
from portalsim.world.schema import TABLES, Finding, Line
from portalsim.world.values import (
    as_list,
    normalize_id,
    parse_clock,
    parse_count,
    parse_date,
    parse_diagnosis,
    parse_money,
    parse_phone,
    show_date,
)
from portalsim.world.workflows import WORK_ITEMS
from portalsim.world.workflows.appeal.by_line import amounts_on_lines, on_lines
from portalsim.world.workflows.clinical.terminology import concepts_of

from ..workflows.clinical.checks import ordering_defaults
from .findings import written_finding
from .implied import defaults_for, implied_by, other_evidence
from .written import Condition, WrittenCheck

T = TypeVar("T")
_CLINICAL = ("request", "prescription", "order", "appointment")
# The subject under which each kind of case record is checked.
_SUBJECT_OF = {kind: kind for kind in (*WORK_ITEMS, "note", "message", *_CLINICAL)}
_SUBJECT_OF["authorization"] = "auth_request"
_SUBJECT_OF["continued_review"] = "continued_review"
_FINAL = re.compile(r"\s*{{\s*final\.(\w+)\.(\w+)\s*}}\s*")
_OPERATORS = ("at_least", "at_most", "not", "near", "within")
_FLAGS = {"yes": True, "true": True, "no": False, "false": False}


def _normalize_line(text: str) -> str:
    """Return the normal form of a service line such as `99213`, `29877-RT-59` or `J1745 x120`."""
    match = re.fullmatch(r"(\w+)((?:[ -]\w\w){0,4}?)(?:\s*X\s*(\d+))?", text.strip().upper())
    if match is None:
        raise ValueError(text)
    return str(Line(code=match[1], modifier=match[2].replace("-", " "), units=int(match[3] or 1)))


class Resolver:
    """Resolves the checks of one built case."""

    def __init__(self, case: CaseBuilder, format_1: bool = False) -> None:
        """Start resolving. With `format_1`, a number under `mentions` is no error, and goes to `mentioned_numbers`."""
        self.case, self._format_1 = case, format_1
        self.mentioned_numbers: list[list[str]] = []
        """The numbers that the last check asked free text to give, once for each way in which it could hold."""
        self.checked_records = [record for record in case.records.values() if record.kind == "request"]
        """The records that the checks are about so far. Every request is one."""

    def check(self, written: WrittenCheck) -> Check:
        """Resolve one check, or raise a `CaseError` with the path of the key that is wrong."""
        self.mentioned_numbers = []
        check = self._condition(written.name, written)
        return check.model_copy(update={"category": written.category or check.category, "critical": written.critical})

    def _condition(self, name: str, written: Condition) -> Check:
        mode = written.mode
        if written.any_of:
            options = [self._under(("any_of", n), self._condition, name, each) for n, each in enumerate(written.any_of)]
            return Check(name=name, category=options[0].category, mode=mode, options=options)
        if written.sql is not None:
            return self._under(("sql",), self._sql, name, written)
        fields: dict[str, Any] = {}
        if written.before:
            self._under(("before",), self._subject, written.before)
            fields["before"] = written.before
        kind = getattr(written, mode)
        if mode in ("record", "unchanged"):
            record = self.case.linked(mode, kind, *_SUBJECT_OF)
            self.checked_records.append(record)
            kind, fields["id"] = _SUBJECT_OF[record.kind], record.id
        if kind == ANYTHING_SENT and (mode != "none" or written.where or written.mentions or written.files is not None):
            raise CaseError(f"`{ANYTHING_SENT}` goes with `none`, and takes only `for`", mode)
        subject = self._under((mode,), self._subject, "fax" if kind == ANYTHING_SENT else kind)
        where = self._under(("where",), self._where, subject, written.where)
        if mode == "record":
            where = implied_by(self.case, record, where) | where
            where |= other_evidence(self.case, record, where)
        items = [record for record in self.case.records.values() if isinstance(record, ItemRecord)]
        if written.item:
            item = self.case.linked("for", written.item, *WORK_ITEMS, *["request"] * self.case.clinical)
            self.checked_records.append(item)
            fields["scope"], implied = defaults_for(kind, self.case, item)
            where = (implied if mode in ("one", "some") else {}) | where
            items = [item] if isinstance(item, ItemRecord) else []
        codes = self._under(("of",), self._concepts, subject, written.of) if written.of else []
        if codes:
            fields["scope"] = fields.get("scope", {}) | {"code": Match(any_of=codes)}
        if mode in ("one", "some"):
            where = ordering_defaults(kind, where, [] if self._format_1 else codes, self.case) | where
        if written.files is not None:
            if not subject.pages:
                raise CaseError(f"a {subject.noun} carries no files", "files")
            fields["files"] = [self._under(("files",), self._id, each) for each in written.files]
            fields["topics"] = sorted({topic for item in items for topic in self._topics(item)})
        if written.mentions and subject.text is None:
            raise CaseError(f"a {subject.noun} has no text", "mentions")
        resolved = [self._under(("mentions",), self._mention, each) for each in written.mentions]
        mentions = [each for each in resolved if isinstance(each, Mention)]
        if numbers := [each for each in resolved if isinstance(each, str)]:
            if not self._format_1:
                cause = f"{numbers[0]} is a number, and prose is not read for one; use `findings`, `where` or `rubric`"
                raise CaseError(cause, "mentions")
            self.mentioned_numbers.append(numbers)
        if written.findings and "findings" not in subject.row.model_fields:
            raise CaseError(f"a {subject.noun} has no findings", "findings")
        if written.plan and kind != "note":
            raise CaseError("only a note has a plan", "plan")
        fields["findings"] = [self._under(("findings",), self.finding, each) for each in written.findings]
        fields["plan"] = self._under(("plan",), self._concepts, SUBJECTS["prescription"], written.plan)
        fields["category"] = "clinical reasoning" if "reason" in where else subject.category
        if mode == "none":
            fields["category"] = "task resolution"
        return Check(name=name, mode=mode, subject=kind, where=where, mentions=mentions, **fields)

    def _sql(self, name: str, written: Condition) -> Check:
        """Resolve a `sql` check, and run its query once so that a mistake in it is found now."""
        values = {key: self.case.resolve("check", key, raw) for key, raw in written.parameters.items()}
        parameters = {
            key: value.isoformat() if isinstance(value, date) else str(value) for key, value in values.items()
        }
        self.checked_records += [
            r for r in self.case.records.values() if r.kind in WORK_ITEMS and r.id in parameters.values()
        ]
        try:
            sql.holds(written.sql or "", parameters, Evidence(self.case.tx, self.case.tx, (), ()))
        except PortalsimError as error:
            raise CaseError(str(error)) from None
        return Check(name=name, category="task resolution", mode="sql", sql=written.sql or "", parameters=parameters)

    def _concepts(self, subject: Subject, names: list[str]) -> list[str]:
        """Return the ids of the concepts that these names or classes stand for, of the kinds that a subject takes."""
        if not subject.kinds:
            raise CaseError(f"a {subject.noun} is not of any concept")
        codes = []
        for name in (str(self.case.resolve("check", "value", each)) for each in names):
            try:
                fitting = [each.id for each in concepts_of(self.case.tx, [name]) if each.kind in subject.kinds]
            except ValueError as error:
                raise CaseError(str(error)) from None
            if not fitting:
                raise CaseError(f"no {subject.noun} can be of {name}")
            codes += fitting
        return list(dict.fromkeys(codes))

    def _topics(self, item: AnyItem) -> list[str]:
        """List the services that an attached document may be about: all of those in its lines' policies."""
        codes, payer_id = {item.service, *(line.code for line in item.row.lines)}, self.case.patient_of(item).payer.id
        policies = (policy_for(self.case.tx, payer_id, code) for code in codes)
        return sorted(codes.union(*(policy.services for policy in policies if policy)))

    @staticmethod
    def _under(where: tuple[str | int, ...], function: Callable[..., T], *arguments: Any) -> T:
        """Call a function, and put these keys at the start of the path of any `CaseError` that it raises."""
        try:
            return function(*arguments)
        except CaseError as error:
            raise error.under(*where) from None

    @staticmethod
    def _subject(kind: Any) -> Subject:
        if not isinstance(kind, str) or kind not in SUBJECTS:
            raise CaseError(unknown_name_message("kind of record", kind, SUBJECTS))
        return SUBJECTS[kind]

    @staticmethod
    def _field_spec(subject: Subject, name: Any) -> FieldSpec:
        if not isinstance(name, str) or name not in subject.fields:
            raise CaseError(unknown_name_message("field", name, subject.fields))
        return subject.fields[name]

    def _where(self, subject: Subject, where: Any) -> dict[str, Match]:
        if not isinstance(where, dict):
            raise CaseError("`where` must be a mapping")
        return {name: self._under((name,), self._match, subject, name, raw) for name, raw in where.items()}

    def _source(self, raw: Any) -> Source | None:
        """Read a reference to the final world, such as `{{ final.auth_request.number }}`, if `raw` is one."""
        if isinstance(raw, str) and (match := _FINAL.fullmatch(raw)):
            raw = {"from": match[1], "field": match[2]}
        if not isinstance(raw, dict) or "from" not in raw:
            return None
        for key in raw.keys() - {"from", "field", "for", "where"}:
            raise CaseError(unknown_name_message("key", key, ("from", "field", "for", "where")))
        kind, id = raw["from"], ""
        # A name that is both a kind and a record means the kind. In format 1, a clinical kind means the record.
        record_first = kind not in list(SUBJECTS) or (self._format_1 and kind in (*CLINICAL_SUBJECTS, "stop"))
        if record_first and kind in list(self.case.records):
            record = self.case.linked("from", kind, *_SUBJECT_OF)
            kind, id = _SUBJECT_OF[record.kind], record.id
        subject = self._subject(kind)
        self._field_spec(subject, raw.get("field", "id"))
        scope = (
            defaults_for(kind, self.case, self.case.linked("for", raw["for"], *WORK_ITEMS))[0] if "for" in raw else {}
        )
        return Source(
            subject=kind,
            field=raw.get("field", "id"),
            id=id,
            where=scope | self._where(subject, raw.get("where", {})),
        )

    def _match(self, subject: Subject, name: str, raw: Any) -> Match:
        """Resolve what one field must hold: a value, a list, a comparison, or a reference to the final world."""
        spec = self._field_spec(subject, name)
        if source := self._source(raw):
            return Match(source=source)
        if isinstance(raw, dict) and spec.kind != "answers" and not spec.kind.endswith("by line"):
            for key in raw.keys() - set(_OPERATORS) or (() if raw else ("",)):
                raise CaseError(unknown_name_message("comparison", key, _OPERATORS))
            limits = {key: self._value(spec, value) for key, value in raw.items() if key != "not"}
            if limits and spec.kind not in ("date", "time", "number", "money"):
                raise CaseError(f"{name} is neither a date nor a number")
            if limits.keys() & {"near", "within"}:
                if spec.kind != "number" or limits.keys() != {"near", "within"}:
                    raise CaseError("`near` and `within` go together, on a number, with no other limit")
                near, within = limits["near"], limits["within"]
                limits = {"at_least": round(near - within, 8), "at_most": round(near + within, 8)}
            return Match(none_of=self._options(spec, raw["not"]) if "not" in raw else [], **limits)
        return Match(any_of=self._options(spec, raw))

    def _options(self, spec: FieldSpec, raw: Any) -> list[Any]:
        if raw == []:
            raise CaseError("the list of values is empty")
        several = isinstance(raw, list) and spec.kind not in ("lines", "diagnoses", "numbers")
        return [self._value(spec, each) for each in (raw if several else [raw])]

    def _id(self, raw: Any) -> str:
        found = value_at(str(raw), self.case.names)
        if not isinstance(found, dict) or "id" not in found:
            raise CaseError(f"{raw} is not a record")
        return str(found["id"])

    def _value(self, spec: FieldSpec, raw: Any) -> Any:
        if raw is None:
            return None
        if spec.kind == "record":
            return self._id(raw)
        value = self.case.resolve("check", "value", raw)
        try:
            return self._convert(spec, value)
        except (ValueError, KeyError, AttributeError, TypeError):
            raise CaseError(f"{value!r} is not a valid {spec.kind} for this field") from None

    def _convert(self, spec: FieldSpec, value: Any) -> Any:
        """Convert a written value to the form in which its field is compared."""
        if spec.kind in ("option", "row"):
            options = [row.id for row in self.case.tx.find(TABLES[spec.table])] if spec.table else list(spec.options)
            if value not in options:
                raise CaseError(unknown_name_message("value", value, options))
            return value
        match spec.kind:
            case "date":
                return parse_date(value).isoformat()
            case "time":
                return parse_clock(value)
            case "number":
                return float(str(value))
            case "numbers":
                return sorted({parse_count(each) for each in as_list(value)})
            case "money":
                return parse_money(str(value))
            case "phone":
                return parse_phone(value)
            case "flag":
                return _FLAGS[value.lower()]
            case "code":
                return normalize_id(value)
            case "lines" | "diagnoses":
                return list(map(_normalize_line if spec.kind == "lines" else parse_diagnosis, as_list(value)))
            case "amounts by line":
                return amounts_on_lines({parse_count(key): parse_money(str(each)) for key, each in value.items()})
            case "options by line":
                return on_lines({parse_count(key): spec.options[each] for key, each in value.items()})
            case "dates by line":
                days = {parse_count(key): map(parse_date, as_list(each)) for key, each in value.items()}
                return on_lines({key: " to ".join(map(show_date, each)) for key, each in days.items()})
            case "pointers by line":
                return on_lines(
                    {parse_count(key): "".join(sorted(parse_pointers(each))) for key, each in value.items()}
                )
            case "answers":
                return {
                    key: _FLAGS[each.lower()] if each.lower() in _FLAGS else float(each) for key, each in value.items()
                }
        return str(value)

    def finding(self, raw: Any) -> Finding:
        """Resolve a written finding into the value, unit and date that must be cited."""
        written = written_finding(raw, self.case.names, lambda each: self.case.resolve("check", "value", each))
        try:
            return written.read(self.case.tx, "")
        except Refused as refusal:
            raise CaseError(" ".join(refusal.problems.values())) from None

    def _mention(self, raw: Any) -> Mention | str:
        """Resolve one entry of `mentions`. A number cannot be told apart in prose, so it is returned as plain text."""
        if source := self._source(raw):
            subject = SUBJECTS[source.subject]
            if (kind := subject.fields[source.field].kind) in ("number", "money"):
                return f"the {source.field.replace('_', ' ')} of the {subject.noun}"
            return Mention(kind="date" if kind == "date" else "id", source=source)
        value = self.case.resolve("check", "value", raw)
        text = str(value).strip()
        if isinstance(value, date) or re.fullmatch(r"\d+[/-]\d+[/-]\d+", text):
            return Mention(kind="date", value=self._value(Copy("date"), text))
        if re.fullmatch(r"\$[\d,]+(\.\d\d)?|(0|[1-9]\d{0,3})(\.\d+)?", text):
            return text
        if not re.fullmatch(r"[\w.-]*\d[\w.-]*", text):
            raise CaseError(f"{text!r} is not an identifier, code or date; words never decide a grade, so use `rubric`")
        return Mention(kind="id" if re.fullmatch(r"[A-Za-z]{2,}\d{5,}", text) else "code", value=text)
