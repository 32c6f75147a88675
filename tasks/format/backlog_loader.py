"""Loading a scenario file of backlogs. Its errors name the file and the line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

from pydantic import BaseModel, ValidationError

from portalsim.fixtures.backlog.settings import PriceSettings
from portalsim.fixtures.expressions import CaseError, KeyPath
from portalsim.world.errors import unknown_name_message

from ..backlog.limits import problems_with
from ..backlog.scenario import BacklogScenario
from ..patterns import BACKLOG
from ..spec import Difficulty, ScenarioError, TaskSpec
from .backlog_schema import BacklogFile, BacklogKeys, BacklogVariant
from .errors import error_with_lines, variant_name_problems
from .json_schema import choices
from .reader import Reader
from .schema import ScenarioFile, Variant

_HOLDERS: dict[int, type[BaseModel]] = {1: BacklogFile, 3: BacklogVariant, 4: BacklogKeys, 5: PriceSettings}
"""The model that holds a key, by the length of the key's path."""
_WORDING = {
    "missing": "is missing",
    "too_short": "has too few entries",
    "too_long": "can have {max_length} entries",
    "dict_type": "must be a mapping",
    "model_type": "must be a mapping",
    "string_type": "must be text",
    "bool_parsing": "must be yes or no, and not {input!r}",
    "bool_type": "must be yes or no",
    "int_parsing": "must be a whole number with no unit, and not {input!r}",
    "int_type": "must be a whole number",
    "greater_than_equal": "must be {ge} or more, and not {input}",
    "less_than_equal": "must be {le} or less, and not {input}",
    "value_error": "is not valid: {error}",
}


@dataclass(frozen=True, kw_only=True)
class YamlBacklogs(BacklogScenario):
    """Backlogs whose settings were read from a YAML file."""

    origin: str
    """The file, as errors name it."""
    lines: dict[KeyPath, int]
    goal: str | None

    def spec(self, variant: str, seed: int = 0) -> TaskSpec:
        spec = super().spec(variant, seed)
        return replace(spec, goal=" ".join(self.goal.split())) if self.goal else spec

    def difficulty_of(self, variant: str) -> Difficulty:
        return self.difficulty

    def error(self, problems: Iterable[CaseError]) -> ScenarioError:
        return error_with_lines(self.origin, self.lines, (each.under("variants") for each in problems))


def is_of_backlogs(data: dict[str, Any]) -> bool:
    """Whether a file is meant to be of backlogs: its workflow says so, or it has no case and a variant has settings."""
    variants = data["variants"].values() if isinstance(data.get("variants"), dict) else ()
    has_settings = any(isinstance(each, dict) and BACKLOG in each for each in variants)
    return data.get("workflow") == BACKLOG or (has_settings and "case" not in data)


def _unknown_key(where: KeyPath) -> str:
    key, known = str(where[-1]), list(_HOLDERS[len(where)].model_fields)
    if len(where) < 4 and key in (BACKLOG, *BacklogKeys.model_fields):
        return "`backlog` goes under a variant" if key == BACKLOG else f"`{key}` goes under a variant's `backlog`"
    if len(where) < 4 and key in (*ScenarioFile.model_fields, *Variant.model_fields) and key not in known:
        return f"a backlog has no `{key}`, since its cases and their checks are generated"
    return unknown_name_message("key", key, known)


def _schema_problems(error: ValidationError) -> Iterator[CaseError]:
    """List pydantic's errors, reworded for an author."""
    for each in error.errors():
        where, kind = each["loc"], each["type"]
        path = where[:-1] if isinstance(where[-1], int) else where
        key = str(path[-1])
        if kind == "extra_forbidden":
            cause = _unknown_key(where)
        elif kind == "literal_error" and where in (("format",), ("workflow",)):
            cause = f"a file of backlogs needs `{key}: {choices(BacklogFile.model_fields[key].annotation)[0]}`"
        elif kind == "literal_error":
            allowed = choices(_HOLDERS[len(path)].model_fields[key].annotation)
            cause = unknown_name_message(
                {"like": "level", "workflows": "workflow"}.get(key, key), str(each["input"]), allowed
            )
        elif kind in _WORDING:
            cause = f"`{key}` {_WORDING[kind].format(input=each['input'], **each.get('ctx', {}))}"
        else:
            cause = f"`{key}`: {each['msg']}"
        yield CaseError(cause, *where)


def load_backlogs(id: str, origin: str, content: bytes, reader: Reader) -> YamlBacklogs:
    """Load a file of backlogs, or raise all that is wrong with it."""
    try:
        written = BacklogFile.model_validate(reader.data)
    except ValidationError as error:
        raise error_with_lines(origin, reader.lines, _schema_problems(error)) from None
    settings = {name: variant.backlog.settings for name, variant in written.variants.items()}
    problems = list(variant_name_problems(settings))
    problems += [
        CaseError(why, "variants", name, BACKLOG) for name, each in settings.items() for why in problems_with(each)
    ]
    if problems:
        raise error_with_lines(origin, reader.lines, problems)
    return YamlBacklogs(
        id=id,
        title=written.title,
        workflow=BACKLOG,
        difficulty=written.difficulty,
        generated=True,
        look="drawn",
        variants=tuple(settings),
        settings=settings,
        digest=sha256(content).hexdigest()[:16],
        origin=origin,
        lines=reader.lines,
        goal=written.goal,
    )
