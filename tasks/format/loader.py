"""Loading a scenario from a YAML file. Its errors name the file and the line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from portalsim.fixtures.expressions import CaseError, KeyPath
from portalsim.world.documents.limits import MAX_MEGABYTES
from portalsim.world.errors import nearest, unknown_name_message

from ..checks.written import WrittenCheck
from ..patterns import BACKLOG
from ..spec import ONLY_ITEM, Scenario, ScenarioError, TaskSpec
from .backlog_loader import is_of_backlogs, load_backlogs
from .errors import error_with_lines, variant_name_problems
from .json_schema import choices
from .printable import printing_problems
from .reader import Reader, Unreadable
from .schema import FORMAT, ScenarioFile, Variant


@dataclass(frozen=True, kw_only=True)
class YamlScenario(Scenario):
    """A scenario that was read from a YAML file."""

    origin: str
    """The file, as errors name it."""
    written: ScenarioFile
    """The file's contents, validated."""
    lines: dict[KeyPath, int]
    """The line on which each path of keys starts."""
    files: dict[str, bytes]
    """The author's own PDFs and images."""

    def spec(self, variant: str, seed: int = 0) -> TaskSpec:
        own = self.written.variants[variant]
        return TaskSpec(
            goal=self.written.goal,
            case=self._case_of(own),
            solution=own.solution,
            checks=own.checks,
            expect={ONLY_ITEM: own.expect} if isinstance(own.expect, str) else own.expect or {},
            rubric=[*self.written.rubric, *own.rubric],
            files=self.files,
            format_1=self.written.format == "1",
        )

    def _case_of(self, variant: Variant) -> dict[str, dict[str, Any]]:
        """Return the scenario's case, with the variant's records laid over it."""
        case = dict(self.written.case)
        for name, fields in variant.case.items():
            if fields is None:
                case.pop(name, None)
            else:
                base = case.get(name, {})
                merged = base | fields
                if all(isinstance(each.get("facts"), dict) for each in (base, fields)):
                    merged["facts"] = base["facts"] | fields["facts"]
                case[name] = {key: value for key, value in merged.items() if value is not None}
        return case

    def locate(self, variant: str, problem: CaseError) -> CaseError | None:
        variant_path, shared_points = ("variants", variant), len(self.written.rubric)
        if self.problems and problem.cause.endswith("could not be read"):
            return None
        match problem.where:
            case ("checks" | "solution" | "expect", *_):
                return problem.under(*variant_path)
            case ("case", name, *_) if (
                *variant_path,
                *problem.where[:3],
            ) in self.lines or name not in self.written.case:
                return problem.under(*variant_path)
            case ("rubric", int(number), *_) if number >= shared_points:
                return CaseError(problem.cause, *variant_path, "rubric", number - shared_points)
        return problem

    def error(self, problems: Iterable[CaseError]) -> ScenarioError:
        return error_with_lines(self.origin, self.lines, problems)


def _model_at(where: KeyPath) -> type[BaseModel]:
    """Return the model that holds the key at this path."""
    return ScenarioFile if len(where) < 2 else Variant if len(where) < 4 else WrittenCheck


def _schema_problems(error: ValidationError) -> Iterator[CaseError]:
    """List pydantic's errors, reworded for an author."""
    for each in error.errors():
        where, kind = each["loc"], each["type"]
        key = next((str(part) for part in reversed(where) if isinstance(part, str)), "the file")
        fields = _model_at(where).model_fields
        if kind == "extra_forbidden" and key == BACKLOG:
            cause = "unknown key 'backlog'; it needs `workflow: backlog`, in a file that has no `case`"
        elif kind == "extra_forbidden":
            cause = unknown_name_message("key", key, [field.alias or name for name, field in fields.items()])
        elif where == ("format",) and kind != "missing":
            cause = f"this portalsim reads formats 1 to {FORMAT}, and the file has {each['input']!r}"
        elif kind == "literal_error":
            cause = unknown_name_message(key, each["input"], choices(fields[key].annotation))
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
    """List the variants and records whose names are not allowed, and the overrides of records that do not exist."""
    cases: dict[KeyPath, Iterable[str]] = {("case",): written.case}
    yield from variant_name_problems(written.variants)
    for name, variant in written.variants.items():
        cases["variants", name, "case"] = variant.case
        for record, fields in variant.case.items():
            if record not in written.case and "is" not in (fields or {}):
                yield CaseError(unknown_name_message("record", record, written.case), "variants", name, "case", record)
    for where, names in cases.items():
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name in ("today", "final"):
                yield CaseError(f"a record cannot be named {name!r}; use a-z, 0-9 and _", *where, name)


