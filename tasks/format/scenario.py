"""A scenario, loaded. Its errors name the file and the line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from portalsim.fixtures.expressions import CaseError, Where
from portalsim.world.errors import PortalsimError, unknown

from ..playbooks import Step, parse_step
from .reader import Reader, Unreadable
from .schema import FORMAT, ScenarioFile, Variant, WrittenCheck


class ScenarioError(PortalsimError):
    """One line for each thing that is wrong with a scenario file."""


@dataclass(frozen=True)
class Scenario:
    id: str
    origin: str
    """The file, as errors name it."""
    content: bytes
    written: ScenarioFile
    lines: dict[Where, int]

    def error(self, problems: Iterable[CaseError]) -> ScenarioError:
        return _error(self.origin, self.lines, problems)

    def case_of(self, variant: str) -> dict[str, dict[str, Any]]:
        case = dict(self.written.case)
        for name, fields in self.written.variants[variant].case.items():
            if fields is None:
                case.pop(name, None)
            else:
                case[name] = {key: value for key, value in (case.get(name, {}) | fields).items() if value is not None}
        return case

    def solution_of(self, variant: str) -> list[Step]:
        return [parse_step(step) for step in self.written.variants[variant].solution]

    @cached_property
    def max_steps(self) -> int:
        """One budget for all twins: three times a generous count of the longest solution."""
        longest = max(sum(step.cost for step in self.solution_of(name)) for name in self.written.variants)
        return ceil(3 * longest / 50) * 50


def _error(origin: str, lines: dict[Where, int], problems: Iterable[CaseError]) -> ScenarioError:
    def line(where: Where) -> int:
        return next(lines[where[:n]] for n in range(len(where), -1, -1) if where[:n] in lines)

    found = sorted({(line(problem.where), problem.cause) for problem in problems})
    return ScenarioError("\n".join(f"{origin}:{number}: {cause}" for number, cause in found))


def _model_at(where: Where) -> type[BaseModel]:
    return ScenarioFile if len(where) < 2 else Variant if len(where) < 4 else WrittenCheck


def _schema_problems(error: ValidationError) -> Iterator[CaseError]:
    for each in error.errors():
        where, kind = each["loc"], each["type"]
        key = next((str(part) for part in reversed(where) if isinstance(part, str)), "the file")
        fields = _model_at(where).model_fields
        if kind == "extra_forbidden":
            cause = unknown("key", key, [field.alias or name for name, field in fields.items()])
        elif where == ("format",) and kind != "missing":
            cause = f"this portalsim reads `format: {FORMAT}`, and the file has {each['input']!r}"
        elif kind == "literal_error":
            annotation = fields[key].annotation
            options = [o for arg in get_args(annotation) for o in (get_args(arg) or (arg,)) if isinstance(o, str)]
            cause = unknown(key, each["input"], options)
        elif kind == "value_error":
            cause = str(each["ctx"]["error"]) if isinstance(where[-1], int) else f"`{key}`: {each['ctx']['error']}"
        else:
            wording = {
                "missing": "is missing",
                "too_short": "has too few entries",
                "list_type": "must be a list",
            }
            wording |= {
                "dict_type": "must be a mapping",
                "model_type": "must be a mapping",
                "string_type": "must be text",
            }
            cause = f"`{key}` {wording.get(kind, each['msg'])}"
        yield CaseError(cause, *where)


def _name_problems(written: ScenarioFile) -> Iterator[CaseError]:
    cases: dict[Where, Iterable[str]] = {("case",): written.case}
    for name, variant in written.variants.items():
        cases["variants", name, "case"] = variant.case
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
            yield CaseError(f"the variant name {name!r} may hold only a-z, 0-9, _ and -", "variants", name)
        for record, fields in variant.case.items():
            if record not in written.case and "is" not in (fields or {}):
                yield CaseError(unknown("record", record, written.case), "variants", name, "case", record)
        for number, step in enumerate(variant.solution):
            try:
                parse_step(step)
            except CaseError as error:
                yield error.under("variants", name, "solution", number)
    for where, names in cases.items():
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in ("today", "final"):
                yield CaseError(f"a record cannot be named {name!r}; use a-z, 0-9 and _", *where, name)


def load(id: str, origin: str, content: bytes) -> Scenario:
    try:
        reader = Reader(content)
    except Unreadable as error:
        raise ScenarioError(f"{origin}:{error.line}: {error.cause}") from None
    try:
        written = ScenarioFile.model_validate(reader.data)
    except ValidationError as error:
        raise _error(origin, reader.lines, _schema_problems(error)) from None
    if problems := list(_name_problems(written)):
        raise _error(origin, reader.lines, problems)
    return Scenario(id, origin, content, written, reader.lines)
