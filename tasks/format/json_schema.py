"""A JSON Schema of the scenario file, for an editor's completion. The loader, and not this, decides what is valid."""

from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from portalsim.fixtures.backlog.settings import PriceSettings
from portalsim.fixtures.content import document_templates
from portalsim.fixtures.records.base import record_kinds
from portalsim.verifiers.subjects.registry import ANYTHING_SENT, SUBJECTS

from ..checks.written import Condition, WrittenCheck
from ..patterns import BACKLOG
from ..playbooks.registry import PLAYBOOKS
from .backlog_schema import BacklogFile, BacklogKeys, BacklogVariant
from .descriptions import description
from .schema import FORMAT, ScenarioFile, Variant

Json = dict[str, Any]


def choices(annotation: Any) -> list[str]:
    """List the literal texts that a field's type allows."""
    return (
        [annotation] if isinstance(annotation, str) else [each for arg in get_args(annotation) for each in choices(arg)]
    )


def _suggest(values: Any) -> Json:
    """Return a schema that offers these values but allows any other, since any value may be a template or a draw."""
    return {"anyOf": [{"enum": list(values)}, {}]} if values else {}


def _keys(model: type[BaseModel], **special: Json) -> Json:
    """Return the schema of a model's keys. `special` gives the schema of some of them."""
    fields = {field.alias or name: (field, description(model, name)) for name, field in model.model_fields.items()}
    properties = {
        key: ({"description": words} if words else {}) | special.get(key, _suggest(choices(field.annotation)))
        for key, (field, words) in fields.items()
    }
    return {"properties": special | properties, "additionalProperties": model.model_config.get("extra") == "allow"}


def _required(model: type[BaseModel], **special: Json) -> Json:
    """Return what `_keys` does, with the model's required keys enforced."""
    names = [field.alias or name for name, field in model.model_fields.items() if field.is_required()]
    return {"type": "object", "required": names} | _keys(model, **special)


def bounds(field: FieldInfo) -> tuple[int, int] | None:
    """Return the least and the most that a field of whole numbers allows, if it has both."""
    limits = {name: getattr(each, name) for each in field.metadata for name in ("ge", "le") if hasattr(each, name)}
    return (limits["ge"], limits["le"]) if len(limits) == 2 else None


def _settings(model: type[BaseModel], **special: Json) -> Json:
    """Return the schema of a backlog's settings or prices, with the bounds of each number."""
    limited = {name: limits for name, field in model.model_fields.items() if (limits := bounds(field))}
    numbers = {name: {"type": "integer", "minimum": low, "maximum": high} for name, (low, high) in limited.items()}
    return _required(model, **numbers, **special)


def _of_backlogs() -> Json:
    """Return the schema of a file whose workflow is `backlog`."""
    workflows = {"enum": choices(BacklogKeys.model_fields["workflows"].annotation)}
    keys = _settings(
        BacklogKeys,
        like={"enum": choices(BacklogKeys.model_fields["like"].annotation)},
        workflows={"anyOf": [workflows, {"type": "array", "items": workflows}]},
        prices=_settings(PriceSettings),
    )
    variants = {"type": "object", "additionalProperties": _required(BacklogVariant, backlog=keys)}
    difficulty = {"enum": choices(BacklogFile.model_fields["difficulty"].annotation)}
    return _required(BacklogFile, format={"enum": [FORMAT]}, difficulty=difficulty, variants=variants)


def json_schema() -> Json:
    """Return the schema, which `portalsim tasks schema` prints."""
    by_kind = [
        {
            "if": {"properties": {"is": {"const": name}}, "required": ["is"]},
            "then": _keys(
                kind, **{"is": {}}, **({"template": _suggest(document_templates())} if name == "document" else {})
            ),
        }
        for name, kind in record_kinds().items()
    ]
    record = {"type": ["object", "null"], "properties": {"is": {"enum": list(record_kinds())}}, "allOf": by_kind}
    case = {"type": "object", "additionalProperties": {"$ref": "#/definitions/record"}}
    steps = {
        verb: {"description": " ".join((step.__doc__ or "").split()), **_keys(step)} for verb, step in PLAYBOOKS.items()
    }
    solution = {"type": "array", "minItems": 1, "items": {"properties": steps, "additionalProperties": False}}
    parts: dict[str, Json] = {mode: {"enum": list(SUBJECTS)} for mode in ("one", "some", "before")}
    parts["none"] = {"enum": [*SUBJECTS, ANYTHING_SENT]}
    parts["where"] = {"properties": {name: {} for subject in SUBJECTS.values() for name in subject.fields}}
    parts["any_of"] = {"type": "array", "items": {"$ref": "#/definitions/condition"}}
    checks = {"type": "array", "minItems": 1, "items": _required(WrittenCheck, **parts)}
    variants = {
        "type": "object",
        "additionalProperties": _required(Variant, case=case, solution=solution, checks=checks),
    }
    fixed = {name: {"enum": choices(ScenarioFile.model_fields[name].annotation)} for name in ("workflow", "difficulty")}
    of_cases = _required(
        ScenarioFile, format={"enum": list(range(1, FORMAT + 1))}, case=case, variants=variants, **fixed
    )
    workflows = {"enum": [*fixed["workflow"]["enum"], BACKLOG]}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "portalsim scenario",
        "type": "object",
        "properties": {"workflow": workflows},
        "if": {"properties": {"workflow": {"const": BACKLOG}}, "required": ["workflow"]},
        "then": _of_backlogs(),
        "else": of_cases,
        "definitions": {"record": record, "condition": _required(Condition, **parts)},
    }