def _correct_spelling(data: dict[str, Any], error: ValidationError) -> dict[str, Any]:
    """Return a copy in which each misspelt key or choice is the nearest valid one, so that loading can go on."""
    mended: dict[str, Any] = json.loads(json.dumps(data))
    for each in error.errors():
        *path, key = each["loc"] or ("",)
        if each["type"] in ("extra_forbidden", "literal_error"):
            holder: Any = mended
            for part in path:
                holder = holder[part]
            fields = _model_at(each["loc"]).model_fields
            value = holder.pop(key)
            if each["type"] == "literal_error":
                holder[key] = nearest(value, choices(fields[str(key)].annotation))
            else:
                holder.setdefault(nearest(key, [field.alias or name for name, field in fields.items()]), value)
    return mended


def _own_files(written: ScenarioFile, folder: Path | None, problems: list[CaseError]) -> dict[str, bytes]:
    """Read the files that the case's documents name. Any that cannot be read is added to `problems`."""
    cases: dict[KeyPath, Any] = {("variants", name, "case"): variant.case for name, variant in written.variants.items()}
    found = {}
    for where, case in (cases | {("case",): written.case}).items():
        for name, fields in case.items():
            if isinstance(file := (fields or {}).get("file"), str):
                try:
                    found[file] = _read_beside(folder, file)
                except (OSError, ValueError) as error:
                    problems.append(CaseError(f"{file}: {getattr(error, 'strerror', error)}", *where, name, "file"))
    return found


def _read_beside(folder: Path | None, name: str) -> bytes:
    """Read a file in the scenario's folder or below it, and refuse any other."""
    path = ((folder or Path()) / name.replace("\\", "/")).resolve()
    if folder is None or not path.is_relative_to(folder.resolve()):
        raise ValueError("a file must be in the scenario's folder, or below it")
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise ValueError(f"a file may have up to {MAX_MEGABYTES} MB")
    if not path.is_file():
        raise ValueError("this is not a file")
    return path.read_bytes()


def load(id: str, origin: str, content: bytes, folder: Path | None = None) -> Scenario:
    """Load a scenario from a file's bytes. `origin` names the file in errors, and `folder` holds its own files.

    It raises only if the file cannot be made sense of. Other mistakes go into the scenario's `problems`, to be reported
    together with those that building it finds.
    """
    try:
        reader = Reader(content)
    except Unreadable as error:
        raise ScenarioError(f"{origin}:{error.line}: {error.cause}") from None
    if is_of_backlogs(reader.data):
        return load_backlogs(id, origin, content, reader)
    problems: list[CaseError] = []
    try:
        written = ScenarioFile.model_validate(reader.data)
    except ValidationError as error:
        problems = list(_schema_problems(error))
        try:
            written = ScenarioFile.model_validate(_correct_spelling(reader.data, error))
        except ValidationError:
            raise error_with_lines(origin, reader.lines, problems) from None
        problems = [problem for problem in problems if problem.cause.startswith(("unknown", "this portalsim"))]
    problems += [*_name_problems(written), *printing_problems(written)]
    files = _own_files(written, folder, problems)
    digest = sha256(content + b"".join(files.values())).hexdigest()[:16]
    return YamlScenario(
        id=id,
        title=written.title,
        workflow=written.workflow,
        difficulty=written.difficulty,
        variants=tuple(written.variants),
        digest=digest,
        fhir=written.fhir,
        problems=problems,
        origin=origin,
        written=written,
        lines=reader.lines,
        files=files,
    )
